"""Which expressions drive each morph target. A face often has several sets of them, of which only the best may move."""

import re
from collections.abc import Iterator, Mapping

from formats.gltf.character import Target
from humanoid.displacers import MAX_NAME_LENGTH, parse_face_map
from humanoid.expression_names import Mix, mix_named


def _table(text: str) -> dict[str, Mix]:
    """Each entry is a name, then expressions or other names of a face map. `?` is L and `*` Left, then R and Right."""
    entries = [entry.split() for entry in text.split(",")]
    return parse_face_map(
        {
            name.replace("?", side[0]).lower(): {
                term.partition("=")[0].replace("*", side): float(term.partition("=")[2] or 1) for term in terms
            }
            for name, *terms in entries
            for side in ("Left", "Right")
        }
    )


# VRM's presets, in order of choice. "happy" often shuts the eyes, so "relaxed" smiles if it can.
_PRESETS = _table(
    """aa jawOpen, ih mouthStretch=0.7, ou mouthPucker, ee mouthLowerDown=0.4, oh mouthFunnel,
    blinkLeft eyeBlinkLeft, blinkRight eyeBlinkRight, blink eyeBlink, relaxed mouthSmile, happy mouthSmile,
    angry browDown, sad mouthFrown, lookUp eyeLookUp, lookDown eyeLookDown,
    lookLeft eyeLookOutLeft=0.5 eyeLookInRight=0.5, lookRight eyeLookInLeft=0.5 eyeLookOutRight=0.5"""
)
# VRoid's targets for one part of the face, which serve better than its presets for the whole of it.
_PARTS = _table(
    """BRW_Angry browDown, BRW_Surprised browOuterUp, BRW_Sorrow browInnerUp=0.6, EYE_Spread eyeWide,
    MTH_Fun mouthSmile, MTH_Angry mouthFrown"""
)
# Autodesk Character Generator's.
_GENERATED = _table(
    """MouthOpen_h jawOpen, ?smileClose_h mouthSmile*, ?mouthSad_h mouthFrown*, ?eyeClose_h eyeBlink*,
    ?eyeOpen_h eyeWide*, ?squint_h eyeSquint*, ?browUp_h browInnerUp, LLbrowUp_h browOuterUpLeft,
    RRbrowUp_h browOuterUpRight, ?browDown_h browDown*, ?lipUp_h mouthUpperUp*, ?lipDown_h mouthLowerDown*,
    ?lipSide_h mouthStretch*, ?jaw_h jaw*, JawFront_h jawForward, Kiss_h mouthPucker, UH_OO_h mouthFunnel,
    ?blow_h cheekPuff, ?disgust_h noseSneer*, Chin_h mouthShrugLower, OutMiddle_tg_h tongueOut"""
)
# The vowels of Oculus, VRChat, VRoid and MikuMikuDance, and the blinks of the last two.
_SPELLINGS = {
    "aa": "viseme_aa v_aa MTH_A あ",
    "ih": "viseme_I viseme_ih v_ih MTH_I い",
    "ou": "viseme_U viseme_ou v_ou MTH_U う",
    "ee": "viseme_E v_e v_ee MTH_E え",
    "oh": "viseme_O viseme_oh v_oh MTH_O お",
    "blink": "EYE_Close まばたき",
}
_VISEMES = {name.lower(): _PRESETS[preset] for preset, names in _SPELLINGS.items() for name in names.split()}
_OF_A_KNOWN_SET = re.compile(r"^(viseme_|vrc\.|h_expressions\.|h_teeth\.)|Fcl_")


def choose_mixes(names: Mapping[Target, str], expressions: Mapping[str, Mapping[Target, float]]) -> dict[Target, Mix]:
    """`expressions` are a VRM's. An empty mix is for a target that is understood, but whose work others do."""
    mixes: dict[Target, Mix] = {target: {} for binds in expressions.values() for target in binds if target in names}
    covered: set[str] = set()
    for choice in _choices(names, expressions):
        choice = [(target, mix) for target, mix in choice if target in names]
        fresh = [(target, mix) for target, mix in choice if covered.isdisjoint(mix)]
        mixes = {target: {} for target, _ in choice} | mixes
        for target, mix in fresh:
            mixes[target] = mixes[target] | mix
            covered |= mix.keys()
    return mixes


def _choices(
    names: Mapping[Target, str], expressions: Mapping[str, Mapping[Target, float]]
) -> Iterator[list[tuple[Target, Mix]]]:
    """Sets of targets with their mixes, the best first."""

    def bound(binds: Mapping[Target, float], mix: Mix) -> list[tuple[Target, Mix]]:
        return [(target, {name: gain * share for name, gain in mix.items()}) for target, share in binds.items()]

    def listed_in(table: Mapping[str, Mix]) -> list[tuple[Target, Mix]]:
        ending = re.compile(f"(?:^|[._ ])({'|'.join(table)})$")
        return [(target, table[own[1]]) for target, name in names.items() if (own := ending.search(name.lower()))]

    named = [(target, mix) for target, name in names.items() if (mix := mix_named(name[-MAX_NAME_LENGTH:]))]
    for name, binds in expressions.items():  # What VRM's users call perfect sync.
        if name.lower() not in _PRESETS and (mix := mix_named(name[-MAX_NAME_LENGTH:])) and len(mix) == 1:
            yield bound(binds, mix)
    yield [(target, mix) for target, mix in named if any(name.lower() in _letters(names[target]) for name in mix)]
    yield listed_in(_PARTS)
    by_preset = {name.lower(): binds for name, binds in expressions.items()}
    for preset, mix in _PRESETS.items():
        yield bound(by_preset.get(preset, {}), mix)
    yield [(target, mix) for target, mix in named if len(mix) == 1]
    yield named
    yield listed_in(_GENERATED)
    yield listed_in(_VISEMES)
    yield [(target, {}) for target, name in names.items() if _OF_A_KNOWN_SET.search(name)]


def _letters(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())
