import base64
import gzip
import json
import subprocess

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from formats.fbx.blender import BLENDER_VARIABLE, find_blender
from formats.motions.keys import sampled
from formats.motions.reading import is_motion, read_motion
from humanoid.errors import HanimLiveError
from tests.rigs import FRAMES, RATE_HZ, TREE, bvh_text, dance, depth_first, error_m, names_in, true_positions_m

ROOT_M, TURNS = dance()
REST_M = {joint: places[0] for joint, places in true_positions_m().items()}
NAMES = names_in("h-anim 1")
TURNING = "Zrotation Xrotation Yrotation"


def text(values):
    return " ".join(f"{value:.7f}" for value in np.ravel(values))


def children(joint):
    return [child for child in TREE if TREE[child][0] == joint]


def x3d(attributes, inside="", beside=""):
    def element(joint):
        below = "".join(map(element, children(joint)))
        return f"<HAnimJoint DEF='{joint}' name='{NAMES[joint]}' {attributes(joint)}>{below}</HAnimJoint>\n"

    return f"<X3D><Scene><HAnimHumanoid>{element('root')}{inside}</HAnimHumanoid>{beside}</Scene></X3D>"


def centered(joint):
    return f"center='{text(REST_M[joint])}'"


def rows(root):
    return text(np.hstack([root, *(TURNS[joint].as_euler("ZXY", True) for joint in depth_first())]))


def h_anim_motion():
    channels = f"6 Xposition Yposition Zposition {TURNING}" + f" 3 {TURNING}" * (len(TREE) - 1)
    joints = " ".join("IGNORED" if joint == "head" else NAMES[joint] for joint in depth_first())
    values = rows(ROOT_M - ROOT_M[0])
    node = f"<HAnimMotion frameDuration='0.04' joints='{joints}' channels='{channels}' values='{values}'/>"
    return x3d(centered, node)


def test_an_h_anim_motion_is_read_zipped_or_not(read):
    for content in h_anim_motion(), gzip.compress(h_anim_motion().encode()):
        motion = read(content).motion
        assert error_m(motion) < 1e-4 and motion.times_s[1] == pytest.approx(0.04)


def test_an_h_anim_motion_is_enabled_unless_it_says_otherwise(read):
    still = "<HAnimMotion enabled='false' joints='IGNORED' channels='1 Xrotation' values='0'/>"
    assert error_m(read(h_anim_motion().replace("<HAnimMotion", f"{still}<HAnimMotion")).motion) < 1e-4


def test_a_motion_that_its_humanoid_switches_off_is_passed_over(read):
    still = "<HAnimMotion joints='IGNORED' channels='1 Xrotation' values='0'/>"
    both = h_anim_motion().replace("<HAnimMotion", f"{still}<HAnimMotion")
    assert error_m(read(both.replace("<HAnimHumanoid", "<HAnimHumanoid motionsEnabled='false true'")).motion) < 1e-4


def test_a_cut_h_anim_motion_counts_its_whole_frames(read):
    with pytest.raises(HanimLiveError, match=rf"line \d+: .* {FRAMES - 1} frames were whole"):
        read(h_anim_motion()[:-100])


def test_the_2014_draft_is_read(read):
    def attributes(joint):
        channels = "6, Xposition, Yposition, Zposition," if joint == "root" else "3,"
        return f"Offset='{text(np.multiply(TREE[joint][1], 100))}' Channels='{channels} {TURNING.replace(' ', ', ')}'"

    frames = (
        f"<FrameInformation frames='{FRAMES}' frametime='0.05'/><SegmentTransform transform='{rows(ROOT_M * 100)}'/>"
    )
    motion = read(x3d(attributes, beside=f"<HAnimMotion>{frames}</HAnimMotion>")).motion
    assert error_m(motion) < 1e-4 and motion.times_s[1] == pytest.approx(0.05)


def test_vrml_interpolators_are_followed_through_their_routes(read):
    def node(joint):
        below = " ".join(map(node, children(joint)))
        return f'DEF {joint} Joint {{ name "{NAMES[joint]}" center {text(REST_M[joint])} children [ {below} ] }}'

    curves = [("Position", "root", "translation", ROOT_M - ROOT_M[0])]
    for joint, turns in TURNS.items():
        axis = turns[-1].as_rotvec() / turns[-1].magnitude()
        curves.append(("Orientation", joint, "rotation", [[*axis, angle] for angle in turns.magnitude()]))
    lines = ["#VRML V2.0 utf8", f"Humanoid {{ humanoidBody [ {node('root')} ] }}"]
    lines.append(f"DEF dance TimeSensor {{ cycleInterval {(FRAMES - 1) / RATE_HZ} }}")
    for number, (kind, joint, field, values) in enumerate(curves):
        lines.append(f"DEF c{number} {kind}Interpolator {{ key [ 0 1 ] keyValue [ {text([values[0], values[-1]])} ] }}")
        lines.append(f"ROUTE dance.fraction_changed TO c{number} . set_fraction")
        lines.append(f"ROUTE c{number}.value_changed TO {joint}.set_{field}")
    assert error_m(read("\n".join(lines)).motion) < 1e-4
    with pytest.raises(HanimLiveError, match=r"no animation run\. Choose one of dance"):
        read("\n".join(lines), animation="run")


def gltf():
    """As from Mixamo: centimetres, under a node that scales and turns them."""
    data, accessors, names, order = bytearray(), [], names_in("mixamo"), list(TREE)
    lying = Rotation.from_euler("x", -90, degrees=True)

    def accessor(values, kind):
        accessors.append(
            {"bufferView": 0, "byteOffset": len(data), "componentType": 5126, "count": FRAMES, "type": kind}
        )
        data.extend(np.asarray(values, "<f4").tobytes())
        return len(accessors) - 1

    times = accessor(np.arange(FRAMES) / RATE_HZ, "SCALAR")
    curves = [(0, "translation", accessor(lying.apply(ROOT_M) * 100, "VEC3"))]
    for index, joint in enumerate(order):
        curves.append(
            (index, "rotation", accessor((TURNS[joint] if index else lying * TURNS[joint]).as_quat(), "VEC4"))
        )
    nodes = [
        {
            "name": names[j],
            "translation": [100 * v for v in TREE[j][1]],
            "children": list(map(order.index, children(j))),
        }
        for j in order
    ]
    nodes.append({"scale": [0.01] * 3, "rotation": lying.inv().as_quat().tolist(), "children": [0]})
    animation = {
        "samplers": [{"input": times, "output": output} for *_, output in curves],
        "channels": [{"sampler": at, "target": {"node": n, "path": path}} for at, (n, path, _) in enumerate(curves)],
    }
    return {
        "asset": {"version": "2.0"}, "nodes": nodes, "skins": [{"joints": list(range(len(order)))}],
        "animations": [animation], "accessors": accessors, "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()}],
    }  # fmt: skip


def test_gltf_is_read_through_the_nodes_above_its_skeleton(read):
    assert error_m(read(json.dumps(gltf())).motion) < 1e-4


def test_gltf_with_no_skin_keeps_the_joints_that_are_not_animated(read):
    document = gltf()
    del document["skins"], document["animations"][0]["channels"][2:]
    assert len(read(json.dumps(document)).mapping) == len(TREE)


def add_skin(document, joints, mesh_space, spare=0):
    """Bound at rest, with the mesh in a space of its own."""
    unbinds = np.tile(np.eye(4), (len(joints), 1, 1))
    unbinds[:, :3, 3] = [-100 * REST_M[joint] for joint in joints]
    data = (unbinds @ mesh_space).mT.astype("<f4").tobytes() + bytes(64 * spare)
    place, count = len(document["buffers"]), len(joints) + spare
    document["buffers"].append({"uri": "data:;base64," + base64.b64encode(data).decode()})
    document["bufferViews"].append({"buffer": place, "byteLength": len(data)})
    document["skins"].append(
        {"joints": [list(TREE).index(joint) for joint in joints], "inverseBindMatrices": len(document["accessors"])}
    )
    document["accessors"].append({"bufferView": place, "componentType": 5126, "count": count, "type": "MAT4"})


def test_gltf_may_have_more_bind_matrices_than_joints(read):
    document = gltf() | {"skins": []}
    add_skin(document, list(TREE), np.eye(4), spare=1)
    assert error_m(read(json.dumps(document)).motion) < 1e-4


@pytest.mark.parametrize("shares_a_joint", [True, False])
def test_gltf_with_a_skin_for_each_mesh_has_the_joints_and_bind_pose_of_all(read, shares_a_joint):
    whole, parts, head = gltf() | {"skins": []}, gltf() | {"skins": []}, list(TREE).index("head")
    add_skin(whole, list(TREE), np.eye(4))
    add_skin(parts, [TREE["head"][0]] * shares_a_joint + ["head"], np.diag([-9.0, 9, -9, 1]))
    add_skin(parts, [joint for joint in TREE if joint != "head"], np.eye(4))
    if shares_a_joint:  # Only then do the skins say how the head sits on the body.
        parts["nodes"][head]["rotation"] = [0.6, 0, 0, 0.8]
    parts["skins"].append({"joints": [len(parts["nodes"])]})
    parts["nodes"].append({"name": "another skeleton"})
    expected, found = (read(json.dumps(document)) for document in (whole, parts))
    assert found.joints == expected.joints and len(found.mapping) == len(TREE)
    assert found.motion.rotations == pytest.approx(expected.motion.rotations, abs=1e-5)
    assert error_m(found.motion) < 1e-4


def test_an_unknown_freedom_in_an_asf_is_named(tmp_path):
    path, skeleton = acclaim(tmp_path), tmp_path / "07.ASF"
    skeleton.write_text(skeleton.read_text().replace("RY RZ", "RY RW"))
    with pytest.raises(HanimLiveError, match=r"07\.ASF, line 2: rw is not a freedom"):
        read_motion(path)


def test_a_gltf_buffer_is_read_from_its_own_folder_only(tmp_path):
    document, path = gltf(), tmp_path / "inner/dance.gltf"
    data, document["buffers"][0]["uri"] = base64.b64decode(document["buffers"][0]["uri"].split(",")[1]), "../dance.bin"
    path.parent.mkdir()
    path.write_text(json.dumps(document))
    (tmp_path / "dance.bin").write_bytes(data)
    with pytest.raises(HanimLiveError, match="Put that in the same folder"):
        read_motion(path)
    (tmp_path / "dance.bin").rename(path.with_suffix(".bin"))
    assert error_m(read_motion(path).motion) < 1e-4


def test_stepped_and_cubic_keys_follow_their_definitions():
    keys_s, times_s = np.array([0.0, 2.0]), np.array([0.0, 0.5, 2.0])
    assert sampled(keys_s, np.array([[1.0], [5.0]]), times_s, "STEP")[:, 0] == pytest.approx([1, 1, 5])
    cubed = np.array([[0.0], [0], [0], [12], [8], [12]])  # The slopes and values of t³.
    assert sampled(keys_s, cubed, times_s, "CUBICSPLINE")[:, 0] == pytest.approx(times_s**3)


def acclaim(folder):
    """Each joint turns in a frame of its own, and a fixed bone leads from its parent to it."""
    names, axis = names_in("poser") | {"root": "root"}, Rotation.from_euler("xyz", (10, 20, 30), degrees=True)
    bones, hierarchy = [], []
    for joint, (parent, offset) in list(TREE.items())[1:]:
        length = np.linalg.norm(offset)
        bones.append(f"begin\nname to{len(bones)}\ndirection {text(offset / length)}\nlength {length / 0.0254}\nend")
        hierarchy += [f"{names[parent]} to{len(bones) - 1}", f"to{len(bones) - 1} {names[joint]}"]
        bones.append(f"begin\nname {names[joint]}\ndirection 0 1 0\nlength 0\naxis 10 20 30 XYZ\ndof rx ry rz\nend")
    root = ":root\norder TX TY TZ RX RY RZ\naxis XYZ\nposition 0 0 0\norientation 10 20 30"
    (folder / "07.ASF").write_text("\n".join([root, ":bonedata", *bones, ":hierarchy\nbegin", *hierarchy, "end"]))
    lines = [":FULLY-SPECIFIED", ":DEGREES", ":SAMPLES-PER-SECOND 60"]
    for frame in range(FRAMES):
        lines.append(str(frame + 1))
        for joint in TREE:
            angles = (axis.inv() * TURNS[joint][frame] * axis).as_euler("xyz", True)
            lines.append(f"{names[joint]} {text([*(ROOT_M[frame] / 0.0254 if joint == 'root' else ()), *angles])}")
    (folder / "07_02.amc").write_text("\n".join(lines))
    return folder / "07_02.amc"


def test_an_amc_finds_its_skeleton_and_says_where_it_was_cut(tmp_path):
    path = acclaim(tmp_path)
    motion, lines = read_motion(path).motion, path.read_text().split("\n")
    assert error_m(motion) < 1e-4 and motion.times_s[1] == pytest.approx(1 / 60)
    path.write_text("\n".join(lines[:-3]))
    with pytest.raises(HanimLiveError, match=f"line {len(lines) - 3}: .* {FRAMES - 1} frames were whole"):
        read_motion(path)
    (tmp_path / "07.ASF").unlink()
    with pytest.raises(HanimLiveError, match="needs its skeleton"):
        read_motion(path)


@pytest.mark.skipif(not find_blender(), reason="needs Blender")
def test_an_fbx_that_blender_wrote_is_read(tmp_path):
    (tmp_path / "dance.bvh").write_text(bvh_text(per_meter=1))
    script = (
        "import bpy, builtins; plain = builtins.open\n"  # Blender 3.4 opens BVH in a mode that Python 3.11 dropped.
        "builtins.open = lambda name, mode='r', *a, **k: plain(name, mode.replace('U', ''), *a, **k)\n"
        "bpy.ops.import_anim.bvh(filepath='dance.bvh', update_scene_fps=True)\n"
        "bpy.ops.export_scene.fbx(filepath='dance.fbx', object_types={'ARMATURE'}, bake_anim_simplify_factor=0)"
    )
    subprocess.run([find_blender(), "-b", "--factory-startup", "--python-expr", script], cwd=tmp_path, check=True)
    motion = read_motion(tmp_path / "dance.fbx").motion
    assert error_m(motion) < 1e-3 and motion.times_s[1] == pytest.approx(1 / RATE_HZ)


def test_fbx_without_blender_says_what_to_install(read, monkeypatch):
    monkeypatch.setenv(BLENDER_VARIABLE, "no-such-program")
    with pytest.raises(HanimLiveError, match="takes Blender"):
        read(b"Kaydara FBX Binary  \0")


@pytest.mark.parametrize("content", ["1 2 3\n4 5 6", '[{"joints": []}]', "", x3d(centered)])
def test_sensor_files_and_still_figures_are_not_motions(tmp_path, content):
    (tmp_path / "file").write_text(content)
    assert not is_motion(tmp_path / "file")
