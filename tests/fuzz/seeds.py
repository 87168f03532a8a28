"""Small, whole inputs of the kinds that no other test makes, with as many of each format's features as fit."""

import base64
import io
import json
import warnings

import numpy as np

from formats.take import write_take
from hanim_live import Take
from humanoid.face import Face
from humanoid.layouts import KINECT_V2, MEDIAPIPE_POSE
from humanoid.observation import Camera, Observation
from humanoid.skeleton import standard_skeleton
from retarget.live import Retargeter
from tests.capture.calibration.test_files import table as camera_table
from tests.capture.test_joint_tables import NAMES, V2, table
from tests.formats.motions import test_other_formats as motions
from tests.formats.test_figure import person as figure_of
from tests.fuzz.mutator import glb_of
from tests.rigs import TREE, names_in
from tests.sensor_files import PERSON

TIMES_S = [n / 30 for n in range(6)]

FIGURE = figure_of(
    fields={
        "l_knee": 'DEF="knee" llimit="0.0 0 0" ulimit="2.5 0 0" stiffness="0 0.5 0" limitOrientation="0 0 1 0" '
        'skinCoordIndex="0 1" skinCoordWeight="1.0 0.5" rotation="1.0 0 0 0.2"',
        "l_hip": 'skinCoordIndex="1 2 3" skinCoordWeight="0.5 1 1" scale="1.0 1.0 1.0" translation="0.0 0.0 0.0"',
    },
    more="""
<Coordinate DEF="points" containerField="skinCoord" point="0.0 0.1 0.0, 0.1 0.5 0.0, 0.0 0.9 0.1, 0.1 1.7 0.0"/>
<Normal containerField="skinNormal" vector="0.0 0 1, 0 0 1.0, 0 0 1, 0 0 1"/>
<Shape containerField="skin"><Appearance><Material diffuseColor="0.5 0.5 0.5" transparency="0.1"/>
<ImageTexture url='"skin.png"'/><TextureTransform scale="2.0 2.0"/></Appearance>
<IndexedFaceSet coordIndex="0 1 2 -1 0 1 2 3 -1" texCoordIndex="0 1 2 -1 0 1 2 2 -1" creaseAngle="1.0" ccw="false"
 colorIndex="0 1" colorPerVertex="false"><Coordinate USE="points"/><Color color="1.0 0 0 0 1 0"/>
<TextureCoordinate point="0.0 0.0 1 0 1 1"/></IndexedFaceSet></Shape>
<HAnimJoint USE="knee" containerField="joints"/>
""",
).replace(
    "</HAnimJoint>",
    """
<HAnimSegment name="l_talus" mass="1.5"><Transform DEF="shoe" translation="0.09 0.05 0.0" scale="0.1 0.1 0.2">
<Shape><Box size="1.0 1.0 1.0"/></Shape><Shape><Sphere radius="0.5"/></Shape><Shape><Cone height="1.0"/></Shape>
<Shape><Cylinder radius="0.5"/></Shape><Inline url='"hat.x3d"'/>
<Shape><IndexedTriangleSet index="0 1 2"><Coordinate DEF="sole" point="0.0 0 0 1 0.0 0 0 1.0 0"/></IndexedTriangleSet>
</Shape></Transform><Switch whichChoice="0"><Transform USE="shoe"/></Switch><Coordinate USE="sole"/>
<HAnimSite name="l_tarsal_distal_phalanx_1_tip" translation="0.09 0.0 0.2"/>
<HAnimDisplacer name="jawOpen" coordIndex="0 1" displacements="0.0 0.1 0 0 0.1 0"/></HAnimSegment>
</HAnimJoint>""",
    1,
)
BESIDE_FIGURE = {
    "skin.png": b"\x89PNG\r\n\x1a\n and so on",
    "hat.x3d": b"<X3D><Scene><Shape><Box/></Shape></Scene></X3D>",
}
FACE_MAP = json.dumps({"jaw*": {"browInnerUp": 0.7, "jawOpen": 0.5}, "grin": "mouthSmile", "AU45": None})
MAPPING = "# hanim-live joint map, version 1\n" + "".join(
    f"{names_in('mixamo')[joint]} = {names_in('h-anim 1')[joint]}\n" for joint in TREE
)
NAMED_TABLE = table(
    [[40 * n, 7, *V2.ravel()] for n in range(6)], ["Timestamp", "Body", *(f"{n}_{a}" for n in NAMES for a in "XYZ")]
)
JOINT_ROWS = table(
    [[n, name, *joint, "Tracked"] for n in range(4) for name, joint in zip(NAMES, V2, strict=True)],
    ["frame", "joint", "x", "y", "z", "state"],
)
LAYOUT = f"""joints = {json.dumps(KINECT_V2.points)}
names = {{ ANKL = "l_ankle" }}
rows = "frame"
first_column = 3
columns = ["x", "y", "z"]
person_column = "Body"
time_column = 1
time_unit = "ms"
units = 1.0
axes = "left up away"
"""
CALIBRATION = (
    camera_table("cam_1", name='"door"', distortions="[0.1, -0.01, 0.0, 0.0, 0.001]", rotation_count="1")
    + camera_table("cam_2", 2.0, fisheye="true", rotation="[[0.0, -1.0, 0], [1.0, 0, 0], [0, 0, 1.0]]", port="2")
    + '[metadata]\nunits = "m"\n'
)
QUALISYS = "<calibration><cameras>\n{}</cameras></calibration>".format(
    "".join(
        f"""<camera active="1" model="Miqus Video" serial="{n}">
<fov_video left="0" top="0" right="1919" bottom="1079"/>
<transform x="{n}000.0" y="0.0" z="900.0" r11="1.0" r12="0" r13="0" r21="0" r22="1.0" r23="0" r31="0" r32="0" r33="1"/>
<intrinsic focalLengthU="90000.0" focalLengthV="90000.0" centerPointU="61000.0" centerPointV="34000.0"
 radialDistortion1="0.01" radialDistortion2="0.0" radialDistortion3="0" tangentalDistortion1="0"
 tangentalDistortion2="0"/></camera>\n"""
        for n in (1, 2)
    )
)
TIMESTAMPS = "cam_id,frame_time\n" + "".join(f"{camera},{time_s:.4f}\n" for time_s in TIMES_S for camera in (0, 1))

_LEFT_MARKERS_MM = {
    "ASI": (120, 980, 80), "PSI": (45, 1000, -100), "KNE": (150, 500, 0), "ANK": (130, 70, 0), "HEE": (90, 40, -60),
    "TOE": (100, 40, 140), "SHO": (180, 1460, 0), "ELB": (230, 1130, 0), "WRA": (210, 880, 30), "WRB": (210, 880, -30),
    "FHD": (60, 1680, 80), "BHD": (60, 1680, -80),
}  # fmt: skip
_MARKERS_MM = {
    s + name: (x * sign, y, z) for name, (x, y, z) in _LEFT_MARKERS_MM.items() for s, sign in (("L", 1), ("R", -1))
}
_WALK_MM = np.array(list(_MARKERS_MM.values())) + np.multiply.outer(TIMES_S, (0, 0, 500.0))[:, None]
TRC = "".join(
    "\t".join(map(str, cells)) + "\n"
    for cells in [
        ["PathFileType", 4, "(X/Y/Z)", "walk.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [30, 30, len(TIMES_S), len(_MARKERS_MM), "mm"],
        ["Frame#", "Time", *(f"{name}\t\t" for name in _MARKERS_MM)],
        ["", "", *(f"{axis}{n + 1}" for n in range(len(_MARKERS_MM)) for axis in "XYZ")],
        *([n + 1, round(TIMES_S[n], 4), *frame.ravel().round(1)] for n, frame in enumerate(_WALK_MM)),
    ]
)


def c3d_file():
    import c3d

    writer, file = c3d.Writer(point_rate=30.0), io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        writer.add_frames([(np.pad(frame, ((0, 0), (0, 2))).astype("f"), np.empty((0, 0))) for frame in _WALK_MM])
        writer.set_point_labels(list(_MARKERS_MM))
        writer.write(file)
    return file.getvalue()


def openpose_frame():
    parts = [
        f"{side}_{part}"
        for part in ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
        for side in "lr"
    ]
    points = [(640 + 300.0 * PERSON[name][0], 360 - 300.0 * PERSON[name][1], 0.9) for name in ("nose", *parts)]
    return json.dumps({"version": 1.3, "people": [{"pose_keypoints_2d": np.ravel(points).tolist()}]})


def x3d_interpolators():
    curves = "".join(
        f"<{kind}Interpolator DEF='{field}' key='0.0 0.5 1.0' keyValue='{values}'/>\n"
        f"<ROUTE fromNode='clock' fromField='fraction_changed' toNode='{field}' toField='set_fraction'/>\n"
        f"<ROUTE fromNode='{field}' fromField='value_changed' toNode='root' toField='set_{field}'/>\n"
        for kind, field, values in [
            ("Position", "translation", "0.0 0 0 0.1 0 0 0.2 0 0"),
            ("Orientation", "rotation", "0 1.0 0 0.0 0 1.0 0 0.5 0 1.0 0 1.0"),
        ]
    )
    return motions.x3d(motions.centered, beside=f"<TimeSensor DEF='clock' cycleInterval='0.4' loop='true'/>\n{curves}")


def glb_file():
    document = motions.gltf()
    buffer = base64.b64decode(document["buffers"][0].pop("uri").partition(",")[2])
    binds = np.tile(np.eye(4, dtype="<f4"), (len(TREE), 1, 1))
    binds[:, 3, :3] = [-motions.REST_M[joint] for joint in TREE]
    document["skins"][0]["inverseBindMatrices"] = len(document["accessors"])
    document["accessors"].append(
        {"bufferView": 0, "byteOffset": len(buffer), "componentType": 5126, "count": len(TREE), "type": "MAT4"}
    )
    return glb_of(json.dumps(document).encode(), buffer + binds.tobytes())


def recorded_take(path, *, has_observations=True):
    """From a camera, with a hand and a face."""
    solver, frames = Retargeter(), []
    names = {"heel": "ankle", "toe": "foot"}
    places = [
        PERSON.get(name, PERSON.get(name[:2] + names.get(name[2:], "hand"), (0, 0.7, 0)))
        for name in MEDIAPIPE_POSE.points
    ]
    places, hand = np.array(places), np.random.default_rng(0).uniform(0, 0.1, (21, 6))
    for time_s in TIMES_S:
        pixels = (320, 240) + places[:, :2] * (200, -200)
        seen = Observation.of(time_s, MEDIAPIPE_POSE, places, np.ones(len(places)), pixels, Camera(640, 480, 500.0))
        seen.hands, seen.face = (hand, None), Face(np.array([0, 0, 0, 1.0]), np.full(52, 0.1))
        frames.append((seen if has_observations else None, solver.step(seen)))
    write_take(frames, path)
    return path.read_bytes()


EDITS = [
    {"kind": "key", "time_s": 0.2, "move_m": {"left_hand": [0.1, 0.2, 0]}, "turn_deg": {"skullbase": [0, 20, 0]}},
    {"kind": "join", "source": "wave", "blend_s": 0.1, "duration_s": 0.5},
    {"kind": "layer", "source": "run", "parts": ["legs", "head"], "start_s": 0.1, "end_s": 0.4, "blend_s": 0.1},
    {"kind": "cut", "start_s": 0.1, "end_s": 0.2, "blend_s": 0.1},
    {"kind": "smooth", "window_s": 0.1},
    {"kind": "retime", "speed": 1.5},
    {"kind": "trim", "start_s": 0.05, "end_s": 0.5},
    {"kind": "loop", "blend_s": 0.1},
    {"kind": "mirror"},
    {"kind": "in_place"},
]


def edited_take(path):
    take = Take.create(path, "walk", 0.5)
    for edit in EDITS:
        take.edit(**edit)
    return path.read_bytes()


def description():
    skeleton = standard_skeleton(1)
    count = len(skeleton.names)
    return {
        "names": skeleton.names, "parents": skeleton.parents, "centers_m": skeleton.centers_m.tolist(),
        "llimit": [[-1, -1, -1]] * count, "ulimit": [[1, 1, 1]] * count, "stiffness": [[0, 0.5, 0]] * count,
        "displacers": ["grin", "jaw_drop"], "bare_joints": ["skullbase"], "face_map": json.loads(FACE_MAP),
    }  # fmt: skip


PAGE_REQUESTS = [
    {"type": "next", "topic": "pose"},
    {"type": "set_mirror", "on": True},
    {"type": "start_recording", "countdown_s": 3},
    {"type": "set_camera", "number": 1},
    {"type": "set_layer", "part": "legs", "behaviour": "walk"},
    *[{"type": "describe_figure", "skeleton": description()}] * 10,
]
STUDIO_REQUESTS = [
    *(
        {"type": "edit", "name": "walk", "kind": e["kind"], "fields": {k: e[k] for k in e if k != "kind"}}
        for e in EDITS
    ),
    *({"type": kind, "name": "walk"} for kind in ("summarise", "open", "undo", "redo", "delete")),
    {"type": "preview", "name": "walk", "key": EDITS[0]},
    {"type": "create", "behaviour": "run", "duration_s": 0.5},
    {"type": "rename", "name": "walk", "new_name": "stroll"},
    {"type": "restore", "ticket": "00"},
    {"type": "export", "name": "walk", "format": "bvh", "rate_hz": 60, "units": "m", "t_pose": True, "names": "mixamo"},
    {"type": "upload", "file_name": "dance.bvh", "size_bytes": 10},
    {"type": "map", "mapping": {"mixamorig:Hips": "humanoid_root", "mixamorig:Neck": ""}},
    {"type": "import", "mapping": {"mixamorig:Head": "skullbase"}},
]
