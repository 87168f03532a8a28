"""The work of `convert`: check what was asked, get the motion, and write it."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

from capture.tracking import Tracking
from formats import take
from formats.figure import Figure
from hanim_live.export import WRITERS, ExportOptions, write_motion
from hanim_live.figure import is_figure, open_figure, upgrade
from hanim_live.importing import ImportOptions, motion_in
from hanim_live.progress import Report, progress_bar
from hanim_live.shared_space import shifts_m
from hanim_live.source_files import OnProgress, is_video, people_recorded, read_everyone
from hanim_live.source_kinds import Rig, is_file
from hanim_live.takes import Take, create_take, is_edited
from hanim_live.terminal import printable
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.observation import Observation
from humanoid.pose import Pose
from humanoid.skeleton import DEFAULT_LOA

Everyone = tuple[Observation, ...]  # One frame's observations, by place.


def _say(line: str) -> None:
    print(printable(line), file=sys.stderr)  # A progress bar keeps what goes to `sys.stderr` above itself.


@dataclass(frozen=True, kw_only=True)
class Conversion:
    """The solver is imported only where it is needed, as that takes a second."""

    source: str
    out: Path
    causal: bool
    loa: int | None  # None keeps an imported motion's own joints.
    rate_hz: float | None
    preview: Path | None
    avatar: Path | None
    shows_skeleton: bool
    tracking: Tracking
    importing: ImportOptions
    exporting: ExportOptions
    say: Callable[[str], None] = _say  # Hears notes, and a line for each file written.
    shows_progress: bool = True
    rig: Rig | None = None  # Stands in for `source`.

    def run(self) -> list[Path]:
        """The files written, without the preview."""
        source, suffix = Path(self.source), self.out.suffix.lower()
        asks_for_motion = self.avatar or self.rate_hz or self.exporting.interpolators or self.loa is not None
        imported = motion_in(source, self.importing, self.say, prefers_figure=suffix == ".x3d" and not asks_for_motion)
        if imported is None and is_figure(source):
            if self.avatar:
                raise HanimLiveError(f"{source} is a figure, not a recording. Leave out --avatar to upgrade it.")
            upgrade(source, self.out, shows_skeleton=self.shows_skeleton)
            return [self.out]
        self._check()
        figure = open_figure(self.avatar, self.out) if self.avatar else None
        if imported is not None or is_edited(source):
            self._convert_finished(imported, figure)
            written = [self.out]
        else:
            with progress_bar() if self.shows_progress else nullcontext(lambda *_: None) as report:
                written = self._convert_observed(figure, report)
        for path in written:
            self.say(f"Wrote {path}")
        return written

    def _check(self) -> None:
        """Refuse now what would otherwise fail after minutes of tracking."""
        _check_arguments(self.source, self.out, self.rate_hz)
        _check_options(self.exporting, self.out)
        if self.shows_skeleton and self.out.suffix.lower() not in (".x3d", ".html"):
            raise HanimLiveError(f"Only X3D can show a skeleton. Leave out --skeleton, or write {self.out.stem}.x3d.")
        if self.avatar and self.out.suffix.lower() == take.SUFFIX:
            raise HanimLiveError("A take holds no figure. Give --avatar when you convert the take to BVH or X3D.")
        if self.preview:
            _check_preview(self.source, self.preview)

    def _convert_finished(self, imported: Motion | None, figure: Figure | None) -> None:
        if self.causal or self.preview:
            state = "is edited" if imported is None else "is a motion already"
            raise HanimLiveError(f"{self.source} {state}, with nothing to solve. Drop --causal and --preview.")
        if self.rig:
            raise HanimLiveError(f"{self.source} is not from a camera. Leave out --cameras.")
        if self.tracking.layout:
            raise HanimLiveError(f"{self.source} is not a table of joints. Leave out --layout.")
        if people_recorded(Path(self.source)) > 1:
            self.say(f"{self.source} is edited, so only its first person is written. The studio exports them all.")
        motion = Take(self.source).motion(1) if imported is None else imported
        if self.out.suffix.lower() == take.SUFFIX:
            create_take(self.out, motion)
        elif imported is not None and self.loa is None and not figure:
            self._write(motion, None, self.out)
        else:
            self._write(self._on_figure(motion, figure), figure, self.out)

    def _convert_observed(self, figure: Figure | None, report: Report) -> list[Path]:
        source, is_take = Path(self.source), self.out.suffix.lower() == take.SUFFIX
        people = self.tracking.people if self.tracking.people > 1 else max(people_recorded(source), 1)
        outs = [self.out] if people == 1 else [self.out.with_stem(f"{self.out.stem}-{n + 1}") for n in range(people)]
        for out in () if is_take else outs:
            _check_arguments(self.source, out, self.rate_hz)
        seen = self._read(replace(self.tracking, people=people), partial(report, "Reading"))
        frames: Iterable[Everyone] = _with_somebody(seen, self.source, report)
        from retarget.whole_take import solve_performance

        places, solutions = [0], []
        if self.preview or (people > 1 and not is_take):
            frames = list(frames)
            tracks = {
                place: track
                for place, track in enumerate(zip(*frames, strict=True))
                if any(observation.has_person for observation in track)
            }
            places, solutions = list(tracks), [solve_performance(t, causal=self.causal) for t in tracks.values()]
            if self.preview:
                from hanim_live.preview import write_preview

                report("Drawing the preview", None)
                video = source if not self.rig and is_video(source) else None
                write_preview(solutions, list(tracks.values()), video, self.preview)
        if is_take:
            take.write_take(self._posed(frames), self.out)
            return [self.out]
        solutions = solutions or [solve_performance((first for first, *_ in frames), causal=self.causal)]
        shifts = shifts_m(solutions)
        for place, shift_m in zip(places, shifts, strict=True):
            motion = self._on_figure(solutions.pop(0).motion, figure)
            report("Writing", None)
            self._write(replace(motion, translations_m=motion.translations_m + shift_m), figure, outs[place])
        return [outs[place] for place in places]

    def _read(self, tracking: Tracking, on_progress: OnProgress) -> Iterable[Everyone]:
        if self.rig is None:
            return read_everyone(Path(self.source), tracking, self.say, on_progress)
        from hanim_live.camera_rig.pairing import paired
        from hanim_live.camera_rig.recorded import read_recordings

        return zip(read_recordings(paired(self.rig, tracking), tracking, self.say, on_progress))

    def _posed(self, frames: Iterable[Everyone]) -> Iterator[tuple[Observation, Pose]]:
        """With the live solver's poses. The first place's track starts at once, and another when somebody is in it."""
        from retarget.live import Retargeter

        solvers: dict[int, Retargeter] = {}
        for observation in chain.from_iterable(frames):
            if observation.person not in solvers and (observation.has_person or not observation.person):
                solvers[observation.person] = Retargeter(loa=DEFAULT_LOA if self.loa is None else self.loa)
            if solver := solvers.get(observation.person):
                yield observation, solver.step(observation)

    def _on_figure(self, motion: Motion, figure: Figure | None) -> Motion:
        from retarget.whole_take import on_figure

        return on_figure(motion, figure.skeleton if figure else None, DEFAULT_LOA if self.loa is None else self.loa)

    def _write(self, motion: Motion, figure: Figure | None, out: Path) -> None:
        shows_skeleton, options = self.shows_skeleton, self.exporting
        write_motion(motion, out, self.rate_hz, figure=figure, shows_skeleton=shows_skeleton, options=options)


def _check_arguments(source: str, out: Path, fps: float | None) -> None:
    suffixes = [*WRITERS, take.SUFFIX]
    if not is_file(source) and not Path(source).is_file():
        raise HanimLiveError("A camera or stream has no end to convert. Record it first with `live --record`.")
    if out.suffix.lower() not in suffixes or out.is_dir():
        raise HanimLiveError(f"Cannot write {out}. Name a file that ends with one of {', '.join(suffixes)}.")
    if not out.parent.is_dir():
        raise HanimLiveError(f"Cannot write {out}: there is no folder {out.parent}. Make it first.")
    if out.exists() and (out.suffix.lower() == take.SUFFIX or (Path(source).exists() and out.samefile(source))):
        raise HanimLiveError(f"{out} exists, and a recording is never overwritten. Choose another name.")
    if fps is not None and not fps > 0:
        raise HanimLiveError(f"--fps {fps} is not a rate. Give 1 to 1000.")


def _check_options(options: ExportOptions, out: Path) -> None:
    usual, suffix = ExportOptions(), out.suffix.lower()
    if suffix != ".bvh" and (options.units, options.t_pose, options.names) != (usual.units, False, usual.names):
        raise HanimLiveError(f"--units, --t-pose and --names are for BVH. Leave them out, or write {out.stem}.bvh.")
    if suffix != ".x3d" and options.interpolators:
        raise HanimLiveError(f"--interpolators is for X3D. Leave it out, or write {out.stem}.x3d.")
    if options.tolerance_deg != usual.tolerance_deg and not options.interpolators:
        raise HanimLiveError("--tolerance is for interpolators. Add --interpolators, or leave it out.")


def _check_preview(source: str, preview: Path) -> None:
    if preview.suffix.lower() != ".mp4" or preview.is_dir() or not preview.parent.is_dir():
        raise HanimLiveError(f"Cannot write {preview}. Name an .mp4 file in a folder that exists.")
    if preview.exists() and Path(source).exists() and preview.samefile(source):
        raise HanimLiveError(f"{preview} is the input, which is never overwritten. Choose another name.")


def _with_somebody(frames: Iterable[Everyone], source: str, report: Report) -> Iterator[Everyone]:
    """Pass frames on, and raise at their end if nobody was in any."""
    has_person = has_parts = False
    for everyone in frames:
        for seen in everyone:
            has_person = has_person or seen.has_person
            has_parts = has_parts or seen.face is not None or any(hand is not None for hand in seen.hands)
        yield everyone
    if not has_person:
        raise HanimLiveError(f"Nobody was found in {source}. Use a recording with a person in clear view, well lit.")
    from retarget.live import is_compiled

    is_ready = is_compiled(hands_and_face=has_parts)
    report("Solving" if is_ready else "Compiling the solver (first run only) and solving", None)
