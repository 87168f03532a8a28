"""The line that a user reads about a failure."""

from humanoid.errors import HanimLiveError


def explained(error: HanimLiveError | OSError) -> str:
    if isinstance(error, HanimLiveError):
        return str(error)
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror or error}. Check the path, its permissions and the free space."
