"""Checks a figure file against H-Anim. It is read as data, as a figure is."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from formats.x3d.check.findings import Finding, Subject, warning
from formats.x3d.check.motions import check_motions
from formats.x3d.check.names import check_labels, check_names
from formats.x3d.check.skin import check_skin
from formats.x3d.check.structure import (
    check_hierarchy,
    check_limits,
    check_lists,
    check_loa,
    check_placement,
    check_proportions,
    loa_reached,
)
from formats.x3d.figure import folder_loader, humanoids_in, read_limited, without_turn
from formats.x3d.figure.cleaning import Cleaner
from formats.x3d.scene.graph import Load, read_scene
from formats.x3d.scene.node import SceneError

__all__ = ["CheckReport", "CheckSummary", "Finding", "check_figure"]

_CHECKS = (
    check_names,
    check_hierarchy,
    check_lists,
    check_limits,
    check_loa,
    check_placement,
    check_proportions,
    check_skin,
    check_motions,
)
_MAX_HUMANOIDS = 100


@dataclass(frozen=True)
class CheckSummary:
    name: str
    line: int
    joints: int
    segments: int
    sites: int
    loa: int | None  # The highest level whose joints are all there.
    lacks_for_next_loa: list[str]


@dataclass
class CheckReport:
    humanoids: list[CheckSummary] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def count(self, severity: str) -> int:
        return sum(finding.severity == severity for finding in self.findings)


def check_figure(path: Path) -> CheckReport:
    report = CheckReport()
    with np.errstate(all="ignore"):
        findings = list(_guarded(_findings(read_limited(path), folder_loader(path), report.humanoids)))
    report.findings = sorted(dict.fromkeys(findings), key=lambda finding: finding.line)
    return report


def _guarded(findings: Iterator[Finding]) -> Iterator[Finding]:
    """What cannot be read ends one check, and is a finding like any other."""
    try:
        yield from findings
    except SceneError as fault:
        yield Finding(fault.line, "error", "syntax", fault.problem, fault.cure)
    except np.linalg.LinAlgError:
        yield Finding(1, "error", "size", "Its scales are too extreme to compute with.", "Check its Transforms.")


def _findings(data: bytes, load: Load, summaries: list[CheckSummary]) -> Iterator[Finding]:
    scene = read_scene(data, load)
    found = dict(humanoids_in(scene.root, np.eye(4)))
    if not 0 < len(found) <= _MAX_HUMANOIDS:
        message = f"There are {len(found) or 'no'} HAnimHumanoid nodes."
        yield Finding(1, "error", "humanoid", message, f"Check a file that has 1 to {_MAX_HUMANOIDS}.")
        return
    subjects = [Subject(humanoid, without_turn(outer)) for humanoid, outer in found.items()]
    yield from check_labels(scene, subjects)
    cleaner = Cleaner(load)
    for subject in subjects:
        counts = len(subject.joints), len(subject.segments), len(subject.sites)
        summaries.append(CheckSummary(subject.humanoid.name, subject.humanoid.line, *counts, *loa_reached(subject)))
        for check in _CHECKS:
            yield from _guarded(check(subject))
        cleaner.clean(subject.humanoid)  # Raises at a field that cannot be read.
    absent = [*cleaner.missing.items(), *((" ".join(node.strings("url")[:1]), node) for node in scene.unread)]
    for address, node in absent:
        yield warning(node, "file", f"{address[:100]} is not in the figure's folder.", "Put it beside the figure.")
