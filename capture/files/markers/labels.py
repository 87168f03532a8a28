"""What the labels of the common marker sets mean: an H-Anim site, a joint's centre, or a marker somewhere on a segment.

The sets are Plug-in Gait and CMU's, Helen Hayes and OpenSim's, IOR and CAST, OptiTrack's and Qualisys', OpenCap's,
Xsens's, ISB's landmarks and Pose2Sim's keypoints. Labels are compared in lower case without punctuation. A side may
come before or after a paired name, or where it has a `*`.
"""

import difflib
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from humanoid.errors import HanimLiveError

_MIDLINE = {
    "skull_vertex": "tophead headtop head vertex topofhead",
    "glabella": "fronthead headfront sgl forehead",
    "opisthocranion": "rearhead headback backhead backofhead",
    "nose": "nose",
    "cervicale": "c7 cv7 spinetop c7spinalprocess",
    "suprasternale": "clav sjn snj ij sternum manubrium jn jugularnotch ster sternalnotch",
    "substernale": "strn sxs px xiphoid chest xiph xp xiphoidprocess",
    "spine_1_middle_back": "t10 t8 tv7 tv8 mai t7 tv10 t8spinalprocess",
    "sacrum": "sacr sacrum sacral vsacral vsac s1 s2 waistback",
}
_PAIRED = {
    "forehead": "fhd hdf head*front fronthead headfront",
    "back_of_head": "bhd hdb head*back backhead headback",
    "temple": "temple head",
    "tragion": "ear auricularis tragus",
    "eye": "eye",
    "acromion": "sho acromion acromium acrom acr ac sae saj saa aa caj shouldertop should",
    "humeral_lateral_epicondyle": """elb hle elbowout elbowlat latelbow lelbow epilat el lep armlatepicondyle
        elbowlateral humerusepicondyle""",
    "humeral_medial_epicondyle": """melb elbm hme elbowin elbowmed elbowmedial medelbow melbow epimed em mep
        armmedepicondyle""",
    "radial_styloid": "wra rsp wristin wristlat lwrist wristrad wristradial faradius radiusstyloid rs rad wrr",
    "ulnar_styloid": """wrb ulnastyloid usp uhe us uln wru wristout wristmed wristmedial mwrist wristuln wristulna
        wristulnar faulna""",
    "wrist": "wri wjc wristjc",
    "hand": "fin finger hand hand2 hm2 handout d2m1 topofhand mcp2 mc2 hm3 mcp3",
    "asis": "asi asis sias ias eias fwt waist*front",
    "psis": "psi psis sips ips eips bwt waist*back",
    "trochanterion": "gt gtr ftc troc tro trochanter greatertrochanter gtro",
    "femoral_lateral_epicondyle": """kne fle lfc kneeout kneelat kneelateral latknee knee1 kneelatepicondyle lfe
        lepi lknee""",
    "femoral_medial_epicondyle": """knm mkn mkne knein fme mfc kneein kneemed kneemedial medknee mknee
        kneemedepicondyle mfe mepi""",
    "lateral_malleolus": """ank fal lmal mal mall ankleout anklelat anklelateral latankle latmalleolus latmal lm
        lma lankle""",
    "medial_malleolus": """med mank ankin ankm tam mmal anklein anklemed anklemedial medankle mankle medmalleolus
        medmal mm mma""",
    "calcaneus_posterior": "hee heel fcc cal calc calca heelback heelfoot calcaneus",
    "metatarsal_phalanx_1": "mt1 fm1 fmh 1meta toein toemed footmed footmedial forefootin firstmetatarsal mth1 1mt mh1",
    "metatarsal_phalanx_5": """mt5 fm5 vmh 5meta met toeout toelat footlat footlateral forefootout fifthmetatarsal
        mth5 5mt mh5""",
    "foot": "toe fm2 mt2 forefoot2 smh mth2 ballfoot",
    "tarsal_distal_phalanx_2": "toetip bigtoe hallux hlx dp1 footindex",
    "small_toe": "smalltoe",
    "shoulder": "sjc shoulderjc gh ghjc",
    "elbow": "ejc elbowjc",
    "hip": "hjc hipjc hipcenter",
    "knee": "kjc kneejc kneecenter",
    "ankle": "ajc anklejc anklecenter",
}
# A study of one arm may not say which. These are in addition to the arm's names above, with no side.
_ONE_ARM = {
    "acromion": "shoulder acrotip clavac",
    "humeral_lateral_epicondyle": "elbow epicl",
    "humeral_medial_epicondyle": "epicm",
    "radial_styloid": "stylr",
    "ulnar_styloid": "stylu",
    "wrist": "wrist",
    "hand": "index",
}
EITHER_SIDE = "?_"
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
    "thigh": r"(thi|thigh[a-z]*|th|(ant|post)fem)\d*|wand1|patella|pas|thap|thad",
    "calf": r"(tib|shn|sha|shin|shank[a-z]*|sh|sk|tta|ttc|fax|fibula|(ant|post)tib)\d*|wand2|tibialtub|tiap|tiad",
    "talus": r"(midfoot[a-z]*|ft)\d*|heelcenter",
    "upperarm": r"(upa|biceps?|triceps?|uarm[a-z]*|ua)\d*|wand3|hum",
    "forearm": r"(frm|fra|forearm)\d*|wand4|olecranon|uoa",
    "palm": r"hm5|mcp5|mc5|pinky|ballhand|handin",
    "scapula": r"scap|sia|srs|bak",
    "pelvis": r"csi|ischialtub|ict|iliaccrest",
}
_BACK = r"(tv|lv|t|l)\d{1,2}(spinalprocess)?|sme|hiporigin|neck|(c|mid)?hip"  # The rest of the trunk's midline.
# What Plug-in Gait adds to a file: each bone's origin and axes, and results that are stored as if they were points.
_MODELLED = re.compile(r"(PEL|HED|TRX|[LR](FE|TI|FO|TO|CL|HU|RA|HN))[OALP]|.*(Angles|Force|Moment|Power|GRF|OfMass\w*)")
_SIDE_WORDS = {"l": ("l", "left"), "r": ("r", "right")}


class Label(NamedTuple):
    subject: str  # Whose marker it is, if the label says.
    name: str  # A key above with its side, or for a cluster, which helps to fill gaps, `l_thigh:<label>`.


def _spellings(paired: dict[str, str]) -> Iterator[tuple[str, str]]:
    for side, words in _SIDE_WORDS.items():
        for name, stems in paired.items():
            for stem in stems.split():
                for form in [stem] if "*" in stem else [f"{stem}*", f"*{stem}"]:
                    yield from ((form.replace("*", word), f"{side}_{name}") for word in words)


_OWN_NAMES = {name: name.replace("_", "") for name in _PAIRED if name not in _BESIDE}  # H-Anim's own, mostly.
_NAMES = dict(_spellings(_OWN_NAMES)) | dict(_spellings(_PAIRED))
_NAMES |= {stem: name for name, stems in _MIDLINE.items() for stem in (*stems.split(), name.replace("_", ""))}
_SIDELESS = {stem: EITHER_SIDE + name for name, own in _ONE_ARM.items() for stem in f"{own} {_PAIRED[name]}".split()}
_PLAIN_JOINTS = dict(_spellings({joint: joint for joint in _BESIDE}))


_SEGMENTS = ["trunk", *(f"{side}_{segment}" for side in _SIDE_WORDS for segment in _CLUSTERS)]
_MAP_NAMES = [*_MIDLINE, *(f"{side}_{name}" for side in _SIDE_WORDS for name in _PAIRED), *_SEGMENTS]


def understand(labels: list[str], given: Mapping[str, str] | None = None) -> list[Label | None]:
    """None for a label that means nothing here, such as a force or an angle that a model added.

    `given` overrules the known sets, with names from `marker_name`, or with "" to leave a label out.
    """
    has_skin_markers = any(label.name.endswith(("asis", "psis", "sacrum", "cervicale")) for label in _known(labels))
    plain = {
        spelling: name[:2] + _BESIDE[name[2:]] if has_skin_markers else name for spelling, name in _PLAIN_JOINTS.items()
    }
    names, told = _NAMES | plain, {label.lower(): name for label, name in (given or {}).items()}
    meanings = [_meaning(label, names) for label in labels]
    if not any(meaning and meaning.name[2:] in ("elbow", "humeral_lateral_epicondyle") for meaning in meanings):
        meanings = [_sideless(label) or meaning for label, meaning in zip(labels, meanings, strict=True)]
    subjects = {meaning.subject for meaning in meanings if meaning}
    for place, label in enumerate(labels):
        subject, _, own = label.rpartition(":")
        if (name := told.get(label.lower(), told.get(own.lower()))) is not None:
            subject = max((known for known in subjects if label.startswith(known)), key=len, default=subject)
            cluster = f":{name[0]}{place}" if name in _SEGMENTS else ""
            meanings[place] = Label(subject, name + cluster) if name else None
    return meanings


def _sideless(label: str) -> Label | None:
    subject, _, own = label.strip().rpartition(":")
    plain = re.sub(r"[^a-z0-9]", "", own.lower())
    return (
        Label(subject, _SIDELESS[plain])
        if plain in _SIDELESS and not (plain in _NAMES or plain in _PLAIN_JOINTS)
        else None
    )


def is_modelled(label: str) -> bool:
    return bool(_MODELLED.fullmatch(label.rpartition(":")[2]))


def marker_name(written: str) -> str:
    """What a map means by a site, a joint's centre, a segment, or a label of a known set."""
    if written.lower() in _MAP_NAMES or written in _SIDELESS.values():
        return written.lower()
    if known := _meaning(written, _NAMES | _PLAIN_JOINTS):
        return known.name.partition(":")[0]
    likely = difflib.get_close_matches(written[:60].lower(), _MAP_NAMES, 1) or ["l_asis"]
    raise HanimLiveError(f"{written[:60]} is no marker that is known. Use a name such as {likely[0]}, or LASI.")


def _known(labels: list[str]) -> Iterator[Label]:
    return filter(None, (_meaning(label, _NAMES) for label in labels))


def _meaning(label: str, names: dict[str, str]) -> Label | None:
    """A subject's name ends at a colon, or failing that at the first underscore after which the rest is known."""
    subject, _, own = label.strip().rpartition(":")
    if is_modelled(own):
        return None
    own = re.sub(r"^j(Left|Right)(Hip|Knee|Ankle|Shoulder|Elbow|Wrist)$", r"\1\2JC", own)  # Xsens's joints,
    own = re.sub(r"^[pj](?=[A-Z]|left|right)", "", re.sub(r"^p(Left|Right)Toe$", r"\1ToeTip", own))  # and its points.
    for start in (0, *(found.end() for found in re.finditer(r"(?<=[^_]{2})_", own))):
        plain = re.sub(r"[^a-z0-9]|(study|_pt)$", "", own[start:].lower())
        if name := names.get(plain) or _cluster(plain):
            return Label(subject + own[:start], name)
    return None


def _cluster(plain: str) -> str | None:
    for segment, pattern in _CLUSTERS.items():
        if found := re.fullmatch(f"(left|right|l|r)(?:{pattern})", plain):
            return f"{found[1][0]}_{segment}:{plain}"
    return f"trunk:{plain}" if re.fullmatch(_BACK, plain) else None
