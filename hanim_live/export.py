"""The last steps of the one path: moves motions onto a figure, and writes them in the format that a suffix names."""

import re
from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from formats import take
from formats.atomic import check_output, write_bytes
from formats.format import ExportOptions, Subject, Writer
from formats.known import WRITERS
from formats.x3d import writing as x3d
from formats.x3d.figure import Figure
from formats.x3d.figure.rigging import followers_of
from formats.x3d.mannequin import mannequin_node
from formats.x3d.scene.node import Node
from formats.x3d.skeleton_view import show_skeleton
from hanim_live.overwriting import Guard
from humanoid.followers import with_followers
from humanoid.motion import Motion
from humanoid.sampling import evenly_sampled
from stream import standalone


def _html(motion: Motion, out: Path, subject: Subject, _: ExportOptions) -> None:
    write_bytes(out, standalone.standalone_page(out.stem, x3d.motion_x3d(motion, subject.humanoid())))


# A page needs the browser code too, which `formats` cannot reach.
_PAGE = Writer(".html", _html, re.compile(rb'<template id="x3dom-licence">'), ("--skeleton",))
FORMATS = {writer.suffix: writer for writer in (*WRITERS, _PAGE)}
FLAGS_OF_EVERY_FORMAT = "--fps", "--loa", "--avatar", "--causal"
SUFFIXES = *FORMATS, take.SUFFIX  # What `convert` writes.


def export(
    motions: Mapping[int, Motion],
    out: Path,
    options: ExportOptions,
    guard: Guard,
    *,
    figure: Figure | None = None,
    is_numbered: bool = False,
    take_name: str = "",
) -> list[Path]:
    """Write evenly spaced frames of each person's motion, on `figure` or else on our own, and give the files.

    An animation is named `take_name`, or else after `out`.
    """
    files = checked_files(out, list(motions), guard, is_numbered=is_numbered)
    chosen = FORMATS[out.suffix.lower()]
    for motion, file in zip(motions.values(), files, strict=True):
        if figure or options.loa is not None:
            from retarget.offline import on_figure

            motion = on_figure(motion, figure.skeleton if figure else None, options.loa)
            motion = with_followers(motion, followers_of(figure.humanoid) if figure else ())

        def humanoid(motion: Motion = motion) -> Node:
            node = figure.self_contained() if figure else mannequin_node(motion.skeleton)
            if options.shows_skeleton:
                show_skeleton(node)
            return node

        subject = Subject(humanoid, take_name or out.stem, figure.character if figure else None)
        with guard.writing(file, chosen.mark, is_typed=not is_numbered):
            chosen.write(evenly_sampled(motion, options.rate_hz), file, subject, options)
    return files


def checked_files(out: Path, people: list[int], guard: Guard, *, is_numbered: bool) -> list[Path]:
    """Each person's file. If any may not be written, none is."""
    check_output(out, *FORMATS)
    FORMATS[out.suffix.lower()].check_ready()
    files = [numbered(out, person) for person in people] if is_numbered else [out]
    for file in files:
        guard.check(file, FORMATS[out.suffix.lower()].mark, is_typed=not is_numbered)
    return files


def numbered(out: Path, person: int) -> Path:
    return out.with_stem(f"{out.stem}-{person}")


def bundled(file_name: str, files: Sequence[Path]) -> tuple[str, bytes]:
    """The name and content of a download: the one file, or of a ZIP archive of several."""
    if len(files) == 1:
        return file_name, files[0].read_bytes()
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for file in files:
            archive.write(file, file.name)
    return f"{file_name}.zip", packed.getvalue()
