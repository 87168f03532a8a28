"""The work of `convert`: check what was asked, get the motion, and write it."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from capture.tracking import Tracking
from formats import take
from formats.figure import Figure
from hanim_live.export import WRITERS, ExportOptions, write_motion
from hanim_live.figure import is_figure, open_figure, upgrade
from hanim_live.importing import ImportOptions, motion_in
from hanim_live.progress import Report, progress_bar
from hanim_live.source_files import is_video, read_file
from hanim_live.sources import is_file
from hanim_live.takes import Take, create_take, is_edited
from hanim_live.terminal import printable
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.observation import Observation
from humanoid.skeleton import DEFAULT_LOA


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
        else:
            with progress_bar() if self.shows_progress else nullcontext(lambda *_: None) as report:
                self._convert_observed(figure, report)
        self.say(f"Wrote {self.out}")
        return [self.out]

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
        motion = Take(self.source).motion() if imported is None else imported
        if self.out.suffix.lower() == take.SUFFIX:
            create_take(self.out, motion)
        elif imported is not None and self.loa is None and not figure:
            self._write(motion, None)
        else:
            self._write(self._on_figure(motion, figure), figure)

    def _convert_observed(self, figure: Figure | None, report: Report) -> None:
        seen = read_file(Path(self.source), self.tracking, self.say, lambda share: report("Reading", share))
        observations: Iterable[Observation] = _with_somebody(seen, self.source, report)
        from retarget.live import Retargeter
        from retarget.whole_take import solve_performance

        solution = None
        if self.preview:
            from hanim_live.preview import write_preview

            observations = list(observations)
            solution = solve_performance(observations, causal=self.causal)
            report("Drawing the preview", None)
            video = Path(self.source) if is_video(Path(self.source)) else None
            write_preview(solution, observations, video, self.preview)
        if self.out.suffix.lower() == take.SUFFIX:
            step = Retargeter(loa=DEFAULT_LOA if self.loa is None else self.loa).step
            take.write_take(((observation, step(observation)) for observation in observations), self.out)
        else:
            motion = self._on_figure((solution or solve_performance(observations, causal=self.causal)).motion, figure)
            report("Writing", None)
            self._write(motion, figure)

    def _on_figure(self, motion: Motion, figure: Figure | None) -> Motion:
        from retarget.whole_take import on_figure

        return on_figure(motion, figure.skeleton if figure else None, DEFAULT_LOA if self.loa is None else self.loa)

    def _write(self, motion: Motion, figure: Figure | None) -> None:
        shows_skeleton, options = self.shows_skeleton, self.exporting
        write_motion(motion, self.out, self.rate_hz, figure=figure, shows_skeleton=shows_skeleton, options=options)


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


def _with_somebody(observations: Iterable[Observation], source: str, report: Report) -> Iterator[Observation]:
    """Pass observations on, and raise at their end if nobody was in any."""
    has_person = has_parts = False
    for observation in observations:
        has_person = has_person or observation.has_person
        has_parts = has_parts or observation.face is not None or any(hand is not None for hand in observation.hands)
        yield observation
    if not has_person:
        raise HanimLiveError(f"Nobody was found in {source}. Use a recording with a person in clear view, well lit.")
    from retarget.live import is_compiled

    is_ready = is_compiled(hands_and_face=has_parts)
    report("Solving" if is_ready else "Compiling the solver (first run only) and solving", None)
