"""What was chosen on the page, kept with the takes so that a restart does not change a broadcast."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import msgspec

from formats.atomic import write_bytes
from hanim_live.figures import uploaded_figure
from hanim_live.terminal import explained
from humanoid.behaviours import BEHAVIOURS
from humanoid.edits.kinds import Part
from humanoid.errors import HanimLiveError
from stream.figures import ServedFigure

FOLDER = ".live"
_CHOICES, _FIGURE = "choices.json", "figure.msgpack"


class Choices(msgspec.Struct, frozen=True):
    mirror: bool = False
    layers: dict[Part, str] = {}


class _KeptFigure(msgspec.Struct):
    name: str
    files: dict[str, bytes]  # Those from which it is read.
    unmatched: tuple[str, ...]
    notes: tuple[str, ...]


class StageMemory:
    """Saves on a thread of its own, so that no frame waits for the disk."""

    def __init__(self, takes: Path, say: Callable[[str], None]) -> None:
        self._folder, self._say, self._saver = takes / FOLDER, say, ThreadPoolExecutor(1, "stage memory")

    def choices(self) -> Choices:
        try:
            kept = msgspec.json.decode((self._folder / _CHOICES).read_bytes(), type=Choices)
        except (OSError, msgspec.DecodeError):
            return Choices()
        return Choices(kept.mirror, {part: name for part, name in kept.layers.items() if name in BEHAVIOURS})

    def figure(self) -> ServedFigure | None:
        """None stands for our mannequin."""
        if not (path := self._folder / _FIGURE).is_file():
            return None
        try:
            kept = msgspec.msgpack.decode(path.read_bytes(), type=_KeptFigure)
            return replace(uploaded_figure(kept.files), name=kept.name, unmatched=kept.unmatched, notes=kept.notes)
        except (OSError, msgspec.DecodeError, HanimLiveError):
            self._say(f"The figure that was kept in {path} is damaged. Drop it on the page again.")
            return None

    def keep_choices(self, choices: Choices) -> None:
        self._saver.submit(self._save, _CHOICES, lambda: msgspec.json.encode(choices))

    def keep_figure(self, figure: ServedFigure | None) -> None:
        kept = figure and _KeptFigure(figure.name, dict(figure.files), figure.unmatched, figure.notes)
        self._saver.submit(self._save, _FIGURE, lambda: msgspec.msgpack.encode(kept) if kept else b"")

    def close(self) -> None:
        self._saver.shutdown()

    def _save(self, name: str, content: Callable[[], bytes]) -> None:
        """No content forgets the file."""
        try:
            if data := content():
                self._folder.mkdir(parents=True, exist_ok=True)
                write_bytes(self._folder / name, data)
            else:
                (self._folder / name).unlink(missing_ok=True)
        except OSError as error:
            self._say(f"That choice will not outlast a restart. {explained(error)}")
