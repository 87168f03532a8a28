"""The names of joints, segments and sites, and their DEFs."""

import difflib
from collections import Counter
from collections.abc import Iterator, Mapping

from formats.x3d.check.findings import Finding, Subject, error, some, warning
from formats.x3d.scene.graph import Scene
from formats.x3d.scene.node import Node
from humanoid.joints import JOINT_NAMES, SEGMENT_NAMES, SEGMENTS, standard_name, standard_segment_name
from humanoid.sites import SITE_NAMES, split_site_name

# How alike a name must be to one that the figure lacks to be taken for a slip. Authors add many sites of their own.
_LIKENESS = {"joint": 0.8, "segment": 0.8, "site": 0.88}
_MAX_GUESSES = 300  # Guessing is slow, and a rig with more strange names than this is not H-Anim's.


def check_names(subject: Subject) -> Iterator[Finding]:
    for noun, nodes, known in (
        ("joint", subject.joints, JOINT_NAMES),
        ("segment", subject.segments, SEGMENT_NAMES),
        ("site", subject.sites, SITE_NAMES),
    ):
        yield from _repeats(noun, nodes)
        if subject.is_human:
            yield from _spellings(noun, [node for node in nodes if node.name], known, subject)


def _repeats(noun: str, nodes: list[Node]) -> Iterator[Finding]:
    firsts: dict[str, Node] = {}
    for node in nodes:
        if not node.name:
            yield error(node, f"{noun}-name", f"A {noun} has no name.", "Give it a name field.")
        elif (first := firsts.setdefault(node.name, node)) is not node:
            message = f"The {noun} at line {first.line} is also named {node.name}."
            yield error(node, f"{noun}-name", message, "Rename one. Is it meant for the other side?")


def _spellings(noun: str, nodes: list[Node], known: Mapping[str, str], subject: Subject) -> Iterator[Finding]:
    kind, guesses, is_version_2 = f"{noun}-name", 0, subject.is_version_2
    parts = [split_site_name(node.name) if noun == "site" else (node.name, "") for node in nodes]
    present = {known[stem] for stem, _ in parts if stem in known}
    lacking = {name.lower(): name for name, current in known.items() if current not in present}
    if noun == "segment":  # A figure does not lack the segment of a joint that it has not got.
        lacking = {key: name for key, name in lacking.items() if SEGMENTS[known[name]].name in subject.standard}
    for node, (stem, ending) in zip(nodes, parts, strict=True):
        if ending == "_view":
            continue
        if stem in known:
            if is_version_2 and known[stem] != stem:
                message = f"{node.name} is an older name, in a humanoid of version 2."
                yield warning(node, kind, message, f"Rename it {known[stem]}{ending}.")
            continue
        guesses += 1
        close = guesses <= _MAX_GUESSES and difflib.get_close_matches(stem.lower()[:60], lacking, 1, _LIKENESS[noun])
        meant = {"joint": standard_name(stem), "segment": standard_segment_name(stem)}.get(noun)
        if meant is None or meant in present:
            meant = lacking[close[0]] if close else None
        if meant:
            cure = f"Rename it {known[meant] if is_version_2 else meant}{ending}."
            yield error(node, kind, f"{node.name} is not how the standard spells a {noun}.", cure)
        elif noun == "site" and not ending:
            yield warning(node, kind, f"The site {node.name} does not say its use.", "End it with _pt, _tip or _view.")
        else:
            cure = "Use the standard's name, unless it is an addition of your own."
            yield warning(node, kind, f"{node.name} is not a {noun} of the standard.", cure)


def check_labels(scene: Scene, subjects: list[Subject]) -> Iterator[Finding]:
    for earlier, later in scene.redefined:
        report = error if scene.is_xml else warning  # VRML97 lets a later DEF hide an earlier one.
        message = f"DEF {later.label} is already used at line {earlier.line}."
        yield report(later, "def", message, "Give each node its own DEF, and each humanoid its own prefix.")
    for use in scene.dangling:
        yield error(use, "def", f"USE {use.fields['USE']} has no DEF before it.", "Correct it, or move it below.")
    owners: dict[str, Subject] = {}
    for subject in subjects:
        labelled = [node for node in (*subject.joints, *subject.segments, *subject.sites) if node.label and node.name]
        prefixes = Counter(node.label.removesuffix(node.name) for node in labelled if node.label.endswith(node.name))
        if not prefixes:
            continue
        [(prefix, _)] = prefixes.most_common(1)
        if odd := [node for node in labelled if node.label != prefix + node.name]:
            message = f"DEF {some([node.label for node in odd])}: not this humanoid's prefix {prefix!r} and the name."
            yield warning(odd[0], "def", message, f"Write DEF {prefix}{odd[0].name}, and its USEs and ROUTEs alike.")
        if (owner := owners.setdefault(prefix, subject)) is not subject:
            message = f"The humanoid at line {owner.humanoid.line} has the DEF prefix {prefix!r} too."
            yield warning(subject.humanoid, "def", message, "Give each humanoid its own prefix.")
