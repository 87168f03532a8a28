"""The answers to plain HTTP requests: the page, the embedding script, the figure and downloads."""

import json
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

from websockets.datastructures import Headers
from websockets.http11 import Response

from humanoid.errors import HanimLiveError
from stream.access import AccessDeniedError, Caller
from stream.figures import Figures
from stream.script import embedding_script

# For a file name such as "walk.bvh", gives the name to save under and the content; None for no such take or format.
Exporter = Callable[[str], Awaitable[tuple[str, bytes] | None]]

_WEB = Path(__file__).with_name("web")
X3DOM = _WEB / "vendor" / "x3dom.js"
_TAKES = "/takes/"
# Not `mimetypes`: on Windows it asks the registry, which often calls JavaScript plain text.
_CONTENT_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".x3d": "model/x3d+xml",
    ".crt": "application/x-x509-ca-cert",
    ".json": "application/json",
    ".zip": "application/zip",
    **{f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "bmp")},
}
_EVERY_RESPONSE = {
    "Connection": "close",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",  # An address may hold a token.
    "X-Content-Type-Options": "nosniff",
    # X3DOM calls `new Function` as it starts.
    "Content-Security-Policy": "default-src 'self'; script-src 'self' 'unsafe-eval'; img-src 'self' data: blob:; "
    "frame-ancestors 'none'",
}


class Routes:
    def __init__(self, figures: Figures, export: Exporter, *, home: str = "/index.html") -> None:
        self._figures, self._export = figures, export
        # A request only ever picks from this table, so no path can lead out of the folder.
        files = (file for file in _WEB.rglob("*") if file.suffix in _CONTENT_TYPES)
        self._files = {f"/{file.relative_to(_WEB).as_posix()}": file for file in files}
        self._files |= {"/": self._files[home], "/studio": self._files["/studio.html"]}

    async def answer(self, path: str, caller: Caller) -> Response:
        if path == "/" and caller is Caller.CAMERA_PAGE:
            path = "/camera.html"
        if path in self._files:
            return file_response(self._files[path].name, self._files[path].read_bytes())
        if caller is Caller.CAMERA_PAGE:
            raise AccessDeniedError("This link is only for sending a camera.")
        if path == "/figure.x3d":
            return file_response(path, self._figures.current.x3d)
        if texture := self._figures.current.textures.get(unquote(path.removeprefix("/"))):
            return file_response(path, texture)
        if path == "/hanim-live.js":
            return file_response(path, _served_script())
        if path.startswith(_TAKES):
            if caller not in (Caller.OWN_PAGE, Caller.PROGRAM):
                raise AccessDeniedError("Takes are for hanim-live's own page only.")
            return await self._download(unquote(path.removeprefix(_TAKES)))
        return text_response(HTTPStatus.NOT_FOUND, "There is nothing at this address.")

    async def _download(self, file_name: str) -> Response:
        try:
            exported = await self._export(file_name)
        except HanimLiveError as error:
            return text_response(HTTPStatus.UNPROCESSABLE_ENTITY, str(error))
        if exported is None:
            return text_response(HTTPStatus.NOT_FOUND, "There is no such take or format.")
        file_name, content = exported
        response = file_response(file_name, content)
        response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{quote(file_name, safe='')}"
        return response


def _served_script() -> bytes:
    try:
        return embedding_script(is_served=True)
    except HanimLiveError as error:
        # A browser shows nothing of a failed script's answer. Any site can load this one, so it names no path.
        return f"console.error({json.dumps(f'hanim-live: {error}')});\n".encode()


def text_response(status: HTTPStatus, text: str) -> Response:
    return _response(status, "text/plain; charset=utf-8", f"{text}\n".encode())


def file_response(name: str, content: bytes) -> Response:
    return _response(HTTPStatus.OK, _CONTENT_TYPES.get(PurePosixPath(name).suffix, "application/octet-stream"), content)


def _response(status: HTTPStatus, content_type: str, body: bytes) -> Response:
    headers = Headers({**_EVERY_RESPONSE, "Content-Type": content_type, "Content-Length": str(len(body))})
    return Response(status.value, status.phrase, headers, body)
