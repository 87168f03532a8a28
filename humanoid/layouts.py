"""The body points that each kind of sensor reports, in the order that it reports them."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True, eq=False)
class Layout:
    name: str  # Stored in takes, so it never changes.
    points: tuple[str, ...]  # `l_` and `r_` are the person's own left and right.
    bones: tuple[tuple[int, int], ...]  # Pairs of points to join when drawing.
    is_hip_centered: bool = False  # The 3D points are relative to the hips, so only the picture shows travel.
    is_surveyed: bool = False  # The points have a place in a room, which the figure keeps. See `VIEWPOINT_M`.


# A surveyed room has no one sensor, so its points are given as a level sensor here would see them.
VIEWPOINT_M = (0.0, 1.0, 5.0)


def _layout(name: str, points: str, chains: str, *, is_hip_centered: bool = False, is_surveyed: bool = False) -> Layout:
    """`chains` is a comma-separated list of paths to draw; `*_` in a path stands for both sides."""
    names = tuple(points.split())
    paths = [[names.index(n) for n in chain.replace("*", side).split()] for chain in chains.split(",") for side in "lr"]
    bones = dict.fromkeys((path[i], path[i + 1]) for path in paths for i in range(len(path) - 1))
    return Layout(name, names, tuple(bones), is_hip_centered, is_surveyed)


_KINECT_LIMBS = """l_shoulder l_elbow l_wrist l_hand r_shoulder r_elbow r_wrist r_hand
    l_hip l_knee l_ankle l_foot r_hip r_knee r_ankle r_foot"""
_LIMB_CHAINS = "pelvis *_hip *_knee *_ankle *_foot, *_shoulder *_elbow *_wrist *_hand"

KINECT_V1 = _layout(
    "kinect_v1",
    f"pelvis spine shoulder_center head {_KINECT_LIMBS}",
    f"{_LIMB_CHAINS}, pelvis spine shoulder_center head, shoulder_center *_shoulder",
)
KINECT_V2 = _layout(
    "kinect_v2",
    f"pelvis spine neck head {_KINECT_LIMBS} shoulder_center l_hand_tip l_thumb r_hand_tip r_thumb",
    f"{_LIMB_CHAINS} *_hand_tip, *_wrist *_thumb, pelvis spine shoulder_center neck head, shoulder_center *_shoulder",
)
AZURE_KINECT = _layout(
    "azure_kinect",
    """pelvis spine chest neck l_clavicle l_shoulder l_elbow l_wrist l_hand l_hand_tip l_thumb
    r_clavicle r_shoulder r_elbow r_wrist r_hand r_hand_tip r_thumb l_hip l_knee l_ankle l_foot
    r_hip r_knee r_ankle r_foot head nose l_eye l_ear r_eye r_ear""",
    f"""{_LIMB_CHAINS} *_hand_tip, *_wrist *_thumb, pelvis spine chest neck head nose *_eye *_ear,
    chest *_clavicle *_shoulder""",
)
# The Body Tracking SDK's previews had no points beyond the wrists.
AZURE_KINECT_26_POINTS = tuple(point for point in AZURE_KINECT.points if point[2:] not in ("hand", "hand_tip", "thumb"))
MEDIAPIPE_POSE = _layout(
    "mediapipe_pose",
    """nose l_eye_inner l_eye l_eye_outer r_eye_inner r_eye r_eye_outer l_ear r_ear l_mouth r_mouth
    l_shoulder r_shoulder l_elbow r_elbow l_wrist r_wrist l_pinky r_pinky l_index r_index l_thumb r_thumb
    l_hip r_hip l_knee r_knee l_ankle r_ankle l_heel r_heel l_toe r_toe""",
    """nose *_eye *_ear, l_mouth r_mouth, l_shoulder r_shoulder, l_hip r_hip, *_wrist *_thumb,
    *_shoulder *_elbow *_wrist *_pinky *_index *_wrist, *_shoulder *_hip *_knee *_ankle *_heel *_toe *_ankle""",
    is_hip_centered=True,
)


def _both_sides(points: str) -> str:
    return " ".join(f"{side}_{point}" for point in points.split() for side in "lr")


# Points in a picture alone. OpenPose's models differ in order and in what else they have.
OPENPOSE = _layout(
    "openpose",
    "nose " + _both_sides("eye ear shoulder elbow wrist hip knee ankle heel toe"),
    """nose *_eye *_ear, l_shoulder r_shoulder, l_hip r_hip, *_shoulder *_elbow *_wrist,
    *_shoulder *_hip *_knee *_ankle *_heel *_toe *_ankle""",
    is_hip_centered=True,
)
# Joint centres and directions that are worked out from optical markers, and H-Anim's sites that markers were put on.
MARKERS = _layout(
    "markers",
    "nose pelvis_front pelvis_back skull_vertex cervicale suprasternale substernale spine_1_middle_back "
    + _both_sides(
        """ear shoulder elbow wrist hand hip knee ankle foot acromion humeral_lateral_epicondyle
        humeral_medial_epicondyle radial_styloid ulnar_styloid asis psis trochanterion femoral_lateral_epicondyle
        femoral_medial_epicondyle lateral_malleolus medial_malleolus calcaneus_posterior metatarsal_phalanx_1
        metatarsal_phalanx_5 tarsal_distal_phalanx_2"""
    ),
    """nose *_ear, l_shoulder r_shoulder, l_hip r_hip, *_shoulder *_elbow *_wrist *_hand, l_asis r_asis,
    *_shoulder *_hip *_knee *_ankle *_calcaneus_posterior *_foot *_ankle, *_radial_styloid *_ulnar_styloid""",
    is_surveyed=True,
)
# What several cameras make of each one's points.
TRIANGULATED = {
    layout: replace(layout, name=f"{layout.name}_triangulated", is_hip_centered=False, is_surveyed=True)
    for layout in (MEDIAPIPE_POSE, OPENPOSE)
}

LAYOUTS = {
    layout.name: layout
    for layout in (KINECT_V1, KINECT_V2, AZURE_KINECT, MEDIAPIPE_POSE, OPENPOSE, MARKERS, *TRIANGULATED.values())
}
