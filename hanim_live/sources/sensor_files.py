"""A video, a skeleton file or a marker file, and the videos of several calibrated cameras."""

from collections.abc import Generator, Mapping
from dataclasses import replace
from pathlib import Path

from capture.files.markers import label_meanings
from capture.files.markers.labels import marker_name
from capture.files.reading import Cue, OnProgress, cues_of, read_cues
from capture.files.span import WHOLE
from capture.frame import Frame
from capture.multiview.pairing import paired
from capture.multiview.recorded import read_recordings
from capture.sources import CameraSet
from capture.tracking import Tracking
from capture.video.lens_tags import stated_field_of_view_deg
from formats.motions.reading import read_mapping
from hanim_live.sources import kinds
from hanim_live.sources.guesses import Guesses
from hanim_live.sources.motion_files import SaveMap
from hanim_live.sources.options import SourceOptions
from hanim_live.sources.recording import Recording


class SensorFile(Recording):
    def __init__(self, path: Path, kind: kinds.Kind, options: SourceOptions, guesses: Guesses) -> None:
        super().__init__(str(path), [path], options, guesses)
        self._path, self.video = path, path if kind is kinds.VIDEO else None
        self._assumes_view = "--fov" in kind.flags and options.field_of_view_deg is None
        self._tracking = options.tracking
        self._tagged_deg = stated_field_of_view_deg(path) if self.video and self._assumes_view else None
        if self._tagged_deg:
            self._tracking = replace(self._tracking, field_of_view_deg=self._tagged_deg)

    def cues(self, on_progress: OnProgress = lambda _: None) -> Generator[Cue]:
        return self._cues(self._tracking, on_progress)

    def whole_cues(self, on_progress: OnProgress) -> Generator[Cue]:
        return self._cues(replace(self._tracking, looks_ahead=True), on_progress)

    def _cues(self, tracking: Tracking, on_progress: OnProgress) -> Generator[Cue]:
        yield from read_cues(self._path, tracking, self.guesses.add, on_progress)
        if self._tagged_deg:
            self.guesses.add(
                f"The field of view was read from its metadata as {self._tagged_deg:.0f}°; --fov overrules that."
            )
        elif self._assumes_view:
            self.guesses.add(f"The field of view was taken to be {tracking.field_of_view_deg:g}°; --fov states it.")


class MarkerFile(SensorFile):
    def __init__(
        self, path: Path, options: SourceOptions, guesses: Guesses, mapping: Mapping[str, str] | None, save_map: SaveMap
    ) -> None:
        """`mapping` stands in for the map file of the options."""
        super().__init__(path, kinds.MARKERS, options, guesses)
        given = {label: name and marker_name(name) for label, name in (mapping or {}).items()}
        given = read_mapping(options.map_file, marker_name) if options.map_file else given
        self._tracking = replace(self._tracking, marker_names=tuple(given.items()))
        if options.save_map:
            save_map(label_meanings(path, given))


class CameraSetFiles(Recording):
    """They are tracked whole before the first frame is given, to find when each started."""

    def __init__(self, camera_set: CameraSet, options: SourceOptions, guesses: Guesses) -> None:
        self._cameras = paired(camera_set, options.tracking)
        super().__init__(camera_set.sources[0], [*map(Path, self._cameras), camera_set.calibration], options, guesses)
        self._fused: list[Frame] = []

    def cues(self, on_progress: OnProgress = lambda _: None) -> Generator[Cue]:
        if not self._fused:
            fused = read_recordings(
                self._cameras, replace(self.options.tracking, span_s=WHOLE), self.guesses.add, on_progress
            )
            self._fused = [Frame(seen, None, 0.0) for seen in fused]
        return cues_of(self._fused, self.name, self.options.span_s)
