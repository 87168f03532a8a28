"""The error that readers raise."""


class BadContentError(Exception):
    """What is wrong at a reader's place in its file. Its caller adds the file's name and the cure."""
