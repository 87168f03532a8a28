"""The standard's sites: landmarks of the body's surface, their segments, and where they are on our standard figure."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from humanoid.joints import JOINTS, SEGMENT_NAMES, SEGMENTS, SIDES, Center, on_both_sides


class Site(NamedTuple):
    name: str  # Without the ending that it has in a file.
    segment: str
    place_m: Center


_MIDLINE = {
    "skull_vertex": ("skull", 1.750, -0.004), "glabella": ("skull", 1.662, 0.092), "sellion": ("skull", 1.642, 0.092),
    "nuchale": ("skull", 1.610, -0.080), "opisthocranion": ("skull", 1.665, -0.098),
    "supramenton": ("jaw", 1.552, 0.088), "menton": ("jaw", 1.526, 0.068), "adams_apple": ("c2", 1.515, 0.040),
    "cervicale": ("t1", 1.495, -0.072), "suprasternale": ("t1", 1.455, 0.045), "mesosternale": ("t6", 1.370, 0.100),
    "substernale": ("t10", 1.280, 0.110), "rear_center_midsagittal_plane": ("t6", 1.340, -0.112),
    "spine_1_middle_back": ("t5", 1.380, -0.110), "spine_2_lower_back": ("l2", 1.170, -0.088),
    "waist_preferred_anterior": ("l2", 1.110, 0.090), "waist_preferred_posterior": ("l2", 1.110, -0.082),
    "navel": ("l5", 1.060, 0.092), "crotch": ("pelvis", 0.820, 0.0),
    "buttocks_standing_wall_contact_point": ("pelvis", 0.915, -0.118),
}  # fmt: skip

# For the left side. A segment that is paired too is given without its prefix.
_PAIRED = {
    "infraorbitale": ("skull", 0.034, 1.616, 0.082), "tragion": ("skull", 0.076, 1.625, 0.008),
    "gonion": ("skull", 0.056, 1.560, 0.018), "ectocanthus": ("skull", 0.049, 1.638, 0.074),
    "neck_base": ("c7", 0.060, 1.490, -0.020), "clavicle": ("clavicle", 0.027, 1.458, 0.040),
    "acromion": ("clavicle", 0.190, 1.472, -0.015), "axilla_proximal": ("clavicle", 0.150, 1.350, 0.045),
    "axilla_distal": ("clavicle", 0.150, 1.350, -0.070), "axilla_posterior_folds": ("clavicle", 0.148, 1.325, -0.065),
    "chest_midsagittal_plane": ("t6", 0.060, 1.345, 0.110), "thelion": ("t9", 0.090, 1.315, 0.102),
    "rib10": ("l2", 0.090, 1.170, 0.072), "asis": ("pelvis", 0.105, 0.995, 0.070),
    "psis": ("pelvis", 0.050, 1.010, -0.090), "iliocristale": ("pelvis", 0.138, 1.045, 0.0),
    "trochanterion": ("pelvis", 0.168, 0.905, 0.0), "femoral_lateral_epicondyle": ("thigh", 0.140, 0.500, 0.0),
    "femoral_medial_epicondyle": ("thigh", 0.040, 0.500, 0.0), "suprapatella": ("thigh", 0.090, 0.535, 0.058),
    "knee_crease": ("thigh", 0.090, 0.495, -0.048), "tibiale": ("calf", 0.042, 0.470, 0.0),
    "medial_malleolus": ("calf", 0.059, 0.082, 0.0), "lateral_malleolus": ("calf", 0.121, 0.072, 0.0),
    "sphyrion": ("talus", 0.058, 0.062, 0.0), "calcaneus_posterior": ("talus", 0.090, 0.025, -0.060),
    "metatarsal_phalanx_1": ("tarsal_proximal_phalanx_1", 0.047, 0.020, 0.135),
    "metatarsal_phalanx_5": ("tarsal_proximal_phalanx_5", 0.138, 0.018, 0.117),
    "bideltoid": ("upperarm", 0.242, 1.395, -0.015), "humeral_lateral_epicondyle": ("upperarm", 0.224, 1.135, -0.015),
    "humeral_medial_epicondyle": ("forearm", 0.156, 1.128, -0.015), "olecranon": ("forearm", 0.190, 1.130, -0.051),
    "radiale": ("forearm", 0.224, 1.112, -0.015), "radial_styloid": ("forearm", 0.190, 0.877, 0.011),
    "ulnar_styloid": ("carpal", 0.190, 0.875, -0.041), "metacarpal_phalanx_2": ("metacarpal_2", 0.190, 0.782, 0.026),
    "metacarpal_phalanx_3": ("metacarpal_3", 0.202, 0.780, -0.007),
    "metacarpal_phalanx_5": ("metacarpal_5", 0.190, 0.791, -0.057),
    "dactylion": ("carpal_distal_phalanx_2", 0.190, 0.692, 0.015),
}  # fmt: skip


def _sites() -> Iterator[Site]:
    for name, (segment, y, z) in _MIDLINE.items():
        yield Site(name, segment, (0.0, y, z))
    for side, sign in SIDES.items():
        for name, (segment, x, y, z) in _PAIRED.items():
            yield Site(f"{side}_{name}", segment if segment in SEGMENTS else f"{side}_{segment}", (sign * x, y, z))
    for segment, joint in SEGMENTS.items():
        if "distal_phalanx" in segment and joint.parent:  # A tip is about as far on as the last bone was long.
            x, y, z = (1.9 * a - 0.9 * b for a, b in zip(joint.center_m, JOINTS[joint.parent].center_m, strict=True))
            yield Site(segment, segment, (x, y, z))


SITES: dict[str, Site] = {site.name: site for site in _sites()}

_OLDER_PAIRED = {
    "clavicale": "clavicle", "axilla_ant": "axilla_proximal", "axilla_post": "axilla_distal", "kneecap": "suprapatella",
    "trochanter": "trochanterion", "calcaneous_post": "calcaneus_posterior", "canthus": "ectocanthus",
    "digit2": "tarsal_distal_phalanx_2", "tarsal_distal_pha5": "tarsal_distal_phalanx_5", "rib10_midspine": "rib10",
    "metacarpal_phalanx": "metacarpal_phalanx_2",
    **{name.replace("phalanx_", "pha"): name for name in _PAIRED if "_phalanx_" in name},
    **{name.replace("epicondyle", old): name for name in _PAIRED if "epic" in name for old in ("epicn", "epicondyles")},
}  # fmt: skip
_OLDER = {
    "vertex": "skull_vertex", "nuchal": "nuchale", "chin": "menton", "mesosternum": "mesosternale",
    "waist_preferred_ant": "waist_preferred_anterior", "waist_preferred_post": "waist_preferred_posterior",
    "rib10_midspine": "spine_2_lower_back",
}  # fmt: skip
# Any segment may have a site named after it, such as l_hand_tip.
SITE_NAMES = SEGMENT_NAMES | {name: name for name in SITES} | on_both_sides(iter(_OLDER_PAIRED.items())) | _OLDER


def split_site_name(name: str) -> tuple[str, str]:
    """The landmark, and the ending that tells its use: _pt, _tip, _view or none."""
    stem = re.sub("_(pt|tip|view)$", "", name)
    return stem, name[len(stem) :]


def standard_site_name(name: str) -> str | None:
    """The H-Anim 2 name of a landmark or a tip, with its ending."""
    stem, ending = split_site_name(name)
    return SITE_NAMES[stem] + (ending or "_pt") if stem in SITE_NAMES and ending != "_view" else None
