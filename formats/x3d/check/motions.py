"""Whether an HAnimMotion's joints, channels and values agree."""

import re
from collections.abc import Iterator

from formats.x3d.check.findings import Finding, Subject, error, some, warning
from formats.x3d.scene.node import Node
from humanoid.joints import standard_name

_CHANNELS = {axis + what for axis in "xyz" for what in ("position", "rotation")}


def _words(motion: Node, field: str) -> list[str]:
    return re.findall(r'[^\s,"]+', motion.fields.get(field, ""))


def check_motions(subject: Subject) -> Iterator[Finding]:
    names = {joint.name for joint in subject.joints}
    for motion in subject.humanoid.held("motions"):
        if motion.kind != "HAnimMotion":
            continue
        joints = _words(motion, "joints")
        strangers = [name for name in joints if name not in names and name != "IGNORED"]
        if renamed := [name for name in strangers if standard_name(name) in subject.standard]:
            message = f"The motion spells {some(renamed)} otherwise than the humanoid does."
            yield warning(motion, "motion", message, "Use the joints' own names, or players may not drive them.")
        if absent := [name for name in strangers if standard_name(name) not in subject.standard]:
            # A motion made at a higher LOA may be played on a lower one.
            report = warning if all(map(standard_name, absent)) else error
            yield report(
                motion, "motion", f"The humanoid has no joint {some(absent)}.", "Correct it, or write IGNORED."
            )
        if motion.vector("frameDuration", (0.1,))[0] <= 0:
            yield error(motion, "motion", "Its frameDuration is not above zero.", "Give the seconds between frames.")
        yield from _channels(motion, len(joints))


def _channels(motion: Node, joint_count: int) -> Iterator[Finding]:
    groups: list[tuple[int, list[str]]] = []
    for word in _words(motion, "channels"):
        if re.fullmatch("[0-9]{1,6}", word):
            groups.append((int(word), []))
        elif groups and word.lower() in _CHANNELS:
            groups[-1][1].append(word)
        else:
            cure = "Give each joint a count, then that many of Xposition to Zrotation."
            yield error(motion, "motion", f"{word} is out of place in its channels.", cure)
            return
    for number, (count, channels) in enumerate(groups, start=1):
        if count != len(channels):
            message = f"Channel group {number} counts {count} but names {len(channels)}."
            yield error(motion, "motion", message, "Correct the count.")
            return
    if len(groups) != joint_count:
        message = f"It has {joint_count} joints and {len(groups)} groups of channels."
        yield error(motion, "motion", message, "Give one group for each joint, in the same order.")
    width, values = sum(count for count, _ in groups), len(motion.numbers("values"))
    frames, spare = divmod(values, width) if width else (0, values)
    if spare:
        message = f"Its {values} values are {frames} frames of {width} channels, and {spare} over."
        yield error(motion, "motion", message, "Give every frame one value for each channel.")
    elif (claimed := motion.vector("frameCount", (0,))[0]) not in (0, frames):
        message = f"Its frameCount is {claimed:g}, but its values are {frames} frames."
        yield error(motion, "motion", message, "Delete frameCount: players work it out.")
