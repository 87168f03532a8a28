"""A file's animation as it was written: its own joints, unit, axes and rest pose. Every reader gives one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from formats.soundness import MAX_DEPTH, MAX_JOINTS
from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError

HEAD_BYTES = 1 << 14  # Enough to tell a format.
MAX_BYTES = 512 * 2**20
MAX_LINES = 20_000_000  # An AMC file has thirty a frame.
MAX_LINE_LENGTH = 16 * 2**20  # Some exporters run all frames together.
MAX_FRAMES = 500_000  # Over an hour at 120 Hz.
MAX_JOINT_FRAMES = 30_000_000
USUAL_RATE_HZ = 30.0
_EVEN_SCALE = 1e-4  # Exporters leave this much rounding between the axes of a scale.
REST = 0  # The index of the rest pose in a clip's arrays. The frames follow it.


class MotionError(HanimLiveError):
    """A fault in a motion file. Whoever opened the file adds its name."""


@dataclass(eq=False)
class ClipJoint:
    """A joint, relative to its parent. Each array holds one value, or the rest value and then one a frame."""

    name: str  # Empty for the tip of a bone.
    parent: int
    shift: Floats
    turn: Floats = field(default_factory=rotations.identity)
    scale: Floats = field(default_factory=lambda: np.ones(3))
    is_joint: bool = True  # False for a group that only carries joints.


@dataclass(eq=False)
class Clip:
    names: tuple[str, ...]  # Each once. Empty for the tip of a bone.
    parents: tuple[int, ...]  # Parents come first; -1 for a root.
    times_s: Floats  # (frames,)
    positions: Floats  # (joints, 1 + frames, 3) in the world.
    turns: Floats  # (joints, 1 + frames, 4) in the world.
    unit_m: float | None = None  # Where the format states it.
    is_y_up: bool = False  # Whether the format states that.
    notes: list[str] = field(default_factory=list)
    mirrored: frozenset[int] = frozenset()  # The joints whose space a negative scale has turned inside out.
    others: tuple["Clip", ...] = ()  # Figures in the same world that have clocks of their own.


def clip_of(links: Sequence[ClipJoint], times_s: Floats) -> Clip:
    """Forward kinematics."""
    refuse_excess(len(links), len(times_s))
    positions, turns = (np.empty((len(links), width, 1 + len(times_s))).swapaxes(1, 2) for width in (3, 4))
    # A link's world matrix is its turn times a number, or below an uneven scale, times a (..., 3, 3) stretch.
    scales: dict[int, Floats] = {-1: np.ones(1)}
    stretches: dict[int, Floats] = {}
    mirrored = {-1: False}
    kept: dict[int, int] = {-1: -1}  # Each link's nearest joint, in the clip's numbering.
    depths, parents = {-1: 0}, list[int]()
    for index, link in enumerate(links):
        depths[index] = depths[link.parent] + 1
        refuse_excess(depth=depths[index])
        stretch, shift = stretches.get(link.parent), link.shift * scales[link.parent]
        shift = shift if stretch is None else np.einsum("...ij,...j", stretch, shift)
        turn, scales[index] = link.turn, scales[link.parent]
        if stretch is None and (np.ptp(link.scale, axis=-1) <= _EVEN_SCALE * np.abs(link.scale[..., 0])).all():
            scales[index] = scales[index] * link.scale[..., :1]
        else:
            linear = rotations.rotate(link.turn[..., None, :], np.eye(3)).mT * link.scale[..., None, :]
            turn, stretches[index] = _turn_and_stretch(linear if stretch is None else stretch @ linear)
        if link.parent < 0:
            positions[index], turns[index] = shift, turn
        else:
            outer = turns[link.parent]
            positions[index] = positions[link.parent] + rotations.rotate(outer, shift)
            turns[index] = rotations.multiply(outer, turn)
        mirrored[index] = mirrored[link.parent] != (np.sign(link.scale.reshape(-1, 3)[-1]).prod() < 0)
        kept[index] = len(parents) if link.is_joint else kept[link.parent]
        if link.is_joint:
            parents.append(kept[link.parent])
    joints = [index for index, link in enumerate(links) if link.is_joint]
    if len(joints) < len(links):
        positions, turns = positions[joints], turns[joints]
    names, inside_out = unique([links[j].name for j in joints]), frozenset(kept[j] for j in joints if mirrored[j])
    return Clip(names, tuple(parents), times_s, positions, turns, mirrored=inside_out)


def _turn_and_stretch(linear: Floats) -> tuple[Floats, Floats]:
    """The polar decomposition of (..., 3, 3) matrices. A mirror stays in the stretch."""
    from scipy.spatial.transform import Rotation  # Slow to import, and few files need it.

    left, _, right = np.linalg.svd(linear)
    nearest = left @ right
    nearest *= np.sign(np.linalg.det(nearest))[..., None, None]
    return Rotation.from_matrix(nearest).as_quat(), nearest.mT @ linear


def unique(names: Sequence[str]) -> tuple[str, ...]:
    """On one line each. A name that comes again gets a number, so that a mapping can tell them apart."""
    seen, result = Counter[str](), []
    for name in (" ".join(name.split()) for name in names):
        seen[name] += 1
        result.append(f"{name} ({seen[name]})" if name and seen[name] > 1 else name)
    return tuple(result)


def refuse_excess(joints: int = 0, frames: int = 0, depth: int = 0) -> None:
    if joints > MAX_JOINTS:
        raise MotionError(f"It has more than {MAX_JOINTS} joints. Export one skeleton alone.")
    if depth > MAX_DEPTH:
        raise MotionError(f"Its joints nest more than {MAX_DEPTH} deep. Export a simpler skeleton.")
    if frames > MAX_FRAMES or joints * frames > MAX_JOINT_FRAMES:
        most = min(MAX_FRAMES, MAX_JOINT_FRAMES // max(joints, 1))
        raise MotionError(f"It has more than {most} frames, the limit for its skeleton. Export it in parts.")


def text_of(head: bytes) -> str:
    return head.decode("utf-8-sig", "replace").replace("\r", "\n")


def lines_of(text: str) -> list[str]:
    if text.count("\n") > MAX_LINES:
        raise MotionError(f"It has more than {MAX_LINES:,} lines. Export it in parts.")
    lines = text.split("\n")
    if len(longest := max(lines, key=len)) > MAX_LINE_LENGTH:
        problem = f"It is longer than {MAX_LINE_LENGTH >> 20} MB"
        raise MotionError(f"line {lines.index(longest) + 1}: {problem}. Export it with a line for each frame.")
    return lines


def after_rest(rest: Floats, frames: Floats) -> Floats:
    return np.concatenate([rest[None], frames])


def euler_turns(axes: Sequence[int], angles_rad: Floats) -> Floats:
    """(..., 4) turns from (..., len(axes)) angles, of which the first is outermost."""
    turn = np.zeros((4, *angles_rad.shape[:-1]))
    turn[3] = 1.0
    for place, axis in enumerate(axes):  # A product with a turn about one axis has half of the usual terms.
        half = angles_rad[..., place] / 2
        sine, cosine, second, third = np.sin(half), np.cos(half), (axis + 1) % 3, (axis + 2) % 3
        turn[axis], turn[3] = turn[axis] * cosine + turn[3] * sine, turn[3] * cosine - turn[axis] * sine
        turn[second], turn[third] = (
            turn[second] * cosine + turn[third] * sine,
            turn[third] * cosine - turn[second] * sine,
        )
    return np.moveaxis(turn, 0, -1)


def chosen(names: Sequence[str], wanted: str | None, usual: int = 0) -> tuple[int, list[str]]:
    """Which of a file's animations to read, and a note if there was a choice."""
    listed = ", ".join(names[:20]) + (" and more" if len(names) > 20 else "")
    if wanted is None:
        note = f"Its animation {names[usual]} was read. --animation chooses among {listed}."
        return usual, [note] if len(names) > 1 else []
    for spelling in str, str.lower:
        if spelling(wanted) in (spelt := list(map(spelling, names))):
            return spelt.index(spelling(wanted)), []
    raise MotionError(f"It has no animation {wanted}. Choose one of {listed}.")
