"""A video that shows the solved skeleton over its input, and on the stage from the front and the side."""

from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from capture.frame import Picture
from capture.native import loading_native_libraries
from capture.video_file import VideoFile
from formats.atomic import atomic_write
from hanim_live.export import usual_rate_hz
from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError
from humanoid.observation import GUESSED, Camera, Observation
from humanoid.pose import Pose
from retarget.playback import Solution

with loading_native_libraries():
    import cv2

HEIGHT_PX, STAGE_WIDTH_PX = 540, 360
STAGE_PX_PER_M, FLOOR_PX = 205, 500
FLOOR_MARK_M = 0.25
DEPTH_SENSOR_CAMERA = Camera(540, HEIGHT_PX, 430.0)  # About what a Kinect sees.

# Blue, green, red.
BACKGROUND, FLOOR, INPUT, GUESS, PLANTED = (
    (40, 34, 30),
    (110, 110, 110),
    (235, 235, 235),
    (120, 120, 120),
    (90, 230, 90),
)
SIDE_COLOURS, MIDDLE_COLOUR = {"l_": (60, 140, 255), "r_": (255, 180, 60)}, (120, 230, 240)

Projection = Callable[[Floats], Floats]  # From (points, 3) on the stage to (points, 2) pixels.


def write_preview(solution: Solution, observations: list[Observation], video: Path | None, out: Path) -> None:
    """`video` is the file that the observations were tracked in, if they were."""
    motion, seen_at = solution.motion, {observation.time_s: observation for observation in reversed(observations)}
    rate_hz = usual_rate_hz(motion.times_s) if len(motion) > 1 else 1.0
    camera = observations[0].camera or DEPTH_SENSOR_CAMERA
    view_px = 2 * round(HEIGHT_PX * camera.width_px / camera.height_px / 2), HEIGHT_PX
    with atomic_write(out, ".part.mp4") as temporary:  # OpenCV picks the container by the name.
        size_px = view_px[0] + 2 * STAGE_WIDTH_PX, HEIGHT_PX
        writer = cv2.VideoWriter(str(temporary), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"mp4v"), rate_hz, size_px)
        if not writer.isOpened():
            raise HanimLiveError(f"Cannot write {out}. Choose a folder that you may write in.")
        written = 0
        try:
            for frame, picture in enumerate(_pictures(video, motion.times_s, view_px)):
                sensor = solution.sensor_turns[frame], solution.sensor_positions_m[frame]
                panels = _panels(picture, motion.pose(frame), seen_at[motion.times_s[frame]], *sensor)
                until_s = motion.times_s[frame + 1] if frame + 1 < len(motion) else motion.times_s[frame] + 1 / rate_hz
                while written < round((until_s - motion.times_s[0]) * rate_hz):
                    writer.write(panels)
                    written += 1
        finally:
            writer.release()


def _blank(width_px: int) -> Picture:
    return np.full((HEIGHT_PX, width_px, 3), BACKGROUND, np.uint8)


def _pictures(video: Path | None, times_s: Floats, size_px: tuple[int, int]) -> Iterator[Picture]:
    if video is None:
        yield from (_blank(size_px[0]) for _ in times_s)
        return
    wanted = set(times_s.tolist())
    with closing(VideoFile(video)) as file:
        for time_s in file.times_s():
            if time_s in wanted and (picture := file.picture()) is not None:
                yield np.asarray(cv2.resize(picture, size_px, interpolation=cv2.INTER_AREA), np.uint8)


def _panels(picture: Picture, pose: Pose, seen: Observation, sensor_turn: Floats, sensor_m: Floats) -> Picture:
    camera = seen.camera or DEPTH_SENSOR_CAMERA
    scale = np.array(picture.shape[1::-1]) / (camera.width_px, camera.height_px)
    joints_m = pose.joint_positions_m()

    def from_sensor(points_m: Floats) -> Floats:
        x, y, z = rotations.rotate(rotations.inverse(sensor_turn), points_m - sensor_m).T
        slopes = np.stack([x, -y], axis=-1) / np.maximum(-z, 0.05)[:, None]
        pixels: Floats = (slopes * camera.focal_px + (camera.width_px / 2, camera.height_px / 2)) * scale
        return pixels

    seen_m = rotations.rotate(sensor_turn, seen.positions_m) + sensor_m
    if seen.layout.hip_centered:
        # These depths are along the ray to the hips.
        x, y, z = rotations.rotate(rotations.inverse(sensor_turn), sensor_m - joints_m[0])
        to_ray = rotations.multiply(
            rotations.about((0, 1, 0), np.arctan2(x, z)), rotations.about((1, 0, 0), -np.arctan2(y, np.hypot(x, z)))
        )
        seen_m = rotations.rotate(rotations.multiply(sensor_turn, to_ray), seen.positions_m) + joints_m[0]
    _draw_input(picture, seen, seen.pixels * scale if seen.camera else from_sensor(seen_m))
    _draw_pose(picture, pose, from_sensor(joints_m))
    _label(picture, f"{pose.time_s:.2f} s" + ("" if pose.measured else ", filled in"))
    panels = [picture]
    for name, axis in ("front", 0), ("side", 2):
        panel, project = _stage_view(axis, joints_m[0, axis])
        _draw_input(panel, seen, project(seen_m))
        _draw_pose(panel, pose, project(joints_m))
        _label(panel, name)
        panels.append(panel)
    return np.hstack(panels)


def _stage_view(axis: int, middle_m: float) -> tuple[Picture, Projection]:
    """The view follows the root, so marks on the floor show travel and any sliding."""

    def project(points_m: Floats) -> Floats:
        across, up = points_m[:, axis] - middle_m, points_m[:, 1]
        return np.stack([STAGE_WIDTH_PX / 2 + across * STAGE_PX_PER_M, FLOOR_PX - up * STAGE_PX_PER_M], axis=-1)

    panel = _blank(STAGE_WIDTH_PX)
    panel[FLOOR_PX], panel[:, 0] = FLOOR, FLOOR
    marks_m = np.outer(round(middle_m / FLOOR_MARK_M) + np.arange(-4, 5), np.eye(3)[axis]) * FLOOR_MARK_M
    for mark in project(marks_m):
        _line(panel, mark, np.add(mark, (0, 12)), FLOOR, 1)
    return panel, project


def _draw_input(panel: Picture, seen: Observation, pixels: Floats) -> None:
    for start, end in seen.layout.bones:
        confidence = min(seen.confidence[start], seen.confidence[end])
        if confidence > 0:
            _line(panel, pixels[start], pixels[end], INPUT if confidence > GUESSED else GUESS, 1)


def _draw_pose(panel: Picture, pose: Pose, pixels: Floats) -> None:
    names = pose.skeleton.names
    for joint, parent in enumerate(pose.skeleton.parents[1:], 1):
        width_px = 1 if "carpal" in names[joint].replace("radiocarpal", "") or "carpo" in names[joint] else 2
        _line(panel, pixels[parent], pixels[joint], SIDE_COLOURS.get(names[joint][:2], MIDDLE_COLOUR), width_px)
    for side, is_planted in zip("lr", pose.contacts, strict=True):
        if is_planted:
            ball = pixels[names.index(f"{side}_metatarsophalangeal_2")]
            _line(panel, ball, ball, PLANTED, 8)


def _line(panel: Picture, start: Floats, end: Floats, colour: tuple[int, int, int], width_px: int) -> None:
    ends = np.array([start, end])
    if (np.abs(ends) < 1e5).all():  # Also false for NaN.
        first, second = np.rint(16 * ends).astype(int).tolist()
        cv2.line(panel, first, second, colour, width_px, cv2.LINE_AA, 4)


def _label(panel: Picture, text: str) -> None:
    cv2.putText(panel, text, (10, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.55, INPUT, 1, cv2.LINE_AA)
