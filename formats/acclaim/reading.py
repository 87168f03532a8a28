"""Reads Acclaim's pair of files: an AMC motion, and the ASF skeleton that lies beside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

import numpy as np

from formats.motions.clip import (
    HEAD_BYTES,
    Clip,
    ClipJoint,
    MotionError,
    after_rest,
    clip_of,
    euler_turns,
    lines_of,
    refuse_excess,
    text_of,
)
from formats.motions.rows import number, whole_frames
from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.units import UNITS_M

RATE_HZ = 120.0  # CMU's. Few files state a rate.
_MAX_ASF_BYTES = 4 * 2**20


@dataclass
class _Bone:
    name: str = ""
    direction: Floats = field(default_factory=lambda: np.zeros(3))  # In the world, at rest. For the root, its position.
    length: float = 0.0
    axis: Floats = field(default_factory=lambda: np.zeros(3))  # The angles of the frame in which it turns.
    order: str = "xyz"  # Innermost first.
    freedoms: list[str] = field(default_factory=list)
    children: list[str] = field(default_factory=list)


@dataclass
class _Asf:
    bones: dict[str, _Bone]  # By their names in lower case.
    unit_m: float = UNITS_M["in"]
    radians_per_unit: float = np.pi / 180


def is_acclaim(head: bytes, _path: Path) -> bool:
    return bool(re.search(r"(?im)^[ \t]*(:bonedata\b|:fully-specified|\d+\s*\n[ \t]*root[ \t]+[-+.\d])", text_of(head)))


def read_amc(path: Path, _animation: str | None = None) -> Clip:
    text = path.read_text("utf-8-sig", "replace")
    if re.search(r"(?im)^[ \t]*:bonedata\b", text[:HEAD_BYTES]):
        raise MotionError("It is a skeleton, with no motion. Name the AMC file, and keep this one beside it.")
    skeleton = _skeleton_file(path, text[:4096])
    try:
        asf = _read_asf(skeleton.read_text("utf-8-sig", "replace"))
    except MotionError as error:
        raise MotionError(f"In its skeleton {skeleton.name}, {error}") from None
    numbers, values, settings = _read_frames(text, asf)
    per_unit = 1.0 if ":radians" in settings else np.pi / 180 if ":degrees" in settings else asf.radians_per_unit
    stated_hz = settings.get(":samples-per-second", 0.0)
    links: list[ClipJoint] = []
    waiting = [("root", -1, asf.bones["root"].direction)]
    while waiting:
        key, parent, shift = waiting.pop()
        bone = asf.bones[key]
        links.append(_link(bone, parent, shift, values[key], per_unit, asf.radians_per_unit))
        refuse_excess(len(links), len(numbers))
        end = bone.direction * bone.length
        waiting += [(child, len(links) - 1, end) for child in reversed(bone.children)]
        if not bone.children:
            links.append(ClipJoint("", len(links) - 1, end))
    steps = numbers - numbers[0] if (np.diff(numbers) > 0).all() else np.arange(len(numbers))
    clip = clip_of(links, steps / (stated_hz if stated_hz > 0 else RATE_HZ))
    clip.unit_m = asf.unit_m
    clip.notes.append(f"Its skeleton is {skeleton.name}.")
    if stated_hz <= 0:
        clip.notes.append(
            f"{RATE_HZ:g} frames a second are assumed. A line such as :SAMPLES-PER-SECOND 60 sets another."
        )
    return clip


def _link(bone: _Bone, parent: int, shift: Floats, values: Floats, per_unit: float, per_axis_unit: float) -> ClipJoint:
    """A bone turns by  axis * angles * axis^-1."""
    outermost_first = ["xyz".index(axis) for axis in reversed(bone.order)]
    frame = euler_turns(outermost_first, bone.axis[outermost_first] * per_axis_unit)
    axes = [axis for axis in outermost_first if f"r{'xyz'[axis]}" in bone.freedoms]
    angles = values[:, [bone.freedoms.index(f"r{'xyz'[axis]}") for axis in axes]] * per_unit
    turns = rotations.multiply(rotations.multiply(frame, euler_turns(axes, angles)), rotations.inverse(frame))
    shifts = np.tile(shift, (len(values), 1))
    for axis, freedom in enumerate(("tx", "ty", "tz")):
        if freedom in bone.freedoms:
            shifts[:, axis] += values[:, bone.freedoms.index(freedom)]
    return ClipJoint(bone.name, parent, after_rest(shift, shifts), after_rest(rotations.identity(), turns))


def _skeleton_file(amc: Path, head: str) -> Path:
    """The one of the same name, the one that the header names, the subject's as in 01_02.amc, or the only one."""
    beside = {path.stem.lower(): path for path in sorted(amc.parent.glob("[!.]*.[aA][sS][fF]"))}
    stem, stated = amc.stem.lower(), re.search(r"(?im)^#!OML:ASF[ \t]+(.+)", head)
    subjects = sorted((name for name in beside if re.match(rf"{re.escape(name)}\D", stem)), key=len, reverse=True)
    names = [stem, *([PureWindowsPath(stated[1].strip()).stem.lower()] if stated else []), *subjects]
    found = next((beside[name] for name in names if name in beside), None)
    if found is None and len(beside) != 1:
        raise MotionError(f"It needs its skeleton. Put that beside it, as {amc.stem}.asf.")
    found = found or next(iter(beside.values()))
    if not found.stat().st_size:
        raise MotionError(f"Its skeleton {found.name} is empty. Copy it again.")
    if found.stat().st_size > _MAX_ASF_BYTES:
        raise MotionError(f"Its skeleton {found.name} is larger than {_MAX_ASF_BYTES >> 20} MB. Export it again.")
    return found


def _statements(text: str) -> Iterator[tuple[int, str, list[str]]]:
    for line_number, line in enumerate(lines_of(text), 1):
        if words := line.partition("#")[0].replace("\0", " ").split():
            yield line_number, words[0].lower(), words[1:]


def _read_asf(text: str) -> _Asf:
    bone = _Bone("root")
    asf, section, line, placed = _Asf({"root": bone}), "", 0, {"root"}
    for line, key, words in _statements(text):
        if key.startswith(":"):
            section, bone = key, asf.bones["root"]
        elif section == ":units" and key == "length" and words:
            asf.unit_m = UNITS_M["in"] / (number(words[0], line) or 1.0)
        elif section == ":units" and key == "angle" and words:
            asf.radians_per_unit = 1.0 if words[0].lower().startswith("rad") else np.pi / 180
        elif section == ":bonedata" and key == "begin":
            bone = _Bone()
        elif section in (":root", ":bonedata") and words:
            _describe(bone, key, words, line)
            asf.bones[bone.name.lower()] = bone
            refuse_excess(len(asf.bones))
        elif section == ":hierarchy" and words:
            for name in (key, *(children := [word.lower() for word in words])):
                if name not in asf.bones or (name != key and name in placed):
                    raise MotionError(f"line {line}: {name} is not a bone, or has two parents. Mend the hierarchy.")
                placed |= {name} - {key}
            asf.bones[key].children += [child for child in children if child != key]
    asf.bones.pop("", None)
    if lost := [name for name in asf.bones if name not in placed] or (len(placed) == 1 and ["any bone"]):
        raise MotionError(f"line {line}: It ends with no place in the hierarchy for {lost[0]}. Copy it again.")
    return asf


def _describe(bone: _Bone, key: str, words: list[str], line: int) -> None:
    if key == "name":
        bone.name = words[0]
    elif key == "length":
        bone.length = number(words[0], line)
    elif key in ("dof", "order"):
        bone.freedoms = [word.lower() for word in words]
        if len(set(bone.freedoms)) < len(words):
            raise MotionError(f"line {line}: A freedom comes twice. List each once.")
        if unknown := [word for word in bone.freedoms if not re.fullmatch("[tr][xyz]|l", word)]:
            raise MotionError(f"line {line}: {unknown[0][:40]} is not a freedom. Use tx, ty, tz, rx, ry, rz or l.")
    elif key in ("direction", "position", "orientation", "axis"):
        if key == "axis" and sorted(words[-1].lower()) == ["x", "y", "z"]:
            bone.order = words.pop().lower()
        if len(words) not in (0, 3):
            raise MotionError(f"line {line}: The {key} has {len(words)} values. Give three numbers.")
        if words:
            vector = np.array([number(word, line) for word in words])
            bone.direction, bone.axis = (
                (vector, bone.axis) if key in ("direction", "position") else (bone.direction, vector)
            )


def _read_frames(text: str, asf: _Asf) -> tuple[Floats, dict[str, Floats], dict[str, float]]:
    """The frames' numbers, each bone's (frames, freedoms) values, and the header's settings."""
    numbers: list[float] = []
    settings: dict[str, float] = {}
    rows: dict[str, dict[int, list[float]]] = {key: {} for key in asf.bones}
    line = 0
    for line, key, words in _statements(text):
        if key.startswith(":"):
            settings[key] = number(words[0], line) if words and key == ":samples-per-second" else 0.0
        elif key.isdecimal() and not words:
            numbers.append(number(key, line))
            refuse_excess(len(rows), len(numbers))
        elif numbers:
            if key not in rows or len(words) != len(asf.bones[key].freedoms):
                problem = f"has {len(words)} of {len(asf.bones[key].freedoms)} values" if key in rows else "is no bone"
                cure = "Check that the skeleton is its own, or delete from this frame on."
                raise MotionError(
                    f"line {line}: {key[:40]} {problem}; {whole_frames(len(numbers) - 1)} before it. {cure}"
                )
            rows[key][len(numbers) - 1] = [number(word, line) for word in words]
    last = len(numbers) - 1
    always = [given for given in rows.values() if given and len(given) - (last in given) == last]
    if not any(rows.values()) or any(last not in given for given in always):
        cure = "Copy it again, or delete its last frame."
        raise MotionError(f"line {line}: It ends inside a frame; {whole_frames(max(last, 0))} before it. {cure}")
    values = {}
    for key, given in rows.items():  # A bone that a frame leaves out stays as it was.
        held = np.array([[0.0] * len(asf.bones[key].freedoms), *given.values()])
        values[key] = held[np.searchsorted(list(given), np.arange(len(numbers)), "right")]
    return np.array(numbers), values, settings
