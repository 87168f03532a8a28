"""The benchmarks' data, from a web server on loopback and from a folder."""

import hashlib
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from benchmarks.accuracy.__main__ import main
from benchmarks.accuracy.data import MANIFEST, Data
from benchmarks.accuracy.truth import OPENCAP_MARKERS, on_video_frames, read_opencap

CONTENT, NAME = b"a motion", "mocap/walk.bvh"


class Host(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.requests += 1


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setenv("HANIM_LIVE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=tmp_path / "site")) as server:
        server.requests, server.file = 0, tmp_path / "site/owner/name/abc/my takes/#1.bvh"
        server.file.parent.mkdir(parents=True)
        server.file.write_bytes(CONTENT)
        files = {NAME: {"path": "my takes/#1.bvh", "sha256": hashlib.sha256(CONTENT).hexdigest()}}
        server.manifest = {
            "address": f"http://127.0.0.1:{server.server_port}/{{repository}}/{{commit}}/{{path}}",
            "sources": [{"repository": "owner/name", "commit": "abc", "files": files}],
        }
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_file_is_downloaded_once_into_a_folder_that_serves_as_a_local_one(host):
    data = Data(None, host.manifest)
    assert [path.read_bytes() for path in data.files("mocap")] == [CONTENT]
    assert data.file(NAME) == Data(data.folder, host.manifest).file(NAME)
    assert host.requests == 1


def test_a_damaged_download_is_fetched_again(host):
    Data(None, host.manifest).file(NAME).write_bytes(b"a mo")
    assert Data(None, host.manifest).file(NAME).read_bytes() == CONTENT


@pytest.mark.parametrize(("served", "complaint"), [(b"another", "another SHA-256"), (None, "could not be saved")])
def test_a_wrong_or_missing_download_gets_one_line_and_leaves_nothing(host, served, complaint):
    host.file.write_bytes(served) if served else host.file.unlink()
    data = Data(None, host.manifest)
    with pytest.raises(SystemExit, match=f"^http.*{complaint}.*walk.bvh.$"):
        data.file(NAME)
    assert not [path for path in data.folder.rglob("*") if path.is_file()]


def test_a_local_folder_is_checked_and_never_filled(host, tmp_path):
    data = Data(tmp_path, host.manifest)
    with pytest.raises(SystemExit, match=r"is missing\. Save http"):
        data.file(NAME)
    (tmp_path / "mocap").mkdir()
    (tmp_path / NAME).write_bytes(b"another")
    with pytest.raises(SystemExit, match="is not the file"):
        data.file(NAME)
    assert (tmp_path / NAME).read_bytes() == b"another" and not host.requests


@pytest.mark.parametrize("trial", ["rendered", "varied"])
def test_absent_rendered_clips_are_named_with_their_cure(trial, tmp_path):
    with pytest.raises(SystemExit, match=r"no rendered clips.*Give --data"):
        main([trial, "--data", str(tmp_path)])


def test_the_manifest_pins_every_file_and_lists_what_each_clip_needs():
    files = {name: file for source in MANIFEST["sources"] for name, file in source["files"].items()}
    assert all(re.fullmatch("[0-9a-f]{40}", source["commit"]) for source in MANIFEST["sources"])
    assert all(re.fullmatch("[0-9a-f]{64}", file["sha256"]) for file in files.values())
    for clip, about in MANIFEST["clips"].items():
        assert about.get("truth", f"{clip}/sample_mocap.json") in files
        assert files.keys() & {f"{clip}/video.mp4", f"{clip}/video.mov"}


def test_opencaps_markers_are_put_on_the_videos_clock(tmp_path):
    labels = list(OPENCAP_MARKERS.values())[::-1]
    rows = [[row + 1, row / 60, *(x for m in range(len(labels)) for x in (row / 60, m, 0))] for row in range(120)]
    lines = ["", "", "", "Frame#\tTime\t" + "\t\t\t".join(labels), "", "", *("\t".join(map(str, row)) for row in rows)]
    (tmp_path / "a.trc").write_text("\n".join(lines))
    truth = on_video_frames(read_opencap(tmp_path / "a.trc", delay_s=0.05), last_s=1)
    assert truth.times_s == pytest.approx(np.arange(2, 31) / 30)
    assert truth.points(["l_wrist"])[-1, 0] == pytest.approx([0.95, labels.index("LWrist"), 0])
