"""The running pipeline: each frame is solved, then sent to the viewers and the recorder."""

import gc
import math
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from queue import Empty
from typing import NoReturn

from capture.frame import Frame
from capture.live_source import LiveSource
from capture.network.pose_frames import PoseFrame, as_points
from capture.pace import Budget
from capture.tracking import Spot
from capture.video.camera_list import list_cameras
from hanim_live.live.layers import LiveLayers
from hanim_live.live.memory import Choices
from hanim_live.live.recorder import Recorder
from humanoid.arrays import Picture
from humanoid.errors import HanimLiveError
from humanoid.pose import Pose
from retarget.group.solver import GroupSolver
from retarget.live import warm_up
from stream.protocol import (
    Command,
    Follow,
    ListCameras,
    PoseMessage,
    SetCamera,
    SetLayer,
    SetMirror,
    StartRecording,
    State,
    StopRecording,
    Topic,
    sensor_message,
    text_message,
)
from stream.server import Server

_PICTURE_LONG_SIDE_PX = 640
_PICTURE_QUALITY = 70
_GLIMPSE_INTERVAL_S = 0.05
_UNCOMPILED_SHARE = 0.7  # Of the source's time that the solver may take until it is compiled.
PHONE_LABEL = "Phone"
_IDLE_WAIT_S = 0.2  # Windows delivers Ctrl-C only between waits.


class Pipeline:
    """Runs on the caller's thread, and obeys the page's commands between frames."""

    def __init__(
        self,
        server: Server,
        recorder: Recorder,
        source_label: str,
        say: Callable[[str], None],
        *,
        is_compiling: Callable[[], bool] = lambda: False,
        choices: Choices | None = None,
        on_choice: Callable[[Choices], None] = lambda _: None,
        send: Callable[[Pose], None] | None = None,
        guesses: Sequence[str] = (),
    ) -> None:
        """`send` gets every pose of the first person that the viewers do. `guesses` about the source may grow.

        While the solver `is_compiling` it is too slow for every frame, so some are passed over and no take begins.
        """
        choices = choices or Choices()
        self._server, self._recorder, self.source_label = server, recorder, source_label
        self._state, self._is_compiling, self._is_slow = State.STARTING, is_compiling, False
        self._solves_from_s = -math.inf  # By the source's clock.
        self._early_recording: StartRecording | None = None
        self._say, self._send, self._on_choice, self._guesses = say, send, on_choice, guesses
        self._source: LiveSource | None = None
        self._camera_number: int | None = None
        self._camera_problem: str | None = None  # Why the last switch failed.
        self._has_switched = False
        self._early_choice: str | None = None  # A phone that came before the source was playing.
        self._pick: Callable[[Spot], None] | None = None
        self._running: dict[str, float] = {}
        self._notes: tuple[str, ...] = ()
        self._mirror, self._layers = choices.mirror, LiveLayers(choices.layers)
        self._frame = -1
        self._company = GroupSolver()
        self._shown: dict[int, Pose] = {}  # By place.
        self.reported: dict[Topic, dict[str, object]] = {}
        self._report()

    def warm_up(self) -> None:
        warm_up(hands_and_face=True)
        gc.freeze()  # A full collection would take several frames' time to look through what has been loaded.
        self._is_slow = self._is_compiling()
        self._report()

    def wait_until_compiled(self, glimpse: Callable[[], Frame | None] | None = None) -> None:
        """The page shows the pictures from `glimpse` meanwhile."""
        while self._is_slow:
            time.sleep(_GLIMPSE_INTERVAL_S)
            if glimpse and (frame := glimpse()):
                self._show_sensor(frame)
            self._catch_up_with_compiler()
        self._report()

    def play(self, frames: LiveSource, budget: Budget | None = None) -> None:
        """Returns when the source ends. A `budget` is for a source that skips the frames that are not taken in time."""
        self._source = frames
        if self._early_choice is not None:
            self.switch_camera(self._early_choice)
        self.source_label = frames.feed.label if frames.feed else self.source_label
        for frame in frames:
            self._catch_up_with_compiler()
            while not self._server.commands.empty():
                self._obey(self._server.commands.get())
            self._recorder.tick()
            if frame is None:
                self._state = State.SOURCE_LOST
            elif isinstance(frame, PoseFrame):
                self._state, self._running = State.TRACKING if frame.pose.measured else State.NO_PERSON, frame.running
                self._advance({0: frame.pose})
                self._recorder.add(None, frame.pose)
                self._show_sensor(frame)
            else:
                self._state = State.TRACKING if any(seen.has_person for seen in frame.everyone) else State.NO_PERSON
                if frame.camera_number != self._camera_number:  # What was learned of the room no longer holds.
                    self._camera_number = frame.camera_number
                    self.source_label = PHONE_LABEL if frame.camera_number is None else f"Camera {frame.camera_number}"
                    self._company = GroupSolver()
                self._take_note(frame)
                self._solve(frame)
                self._show_sensor(frame)
            self._report()
            if budget:
                time.sleep(budget.rest_s(time.perf_counter(), time.process_time()))
        self._recorder.stop()
        self._state = State.ENDED
        self._report()

    def replay(self, frames: Iterable[dict[int, Pose]]) -> None:
        """Show finished poses, by place, which leave nothing to solve or record. Returns when they end."""
        self._state, self._notes = State.TRACKING, ("A finished motion is playing, so there is nothing to record.",)
        for poses in frames:
            self._catch_up_with_compiler()
            while not self._server.commands.empty():
                if not isinstance(command := self._server.commands.get(), StartRecording | SetCamera):
                    self._obey(command)
            self._company.on_stage = list(poses)
            self._advance(poses)
            self._report()
        self._state = State.ENDED
        self._report()

    def switch_camera(self, number: int | str) -> None:
        """For any thread; returns at once. If that camera does not open, the source goes on and a note says why."""

        def switch() -> None:
            try:
                if self._source is None:
                    raise HanimLiveError("hanim-live is still starting. Choose the camera again in a moment.")
                self._source.switch_camera(number)
                if isinstance(number, str):
                    self.source_label = PHONE_LABEL
            except HanimLiveError as error:
                self._camera_problem = str(error)
                self._say(str(error))

        if self._source is None and isinstance(number, str):
            self._early_choice = number
            return
        self._camera_problem = None
        threading.Thread(target=switch, name="camera switch", daemon=True).start()

    def idle(self) -> NoReturn:
        """Keep the page working after the source has ended."""
        while True:
            self._catch_up_with_compiler()
            with suppress(Empty):
                self._obey(self._server.commands.get(timeout=_IDLE_WAIT_S))
                self._show_poses()
            self._report()

    def _catch_up_with_compiler(self) -> None:
        if self._is_slow and not self._is_compiling():
            self._is_slow = False
            gc.freeze()
            if self._early_recording:
                self._obey(self._early_recording)

    def _solve(self, frame: Frame) -> None:
        time_s, began_s = frame.observation.time_s, time.perf_counter()
        if self._is_slow and time_s < self._solves_from_s:
            return
        posed = self._company.step(frame.everyone)
        self._solves_from_s = time_s + (time.perf_counter() - began_s) / _UNCOMPILED_SHARE
        self._advance({seen.person: pose for seen, pose in posed})
        for seen, pose in posed:
            self._recorder.add(seen, pose, is_one_of_several=bool(frame.others))

    def _obey(self, command: Command) -> None:
        match command:
            case SetMirror(on):
                self._mirror = on
                self._on_choice(Choices(on, self._layers.chosen))
            case SetLayer(part, behaviour):
                self._layers.choose(part, behaviour)
                self._on_choice(Choices(self._mirror, self._layers.chosen))
            case StartRecording() if self._is_slow:
                self._early_recording = command
            case StartRecording(countdown_s) if self._state is not State.ENDED:
                self._recorder.start_after(countdown_s)
            case StopRecording():
                self._early_recording = None
                self._recorder.stop()
            case Follow(across, down) if self._pick:
                self._pick((across, down))
            case SetCamera(number):
                self._has_switched = True
                self.switch_camera(number)
                self._obey(ListCameras())
            case ListCameras():  # Some systems take a while to answer.
                threading.Thread(target=self._offer_cameras, name="camera list", daemon=True).start()

    def _offer_cameras(self) -> None:
        with suppress(HanimLiveError, OSError):  # The page then offers the current camera alone.
            available = [camera._asdict() for camera in list_cameras()]
            fields = {"available": available, "is_default": self._camera_number == 0 and not self._has_switched}
            self._server.publish(Topic.CAMERAS, text_message(Topic.CAMERAS, fields))

    def _take_note(self, frame: Frame) -> None:
        for note in frame.notes:
            if note not in self._notes:
                self._say(note)
        self._running, self._notes, self._pick = frame.running, frame.notes, frame.pick

    def _advance(self, poses: dict[int, Pose]) -> None:
        self._shown, self._frame = poses, self._frame + 1
        self._show_poses()

    def _show_poses(self) -> None:
        for place, solved in self._shown.items():
            pose = self._layers.over(solved, place)
            pose = pose.mirrored() if self._mirror else pose
            self._server.publish(Topic.POSE, PoseMessage(self._frame, pose, self._mirror, place + 1))
            if self._send and not place:
                self._send(pose)

    def _show_sensor(self, frame: Frame | PoseFrame) -> None:
        if self._server.has_audience(Topic.SENSOR):
            captured_unix_s = time.time() - (time.perf_counter() - frame.captured_at_s)
            seen, picture = (
                (frame.everyone, frame.picture) if isinstance(frame, Frame) else ([as_points(frame.pose)], None)
            )
            jpeg = b"" if picture is None else _small_jpeg(picture)
            self._server.publish(Topic.SENSOR, sensor_message(max(self._frame, 0), seen, captured_unix_s, jpeg))

    def _report(self) -> None:
        state = (
            State.COMPILING if self._is_slow and self._state not in (State.SOURCE_LOST, State.ENDED) else self._state
        )
        status: dict[str, object] = {"state": state, "source": self.source_label, "mirror": self._mirror}
        is_running = self._state in (State.TRACKING, State.NO_PERSON)
        status["running"] = {part: round(rate_hz) for part, rate_hz in self._running.items() if is_running}
        feed = self._source.feed if self._source else None
        notes = *self._notes, *self._guesses, *(feed.notes if feed else ()), self._camera_problem
        status["notes"] = list(filter(None, notes))
        status["camera"], status["layers"] = self._camera_number, self._layers.chosen
        status["can_follow"] = is_running and self._pick is not None
        status["people"] = [place + 1 for place in self._company.on_stage]
        for topic, fields in (Topic.STATUS, status), (Topic.RECORDER, self._recorder.report()):
            if fields != self.reported.get(topic):
                self.reported[topic] = fields
                self._server.publish(topic, text_message(topic, fields))


def _small_jpeg(picture: Picture) -> bytes:
    import cv2  # Only a source with pictures needs it, and has loaded it already.

    scale = min(1.0, _PICTURE_LONG_SIDE_PX / max(picture.shape))
    small = cv2.resize(picture, None, fx=scale, fy=scale)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, _PICTURE_QUALITY])[1].tobytes()
