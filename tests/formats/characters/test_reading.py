"""Characters become H-Anim figures."""

import base64
import json

import DracoPy
import meshopt
import numpy as np
import pytest
from lxml import etree
from scipy.spatial.transform import Rotation

from formats.characters import parse_character, read_character
from formats.characters.face import choose_mixes
from formats.gltf.pieces import pieces_of
from formats.x3d.check import check_figure
from formats.x3d.figure import read_figure
from formats.x3d.figure.face import displacers_of
from formats.x3d.figure.rigging import followers_of
from hanim_live import Pose
from humanoid import rotations
from humanoid.behaviours import behaviour
from humanoid.followers import with_followers
from retarget.transfer import Transfer
from tests.characters import JAW_DROP_M, MOUTH_M, NODES, character, picture
from tests.commands import run

KINDS = pytest.mark.parametrize("vrm", [None, 0, 1])
SAMPLES = "valid.glb", "ready_player_me.glb", "mixamo.glb", "cesium_man.glb", "meebit.vrm"


def figure_of(gltf, beside=None):
    return parse_character(gltf.glb(), "boxes.glb", (beside or {}).get)


def points_m(figure):
    return figure.humanoid.held("skinCoord")[0].numbers("point", 3)


def rigging(figure, name):
    lists = {member.name: member.strings("value") for member in figure.humanoid.held("metadata")[0].held("value")}
    return [row.split() for row in lists[name]]


@KINDS
def test_it_stands_in_the_default_pose_with_its_skin(vrm):
    figure = figure_of(character(vrm))
    assert figure.skeleton.center_m("l_shoulder") == pytest.approx([0.16, 1.35, 0], abs=0.002)
    assert figure.skeleton.center_m("r_radiocarpal") == pytest.approx([-0.16, 0.85, 0], abs=0.002)
    assert figure.skeleton.center_m("l_metatarsophalangeal_2") == pytest.approx([0.09, 0.03, 0.13], abs=0.002)
    assert points_m(figure).min(axis=0)[:2] == pytest.approx([-0.19, 0], abs=0.002)
    assert points_m(figure)[:, 1].max() == pytest.approx(1.7, abs=0.002)
    assert {"tail1", "tail3", "leftArmTwist"} < {*figure.skeleton.names}
    assert figure.notes == figure.unmatched == ()


def test_centimetres_become_metres():
    figure = figure_of(character(unit_m=0.01))
    assert points_m(figure)[:, 1].max() == pytest.approx(1.7, abs=0.002) and "scaled by 0.01" in figure.notes[0]


def test_a_pose_that_was_saved_in_the_nodes_is_undone():
    posed = character()
    for name in "hips", "spine", "leftFoot", "rightHand":
        posed.json["nodes"][NODES[name]]["rotation"] = Rotation.from_euler("x", 0.6).as_quat().tolist()
    assert points_m(figure_of(posed)) == pytest.approx(points_m(figure_of(character())), abs=1e-4)


def test_a_foot_that_hangs_from_the_root_joins_its_leg():
    gltf = character(0)  # Its nodes have no turns.
    del gltf.json["extensions"]
    nodes, foot = gltf.json["nodes"], NODES["leftFoot"]
    nodes[foot]["translation"] = (gltf.world_matrices()[foot] - gltf.world_matrices()[0])[:3, 3].tolist()
    nodes[0]["children"] += nodes[NODES["leftLowerLeg"]].pop("children")
    skeleton = figure_of(gltf).skeleton
    assert skeleton.names[skeleton.parents[skeleton.names.index("l_talocrural")]] == "l_knee"


@KINDS
def test_the_converted_file_is_sound_and_reads_back_the_same(vrm, tmp_path):
    source = character(vrm).save(tmp_path / "boxes.vrm")
    run("convert", source, "-o", tmp_path / "boxes.x3d")
    assert check_figure(tmp_path / "boxes.x3d").count("error") == 0
    own, again = read_character(source), read_figure(tmp_path / "boxes.x3d")
    assert points_m(again) == pytest.approx(points_m(own), abs=1e-5) and again.notes == ()
    assert followers_of(again.humanoid) == followers_of(own.humanoid) != ()
    assert displacers_of(again.humanoid) == displacers_of(own.humanoid)
    assert list(again.files.values()) == [picture()]


@pytest.mark.parametrize("name", [*SAMPLES])
def test_real_characters_are_valid_and_keep_their_soles_still_on_the_floor(shared, name, tmp_path):
    run("convert", shared / "characters" / name, "-o", tmp_path / "a.x3d", "--animation", "none")
    schema = etree.XMLSchema(file=str(shared / "standard/schema/x3d-4.0.xsd"))
    assert schema.validate(etree.parse(tmp_path / "a.x3d", etree.XMLParser(huge_tree=True))), schema.error_log
    assert check_figure(tmp_path / "a.x3d").count("error") == 0
    figure = read_figure(tmp_path / "a.x3d")
    skeleton, piece = figure.skeleton, next(pieces_of(figure.humanoid, figure.skeleton.names))
    rest_m, walk = piece.triangles.points, Transfer(skeleton).apply(behaviour("walk", 1.1))
    sole = np.flatnonzero((rest_m[:, 1] < 0.03) & (rest_m[:, 0] > 0))
    places_m, turns = (own[:, piece.joints[sole]] for own in skeleton.place(walk.translations_m, walk.rotations))
    carried_m = places_m + rotations.rotate(turns, rest_m[sole, None] - skeleton.centers_m[piece.joints[sole]])
    sole_m = (carried_m * piece.weights[sole, :, None]).sum(axis=2)[walk.contacts[:, 0]]
    assert np.median(np.linalg.norm(np.diff(sole_m, axis=0), axis=-1).min(axis=1)) < 0.001
    assert np.abs(np.median(sole_m[..., 1].min(axis=1))) < 0.015


@pytest.mark.parametrize("vrm", [0, 1])
def test_a_vrm_gives_its_licence_its_expressions_and_its_springs(vrm):
    figure = figure_of(character(vrm, targets=["mouth 1"]))
    info = dict(line.split("=", 1) for line in figure.humanoid.strings("info"))
    assert (info["authorName"], info["usageRestrictions"]) == (
        "The tests",
        ["CC0", "https://vrm.dev/licenses/1.0/"][vrm],
    )
    assert displacers_of(figure.humanoid).mixes == {"mouth_1": {"jawOpen": 0.5}}
    [displacer] = figure.humanoid.find("HAnimDisplacer")
    assert points_m(figure)[displacer.indices("coordIndex")].mean(axis=0) == pytest.approx(MOUTH_M, abs=0.002)
    assert displacer.numbers("displacements", 3) == pytest.approx(np.tile([0, -JAW_DROP_M, 0], (8, 1)))
    assert rigging(figure, "springs")[0] == [
        "tail1",
        "0",
        "-0.15",
        "0",
        "0.5",
        "0.4",
        "0",
        "-0.2",
        "0",
        "0.02",
        "-",
        "0",
    ]
    assert [float(word) for word in rigging(figure, "colliders")[0][1:4]] == [0, 0, [0.05, 0][vrm]]


def test_a_vrms_eyes_turn_only_as_far_as_it_says():
    stand = behaviour("stand", 0.1)
    stand.expressions = np.zeros((len(stand), 52))
    stand.expressions[:, 14] = 1  # eyeLookOutLeft
    skeleton = figure_of(character(1)).skeleton
    turn = Transfer(skeleton).apply(stand).rotations[0, skeleton.names.index("l_eyeball_joint")]
    assert np.degrees(rotations.as_vector(turn)) == pytest.approx([0, 10, 0], abs=0.1)


def turned_deg(figure, joint, **turns_deg):
    """The rotation vector of `joint` in the world, once the joints that follow others have."""
    skeleton, turns = figure.skeleton, rotations.identity(len(figure.skeleton.names))
    for name, vector_deg in turns_deg.items():
        turns[skeleton.names.index(name)] = rotations.from_vector(np.radians(vector_deg))
    pose = with_followers(Pose(0, skeleton, np.zeros(3), turns), followers_of(figure.humanoid))
    return np.degrees(rotations.as_vector(skeleton.place(np.zeros(3), pose.rotations)[1][skeleton.names.index(joint)]))


def test_a_twist_bone_takes_its_share_of_a_twist_and_none_of_a_bend():
    figure = figure_of(character())  # The bone's skin is three quarters of the way to the wrist.
    for joint in "l_radiocarpal", "l_elbow":
        assert turned_deg(figure, "leftArmTwist", **{joint: (0, 80, 0)}) == pytest.approx([0, 60, 0], abs=0.1)
    assert turned_deg(figure, "leftArmTwist", l_radiocarpal=(50, 0, 0)) == pytest.approx([0, 0, 0], abs=0.1)


def test_a_vrms_constraints_roll_and_aim():
    def constrained(**fields):
        return {"VRMC_node_constraint": {"specVersion": "1.0", "constraint": fields}}

    gltf = character(0)  # Its bones have the world's axes.
    nodes = gltf.json["nodes"]
    roll = {"source": NODES["leftHand"], "rollAxis": "X", "weight": 0.25}
    nodes[NODES["leftArmTwist"]]["extensions"] = constrained(roll=roll)
    aim = constrained(aim={"source": NODES["leftLowerArm"], "aimAxis": "NegativeX"})
    sleeve = gltf.add("nodes", name="sleeve", translation=nodes[NODES["leftUpperArm"]]["translation"], extensions=aim)
    nodes[NODES["leftShoulder"]]["children"].append(sleeve)
    figure = figure_of(gltf)
    assert turned_deg(figure, "leftArmTwist", l_radiocarpal=(0, 80, 0)) == pytest.approx([0, 20, 0], abs=0.1)
    assert turned_deg(figure, "sleeve", l_shoulder=(0, 0, 150)) == pytest.approx([0, 0, 150], abs=0.1)


@pytest.mark.parametrize(
    ("names", "driven"),
    [
        ("jawOpen mouthOpen viseme_aa viseme_PP", {"jawOpen"}),
        ("mouthSmile mouthSmileLeft mouthSmileRight", {"mouthSmileLeft", "mouthSmileRight"}),
        ("vrc.v_aa vrc.v_oh vrc.v_ss", {"vrc.v_aa", "vrc.v_oh"}),
        ("あ まばたき", {"あ", "まばたき"}),
    ],
)
def test_of_several_sets_of_morph_targets_only_the_best_moves(names, driven):
    targets = {(0, number): name for number, name in enumerate(names.split())}
    mixes = choose_mixes(targets, {})
    assert mixes.keys() == targets.keys() and {targets[target] for target, mix in mixes.items() if mix} == driven


def test_maps_beside_it_name_its_morph_targets_and_its_joints():
    gltf = character(1, targets=["unused", "にやり"])
    assert "morph targets match no expression" in figure_of(gltf).notes[0]
    beside = {
        "boxes.face.json": json.dumps({"にやり": "mouthSmileLeft"}).encode(),
        "boxes.map": b"leftToes =\nneck = vc2",
    }
    figure = figure_of(gltf, beside)
    assert {"mouthSmileLeft": 1} in displacers_of(figure.humanoid).mixes.values()
    assert {"leftToes", "vc2", "r_metatarsophalangeal_2"} < {*figure.skeleton.names}


def test_the_mapping_is_saved_edited_and_applied(tmp_path):
    source, saved = character().save(tmp_path / "a.glb"), tmp_path / "joints.map"
    run("convert", source, "-o", tmp_path / "a.x3d", "--save-map", saved)
    saved.write_text(saved.read_text().replace("= vc4", "= vc7"))
    run("convert", source, "-o", tmp_path / "a.x3d", "--map", saved)
    assert "vc7" in read_figure(tmp_path / "a.x3d").skeleton.names


def with_meshopt(gltf):
    for accessor in (own for own in gltf.json["accessors"] if own["type"] == "VEC3"):
        rows = gltf.rows(gltf.json["accessors"].index(accessor))
        packed = gltf.json["bufferViews"][gltf.view(bytes(meshopt.encode_gltf_buffer(rows.copy(), "ATTRIBUTES")))]
        layout = packed | {"byteStride": 12, "count": len(rows), "mode": "ATTRIBUTES"}
        accessor["bufferView"] = gltf.add("bufferViews", buffer=9, extensions={"EXT_meshopt_compression": layout})


def with_draco(gltf):
    for primitive in gltf.json["meshes"][0]["primitives"]:
        listed = primitive["attributes"]
        ids = {name: 10 + number for number, name in enumerate(listed)}
        others = {ids[name]: gltf.rows(index).copy() for name, index in listed.items()}
        corners = gltf.rows(primitive["indices"]).reshape(-1, 3).astype(np.uint32)
        packed = DracoPy.encode(others[ids["POSITION"]], corners, preserve_order=True, generic_attributes=others)
        primitive["extensions"] = {"KHR_draco_mesh_compression": {"bufferView": gltf.view(packed), "attributes": ids}}
        for index in *listed.values(), primitive["indices"]:
            del gltf.json["accessors"][index]["bufferView"]


@pytest.mark.parametrize("compress", [with_meshopt, with_draco])
def test_compressed_meshes_are_unpacked(compress):
    compress(gltf := character())
    assert points_m(figure_of(gltf)) == pytest.approx(points_m(figure_of(character())), abs=1e-5)


def test_a_gltf_with_files_beside_it_and_a_webp_is_read(tmp_path):
    gltf = character()
    (tmp_path / "my data.bin").write_bytes(gltf.binary)
    gltf.json["buffers"] = [{"uri": "my%20data.bin", "byteLength": len(gltf.binary)}]
    gltf.json["images"] = [{"uri": "data:image/webp;base64," + base64.b64encode(picture("WEBP")).decode()}]
    gltf.json["textures"] = [{"extensions": {"EXT_texture_webp": {"source": 0}}}]
    (tmp_path / "a.gltf").write_text(json.dumps(gltf.json))
    figure = read_character(tmp_path / "a.gltf")
    assert [data[:4] for data in figure.files.values()] == [b"\x89PNG"]
    assert list(figure.sources) == ["a.glb", "my data.bin"]
