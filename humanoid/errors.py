"""The one error that users are meant to read."""


class HanimLiveError(Exception):
    """Something the user can put right. The message is one line: what is wrong, where, and the cure."""
