"""The one error that users are meant to read, and the quoting of their own text in messages."""

from collections.abc import Sequence

_KEPT_LETTERS = 480  # From each end of a message: the place comes first, and the cure last.


class HanimLiveError(Exception):
    """Something the user can put right. The message is one line: what is wrong, where, and the cure."""

    def __str__(self) -> str:
        """It stays one short line, whatever it quotes from a file."""
        return _shortened(printable(_shortened(super().__str__())))


def printable(text: str) -> str:
    """File names and file contents may hold line breaks and terminal codes."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def listed(names: Sequence[object], most: int = 8) -> str:
    shown = ", ".join("".join(filter(str.isprintable, str(name)[:60])) for name in names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown


def _shortened(text: str) -> str:
    return text if len(text) <= 2 * _KEPT_LETTERS + 3 else f"{text[:_KEPT_LETTERS]}...{text[-_KEPT_LETTERS:]}"
