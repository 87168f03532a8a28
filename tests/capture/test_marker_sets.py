"""Other makers' labels, partial sets, maps, and the corners of C3D and TRC."""

import struct

import numpy as np
import pytest

import hanim_live
from capture.files.markers import c3d_file
from capture.files.markers.labels import understand
from hanim_live.conversion import Conversion
from hanim_live.sources.options import SourceOptions
from tests.capture.test_markers import Z_UP, assert_alike, seen  # noqa: F401
from tests.marker_files import marked, trc_text
from tests.retarget.performances import places_m, waving

TRUTH = waving(2)
TRACKS = marked(TRUTH)
STEMS = "SHO ELB WRA WRB FIN ASI PSI KNE ANK HEE"
SETS = {
    "p{Left}{}": "Acromion ArmLatEpicondyle RadialStyloid UlnarStyloid TopOfHand ASI SIPS KneeLatEpicondyle "
    "LatMalleolus HeelFoot",
    "{L}_{}": "SAJ HLE RSP UHE HM2 IAS IPS FLE FAL FCC",
    "{L}{}": "AC EL RS US MCP2 ASIS PSIS LFC LM CAL",
}


def arm_error_m(observations, side="l"):
    joints = [f"{side}_{joint}" for joint in ("shoulder", "elbow", "radiocarpal")]
    solved, true = (np.diff(places_m(each, *joints), axis=1) for each in (hanim_live.solve(observations), TRUTH))
    return np.linalg.norm(solved - true, axis=-1).max()


@pytest.mark.parametrize("form", SETS, ids=["Xsens", "Qualisys", "ISB"])
def test_other_makers_labels_give_what_plug_in_gaits_do(seen, form, caplog):  # noqa: F811
    names = {
        side[0] + stem: form.format(own, L=side[0], Left=side)
        for side in ("Left", "Right")
        for stem, own in zip(STEMS.split(), SETS[form].split(), strict=True)
    }
    assert_alike(seen({names[k]: TRACKS[k] for k in names}), seen({k: TRACKS[k] for k in names}))
    assert "left out" not in caplog.text


def test_the_midline_and_the_head_are_known_and_a_models_axes_are_not_markers():
    labels = ["pSacrum", "pIJ", "SNJ", "L_HDF", "R_HDB", "jLeftKnee"]
    names = ["sacrum", "suprasternale", "suprasternale", "l_forehead", "r_back_of_head", "l_knee"]
    assert [label.name for label in understand(labels)] == names
    assert understand(["LFEL"]) == [None]


@pytest.mark.parametrize(
    "labels",
    [
        "LSHO LELB LWRA LWRB",
        "LSHO LELB LWRA",
        "C7 CLAV LSHO LELB LWRA LWRB",
        "LSHO=l_acromion LELB=l_humerus_epicondyle LWRA=l_radius_styloid",
        "LASI RASI LPSI RPSI LSHO=ACRO_tip LELB=EPICl LWRA=STYLr LWRB=STYLu",
    ],
)
def test_one_arm_moves(seen, labels):  # noqa: F811
    tracks = {word.split("=")[-1]: 1000 * TRACKS[word.split("=")[0]] @ Z_UP for word in labels.split()}
    assert arm_error_m(seen(tracks, "mm")) < 0.05


def test_what_is_guessed_or_left_out_is_said(seen, caplog):  # noqa: F811
    seen({label: 1000 * track for label, track in (TRACKS | {"Racket": TRACKS["LFIN"]}).items()}, "m")
    assert "1 marker was not known and left out: Racket." in caplog.text
    assert "Its unit is taken to be mm" in caplog.text


def test_unknown_labels_are_named_in_a_map(tmp_path):
    source, saved = tmp_path / "in.trc", tmp_path / "lab.map"
    source.write_text(trc_text({f"M{number}": track for number, track in enumerate(TRACKS.values())}))

    def convert(**options):
        Conversion(source=source, out=tmp_path / "out.bvh", reading=SourceOptions(**options)).run()

    with pytest.raises(hanim_live.HanimLiveError, match="--save-map"):
        convert(save_map=saved)
    lines = saved.read_text().splitlines()
    saved.write_text("\n".join(f"{line} {label}" for line, label in zip(lines[2:], TRACKS, strict=True)))
    convert(map_file=saved)
    wrists_m = (places_m(each, "l_radiocarpal") for each in (hanim_live.read_motion(tmp_path / "out.bvh"), TRUTH))
    assert np.abs(np.subtract(*wrists_m)).max() < 0.05
    saved.write_text("M0 = l_assis")
    with pytest.raises(hanim_live.HanimLiveError, match=r"line 1: .* such as l_asis"):
        convert(map_file=saved)


@pytest.mark.parametrize("down", [1, -1])
def test_pixels_under_a_header_of_metres_give_a_person_of_human_size(seen, down):  # noqa: F811
    joints = {"Shoulder": "shoulder", "Elbow": "elbow", "Wrist": "radiocarpal", "Hip": "hip", "Knee": "knee"}
    pixels = {
        side + label: (places_m(TRUTH, f"{side.lower()}_{joint}")[:, 0] * (400, -400, 0) + (900, 950, 0)) * (1, down, 1)
        for side in "LR"
        for label, joint in (joints | {"Ankle": "talocrural"}).items()
    }
    heights_m = places_m(hanim_live.solve(seen(pixels)), "l_shoulder", "l_radiocarpal", "r_radiocarpal")[..., 1]
    true_m = places_m(TRUTH, "l_shoulder", "l_radiocarpal", "r_radiocarpal")[..., 1]
    assert np.abs(heights_m - true_m).mean() < 0.12


def c3d_bytes(groups, points, last_frame, data):
    """Intel, with floats. A parameter is a list of strings, a list of 16-bit words, an int or a float."""
    parameters = b""
    for number, (group, own) in enumerate(groups.items(), 1):
        parameters += struct.pack("bb", len(group), -number) + group.encode() + struct.pack("<hB", 3, 0)
        for name, value in own.items():
            if isinstance(value, list) and isinstance(value[0], str):
                body = struct.pack("bBBB", -1, 2, 16, len(value)) + "".join(f"{v:16}" for v in value).encode()
            elif isinstance(value, list):
                body = struct.pack(f"<bBBB{len(value)}H", 2, 2, len(value), 1, *value)
            else:
                body = (
                    struct.pack("<bBf", 4, 0, value) if isinstance(value, float) else struct.pack("<bBH", 2, 0, value)
                )
            parameters += struct.pack("bb", len(name), number) + name.encode() + struct.pack("<h", len(body) + 3)
            parameters += body + b"\0"
    header = struct.pack("<BBHHHHHfHHf", 2, 0x50, points, 0, 1, last_frame, 0, -1.0, 6, 0, 30.0)
    data = np.asarray(data, "<f4").tobytes()
    return header.ljust(512, b"\0") + (b"\1\x50\4\x54" + parameters).ljust(2048, b"\0") + data + bytes(-len(data) % 512)


@pytest.mark.parametrize(
    ("last_frame", "more"),
    [
        (65535, {}),
        (66000 - 65536, {}),
        (65535, {"TRIAL": {"ACTUAL_START_FIELD": [1, 0], "ACTUAL_END_FIELD": [464, 1]}}),
    ],
    ids=["stopped", "started again", "stated"],
)
@pytest.mark.slow
def test_a_c3d_has_more_frames_than_its_header_can_count(tmp_path, last_frame, more):
    data = np.column_stack([np.arange(1, 66001), np.ones((66000, 2)), np.zeros(66000)])
    groups = {"POINT": {"USED": 1, "RATE": 30.0, "LABELS": ["LASI"]}, "ANALOG": {"USED": 0}} | more
    (tmp_path / "long.c3d").write_bytes(c3d_bytes(groups, 1, last_frame, data))
    with (tmp_path / "long.c3d").open("rb") as file:
        assert c3d_file.read(file).points[:, 0, 0].tolist() == list(range(1, 66001))


def test_segment_poses_with_no_markers_move_the_figure(tmp_path):
    limbs = {"thigh": "hip", "shank": "knee", "foot": "talocrural", "uarm": "shoulder", "larm": "elbow"}
    joints = {f"{s}_{own}_4X4": f"{s}_{j}" for s in "lr" for own, j in (limbs | {"hand": "radiocarpal"}).items()}
    poses = np.tile(np.eye(4), (len(TRUTH), len(joints), 1, 1))
    poses[..., 3, :3] = 1000 * places_m(TRUTH, *joints.values()) @ Z_UP
    groups = {
        "POINT": {"USED": 0, "RATE": 30.0},
        "ANALOG": {"USED": 0},
        "ROTATION": {"USED": len(joints), "DATA_START": 6, "RATIO": 1, "LABELS": list(joints)},
        "TRIAL": {"ACTUAL_START_FIELD": [1, 0], "ACTUAL_END_FIELD": [len(TRUTH), 0]},
    }
    data = np.pad(poses.reshape(len(TRUTH), -1, 16), [(0, 0), (0, 0), (0, 1)])
    (tmp_path / "in.c3d").write_bytes(c3d_bytes(groups, 0, len(TRUTH), data))
    assert arm_error_m(hanim_live.observe(tmp_path / "in.c3d")) < 0.04
    (tmp_path / "in.c3d").write_bytes(c3d_bytes({"POINT": groups["POINT"], "ANALOG": {"USED": 6}}, 0, 1, [0]))
    with pytest.raises(hanim_live.HanimLiveError, match=r"only analog channels.* Export it with its labelled markers"):
        list(hanim_live.observe(tmp_path / "in.c3d"))
