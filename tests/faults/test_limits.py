"""Input past each limit of docs/limits.md is refused, under a cap on memory and CPU time."""

import asyncio
import gzip
import io
import json
import sqlite3
import struct
import subprocess
import sys
import zipfile
import zlib
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hanim_live
from capture.calibration.files import read_cameras
from capture.calibration.timestamps import recorded_times_s
from capture.files.tables.legend import read_legend
from capture.multiview.fusion import shared_times_s
from capture.multiview.view import View
from formats.fbx import blender as fbx
from formats.motions.reading import read_mapping, read_motion
from formats.take import read_observations
from formats.x3d.check import check_figure
from formats.x3d.figure import read_figure
from hanim_live import Take, write_motion
from humanoid.behaviours import behaviour
from humanoid.errors import HanimLiveError
from humanoid.skeleton import Skeleton
from stream.protocol import ProtocolError, parse_request
from stream.upload import receive_files
from tests import packets, sensor_files
from tests.capture.calibration.test_files import table as camera_table
from tests.capture.network.test_packets import INPUTS, Input
from tests.faults.caps import capped, needs_linux
from tests.formats.motions import test_other_formats as motions
from tests.fuzz import seeds
from tests.hanim_live.test_studio_session import Client
from tests.rigs import bvh_text

pytestmark = needs_linux
MAX_CPU_S, MAX_MB = 20, 600
MB = 1 << 20
CAPPED_COMMAND = """
import hanim_live.conversion, retarget.offline
from hanim_live.cli import main
from tests.faults.caps import capped
with capped(150, 600):
    main()
"""


def sized(size, head=""):
    """A file that takes no room on the disk."""

    def write(path):
        with path.open("wb") as file:
            file.write(head.encode())
            file.truncate(size)

    return write


def zipped_blanks(megabytes, head=b"<X3D>"):
    return gzip.compress(head) + gzip.compress(b" " * MB) * megabytes


def bvh(joints="", rows="0\n", frame_time_s=0.01):
    root = f"ROOT a\n{{\nOFFSET 0 0 0\nCHANNELS 1 Xrotation\n{joints}}}"
    return f"HIERARCHY\n{root}\nMOTION\nFrames: 1\nFrame Time: {frame_time_s}\n{rows}"


def amc(skeleton):
    def write(path):
        path.write_text(":FULLY-SPECIFIED\n1\nroot 0\n")
        path.with_suffix(".asf").write_text(skeleton())

    return write


def gltf(change):
    change(document := motions.gltf())
    return json.dumps(document)


def many_key_times(document):
    """Accessors without a buffer are zeros, however many they claim."""
    first = len(document["accessors"])
    document["accessors"] += [{"componentType": 5126, "count": 1_400_000, "type": "SCALAR"}] * 400
    document["nodes"] += [{}] * 400
    nodes = range(len(document["nodes"]) - 400, len(document["nodes"]))
    channels = [{"sampler": n, "target": {"node": node, "path": "scale"}} for n, node in enumerate(nodes)]
    samplers = [{"input": first + n, "output": 1} for n in range(400)]
    document.update(skins=[], animations=[{"channels": channels, "samplers": samplers}])


def large_buffer(path):
    sized(512 * MB + 1)(path.with_name("a.bin"))
    return gltf(lambda document: document["buffers"][0].update(uri="a.bin"))


def many_routes():
    route = "<ROUTE fromNode='{}' toNode='{}' toField='set_{}'/>"
    routes = route.format("clock", "rotation", "fraction") + route.format("rotation", "root", "rotation")
    return seeds.x3d_interpolators().replace("</Scene>", routes * 10_000 + "</Scene>")


def scene(content):
    return seeds.FIGURE.replace("</Scene>", f"{content}</Scene>")


def doubling(first, next_one, times=40):
    return first + "".join(next_one.format(n=n, next=n + 1) for n in range(times))


def entities(root):
    declared = doubling('<!ENTITY e0 "ha">', '<!ENTITY e{next} "&e{n};&e{n};">')
    return f"<!DOCTYPE {root} [{declared}]><{root} a='&e40;'/>"


def beside_figure(name, make):
    def write(path):
        path.write_text(seeds.FIGURE)
        put(path.with_name(name), make)

    return write


def azure(frames):
    return f'{{"k4abt_sdk_version": "1.1", "frames": [{frames}]}}'


def crowded_azure():
    frame = json.loads(sensor_files.azure_text([0.0]))["frames"][0]
    return azure(json.dumps(frame | {"bodies": frame["bodies"][:1] * 33}))


def trc(markers):
    labels = "\t\t\t".join(f"M{n}" for n in range(markers))
    return f"PathFileType\nFrame#\tTime\t{labels}\n1\t0\t1\t2\t3\n"


def c3d_of_many_markers():
    content = seeds.c3d_file()
    at = content.rindex(b"USED") + 8  # After the name: the next parameter's offset, the type and the dimensions.
    return content[:at] + struct.pack("<h", 30_000) + content[at + 2 :]


def far_apart_frames(path):
    path.mkdir()
    for number in 0, 1_000_001:
        (path / f"a_{number}_keypoints.json").write_text(seeds.openpose_frame())


def changed_take(script, *values, is_recorded=False):
    def write(path):
        take = path.with_suffix(".take")
        seeds.recorded_take(take) if is_recorded else Take.create(take, "walk", 0.2).edit("mirror")
        with closing(sqlite3.connect(take)) as database, database:
            database.execute(script, [value() for value in values]) if values else database.executescript(script)
        take.rename(path)

    return write


def archive(shape, stated_bytes=None):
    header, packed = io.BytesIO(), io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": shape})
    with zipfile.ZipFile(packed, "w") as file:
        file.writestr("times_s.npy", header.getvalue())
        file.filelist[0].file_size = stated_bytes or file.filelist[0].file_size
    return packed.getvalue()


def zeros(megabytes):
    packer = zlib.compressobj(1)
    return b"".join(packer.compress(bytes(MB)) for _ in range(megabytes)) + packer.flush()


def observe(path):
    return list(hanim_live.observe(path))


def open_take(path):
    return Take(path).motion()


def export(path):
    write_motion(read_motion(path).motion, path.with_suffix(".bvh"), fps=30)


def check(path):
    raise HanimLiveError(str(check_figure(path)))


def read_times(path):
    path.rename(path.with_name("timestamps.csv"))
    recorded_times_s([path.with_name("cam_0.mp4")])


JOINT = "JOINT b\n{\nOFFSET 0 1 0\n"
COUNTING = "WITH RECURSIVE counted(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted {})"
USES = "<Group DEF='g{next}'><Group USE='g{n}'/><Group USE='g{n}'/></Group>"
PROTOTYPES = doubling(
    "#VRML V2.0 utf8\nPROTO P0 [] {Group {}}", "PROTO P{next} [] {{Group {{children [P{n}{{}} P{n}{{}}]}}}}"
)
# The reader, the file's content or a function that writes it, and words of the refusal.
FILES = {
    "motion size": (read_motion, sized(512 * MB + 1, bvh()), "512 MB"),
    "bvh lines": (read_motion, lambda _: bvh(rows="\n" * 20_000_001), "20,000,000 lines"),
    "bvh line": (read_motion, lambda _: bvh(rows="10 " * 6 * MB), "longer than 16 MB"),
    "bvh words": (read_motion, lambda _: bvh("word " * 101), "100 words"),
    "bvh joints": (read_motion, lambda _: bvh(f"{JOINT}}}\n" * 2000), "2000 joints"),
    "bvh nesting": (read_motion, lambda _: bvh(JOINT * 200 + "}" * 200), "200 deep"),
    "bvh frames": (read_motion, lambda _: bvh(rows="0\n" * 500_001), "500000 frames"),
    "bvh joint frames": (read_motion, lambda _: bvh(f"{JOINT}}}\n" * 999, "0\n" * 30_001), "30000 frames"),
    "asf size": (read_motion, amc(lambda: " " * (4 * MB + 1)), "4 MB"),
    "asf bones": (read_motion, amc(lambda: doubling(":bonedata\n", "begin\nname b{n}\n", 2000)), "2000 joints"),
    "asf freedoms": (read_motion, amc(lambda: ":root\norder" + " rx" * 100_000), "comes twice"),
    "gltf values": (read_motion, lambda _: '{"asset": [' + "[]," * 10_000_000 + "0]}", "5,000,000 values"),
    "gltf nesting": (read_motion, lambda _: '{"asset": ' + "[" * MB, "not valid glTF"),
    "gltf count": (read_motion, lambda _: gltf(lambda d: d["accessors"][1].update(count=10**12)), "frames"),
    "gltf keys": (read_motion, lambda _: gltf(many_key_times), "30,000,000 key times"),
    "gltf buffers": (read_motion, large_buffer, "512 MB"),
    "x3d cycle": (read_motion, lambda _: seeds.x3d_interpolators().replace("'0.4'", "'1e9'"), "500000 frames"),
    "x3d routes": (read_motion, lambda _: many_routes(), "200,000 nodes"),
    "x3d motion gzip": (read_motion, lambda _: zipped_blanks(2000, b"<X3D><HAnimMotion/>"), "64 MB"),
    "map size": (read_mapping, sized(MB + 1), "1 MB"),
    "map lines": (read_mapping, lambda _: doubling("", "j{n} =\n", 4001), "4000 lines"),
    "figure size": (read_figure, sized(64 * MB + 1, "<X3D>"), "64 MB"),
    "figure gzip": (read_figure, lambda _: zipped_blanks(2000), "64 MB"),
    "inline gzip": (read_figure, beside_figure("hat.x3d", lambda _: zipped_blanks(2000)), "64 MB"),
    "textures": (read_figure, beside_figure("skin.png", lambda _: b"\x89PNG\r\n\x1a\n" + bytes(64 * MB)), "textures"),
    "entities": (read_figure, lambda _: entities("X3D"), "declares an entity"),
    "xml nesting": (read_figure, lambda _: "<Group>" * MB, "200 deep"),
    "xml nodes": (read_figure, lambda _: scene("<Group/>" * 200_001), "200000 nodes"),
    "uses": (read_figure, lambda _: scene(doubling("<Group DEF='g0'/>", USES)), "200000 nodes"),
    "used text": (read_figure, lambda _: scene(doubling(f"<Group DEF='g0' a='{'0' * MB}'/>", USES, 9)), "256 MB"),
    "figure joints": (
        read_figure,
        lambda _: seeds.FIGURE.replace("</HAnimJoint>", "<HAnimJoint/>" * 2000 + "</HAnimJoint>", 1),
        "2000 joints",
    ),
    "vrml nesting": (read_figure, lambda _: "#VRML V2.0 utf8\n" + "Group { children " * MB, "200 deep"),
    "vrml words": (read_figure, lambda _: "#VRML V2.0 utf8\nA { b [" + '"" ' * 2_000_000, "2000000 words"),
    "prototypes": (read_figure, lambda _: PROTOTYPES + "P40 {}", "200000 nodes"),
    "humanoids": (check, lambda _: scene("<HAnimHumanoid/>" * 100), "1 to 100"),
    "face map": (
        read_figure,
        beside_figure("input.face.json", lambda _: json.dumps(dict.fromkeys(range(1001)))),
        "1000 displacers",
    ),
    "face map size": (read_figure, beside_figure("input.face.json", lambda _: "[" + "[]," * 10_000_000), "4 MB"),
    "table line": (observe, lambda _: sensor_files.v2_csv_text(seeds.TIMES_S) + "1," * MB, "65536 characters"),
    "ntu frames": (observe, lambda _: "999999999999\n0\n", "cut short"),
    "ntu bodies": (observe, lambda _: "1\n33\n", "count the bodies"),
    "json nesting": (observe, lambda _: azure("[" * MB), "32 deep"),
    "json nesting among strings": (observe, lambda _: azure(r'["\\", "\"]", ' * 100_000), "32 deep"),
    "json frame": (observe, lambda _: azure("[" + "[]," * 10_000_000), "4 MB"),
    "azure bodies": (observe, lambda _: crowded_azure(), "32 bodies"),
    "kinectron bodies": (observe, lambda _: sensor_files.kinectron_text([0.0] * 33), "32 bodies"),
    "trc markers": (observe, lambda _: trc(2001), "2000 markers"),
    "trc samples": (observe, lambda _: trc(2000) + "2\t1\t1\t2\t3\n" * 15_000, "30,000,000 samples"),
    "c3d markers": (observe, lambda _: c3d_of_many_markers(), "2000 markers"),
    "openpose size": (observe, sized(16 * MB + 1, seeds.openpose_frame()), "16 MB"),
    "openpose people": (observe, lambda _: '{"people": [' + '{"pose_keypoints": []},' * 1000 + "{}]}", "1000 people"),
    "openpose span": (observe, far_apart_frames, "1,000,000"),
    "layout size": (read_legend, sized(65_537), "65536 bytes"),
    "layout key": (read_legend, lambda _: "a." * 30_000 + "a = 1", "32 parts"),
    "layout nesting": (read_legend, lambda _: "a = " + "[" * 60_000, "nest too deeply"),
    "calibration size": (read_cameras, sized(64 * MB + 1), "64 MB"),
    "calibration key": (read_cameras, lambda _: "'a' . \"b\"." * 30_000 + "a = 1", "32 parts"),
    "cameras": (read_cameras, lambda _: "".join(camera_table(f"c{n}") for n in range(257)), "1 to 256"),
    "qualisys size": (read_cameras, lambda _: "<calibration>" + "<a/>" * 10 * MB, "4 MB"),
    "qualisys entities": (read_cameras, lambda _: entities("calibration"), "entity"),
    "qualisys nesting": (read_cameras, lambda _: "<a>" * 300 + "</a>" * 300, "depth"),
    "timestamps": (read_times, sized(256 * MB + 1), "256 MB"),
    "export frames": (export, lambda _: stretched_bvh(), "1000000 frames"),
    "take sample": (
        lambda path: list(read_observations(path)),
        changed_take("UPDATE samples SET numbers = ?", lambda: zeros(100), is_recorded=True),
        "damaged",
    ),
    "take archive": (
        open_take,
        changed_take("UPDATE motions SET archive = ?", lambda: archive((1,), 3 << 30)),
        "2 GiB",
    ),
    "take array": (open_take, changed_take("UPDATE motions SET archive = ?", lambda: archive((10**11,))), "damaged"),
    "take edits": (
        open_take,
        changed_take(f"{COUNTING.format('LIMIT 10000')} INSERT INTO edits SELECT NULL, edit, 0 FROM counted, edits"),
        "10000 edits",
    ),
    "take people": (
        open_take,
        changed_take(f"{COUNTING.format('LIMIT 100')} INSERT INTO tracks SELECT NULL, 'body', n, '' FROM counted"),
        "99 people",
    ),
    "take view": (
        open_take,
        changed_take(
            f"DROP TABLE tracks; CREATE VIEW tracks AS {COUNTING.format('LIMIT 1e8')} SELECT n person FROM counted"
        ),
        "damaged",
    ),
}


def stretched_bvh(minutes=600):
    head, _, rows = bvh_text().partition("Frame Time:")
    return f"{head}Frame Time: 60\n" + (rows.splitlines()[1] + "\n") * minutes


def put(path, make):
    if (content := make(path)) is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused(name, tmp_path):
    (read, make, words), path = FILES[name], tmp_path / "input"
    put(path, make)
    try:
        with capped(MAX_CPU_S, MAX_MB), pytest.raises(HanimLiveError, match=words):
            read(path)
    finally:
        for file in filter(Path.is_file, tmp_path.iterdir()):  # pytest keeps its folders, and these files are large.
            file.unlink()


def test_brackets_in_strings_and_a_long_file_of_small_frames_are_within_the_limits(tmp_path):
    document = json.loads(sensor_files.azure_text([n / 30 for n in range(200)]))
    for frame in document["frames"]:
        frame["source"] = 'C:\\["' * 5000 + "\\"
    (tmp_path / "long.json").write_text(json.dumps(document))
    assert len(observe(tmp_path / "long.json")) == 200


def test_the_command_says_in_one_line_that_memory_ran_out(tmp_path):
    """Eight hours are within the limits, and need 2 GB."""
    (tmp_path / "slow.bvh").write_text(stretched_bvh(500))
    command = [
        sys.executable,
        "-c",
        CAPPED_COMMAND,
        "convert",
        tmp_path / "slow.bvh",
        "--fps",
        "30",
        "-o",
        tmp_path / "a.bvh",
    ]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=200)
    assert run.returncode == 1 and "Traceback" not in run.stderr and "not enough memory" in run.stderr.splitlines()[-1]
    assert not (tmp_path / "a.bvh").exists()


def test_cameras_that_share_too_many_frames_are_refused():
    view = View(None, None, np.array([0, 0.01, 0.02, 20_001]), None)
    with capped(MAX_CPU_S, MAX_MB), pytest.raises(HanimLiveError, match="2,000,000 frames"):
        shared_times_s([view, view])


def test_a_blender_that_hangs_is_stopped(tmp_path, monkeypatch):
    (tmp_path / "blender").write_text("#!/bin/sh\nexec sleep 60\n")
    (tmp_path / "blender").chmod(0o755)
    (tmp_path / "a.fbx").write_bytes(b"Kaydara FBX Binary  \0")
    monkeypatch.setenv(fbx.BLENDER_VARIABLE, str(tmp_path / "blender"))
    monkeypatch.setattr(fbx, "TIMEOUT_S", 0.1)
    with pytest.raises(HanimLiveError, match="Blender did not read it"):
        read_motion(tmp_path / "a.fbx")


def test_an_export_of_too_many_joints_for_too_long_is_refused(tmp_path):
    skeleton = Skeleton(tuple(map(str, range(2000))), (-1, *[0] * 1999), np.zeros((2000, 3)))
    walk = behaviour("walk", 0.2)
    with capped(MAX_CPU_S, MAX_MB), pytest.raises(HanimLiveError, match="75000 frames"):
        write_motion(replace(walk, skeleton=skeleton, times_s=walk.times_s * 20_000), tmp_path / "out.bvh", fps=30)


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"type": "create", "behaviour": "walk", "duration_s": 36_001}, "at most 36000"),
        ({"type": "edit", "name": "walk", "kind": "retime", "fields": {"speed": 1e-6}}, ">= 0.05"),
        ({"type": "edit", "name": "walk", "kind": "join", "fields": {"source": "run", "duration_s": 36_000}}, "frames"),
        ({"type": "export", "name": "walk", "format": "bvh", "rate_hz": 1001}, "<= 1000"),
        ({"type": "upload", "file_name": "a.mp4", "size_bytes": (4 << 30) + 1}, "4 GiB"),
        ('{"type": "edit", "name": "walk", "kind": "key", "fields": {"a": ' + "[" * 100_000, "no request"),
    ],
    ids=["duration", "speed", "frames", "rate", "upload", "nesting"],
)
def test_a_studio_request_past_a_limit_is_refused(asked, words, tmp_path):
    client = Client(tmp_path)
    client.ask("create", behaviour="walk", duration_s=0.2)
    client.ask("edit", name="walk", kind="join", fields={"source": "run", "duration_s": 0.5})  # May have to compile.
    with capped(MAX_CPU_S, MAX_MB):
        assert words in client.send(asked if isinstance(asked, str) else json.dumps(asked))["message"]


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ("[" * 200_000, "no request"),
        ('{"type": "describe_figure", "skeleton": {"a": ' + "[" * 200_000, "no request"),
        ({"type": "describe_figure", "skeleton": seeds.description() | {"names": ["a"] * 1001}}, "1 to 1000"),
        ({"type": "describe_figure", "skeleton": seeds.description() | {"displacers": ["a"] * 1001}}, "up to 1000"),
        ({"type": "start_recording", "countdown_s": 61}, "60"),
    ],
    ids=["nesting", "nesting in a field", "joints", "displacers", "countdown"],
)
def test_a_page_request_past_a_limit_is_refused(asked, words):
    with capped(MAX_CPU_S, MAX_MB), pytest.raises(ProtocolError, match=words):
        parse_request(asked if isinstance(asked, str) else json.dumps(asked))


@pytest.mark.parametrize("piece", ["name", bytes(256 << 10)], ids=["files", "bytes"])
def test_an_endless_upload_is_refused(piece):
    async def messages():
        yield "figure.x3d"
        while True:
            yield piece

    with capped(MAX_CPU_S, MAX_MB), pytest.raises(HanimLiveError, match="128 MB or 1000 files"):
        asyncio.run(receive_files(messages()))


@pytest.mark.parametrize("scheme", INPUTS)
def test_packets_that_are_too_large_too_deep_or_too_many_are_dropped(scheme):
    make, good = INPUTS[scheme]
    listener, nested = Input(make()), b"?"
    for _ in range(1500):
        nested = packets.box(b"fram", nested) if scheme == "mocopi" else packets.bundle(nested)
    with capped(MAX_CPU_S, MAX_MB):
        assert not listener.send(bytes(32 * 1024 + 1)) and not listener.send(
            b"[" * 32_000 if scheme == "ws" else nested
        )
        assert "1 oversized, 1 malformed" in listener.inbox.drops()
        assert sum(len(listener.send(good, after_s=0)) for _ in range(5000)) <= 60
    assert "too frequent" in listener.inbox.drops() and listener.send(good, after_s=1)
