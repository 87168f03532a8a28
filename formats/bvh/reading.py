"""Reads Biovision BVH, as its many exporters write it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from formats.motions.clip import USUAL_RATE_HZ, Clip, ClipJoint, MotionError, clip_of, lines_of, refuse_excess, text_of
from formats.motions.rows import Channel, animate, channel, number, whole_frames
from formats.soundness import LARGEST_NUMBER
from humanoid.arrays import Floats

_KEYWORDS = "ROOT", "JOINT", "END", "OFFSET", "CHANNELS", "{", "}"
_MAX_WORDS = 100  # After one keyword.
_FRAME_TIMES_S = 1e-5, 60.0


@dataclass(eq=False)
class Bvh:
    """A file's content, before any arithmetic."""

    links: list[ClipJoint] = field(default_factory=list)
    channels: list[tuple[int, list[Channel]]] = field(default_factory=list)  # With the link, in the rows' order.
    rows: Floats = field(default_factory=lambda: np.empty((0, 0)))
    frame_time_s: float = 0.0
    notes: list[str] = field(default_factory=list)


def is_bvh(head: bytes, _path: Path) -> bool:
    return bool(re.search(r"(?im)^[ \t]*(HIERARCHY\s*$|(HIERARCHY\s+)?ROOT\b.*\s*\{\s*OFFSET)", text_of(head)))


def read_bvh(text: str) -> Clip:
    bvh, column = parse_bvh(text), 0
    for index, channels in bvh.channels:
        link, columns = bvh.links[index], bvh.rows[:, column : column + len(channels)]
        # Position channels stand in for the offset. A few exporters write zeros there and mean the offset.
        moving = columns[:, [kind == "pos" for kind, _ in channels]]
        is_relative = link.parent >= 0 and np.abs(moving).max(initial=0) < 0.1 * np.abs(link.shift).max()
        animate(link, channels, columns, adds_positions=bool(is_relative))
        column += len(channels)
    clip = clip_of(bvh.links, np.arange(len(bvh.rows), dtype=np.float64) * bvh.frame_time_s)
    clip.notes = bvh.notes
    return clip


def parse_bvh(text: str) -> Bvh:
    """`text` has its line ends as newlines."""
    lines, bvh = lines_of(text), Bvh()
    numbered = enumerate(lines, 1)
    last = _read_hierarchy(numbered, bvh)
    declared = None
    for last, line in numbered:
        if match := re.match(r"(?i)\s*frames\s*:?\s*(\S+)", line):
            declared = number(match[1], last)
        if match := re.search(r"(?i)frame[\s_]*time\s*:?\s*(\S+)", line):
            bvh.frame_time_s = number(match[1], last)
            break
    else:
        raise MotionError(f"line {last}: It ends with no Frame Time; {whole_frames(0)}. Export it again.")
    if not _FRAME_TIMES_S[0] <= bvh.frame_time_s <= _FRAME_TIMES_S[1]:
        bvh.notes.append(f"Its Frame Time is {bvh.frame_time_s:g}, so {USUAL_RATE_HZ:g} frames a second are assumed.")
        bvh.frame_time_s = 1 / USUAL_RATE_HZ
    elif (rate_hz := round(1 / bvh.frame_time_s)) and abs(1 / rate_hz - bvh.frame_time_s) < 1e-6:
        bvh.frame_time_s = 1 / rate_hz  # 0.008333 stands for 120 Hz.
    while len(lines) > last and not lines[-1].strip(" \t\0\x1a"):
        lines.pop()
    if len(lines) == last:
        raise MotionError(f"line {last}: It ends before its first frame; {whole_frames(0)}. Export it again.")
    width = sum(len(channels) for _, channels in bvh.channels)
    if not width:
        raise MotionError("No joint has CHANNELS, so nothing moves. Export it again.")
    refuse_excess(len(bvh.links), min(len(lines) - last, len(text) // (2 * width)))
    bvh.rows = _rows(lines[last:], last + 1, width)
    if declared is not None and declared != len(bvh.rows):
        ending = f"it ends at line {len(lines)}, where {whole_frames(len(bvh.rows))}"
        bvh.notes.append(f"It announces {declared:.0f} frames, but {ending}. Those were read.")
    return bvh


def _read_hierarchy(numbered: Iterator[tuple[int, str]], bvh: Bvh) -> int:
    """Returns the number of the line that says MOTION."""
    statements: list[tuple[int, str, list[str]]] = []
    line_number = 0
    for line_number, line in numbered:
        words = re.findall(r"[{}]|[^\s\0{}]+", line)
        if not words or words[0].startswith(("#", "//")):
            continue
        if not statements and words[0].upper() not in ("ROOT", "HIERARCHY"):  # A title.
            continue
        for word in words:
            key = word.upper().replace("ENDSITE", "END")
            # A joint may be called Root, or have End in its name.
            is_name = bool(statements) and statements[-1][1] in ("ROOT", "JOINT", "END") and key not in ("{", "}")
            if key == "MOTION" and not is_name:
                _build(statements, bvh, line_number)
                return line_number
            if key in _KEYWORDS and not is_name:
                statements.append((line_number, key, []))
            elif statements:
                statements[-1][2].append(word)
                if len(statements[-1][2]) > _MAX_WORDS:
                    problem = f"More than {_MAX_WORDS} words follow {statements[-1][1]}"
                    raise MotionError(f"line {statements[-1][0]}: {problem}. Check that the MOTION line is there.")
        refuse_excess(len(statements) // len(_KEYWORDS))
    raise MotionError(f"line {line_number}: It ends before its MOTION part; {whole_frames(0)}. Export it again.")


def _build(statements: list[tuple[int, str, list[str]]], bvh: Bvh, motion_line: int) -> None:
    nest: list[int] = []
    for line, key, words in statements:
        if key in ("ROOT", "JOINT", "END"):
            name = "" if key == "END" else " ".join(words) or f"joint {len(bvh.links) + 1}"
            bvh.links.append(ClipJoint(name, nest[-1] if nest else -1, np.zeros(3)))
        elif key == "{" and bvh.links:
            nest.append(len(bvh.links) - 1)
            refuse_excess(depth=len(nest))
        elif not nest:
            raise MotionError(f"line {line}: {key} stands outside any joint. Check the braces above it.")
        elif key == "}":
            nest.pop()
        elif key == "OFFSET":
            if len(words := _fields(" ".join(words))) != 3:
                raise MotionError(f"line {line}: The OFFSET has {len(words)} values. Give three numbers.")
            bvh.links[nest[-1]].shift = np.array([number(word, line) for word in words])
        else:
            words = " ".join(words).replace(",", " ").split()
            if not words or number(words[0], line) != len(words) - 1:
                raise MotionError(f"line {line}: CHANNELS does not list as many as it counts. Mend the count.")
            bvh.channels.append((nest[-1], [channel(word, line) for word in words[1:]]))
    if nest:
        raise MotionError(f"line {motion_line}: A joint is still open at MOTION. Add the missing }} above.")


def _fields(line: str) -> list[str]:
    """Commas divide numbers unless they can be decimal commas."""
    words = line.replace(";", " ").split()
    has_dividing_commas = "." in line or any(word.count(",") > 1 or word.endswith(",") for word in words)
    return " ".join(words).replace(",", " ").split() if has_dividing_commas else words


def _rows(lines: list[str], first_line: int, width: int) -> Floats:
    with suppress(ValueError):
        rows = np.loadtxt(lines, ndmin=2, comments=None)
        if rows.shape[1] == width and rows.min() > -LARGEST_NUMBER and rows.max() < LARGEST_NUMBER:
            return rows
    # Line by line: to name a fault's place, and for rows that are wrapped, run together or have commas.
    frames: list[Floats] = []
    values: list[float] = []
    started, is_wrapped = first_line, False
    for line_number, line in enumerate(lines, first_line):
        words = _fields(line.partition("#")[0].partition("//")[0])
        if values and words and not is_wrapped and frames:
            break
        started = started if values else line_number
        is_wrapped = is_wrapped or bool(values and words)
        if line_number == first_line + len(lines) - 1 and (len(values) + len(words)) % width:
            values += [0.0] * len(words)  # The last number may be cut too.
            break
        values += [number(word, line_number) for word in words]
        if len(values) > width and len(values) % width:
            break
        if values and len(values) % width == 0:
            frames.append(np.reshape(values, (-1, width)))
            values = []
    if values or not frames:
        problem = f"This frame has {len(values)} numbers, and the channels need {width}"
        cure = "Export it again, or delete from this line on." if frames else "Export it again."
        raise MotionError(f"line {started}: {problem}; {whole_frames(sum(map(len, frames)))} before it. {cure}")
    return np.concatenate(frames)
