"""The error that readers raise."""

from pathlib import Path

from humanoid.errors import HanimLiveError


class BadContentError(Exception):
    """What is wrong at a reader's place in its file. Its caller adds the file's name."""

    def __init__(self, problem: str, cure: str = "Mend it, or copy or export it again.") -> None:
        """The usual cure is for a damaged file. A sound one that cannot be used needs its own."""
        super().__init__(problem)
        self.cure = cure

    def refusal(self, path: Path, place: str = "") -> HanimLiveError:
        return HanimLiveError(f"Cannot read {path}: {self}{place}. {self.cure}")


class NoPictureError(HanimLiveError):
    """A camera or a stream did not open."""
