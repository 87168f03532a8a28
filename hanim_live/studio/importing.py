"""Receives files from the page into a scratch folder, and makes a take of the last: a video, a motion or a take."""

from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath

from formats.characters import contents
from formats.motions.reading import UnknownSkeletonError, is_motion, read_mapping, read_motion, write_mapping
from formats.take import file_stem
from formats.x3d.figure import is_figure
from hanim_live.sources.guesses import Guesses
from hanim_live.sources.kinds import FIGURE, kind_of, suited_to
from hanim_live.sources.marking import how_it_went
from hanim_live.sources.opening import open_recording
from hanim_live.sources.options import SourceOptions
from hanim_live.studio.views import summary_of
from humanoid.errors import HanimLiveError
from humanoid.joints import JOINT_NAMES

MAX_BYTES = 4 << 30
MAX_FILES = 100
MAP_SUFFIX = ".map"


class Importer:
    """`report` hears the stage's name and, where it is known, the share done."""

    def __init__(self, report: Callable[[str, float | None], None]) -> None:
        self._report = report
        self._files: list[Path] = []
        self._total_bytes = self._missing_bytes = 0

    def begin(self, folder: Path, file_name: str, size_bytes: int) -> None:
        if self._total_bytes + size_bytes > MAX_BYTES or len(self._files) >= MAX_FILES:
            raise HanimLiveError(
                f"That is more than {MAX_BYTES >> 30} GiB or {MAX_FILES} files. Run: hanim-live convert IN -o NAME.take"
            )
        name = PurePosixPath(file_name)
        path = folder / ".".join(map(file_stem, filter(None, [name.stem or "take", name.suffix[1:10]])))
        folder.mkdir(exist_ok=True)
        path.write_bytes(b"")
        self._files.append(path)
        self._total_bytes, self._missing_bytes = self._total_bytes + size_bytes, size_bytes

    def fill(self, chunk: bytes) -> None:
        if not 0 < len(chunk) <= self._missing_bytes:
            raise HanimLiveError("That content belongs to no file. Send `upload` first, with the file's size.")
        with self._files[-1].open("ab") as file:
            self._missing_bytes -= file.write(chunk)

    def describe(self, mapping: Mapping[str, str] | None) -> dict[str, object]:
        """How a motion file's joints are mapped; nothing for other files. A joint map sent before it is applied.

        It also tells whether the file is only a figure, or holds one beside its motion.
        """
        path = self._whole_file()
        if kind_of(path) is FIGURE:
            return {"is_figure": True}
        if not is_motion(path):
            return {}
        maps = [file for file in self._files[:-1] if file.suffix.lower() == MAP_SUFFIX]
        try:
            found = read_motion(path, read_mapping(maps[0]) if maps and mapping is None else mapping)
            whole, summary, notes = found.whole_mapping, summary_of(found.motion), found.notes
        except UnknownSkeletonError as error:
            whole, summary = dict.fromkeys(error.joints, ""), None
            notes = ("No joint was recognised. Choose the pelvis and the limbs.",)
        saved = path.parent.with_name(f"saved{MAP_SUFFIX}")
        write_mapping(whole, saved)
        has_figure = contents(path).has_mesh or is_figure(path.name)
        joints = {"joints": list(whole.items()), "targets": list(JOINT_NAMES), "has_figure": has_figure}
        return {**joints, "summary": summary, "notes": notes, "file": saved.read_text(encoding="utf-8")}

    def write_take(self, out: Path, mapping: Mapping[str, str] | None, options: SourceOptions) -> tuple[str, list[str]]:
        """Gives a name for the take, and what was guessed or left out."""
        path, guesses, shown = self._whole_file(), Guesses(), ("", -1)

        def report(stage: str, share: float | None) -> None:
            nonlocal shown
            if share is not None and shown != (now := (stage, int(100 * share))):
                shown = now
                self._report("Tracking", share)

        recording = open_recording(path, suited_to(path, options), guesses, mapping=mapping)
        measured = recording.write_take(out, report)
        return path.stem, [*how_it_went(measured), *guesses.notes]

    def _whole_file(self) -> Path:
        if not self._files or self._missing_bytes:
            raise HanimLiveError("No whole file has been sent. Drop it again.")
        return self._files[-1]
