import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pooch
import pytest

from capture.trackers import face_model as module
from capture.trackers.face_model import NAME, face_model
from humanoid.errors import HanimLiveError

MODEL = b"a stand-in for the model"


class _Model(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.server.may_answer.wait(60)
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(self.server.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def host(monkeypatch, tmp_path):
    """Stands in for the model host, on loopback. The cache is `tmp_path / "cache"`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Model) as server:
        server.requests, server.status, server.content, server.may_answer = 0, 200, MODEL, threading.Event()
        server.may_answer.set()
        monkeypatch.setattr(module, "URL", f"http://127.0.0.1:{server.server_port}/{NAME}")
        monkeypatch.setattr(module, "SHA256", hashlib.sha256(MODEL).hexdigest())
        monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv(module.FOLDER_VARIABLE)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.may_answer.set()
        server.shutdown()


def test_the_model_is_downloaded_once_and_kept(host, tmp_path):
    assert face_model().result(60) == face_model().result(0) == MODEL
    assert host.requests == 1
    assert (tmp_path / "cache" / NAME).read_bytes() == MODEL


def test_a_damaged_copy_in_the_cache_is_replaced(host, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / NAME).write_bytes(MODEL[:5])
    assert face_model().result(60) == MODEL


@pytest.mark.parametrize(("status", "cause"), [(200, "came damaged"), (404, "could not be downloaded")])
def test_a_failed_download_says_why_keeps_nothing_and_is_not_repeated(host, tmp_path, status, cause):
    host.status, host.content = status, b"Sign in to use this network"
    for _ in range(2):
        with pytest.raises(HanimLiveError, match=f"{cause}.*--models"):
            face_model().result(60)
    assert host.requests == 1
    assert not list((tmp_path / "cache").iterdir())


def test_nothing_is_downloaded_when_a_folder_is_named(host, tmp_path, monkeypatch):
    with pytest.raises(HanimLiveError, match="cannot be read"):
        face_model(tmp_path).result(0)
    monkeypatch.setenv(module.FOLDER_VARIABLE, str(tmp_path))
    (tmp_path / NAME).write_bytes(b"another model")
    with pytest.raises(HanimLiveError, match="another version"):
        face_model().result(0)
    (tmp_path / NAME).write_bytes(MODEL)
    assert face_model().result(0) == MODEL
    assert host.requests == 0


def test_live_tracking_does_not_wait_for_the_download(host, tmp_path):
    pytest.importorskip("mediapipe")
    from hanim_live.sources.opening import open_live
    from tests.sensor_files import empty_room

    host.status = 404
    host.may_answer.clear()
    with open_live(empty_room(tmp_path / "room.mp4"), loop=True) as frames:
        assert "being downloaded" in next(frames).notes[0]
        host.may_answer.set()
        face_model().exception(60)
        frame = next(frames)
    assert "could not be downloaded" in frame.notes[0]
    assert set(frame.running) == {"body", "hands"}
