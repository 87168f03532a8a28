"""Gets MediaPipe's face model, which is not installed with the rest: from a folder, or once from Google."""

import hashlib
import os
import threading
from concurrent.futures import Future
from functools import cache
from pathlib import Path

from humanoid.errors import HanimLiveError

NAME = "face_landmarker.task"
URL = f"https://storage.googleapis.com/mediapipe-models/face_landmarker/face_landmarker/float16/1/{NAME}"
SHA256 = "64184e229b263107bc2b804c6625db1341ff2bb731874b0bcc2fe6544e0bc9ff"
FOLDER_VARIABLE = "HANIM_LIVE_MODELS"
TIMEOUT_S = 10


def face_model(folder: Path | None = None) -> Future[bytes]:
    """The model, or a HanimLiveError that says why there is none. Only a download leaves it pending.

    Nothing is downloaded if `folder` or the environment names a folder.
    """
    if named := folder or os.environ.get(FOLDER_VARIABLE):
        return _read(Path(named) / NAME)
    import pooch

    cached = _read(pooch.os_cache("hanim-live") / NAME)
    return _download(URL, pooch.os_cache("hanim-live")) if cached.exception() else cached


def _read(path: Path) -> Future[bytes]:
    model: Future[bytes] = Future()
    try:
        with path.open("rb") as file:
            is_pinned = hashlib.file_digest(file, "sha256").hexdigest() == SHA256
        if is_pinned:
            model.set_result(path.read_bytes())
            return model
        problem = "is damaged or another version"
    except OSError as error:
        problem = f"cannot be read ({error.strerror})"
    model.set_exception(HanimLiveError(f"The face is not tracked: {path} {problem}. Save {URL} there."))
    return model


@cache  # One attempt a run, however often a file loops or the camera changes.
def _download(url: str, folder: Path) -> Future[bytes]:
    import pooch

    model: Future[bytes] = Future()

    def fetch() -> None:
        pooch.get_logger().setLevel("WARNING")
        try:
            path = pooch.retrieve(url, SHA256, NAME, folder, downloader=pooch.HTTPDownloader(timeout=TIMEOUT_S))
            model.set_result(Path(path).read_bytes())
        except Exception as error:  # Whatever went wrong, somebody may be waiting for an answer.
            problem = "came damaged" if isinstance(error, ValueError) else f"could not be downloaded to {folder}"
            cure = f"Start again when online, or save {url} in a folder and name that with --models."
            model.set_exception(HanimLiveError(f"The face is not tracked: its model {problem}. {cure}"))

    threading.Thread(target=fetch, name="face model", daemon=True).start()
    return model
