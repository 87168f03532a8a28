"""Every parser, with whole inputs for it, the way to damage them, and what is done with one that it accepts.

A target is a function of a scratch folder. It gives seeds, a mutator, and a function that uses one input.
"""

import json
import shutil
import struct
from contextlib import closing
from itertools import cycle
from pathlib import Path

import numpy as np
from lxml import etree

from capture.bodies import SensorFrame
from capture.calibration.files import read_cameras
from capture.calibration.timestamps import recorded_times_s
from capture.network.poser import Poser
from capture.people.places import Cast
from capture.video.containers import is_cut_short
from capture.video.lens_tags import stated_field_of_view_deg
from formats.motions.reading import read_mapping, read_motion
from formats.soundness import check_turns, has_lengths
from formats.x3d.check import check_figure
from formats.x3d.figure import read_figure
from hanim_live import Take, observe, solve
from hanim_live.archive.inputs import FoundInput
from hanim_live.archive.ledger import FILE_NAME
from hanim_live.archive.outputs import Outputs
from hanim_live.export import ExportOptions, export
from hanim_live.overwriting import Guard
from hanim_live.sources import kinds
from hanim_live.studio.library import summarise
from humanoid.behaviours import behaviour
from humanoid.errors import HanimLiveError
from retarget.live import Retargeter
from retarget.offline import on_figure
from retarget.transfer import Transfer
from stream.camera_messages import parse_camera_message
from stream.description import Description
from stream.protocol import ProtocolError, parse_request
from tests import sensor_files
from tests.capture.network.test_packets import INPUTS, Input
from tests.formats.motions import test_other_formats as motions
from tests.formats.test_figure import VRML
from tests.fuzz import mutator, seeds
from tests.hanim_live.test_studio_session import Client
from tests.packets import bone, vmc_frame
from tests.rigs import bvh_text

WALK = behaviour("walk", 0.2)
_LONGEST_WRITTEN = 3000  # Frames. A longer motion is honest work, and would only slow the search.


def _finite(*arrays):
    assert all(np.isfinite(array).all() for array in arrays if array is not None), "a number is not finite"


def _export(motion, folder, suffixes=(".bvh",), figure=None):
    _finite(motion.times_s, motion.translations_m, motion.rotations, motion.skeleton.centers_m, motion.expressions)
    for suffix in suffixes if len(motion) < _LONGEST_WRITTEN else ():
        options = ExportOptions(rate_hz=max(30 / max(np.ptp(motion.times_s), 1.0), 1.0))
        export({1: motion}, folder / f"out{suffix}", options, Guard(overwrite=True), figure=figure)
        assert suffix == ".glb" or b" nan " not in (folder / f"out{suffix}").read_bytes()


def _saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def _motion(mutate, *contents):
    def target(folder):
        def use(data):
            motion = read_motion(_saved(folder / "motion", data)).motion
            _export(motion, folder)
            _export(on_figure(motion.sampled_at(motion.times_s[:20]), WALK.skeleton), folder, ())

        return [content() for content in contents], mutate, use

    return target


def _acclaim(damaged):
    def target(folder):
        amc = motions.acclaim(folder)

        def use(data):
            _saved(folder / damaged, data)
            _export(read_motion(amc).motion, folder)

        units = b":units\nlength 1.0\nangle deg\n" * damaged.endswith("ASF")
        return [units + (folder / damaged).read_bytes()], mutator.text, use

    return target


def mapping(folder):
    bvh = _saved(folder / "dance.bvh", bvh_text())

    def use(data):
        _export(read_motion(bvh, read_mapping(_saved(folder / "dance.map", data))).motion, folder)

    return [seeds.MAPPING], mutator.text, use


def _figure(content, damaged="bob.x3d", mutate=mutator.text):
    def target(folder):
        for name, beside in {"bob.x3d": seeds.FIGURE, **seeds.BESIDE_FIGURE}.items():
            _saved(folder / name, beside)

        def use(data):
            _saved(folder / damaged, data)
            check_figure(folder / "bob.x3d")
            figure = read_figure(folder / "bob.x3d")
            etree.fromstring(figure.to_x3d())
            _export(Transfer(figure.skeleton).apply(WALK), folder, (".bvh", ".x3d", ".glb"), figure)

        return [content], mutate, use

    return target


def _solve(path, folder, layout=None):
    if kinds.kind_of(path) is kinds.VIDEO:  # What is no longer recognised goes to FFmpeg, which is not ours to test.
        raise HanimLiveError("It is no recording.")
    _export(solve(observe(path, layout=layout)), folder)


def _recording(mutate, *contents):
    def target(folder):
        return [make() for make in contents], mutate, lambda data: _solve(_saved(folder / "recording", data), folder)

    return target


def layout(folder):
    path = _saved(folder / "table.csv", seeds.NAMED_TABLE)
    return [seeds.LAYOUT], mutator.text, lambda data: _solve(path, folder, _saved(folder / "layout.toml", data))


def openpose(folder):
    (folder / "frames").mkdir()
    paths = [_saved(folder / f"frames/a_{n:012}_keypoints.json", seeds.openpose_frame()) for n in range(3)]
    return [seeds.openpose_frame()], mutator.tree, lambda data: _solve(_saved(paths[1], data).parent, folder)


def takes(folder):
    def use(data):
        shutil.rmtree(folder / "cache", ignore_errors=True)
        take = Take(_saved(folder / "damaged.take", data))
        _export(take.motion(), folder)
        summarise(take.path)
        take.edit("smooth")
        take.undo()

    recorded = [seeds.recorded_take(folder / f"{kind}.take", has_observations=kind) for kind in (True, False)]
    return [*recorded, seeds.edited_take(folder / "edited.take")], mutator.database, use


def calibration(folder):
    def use(data):
        for camera in read_cameras(_saved(folder / "rig", data)):
            _finite(camera.position_m)
            camera.project(camera.position_m + camera.rays(np.array([[0.0, 0.0], camera.size_px]) / 2))

    return [seeds.CALIBRATION, seeds.QUALISYS], mutator.text, use


def timestamps(folder):
    def use(data):
        _saved(folder / "timestamps.csv", data)
        for times_s in recorded_times_s([folder / "cam_0.mp4", folder / "cam_1.mp4"]) or ():
            _finite(np.diff(times_s) ** 2)

    return [seeds.TIMESTAMPS], mutator.text, use


def ledger(folder):
    out, source = folder / "out", _saved(folder / "a.txt", "a")
    out.mkdir()

    def convert():
        with closing(Outputs(out, ".bvh", "recipe")) as outputs:
            (name,) = outputs.names_for([FoundInput(source, Path("a.txt"))])
            assert (out / name).resolve().is_relative_to(out.resolve()), "the name leaves the folder"
            if entry := outputs.finished(name, source, "print"):
                assert isinstance(entry.notes, str)
            else:
                outputs.begin(name, source, 1)
                outputs.end(name, "print", [_saved(out / "a.bvh", "motion")], "A note.")

    def use(data):
        _saved(out / FILE_NAME, data)
        convert()

    convert()
    return [(out / FILE_NAME).read_bytes()], mutator.database, use


def containers(folder):
    mp4 = b"\0\0\0\x10ftypisom\0\0\0\0" + b"\0\0\0\x01mdat" + (20).to_bytes(8) + b"data"
    matroska = bytes.fromhex("1a45dfa3 82 0000 18538067 84 00000000")
    return [mp4, matroska, b"RIFF\4\0\0\0AVI "], mutator.binary, lambda data: is_cut_short(_saved(folder / "v", data))


def lens_tags(folder):
    def box(kind, content):
        return (8 + len(content)).to_bytes(4) + kind + content

    keys = box(b"keys", (1).to_bytes(8) + box(b"mdta", b"com.apple.quicktime.camera.focal_length.35mm_equivalent"))
    items = box(b"ilst", box((1).to_bytes(4), box(b"data", (21).to_bytes(4) + bytes(4) + b"\x1a")))
    movie = box(b"moov", box(b"trak", box(b"meta", keys + items)))
    assert round(stated_field_of_view_deg(_saved(folder / "v", movie))) == 67
    return [movie], mutator.binary, lambda data: _finite(stated_field_of_view_deg(_saved(folder / "v", data)))


def phone_pictures(_):
    def use(data):
        try:
            sent = parse_camera_message(data)
        except ProtocolError as error:
            raise HanimLiveError(str(error)) from None
        _finite(sent.time_s, sent.up)

    return [struct.pack("<d3f", 2.5, 0, 1, 0) + b"\xff\xd8\xff\xe0"], mutator.binary, use


def _packets(scheme, mutate, *more):
    def target(_):
        decoder, packet = INPUTS[scheme]
        listener, poser, cast, solver = Input(decoder()), Poser(), Cast(2), Retargeter()

        def use(data):
            before = listener.inbox.drops()
            for frame in listener.send(data):
                pose = solver.step(cast.observe(frame)[0]) if isinstance(frame, SensorFrame) else poser.pose(frame)
                _finite(pose.time_s, pose.translation_m, pose.rotations, pose.expressions)
                check_turns(pose.rotations)  # Or a recording of it would not open.
                assert has_lengths(pose.skeleton)
            if (drops := listener.inbox.drops()) != before:
                assert drops.isprintable(), "a drop's cause is not printable"
                raise HanimLiveError(drops)

        return [packet, *more], mutate, use

    return target


def page_requests(_):
    def use(data):
        try:
            request = parse_request(data.decode(errors="replace"))
        except ProtocolError as error:
            raise HanimLiveError(str(error).encode().decode()) from None  # The answer must be text that can be sent.
        if isinstance(request, Description):
            pose = Transfer(request.skeleton).step(WALK.pose(1))
            _finite(pose.translation_m, pose.rotations)

    return list(map(json.dumps, seeds.PAGE_REQUESTS)), mutator.tree, use


def studio_requests(folder):
    walk, bvh = Take.create(folder / "walk.take", "walk", 0.6).path, bvh_text().encode()

    def use(data):
        shutil.rmtree(folder / "studio", ignore_errors=True)
        (folder / "studio/takes").mkdir(parents=True)
        shutil.copy(walk, folder / "studio/takes")
        client = Client(folder / "studio")
        client.upload("dance.bvh", bvh)
        answer = client.send(data.decode(errors="replace"))
        if answer["type"] == "error":
            assert "a fault in hanim-live" not in answer["message"], answer["message"]
            raise HanimLiveError(answer["message"])

    return list(map(json.dumps, seeds.STUDIO_REQUESTS)), mutator.tree, use


_SHIFTS_M = zip(cycle([0.1, -0.1]), [-0.05, -0.05, -0.4, -0.4, -0.4, -0.4])
_LEGS = [side + part for part in ("UpperLeg", "LowerLeg", "Foot") for side in ("Left", "Right")]
_VMC_LEGS = vmc_frame(*(bone(name, shift=(-x, y, 0.0)) for name, (x, y) in zip(_LEGS, _SHIFTS_M, strict=True)))

TARGETS = {
    "bvh": _motion(mutator.text, bvh_text, lambda: bvh_text("numbers", moves_all=True)),
    "asf": _acclaim("07.ASF"),
    "amc": _acclaim("07_02.amc"),
    "x3d_motion": _motion(mutator.text, motions.h_anim_motion, seeds.x3d_interpolators),
    "gltf": _motion(mutator.tree, lambda: json.dumps(motions.gltf())),
    "glb": _motion(mutator.glb, seeds.glb_file),
    "mapping": mapping,
    "x3d_figure": _figure(seeds.FIGURE),
    "vrml_figure": _figure(VRML),
    "face_map": _figure(seeds.FACE_MAP, "bob.face.json", mutator.tree),
    "takes": takes,
    "tables": _recording(
        mutator.text,
        lambda: sensor_files.v2_csv_text(seeds.TIMES_S),
        lambda: sensor_files.utkinect_text(seeds.TIMES_S),
        lambda: seeds.NAMED_TABLE,
        lambda: seeds.JOINT_ROWS,
    ),
    "ntu": _recording(mutator.text, lambda: sensor_files.ntu_text([{n: sensor_files.person(x=n) for n in (0, 1)}] * 4)),
    "azure": _recording(mutator.tree, lambda: sensor_files.azure_text(seeds.TIMES_S)),
    "kinectron": _recording(mutator.tree, lambda: sensor_files.kinectron_text(seeds.TIMES_S)),
    "layout": layout,
    "c3d": _recording(mutator.binary, seeds.c3d_file),
    "trc": _recording(mutator.text, lambda: seeds.TRC),
    "openpose": openpose,
    "calibration": calibration,
    "timestamps": timestamps,
    "ledger": ledger,
    "containers": containers,
    "lens_tags": lens_tags,
    "phone_pictures": phone_pictures,
    "ws": _packets("ws", mutator.tree),
    "osc": _packets("osc", mutator.binary),
    "vmc": _packets("vmc", mutator.binary, _VMC_LEGS),
    "mocopi": _packets("mocopi", mutator.binary),
    "page_requests": page_requests,
    "studio_requests": studio_requests,
}
