"""What the labels of the common marker sets mean: an H-Anim site, a joint's centre, or a marker somewhere on a segment.

The sets are Plug-in Gait and CMU's, Helen Hayes and OpenSim's, IOR and CAST, OptiTrack's and Qualisys', OpenCap's, and
Pose2Sim's keypoints. Labels are compared in lower case without punctuation. A side may come before or after a paired
name, or where it has a `*`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MIDLINE = {
    "skull_vertex": "tophead headtop head vertex",
    "glabella": "fronthead headfront",
    "opisthocranion": "rearhead headback backhead",
    "nose": "nose",
    "cervicale": "c7 cv7 spinetop",
    "suprasternale": "clav sjn ij sternum manubrium jn",
    "substernale": "strn sxs px xiphoid chest",
    "spine_1_middle_back": "t10 t8 tv7 tv8 mai",
    "sacrum": "sacr sacrum sacral vsacral vsac s1 s2 waistback",
}
_PAIRED = {
    "forehead": "fhd head*front",
    "back_of_head": "bhd head*back",
    "temple": "temple head",
    "tragion": "ear",
    "acromion": "sho acromion acromium acrom acr ac sae caj shouldertop should",
    "humeral_lateral_epicondyle": "elb hle elbowout elbowlat latelbow lelbow epilat",
    "humeral_medial_epicondyle": "melb elbm hme elbowin elbowmed elbowmedial medelbow melbow epimed",
    "radial_styloid": "wra rsp wristin wristlat lwrist wristrad wristradial faradius",
    "ulnar_styloid": "wrb usp wristout wristmed wristmedial mwrist wristuln wristulna wristulnar faulna",
    "wrist": "wri wjc wristjc",
    "hand": "fin finger hand hand2 hm2 handout d2m1",
    "asis": "asi asis ias eias fwt waist*front",
    "psis": "psi psis ips eips bwt waist*back",
    "trochanterion": "gt gtr ftc troc tro trochanter",
    "femoral_lateral_epicondyle": "kne fle lfc kneeout kneelat kneelateral latknee knee1",
    "femoral_medial_epicondyle": "knm mkn mkne knein fme mfc kneein kneemed kneemedial medknee mknee",
    "lateral_malleolus": "ank fal lmal mall ankleout anklelat anklelateral latankle",
    "medial_malleolus": "med mank ankin ankm tam mmal anklein anklemed anklemedial medankle mankle",
    "calcaneus_posterior": "hee heel fcc cal calc calca heelback",
    "metatarsal_phalanx_1": "mt1 fm1 fmh 1meta toein toemed footmed footmedial forefootin",
    "metatarsal_phalanx_5": "mt5 fm5 vmh 5meta met toeout toelat footlat footlateral forefootout",
    "foot": "toe fm2 mt2 forefoot2",
    "tarsal_distal_phalanx_2": "toetip bigtoe",
    "small_toe": "smalltoe",
    "shoulder": "sjc shoulderjc",
    "elbow": "ejc elbowjc",
    "hip": "hjc hipjc hipcenter",
    "knee": "kjc kneejc kneecenter",
    "ankle": "ajc anklejc anklecenter",
}
# A joint's plain name is its centre among keypoints, and the marker beside it among markers.
_BESIDE = {
    "shoulder": "acromion",
    "elbow": "humeral_lateral_epicondyle",
    "wrist": "wrist",
    "hip": "trochanterion",
    "knee": "femoral_lateral_epicondyle",
    "ankle": "lateral_malleolus",
}
_CLUSTERS = {
    "thigh": r"(thi|thigh[a-z]*|th|(ant|post)fem)\d*",
    "calf": r"(tib|shn|sha|shin|shank[a-z]*|sh|sk|tta|ttc|fax|fibula|(ant|post)tib)\d*",
    "talus": r"(midfoot[a-z]*|ft)\d*",
    "upperarm": r"(upa|biceps?|triceps?|uarm[a-z]*|ua)\d*",
    "forearm": r"(frm|fra|forearm)\d*",
}
_SIDE_WORDS = {"l": ("l", "left"), "r": ("r", "right")}


class Label(NamedTuple):
    subject: str  # Whose marker it is, if the label says.
    name: str  # A key above with its side, or for a cluster `l_thigh:<label>`.


def _spellings(paired: dict[str, str]) -> Iterator[tuple[str, str]]:
    for side, words in _SIDE_WORDS.items():
        for name, stems in paired.items():
            for stem in stems.split():
                for form in [stem] if "*" in stem else [f"{stem}*", f"*{stem}"]:
                    yield from ((form.replace("*", word), f"{side}_{name}") for word in words)


_OWN_NAMES = {name: name.replace("_", "") for name in _PAIRED if name not in _BESIDE}  # H-Anim's own, mostly.
_NAMES = dict(_spellings(_OWN_NAMES)) | dict(_spellings(_PAIRED))
_NAMES |= {stem: name for name, stems in _MIDLINE.items() for stem in (*stems.split(), name.replace("_", ""))}
_PLAIN_JOINTS = dict(_spellings({joint: joint for joint in _BESIDE}))


def understand(labels: list[str]) -> list[Label | None]:
    """None for a label that means nothing here, such as a force or an angle that a model added."""
    has_skin_markers = any(label.name.endswith(("asis", "psis", "sacrum", "cervicale")) for label in _known(labels))
    plain = {
        spelling: name[:2] + _BESIDE[name[2:]] if has_skin_markers else name for spelling, name in _PLAIN_JOINTS.items()
    }
    names = _NAMES | plain
    return [_meaning(label, names) for label in labels]


def _known(labels: list[str]) -> Iterator[Label]:
    return filter(None, (_meaning(label, _NAMES) for label in labels))


def _meaning(label: str, names: dict[str, str]) -> Label | None:
    """A subject's name ends at a colon, or failing that at the first underscore after which the rest is known."""
    subject, _, own = label.strip().rpartition(":")
    for start in (0, *(found.end() for found in re.finditer(r"(?<=[^_]{2})_", own))):
        plain = re.sub(r"[^a-z0-9]|(study|_pt)$", "", own[start:].lower())
        if name := names.get(plain) or _cluster(plain):
            return Label(subject + own[:start], name)
    return None


def _cluster(plain: str) -> str | None:
    for segment, pattern in _CLUSTERS.items():
        if found := re.fullmatch(f"(left|right|l|r){pattern}", plain):
            return f"{found[1][0]}_{segment}:{plain}"
    return None
