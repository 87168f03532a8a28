"""A video that shows the solved skeletons over their input, and on the stage from the front and the side."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, cast

import cv2
import numpy as np

from formats.atomic import atomic_write
from humanoid import rotations
from humanoid.arrays import Floats, Picture
from humanoid.contacts import CONTACTS
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.observation import GUESSED, Camera, Observation, SensorPose
from humanoid.pose import Pose
from humanoid.sampling import usual_rate_hz

_LABEL = b"freehanim-live preview"  # An MP4 box that players pass over.
MARK = re.compile(_LABEL + rb"\Z")

HEIGHT_PX, STAGE_WIDTH_PX = 540, 360
STAGE_PX_PER_M, FLOOR_PX = 205, 500
FLOOR_MARK_M = 0.25
MARGIN_M = 0.85  # Beside the outermost roots.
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
_FONT = cv2.FONT_HERSHEY_SIMPLEX

Projection = Callable[[Floats], Floats]  # From (points, 3) on the stage to (points, 2) pixels.


class _Person(NamedTuple):
    pose: Pose
    seen: Observation
    sensor_turn: Floats
    sensor_m: Floats
    shift_m: Floats  # From their own stage to the one that all share.


class Previewed(NamedTuple):
    """One person throughout. Everybody's frames are at the same times."""

    motion: Motion
    sensor: SensorPose
    track: Sequence[Observation]
    shifts_m: Floats


def write_preview(everybody: Sequence[Previewed], pictures: Iterable[Picture | None], out: Path) -> None:
    """`pictures` has what was tracked in each frame, if anything."""
    motion = everybody[0].motion
    seen_at = [{observation.time_s: observation for observation in reversed(one.track)} for one in everybody]
    roots_m = [one.motion.translations_m + one.shifts_m for one in everybody]
    px_per_m = min(STAGE_PX_PER_M, STAGE_WIDTH_PX / (np.ptp(roots_m, axis=0).max() + 2 * MARGIN_M))
    rate_hz = usual_rate_hz(motion.times_s) if len(motion) > 1 else 1.0
    camera = everybody[0].track[0].camera or DEPTH_SENSOR_CAMERA
    view_px = 2 * round(HEIGHT_PX * camera.width_px / camera.height_px / 2), HEIGHT_PX
    with atomic_write(out, ".part.mp4") as temporary:  # OpenCV picks the container by the name.
        size_px = view_px[0] + 2 * STAGE_WIDTH_PX, HEIGHT_PX
        name = cast(str, os.fsencode(temporary))  # OpenCV crashes on a name that is not valid Unicode.
        writer = cv2.VideoWriter(name, cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"mp4v"), rate_hz, size_px)
        if not writer.isOpened():
            raise HanimLiveError(f"Cannot write {out}. Choose a folder that you may write in.")
        written = 0
        try:
            for frame, (time_s, tracked) in enumerate(zip(motion.times_s, pictures, strict=False)):
                people = [
                    _Person(
                        own.pose(frame), by_time[time_s], sensor.turn[frame], sensor.position_m[frame], shifts_m[frame]
                    )
                    for (own, sensor, _, shifts_m), by_time in zip(everybody, seen_at, strict=True)
                ]
                picture = (
                    _blank(view_px[0])
                    if tracked is None
                    else cv2.resize(tracked, view_px, interpolation=cv2.INTER_AREA)
                )
                panels = _panels(np.asarray(picture, np.uint8), people, px_per_m)
                until_s = motion.times_s[frame + 1] if frame + 1 < len(motion) else motion.times_s[frame] + 1 / rate_hz
                while written < round((until_s - motion.times_s[0]) * rate_hz):
                    writer.write(panels)
                    written += 1
        finally:
            writer.release()
        with temporary.open("ab") as file:
            file.write((4 + len(_LABEL)).to_bytes(4) + _LABEL)


def _blank(width_px: int) -> Picture:
    return np.full((HEIGHT_PX, width_px, 3), BACKGROUND, np.uint8)


def _panels(picture: Picture, people: list[_Person], px_per_m: float) -> Picture:
    roots_m = np.array([person.pose.translation_m + person.shift_m for person in people])
    middle_m = (roots_m.min(axis=0) + roots_m.max(axis=0)) / 2
    views = {name: _stage_view(axis, middle_m[axis], px_per_m) for name, axis in (("front", 0), ("side", 2))}
    for person in people:
        if person.pose.measured or len(people) == 1:
            _draw_person(picture, list(views.values()), person, is_numbered=len(people) > 1)
    is_measured = any(person.pose.measured for person in people)
    shot = people[0].seen.shot
    remarks = {f"shot {shot.number + 1}": shot.number > 0, "camera moves": shot.is_moving, "filled in": not is_measured}
    _label(picture, ", ".join([f"{people[0].pose.time_s:.2f} s", *filter(remarks.get, remarks)]))
    for name, (panel, _) in views.items():
        _label(panel, name)
    return np.hstack([picture, *(panel for panel, _ in views.values())])


def _draw_person(
    picture: Picture, views: list[tuple[Picture, Projection]], person: _Person, *, is_numbered: bool
) -> None:
    pose, seen, sensor_turn, sensor_m, shift_m = person
    camera = seen.camera or DEPTH_SENSOR_CAMERA
    scale = np.array(picture.shape[1::-1]) / (camera.width_px, camera.height_px)
    joints_m = pose.joint_positions_m()

    def from_sensor(points_m: Floats) -> Floats:
        x, y, z = rotations.rotate(rotations.inverse(sensor_turn), points_m - sensor_m).T
        slopes = np.stack([x, -y], axis=-1) / np.maximum(-z, 0.05)[:, None]
        pixels: Floats = (slopes * camera.focal_px + (camera.width_px / 2, camera.height_px / 2)) * scale
        return pixels

    seen_m = rotations.rotate(sensor_turn, seen.positions_m) + sensor_m
    if seen.layout.is_hip_centered:
        # These depths are along the ray to the hips.
        x, y, z = rotations.rotate(rotations.inverse(sensor_turn), sensor_m - joints_m[0])
        to_ray = rotations.multiply(
            rotations.about((0, 1, 0), np.arctan2(x, z)), rotations.about((1, 0, 0), -np.arctan2(y, np.hypot(x, z)))
        )
        seen_m = rotations.rotate(rotations.multiply(sensor_turn, to_ray), seen.positions_m) + joints_m[0]
    drawings = [(picture, seen.pixels * scale if seen.camera else from_sensor(seen_m), from_sensor(joints_m))]
    drawings += [(panel, project(seen_m + shift_m), project(joints_m + shift_m)) for panel, project in views]
    for panel, seen_px, joints_px in drawings:
        _draw_input(panel, seen, seen_px)
        _draw_pose(panel, pose, joints_px)
        if is_numbered:
            top_px = joints_px[pose.skeleton.names.index("skullbase")].clip(-1e5, 1e5) - (6, 30)
            _label(panel, str(seen.person + 1), top_px.astype(int).tolist())


def _stage_view(axis: int, middle_m: float, px_per_m: float) -> tuple[Picture, Projection]:
    """The view follows the roots, so marks on the floor show travel and any sliding."""

    def project(points_m: Floats) -> Floats:
        across, up = points_m[:, axis] - middle_m, points_m[:, 1]
        return np.stack([STAGE_WIDTH_PX / 2 + across * px_per_m, FLOOR_PX - up * px_per_m], axis=-1)

    panel = _blank(STAGE_WIDTH_PX)
    panel[FLOOR_PX], panel[:, 0] = FLOOR, FLOOR
    reach = min(round(STAGE_WIDTH_PX / 2 / px_per_m / FLOOR_MARK_M), STAGE_WIDTH_PX)
    marks_m = np.outer(round(middle_m / FLOOR_MARK_M) + np.arange(-reach, reach + 1), np.eye(3)[axis]) * FLOOR_MARK_M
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
    for contact, is_held in zip(CONTACTS.values(), pose.contacts, strict=True):
        if is_held:
            end = pixels[[*map(names.index, contact.ends[contact.is_underfoot :])]].mean(axis=0)
            _line(panel, end, end, BACKGROUND, 11)
            _line(panel, end, end, PLANTED, 8)


def _line(panel: Picture, start: Floats, end: Floats, colour: tuple[int, int, int], width_px: int) -> None:
    ends = np.array([start, end])
    if (np.abs(ends) < 1e5).all():  # Also false for NaN.
        first, second = np.rint(16 * ends).astype(int).tolist()
        cv2.line(panel, first, second, colour, width_px, cv2.LINE_AA, 4)


def _label(panel: Picture, text: str, corner_px: Sequence[int] = (10, 24)) -> None:
    """On a dark plate, since the video may be of any colour."""
    (left_px, base_px), ((width_px, height_px), below_px) = corner_px, cv2.getTextSize(text, _FONT, 0.55, 1)
    corners_px = (left_px - 5, base_px - height_px - 4), (left_px + width_px + 5, base_px + below_px + 1)
    cv2.rectangle(panel, *corners_px, BACKGROUND, cv2.FILLED)
    cv2.putText(panel, text, corner_px, _FONT, 0.55, INPUT, 1, cv2.LINE_AA)
