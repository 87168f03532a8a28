"""The tokens of a server that other machines can reach. Each gives one right, and lives in a file of its own.

The files are the only copy, so a token that any process renews is revoked for a running server too.
"""

import hmac
import os
import re
import secrets
from enum import StrEnum
from pathlib import Path
from tempfile import NamedTemporaryFile


class Right(StrEnum):
    WATCH = "watch"
    CAMERA = "camera"
    CONTROL = "control"


_RANDOM_BYTES = 16
TOKEN = re.compile(rf"({'|'.join(Right)})-[0-9a-f]{{{2 * _RANDOM_BYTES}}}")


class Tokens:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __getitem__(self, right: Right) -> str:
        """It is made if there is none, or if its file is damaged."""
        path = self._folder / f"{right}.token"
        token = path.read_text("ascii", "replace").strip() if path.is_file() else ""
        return token if (found := TOKEN.fullmatch(token)) and found[1] == right else self.renew(right)

    def renew(self, right: Right) -> str:
        token = f"{right}-{secrets.token_hex(_RANDOM_BYTES)}"
        write_secret(self._folder / f"{right}.token", token.encode())
        return token

    def right_of(self, token: str) -> Right | None:
        found = TOKEN.fullmatch(token)
        return Right(found[1]) if found and hmac.compare_digest(token, self[Right(found[1])]) else None


def write_secret(path: Path, content: bytes) -> None:
    """Whole or not at all, and for this user alone to read."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(content)
    os.replace(file.name, path)
