"""The line that a user reads about a failure."""

from humanoid.errors import HanimLiveError


def explained(error: HanimLiveError | OSError | MemoryError) -> str:
    if isinstance(error, HanimLiveError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Close other programs, lower --fps, or work in shorter parts."
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror or error}. Check the path, its permissions and the free space."
