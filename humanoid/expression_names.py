"""What a displacer's name means, as a mix of our expressions: ARKit's names, FACS action units and MPEG-4 FAPs."""

import re

from humanoid.face import EXPRESSIONS

Mix = dict[str, float]  # A gain for each expression.

# A number, a name and the expressions that it stands for. `*` is a side, and a leading `-` pulls the other way.
_ACTION_UNITS = """1 inner_brow_raiser browInnerUp, 2 outer_brow_raiser browOuterUp*, 4 brow_lowerer browDown*,
    5 upper_lid_raiser eyeWide*, 6 cheek_raiser cheekSquint*, 7 lid_tightener eyeSquint*,
    8 lips_toward_each_other mouthClose, 9 nose_wrinkler noseSneer*, 10 upper_lip_raiser mouthUpperUp*,
    12 lip_corner_puller mouthSmile*, 14 dimpler mouthDimple*, 15 lip_corner_depressor mouthFrown*,
    16 lower_lip_depressor mouthLowerDown*, 17 chin_raiser mouthShrugLower, 18 lip_pucker mouthPucker,
    19 tongue_show tongueOut, 20 lip_stretcher mouthStretch*, 22 lip_funneler mouthFunnel, 24 lip_pressor mouthPress*,
    26 jaw_drop jawOpen, 27 mouth_stretch jawOpen, 28 lip_suck mouthRollLower, 29 jaw_thrust jawForward,
    30 jaw_sideways jawLeft -jawRight, 33 cheek_blow cheekPuff, 34 cheek_puff cheekPuff, 43 eyes_closed eyeBlink*,
    45 blink eyeBlink*, 61 eyes_turn_left eyeLookOutLeft, 62 eyes_turn_right eyeLookOutRight, 63 eyes_up eyeLookUp*,
    64 eyes_down eyeLookDown*"""
# `?` is l under this number, and r under the next.
_FAPS = """3 open_jaw jawOpen, 4 lower_t_midlip -mouthUpperUp*, 5 raise_b_midlip -mouthLowerDown*,
    6 stretch_?_cornerlip mouthStretch* -mouthPucker, 8 lower_t_lip_?m -mouthUpperUp*,
    10 raise_b_lip_?m -mouthLowerDown*, 12 raise_?_cornerlip mouthSmile* -mouthFrown*, 14 thrust_jaw jawForward,
    15 shift_jaw jawRight -jawLeft, 16 push_b_lip mouthFunnel -mouthRollLower,
    17 push_t_lip mouthFunnel -mouthRollUpper, 18 depress_chin mouthShrugLower,
    19 close_t_?_eyelid eyeBlink* -eyeWide*, 21 close_b_?_eyelid eyeSquint*,
    23 yaw_l_eyeball eyeLookOutLeft -eyeLookInLeft, 24 yaw_r_eyeball eyeLookInRight -eyeLookOutRight,
    25 pitch_?_eyeball eyeLookDown* -eyeLookUp*, 31 raise_?_i_eyebrow browInnerUp -browDown*,
    33 raise_?_m_eyebrow browOuterUp* -browDown*, 35 raise_?_o_eyebrow browOuterUp*, 37 squeeze_?_eyebrow browDown*,
    39 puff_?_cheek cheekPuff, 41 lift_?_cheek cheekSquint*, 45 thrust_tongue_tip tongueOut,
    51 lower_t_midlip_o -mouthUpperUp*, 52 raise_b_midlip_o -mouthLowerDown*,
    53 stretch_?_cornerlip_o mouthStretch* -mouthPucker, 55 lower_t_lip_?m_o -mouthUpperUp*,
    57 raise_b_lip_?m_o -mouthLowerDown*, 59 raise_?_cornerlip_o mouthSmile* -mouthFrown*,
    61 stretch_?_nose noseSneer*, 63 raise_nose noseSneer*"""
_PLAIN_WORDS = {
    "eyebrow_raiser": "browOuterUp*",
    "smile": "mouthSmile*",
    "frown": "mouthFrown*",
    "mouth_open": "jawOpen",
}
_SIDES = {"l": "Left", "left": "Left", "r": "Right", "right": "Right"}
_ENDINGS = {"action", "config", "displacer", "morph", "interpolator", "shape"}  # The first two are H-Anim's.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_NUMBERED = re.compile(r"\b(au|ad|fap) 0*(\d+)\b")


def _mix(terms: list[str], side: str | None) -> Mix:
    """What has no side of its own follows the mean of both."""
    mix: Mix = {}
    for term in terms:
        names = dict.fromkeys(term.lstrip("-").replace("*", own) for own in ([side] if side else ["Left", "Right"]))
        mix |= dict.fromkeys(names, (-1 if term[0] == "-" else 1) / len(names))
    return mix


def _meanings() -> dict[str, Mix]:
    """By spelling, in lower case and without separators."""
    sided = {word: [term] for word, term in _PLAIN_WORDS.items()}
    for number, name, *terms in map(str.split, _ACTION_UNITS.split(",")):
        sided[name] = sided[f"au{number}"] = terms
    sided |= {name[:-4]: [f"{name[:-4]}*"] for name in EXPRESSIONS if name.endswith("Left")}
    del sided["jaw"], sided["mouth"]  # jawLeft is a direction, not a side.
    meanings = {name: {name: 1.0} for name in EXPRESSIONS}
    for name, terms in sided.items():
        meanings[name] = _mix(terms, None)
        for word, side in _SIDES.items():
            meanings[name + word] = meanings[word + name] = _mix(terms, side)
    meanings |= {f"{part}{word}": {part + side: 1.0} for part in ("jaw", "mouth") for word, side in _SIDES.items()}
    for number, name, *terms in map(str.split, _FAPS.split(",")):
        for step, letter in enumerate("lr" if "?" in name else "-"):
            meanings[name.replace("?", letter)] = meanings[f"fap{int(number) + step}"] = _mix(terms, _SIDES.get(letter))
    return {name.lower().replace("_", ""): mix for name, mix in meanings.items()}


_MEANINGS = _meanings()


def mix_named(name: str) -> Mix | None:
    """Letter case, separators and any prefix do not matter."""
    words = [word.lower() for word in _WORD.findall(name)]
    if numbered := _NUMBERED.search(" ".join(words)):
        code = ("fap" if numbered[1] == "fap" else "au") + numbered[2]
        side = next((word for word in words if word in _SIDES), "")
        return _MEANINGS.get(code + side) or _MEANINGS.get(code)
    while words and (words[-1] in _ENDINGS or words[-1].isdecimal()):
        words.pop()
    return next(filter(None, (_MEANINGS.get("".join(words[start:])) for start in range(len(words)))), None)
