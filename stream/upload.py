"""Receives files from our own page, over a websocket of their own. They stay in memory: a name is never a path."""

from collections.abc import AsyncIterable

from humanoid.errors import HanimLiveError
from stream.protocol import Message

MAX_BYTES = 128 * 2**20
MAX_FILES = 1000
_MAX_NAME_LENGTH = 255


async def receive_files(messages: AsyncIterable[Message]) -> dict[str, bytes] | None:
    """A text message names a file, binary ones fill it, and an empty text ends. None if the page hangs up before."""
    files: list[tuple[str, list[bytes]]] = []
    size = 0
    async for message in messages:
        if message == "":
            return {name: b"".join(chunks) for name, chunks in files}
        if isinstance(message, str):
            files.append((message, []))
        elif not files:
            raise HanimLiveError("A file's name must come before its content.")
        elif message:
            files[-1][1].append(message)
        size += len(message)
        if size > MAX_BYTES or len(files) > MAX_FILES or len(files[-1][0]) > _MAX_NAME_LENGTH:
            raise HanimLiveError(
                f"That is more than {MAX_BYTES >> 20} MB or {MAX_FILES} files, or a name is too long. "
                "Choose only the figure and its textures."
            )
    return None
