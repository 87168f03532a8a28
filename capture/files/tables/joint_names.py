"""What programs call the joints, and the columns that hold them."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import islice

from humanoid.layouts import AZURE_KINECT, KINECT_V1, KINECT_V2, Layout
from humanoid.synonyms import MIDLINE_POINTS, PAIRED_POINTS

_POINTS = MIDLINE_POINTS | {
    name: f"{side[0]}_{point}"
    for word, point in PAIRED_POINTS.items()
    for side in ("l", "left", "r", "right")
    for name in (side + word, word + side)
}
_FIELDS = {
    **{axis: axis for axis in "xyz"},
    **dict.fromkeys(("trackingstate", "state", "status", "tracked"), "state"),
    **dict.fromkeys(
        ("confidencelevel", "confidence", "conf", "visibility", "vis", "score", "likelihood"), "confidence"
    ),
}
# The s after "joint" may begin the next word, as in JointSpineBase.
_PLURAL = "s(?!{})".format("|".join(word[1:] for word in (*_POINTS, *_FIELDS, "skeleton") if word.startswith("s")))
_NOISE = re.compile(rf"k4abt|nui|mixamorig|joint(type|{_PLURAL})?|skeleton|position|pos|camera|world|crd|coord|3d")
_SIDE = re.compile(r"(?i)left|right|(?<![a-z])[lr](?![a-z])")
_MOST_PREFIX_WORDS = 4
_UNIT = re.compile(r"[\s_(\[]+(m|cm|mm|in)[)\]]?\s*$")


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def split_heading(heading: str) -> list[tuple[str, str]]:
    """The ways to take it as a joint's name and one of x, y, z, state and confidence. The name may be empty."""
    heading = re.sub(r"\[([012])\]$", lambda index: "xyz"[int(index[1])], _UNIT.sub("", heading.lower()))
    name = _NOISE.sub("", plain(heading))
    at_end = [(name.removesuffix(word), field) for word, field in _FIELDS.items() if name.endswith(word)]
    return at_end + [(name.removeprefix(word), field) for word, field in _FIELDS.items() if name.startswith(word)]


def point_named(name: str, renamed: Mapping[str, str]) -> str:
    """Empty if the name is not known."""
    name = _NOISE.sub("", plain(name))
    name = next(
        (_NOISE.sub("", plain(new)) for old, new in renamed.items() if _NOISE.sub("", plain(old)) == name), name
    )
    return _POINTS.get(name, "")


def without_prefix(names: Sequence[str], is_known: Callable[[str], bool]) -> list[str]:
    """The names without the first words that hide the most joints, such as FreeMoCap's `body_`."""
    hidden = Counter(
        name[: end.end()]
        for name in names
        for end in islice(re.finditer(r"[^\W_][\W_]+", name), _MOST_PREFIX_WORDS)
        if is_known(name[end.end() :]) and not _SIDE.search(name[: end.end()])
    )
    prefix, count = hidden.most_common(1)[0] if hidden else ("", 0)
    return [name.removeprefix(prefix) for name in names] if count > sum(map(is_known, names)) else list(names)


def points_named(names: Sequence[str], renamed: Mapping[str, str]) -> tuple[Layout, list[str]]:
    """The sensor whose points suit one table's names best, and the point that each name means there, or ""."""
    points = [point_named(name, renamed) for name in names]
    for side in "l_", "r_":
        means = {"toe": "foot", "arm": "shoulder"}
        means |= {"shoulder": "clavicle"} if f"{side}arm" in points else {}
        if {f"{side}elbow", f"{side}wrist"} & {*points} == {f"{side}elbow"}:  # Short lists end a limb at its hand.
            means["hand"] = "wrist"
        if {f"{side}knee", f"{side}ankle"} & {*points} == {f"{side}knee"}:
            means["foot"] = "ankle"
        points = [side + means.get(point[2:], point[2:]) if point.startswith(side) else point for point in points]
    is_v1 = any(plain(name).endswith(("hipcenter", "shouldercenter")) for name in names)
    layouts = (KINECT_V1, KINECT_V2, AZURE_KINECT) if is_v1 else (KINECT_V2, AZURE_KINECT)
    layout = max(layouts, key=lambda layout: len({*points} & {*layout.points}))
    return layout, [point if point in layout.points else "" for point in points]
