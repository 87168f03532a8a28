"""The one path from a file to a file: open, solve, apply the edits, move onto a figure, write."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from capture.native import loading_native_libraries
from capture.sources import CameraSet, Source
from formats import take
from formats.atomic import check_output
from formats.characters import contents, is_character, read_character
from formats.format import ExportOptions
from formats.motions.mapping_file import read_mapping
from formats.x3d import writing as x3d
from formats.x3d.figure import MAX_BYTES, Figure, is_figure, read_figure
from hanim_live import export
from hanim_live.figures import announced, open_figure, save_figure
from hanim_live.overwriting import Guard, origin_of
from hanim_live.progress import Report, no_report
from hanim_live.sources import kinds
from hanim_live.sources.guesses import Guesses
from hanim_live.sources.marking import how_it_went
from hanim_live.sources.motion_files import SaveMap, save_map_file
from hanim_live.sources.opening import open_recording
from hanim_live.sources.options import USUAL, SourceOptions
from hanim_live.sources.recording import Recording
from hanim_live.terminal import say
from humanoid.errors import HanimLiveError
from retarget.group.shared_space import shifts_m

_NO_ANIMATION = "none"  # As --animation, it asks for a character alone.


class Converted(NamedTuple):
    files: list[Path]  # Without the preview and the joint map.
    notes: list[str]  # What was guessed or left out.


@dataclass(frozen=True, kw_only=True)
class Conversion:
    source: Source | CameraSet
    out: Path
    reading: SourceOptions = USUAL
    exporting: ExportOptions = field(default_factory=ExportOptions)
    causal: bool = False
    avatar: Path | None = None
    preview: Path | None = None
    overwrite: bool = False

    def run(self, report: Report = no_report, say: Callable[[str], None] = say) -> Converted:
        """Whatever can be refused is, before minutes of tracking. `say` hears of a joint map that was saved."""
        check_output(self.out, *export.SUFFIXES)
        self.check_options(self.out.suffix.lower(), lambda suffix: f"write {self.out.stem}{suffix}")
        guesses = Guesses()
        if self._is_upgrade():
            return Converted([self._upgrade(Path(str(self.source)), guesses, say)], guesses.notes)
        recording = self._open(guesses, say)
        self._check_solving(recording)
        figure = open_figure(self.avatar, guesses.add) if self.avatar else self._own_character(recording, guesses)
        guard, is_numbered = self._guard(*recording.files), recording.people > 1
        if self.out.suffix.lower() == take.SUFFIX:
            guard.check(self.out)
            self._write_preview(recording, guard, report)
            with guard.writing(self.out):
                everyone = recording.write_take(self.out, report)
            return Converted([self.out], [*how_it_went(everyone), *guesses.notes])
        guard = replace(guard, origin=origin_of(recording.files[0])) if is_numbered else guard
        export.checked_files(self.out, list(range(1, recording.people + 1)), guard, is_numbered=is_numbered)
        self._write_preview(recording, guard, report)
        motions = recording.motions(report, causal=self.causal)
        report("Writing", None)
        name = recording.files[0].stem
        files = export.export(
            motions, self.out, self.exporting, guard, figure=figure, is_numbered=is_numbered, take_name=name
        )
        return Converted(files, [*how_it_went(motions), *guesses.notes])

    def check_options(self, suffix: str, cure: Callable[[str], str]) -> None:
        """An option works for a format or is refused by name. `cure` words how to ask for another suffix."""
        given = self.exporting.flags() + ["--avatar"] * bool(self.avatar)
        for flag in given + ["--causal"] * (self.causal and not self.preview):
            takers = [each for each, it in export.FORMATS.items() if flag in it.flags + export.FLAGS_OF_EVERY_FORMAT]
            if suffix not in takers:
                raise HanimLiveError(f"{flag} is not for {suffix} files. Leave it out, or {cure(takers[0])}.")
        if "--tolerance" in given and "--interpolators" not in given:
            raise HanimLiveError("--tolerance is for interpolators. Add --interpolators, or leave it out.")
        if "--loa" in given and self.avatar:
            raise HanimLiveError("--loa is for our own figure, and an --avatar keeps its joints. Leave one out.")

    def _guard(self, *inputs: Path) -> Guard:
        return Guard((*inputs, *self.reading.files, *filter(None, [self.avatar])), self.overwrite)

    def _open(self, guesses: Guesses, say: Callable[[str], None]) -> Recording:
        return open_recording(self.source, self.reading, guesses, save_map=self._map_saver(say))

    def _map_saver(self, say: Callable[[str], None]) -> SaveMap:
        def save_map(mapping: dict[str, str]) -> None:
            if path := self.reading.save_map:
                guard, of_markers = self._guard(Path(str(self.source))), kinds.kind_of(self.source) is kinds.MARKERS
                save_map_file(mapping, path, guard, of_markers=of_markers)
                say(f"Wrote {path}")

        if (path := self.reading.save_map) and path.absolute() == self.out.absolute():
            raise HanimLiveError(f"{path} is named for both the output and --save-map. Give each its own name.")
        return save_map

    def _is_upgrade(self) -> bool:
        """An animated figure is a motion too. It is taken as one when an option asks for that."""
        if isinstance(self.source, CameraSet) or self.out.suffix.lower() != ".x3d":
            return False
        if is_character(Path(str(self.source))):
            return kinds.kind_of(self.source) is kinds.FIGURE or self.reading.animation == _NO_ANIMATION
        if not is_figure(str(self.source)):
            return False
        asked = {*self.reading.flags(), *self.exporting.flags()} - {"--skeleton"}
        return kinds.kind_of(self.source) is kinds.FIGURE or not (asked or self.avatar)

    def _upgrade(self, source: Path, guesses: Guesses, say: Callable[[str], None]) -> Path:
        """Write a character, or a figure of any version and encoding, as H-Anim 2 in X3D 4."""
        others = {"--avatar": self.avatar, "--causal": self.causal, "--preview": self.preview}
        others |= {"--no-hands": not self.reading.hands, "--no-face": not self.reading.face}
        taken = ["--skeleton"]
        if is_character(source):
            taken += ["--map", "--save-map", *["--animation"] * (self.reading.animation == _NO_ANIMATION)]
        for flag in (*self.reading.flags(), *self.exporting.flags(), *filter(others.get, others)):
            if flag not in taken:
                raise HanimLiveError(f"{source} is a figure, not a recording. Leave out {flag} to upgrade it.")
        with self._guard(source).writing(self.out, x3d.MARK):
            old = self._character(source, self._map_saver(say)) if is_character(source) else read_figure(source)
            if announced(old, source, guesses.add).is_animated and not old.character:
                guesses.add("Its own animations and scripts are left out.")
            save_figure(old.self_contained(), old.skeleton, self.out, shows_skeleton=self.exporting.shows_skeleton)
        if self.out.stat().st_size > MAX_BYTES:
            guesses.add(f"It is over {MAX_BYTES >> 20} MB, too large to read again. Give {source.name} as --avatar.")
        return self.out

    def _character(self, source: Path, save_map: SaveMap = lambda _: None) -> Figure:
        return read_character(source, read_mapping(self.reading.map_file) if self.reading.map_file else None, save_map)

    def _own_character(self, recording: Recording, guesses: Guesses) -> Figure | None:
        """An animated character that becomes X3D is shown as itself, unless --loa asks for our figure."""
        source, is_for_ours = recording.files[0], self.exporting.loa is not None or recording.people > 1
        if self.out.suffix.lower() != ".x3d" or is_for_ours or not contents(source).has_mesh:
            return None
        try:
            return announced(self._character(source), source, guesses.add)
        except HanimLiveError as error:
            guesses.add(f"Our figure stands in for its own. {error}")
            return None

    def _check_solving(self, recording: Recording) -> None:
        for flag, is_given in ("--causal", self.causal), ("--preview", self.preview):
            if is_given and not recording.has_observations:
                raise HanimLiveError(f"{recording.name} is a motion already, with nothing to solve. Leave out {flag}.")
        if self.preview and recording.is_finished:
            raise HanimLiveError(f"{recording.name} is edited, so it no longer matches its input. Leave out --preview.")

    def _write_preview(self, recording: Recording, guard: Guard, report: Report) -> None:
        if self.preview:
            with loading_native_libraries():
                from capture.video.picture_folder import pictures_at
                from formats.preview import MARK, Previewed, write_preview

            check_output(self.preview, ".mp4")
            with guard.writing(self.preview, MARK):
                tracks, solved = (
                    recording.tracks(report),
                    list(recording.solutions(report, causal=self.causal).values()),
                )
                report("Drawing the preview", None)
                people = zip(solved, tracks.values(), shifts_m(solved), strict=True)
                shown = [Previewed(one.motion, one.sensor, track, shift_m) for one, track, shift_m in people]
                video, times_s = recording.video, solved[0].motion.times_s
                write_preview(
                    shown, pictures_at(video, self.reading.input_fps, times_s) if video else repeat(None), self.preview
                )
