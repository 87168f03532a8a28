"""Text for a terminal."""


def printable(text: str) -> str:
    """File names and file contents may hold line breaks and terminal codes."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
