"""What had to be guessed or left out on the way from a source to its motions."""

from collections.abc import Callable, Mapping

from humanoid.arrays import Bools


class Guesses:
    """Keeps each sentence once. `say` hears it as soon as it is known, for callers that have no closing line."""

    def __init__(self, say: Callable[[str], None] = lambda _: None) -> None:
        self.notes: list[str] = []
        self._say = say

    def add(self, *notes: str) -> None:
        for note in notes:
            if note not in self.notes:
                self.notes.append(note)
                self._say(note)


def made_up_frames(measured: Mapping[int, Bools]) -> list[str]:
    """A sentence for each person who was not seen throughout."""
    return [
        f"{count} of {len(frames)} frames {'was' if count == 1 else 'were'} made up, "
        f"where {'nobody was' if len(measured) == 1 else f'person {person} was not'} seen."
        for person, frames in measured.items()
        if (count := len(frames) - int(frames.sum()))
    ]


def closing_line(notes: list[str]) -> str:
    return f"Guessed or left out: {' '.join(notes)}" if notes else "Nothing was guessed or left out."
