"""The work of `convert`: check what was asked, get the motion, and write it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

from capture.files.reading import OnProgress
from capture.tracking import Tracking
from formats import take
from formats.atomic import check_output
from formats.figure import Figure, is_figure
from hanim_live.avatars import open_figure, upgrade
from hanim_live.export import SUFFIXES, WRITERS, ExportOptions, files_for, write_motion
from hanim_live.people.shared_space import shifts_m
from hanim_live.progress import Report, progress_bar
from hanim_live.sources.files import is_video, people_recorded, read_everyone, with_somebody
from hanim_live.sources.kinds import Rig, is_file
from hanim_live.sources.motion_files import ImportOptions, motion_in
from hanim_live.takes.take import Take, create_take, is_finished_motion
from hanim_live.terminal import say
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.observation import Observation
from humanoid.sampling import check_rate
from humanoid.skeleton import DEFAULT_LOA

Everyone = tuple[Observation, ...]  # One frame's observations, by place.


@dataclass(frozen=True, kw_only=True)
class Conversion:
    """One input to one output. The solver is imported only where it is needed, as that takes a second."""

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
    say: Callable[[str], None] = say  # Hears notes.
    shows_progress: bool = True
    rig: Rig | None = None  # Stands in for `source`.

    def run(self) -> list[Path]:
        """The files written, without the preview."""
        source, suffix = Path(self.source), self.out.suffix.lower()
        asks_for_motion = self.avatar or self.rate_hz or self.exporting.interpolators or self.loa is not None
        imported = motion_in(source, self.importing, self.say, prefers_figure=suffix == ".x3d" and not asks_for_motion)
        if imported is None and is_figure(source.name):
            if self.avatar:
                raise HanimLiveError(f"{source} is a figure, not a recording. Leave out --avatar to upgrade it.")
            upgrade(source, self.out, self.say, shows_skeleton=self.shows_skeleton)
            return [self.out]
        self._check()
        figure = open_figure(self.avatar, self.out, self.say) if self.avatar else None
        if imported is not None or is_finished_motion(source):
            return self._convert_finished(imported, figure)
        with progress_bar() if self.shows_progress else nullcontext(lambda *_: None) as report:
            return self._convert_observed(figure, report)

    def check_options(self, suffix: str, cure: Callable[[str], str]) -> None:
        """`cure` words how to ask for another suffix."""
        options, usual = self.exporting, ExportOptions()
        for flag, is_given, suffixes in (
            ("--units", options.units != usual.units, [".bvh"]),
            ("--t-pose", options.t_pose, [".bvh"]),
            ("--names", options.names != usual.names, [".bvh"]),
            ("--interpolators", options.interpolators, [".x3d"]),
            ("--skeleton", self.shows_skeleton, [".x3d", ".html"]),
            ("--avatar", self.avatar, list(WRITERS)),
        ):
            if is_given and suffix not in suffixes:
                raise HanimLiveError(f"{flag} is not for {suffix} files. Leave it out, or {cure(suffixes[0])}.")
        if options.tolerance_deg != usual.tolerance_deg and not options.interpolators:
            raise HanimLiveError("--tolerance is for interpolators. Add --interpolators, or leave it out.")
        check_rate(self.rate_hz)

    def _check(self) -> None:
        """Refuse now what would otherwise fail after minutes of tracking."""
        _check_paths(self.source, self.out)
        self.check_options(self.out.suffix.lower(), lambda suffix: f"write {self.out.stem}{suffix}")
        if self.preview:
            _check_preview(self.source, self.preview)

    def _convert_finished(self, imported: Motion | None, figure: Figure | None) -> list[Path]:
        if self.causal or self.preview:
            state = "is edited" if imported is None else "is a motion already"
            raise HanimLiveError(f"{self.source} {state}, with nothing to solve. Drop --causal and --preview.")
        if self.rig:
            raise HanimLiveError(f"{self.source} is not from a camera. Leave out --cameras.")
        if self.tracking.layout:
            raise HanimLiveError(f"{self.source} is not a table of joints. Leave out --layout.")
        motions = _motions_in(Take(self.source)) if imported is None else [imported]
        outs = files_for(self.out, len(motions))
        for motion, out in zip(motions, outs, strict=True):
            if out.suffix.lower() == take.SUFFIX:
                create_take(out, motion)
            elif imported is not None and self.loa is None and not figure:
                self._write(motion, None, out)
            else:
                self._write(self._on_figure(motion, figure), figure, out)
        return outs

    def _convert_observed(self, figure: Figure | None, report: Report) -> list[Path]:
        source, is_take = Path(self.source), self.out.suffix.lower() == take.SUFFIX
        people = self.tracking.people if self.tracking.people > 1 else max(people_recorded(source), 1)
        outs = files_for(self.out, people)
        for out in () if is_take else outs:
            _check_paths(self.source, out)
        seen = self._read(replace(self.tracking, people=people), partial(report, "Reading"))
        frames: Iterable[Everyone] = _then_solving(with_somebody(seen, self.source), report)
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
            from hanim_live.people.group_solver import GroupSolver

            company = GroupSolver(DEFAULT_LOA if self.loa is None else self.loa)
            take.write_take(chain.from_iterable(map(company.step, frames)), self.out)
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
        from hanim_live.sources.camera_rig.pairing import paired
        from hanim_live.sources.camera_rig.recorded import read_recordings

        return zip(read_recordings(paired(self.rig, tracking), tracking, self.say, on_progress))

    def _on_figure(self, motion: Motion, figure: Figure | None) -> Motion:
        from retarget.whole_take import on_figure

        return on_figure(motion, figure.skeleton if figure else None, DEFAULT_LOA if self.loa is None else self.loa)

    def _write(self, motion: Motion, figure: Figure | None, out: Path) -> None:
        shows_skeleton, options = self.shows_skeleton, self.exporting
        write_motion(motion, out, self.rate_hz, figure=figure, shows_skeleton=shows_skeleton, options=options)


def _motions_in(edited: Take) -> list[Motion]:
    return [edited.motion(person) for person in range(1, edited.people + 1)]


def _check_paths(source: str, out: Path) -> None:
    if not is_file(source) and not Path(source).is_file():
        raise HanimLiveError("A camera or stream has no end to convert. Record it first with `live --record`.")
    check_output(out, *SUFFIXES)
    if out.exists() and (out.suffix.lower() == take.SUFFIX or (Path(source).exists() and out.samefile(source))):
        raise HanimLiveError(f"{out} exists, and a recording is never overwritten. Choose another name.")


def _check_preview(source: str, preview: Path) -> None:
    check_output(preview, ".mp4")
    if preview.exists() and Path(source).exists() and preview.samefile(source):
        raise HanimLiveError(f"{preview} is the input, which is never overwritten. Choose another name.")


def _then_solving(frames: Iterable[Everyone], report: Report) -> Iterator[Everyone]:
    has_parts = False
    for everyone in frames:
        for seen in everyone:
            has_parts = has_parts or seen.face is not None or any(hand is not None for hand in seen.hands)
        yield everyone
    from retarget.live import is_compiled

    is_ready = is_compiled(hands_and_face=has_parts)
    report("Solving" if is_ready else "Compiling the solver (first run only) and solving", None)
