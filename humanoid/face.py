"""The 52 expressions of a face, by ARKit's names. A weight goes from 0 (neutral) to 1."""

from dataclasses import dataclass

from humanoid.arrays import Floats

# `*` stands for Left, then Right: the person's own. Takes and messages keep weights in this order, so it never changes.
_NAMES = """browDown* browInnerUp browOuterUp* cheekPuff cheekSquint* eyeBlink* eyeLookDown* eyeLookIn* eyeLookOut*
    eyeLookUp* eyeSquint* eyeWide* jawForward jawLeft jawOpen jawRight mouthClose mouthDimple* mouthFrown* mouthFunnel
    mouthLeft mouthLowerDown* mouthPress* mouthPucker mouthRight mouthRollLower mouthRollUpper mouthShrugLower
    mouthShrugUpper mouthSmile* mouthStretch* mouthUpperUp* noseSneer* tongueOut"""
EXPRESSIONS = tuple(dict.fromkeys(name.replace("*", side) for name in _NAMES.split() for side in ("Left", "Right")))

# For each expression, the index of its mirror image.
OPPOSITES = [
    EXPRESSIONS.index(name.replace("Left", "Right") if "Left" in name else name.replace("Right", "Left"))
    for name in EXPRESSIONS
]


@dataclass(slots=True, eq=False)
class Face:
    """What a sensor saw of a face."""

    turn: Floats  # (4,): the head's rotation in the sensor's space; none if it is upright and faces along +Z.
    weights: Floats  # (52,) in the order of EXPRESSIONS, as the sensor gave them.
