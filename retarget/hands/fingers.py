"""Fit each digit's hinges to its three points, and smooth the angles."""

import math

from humanoid.arrays import Floats
from retarget.body.presence import HIDDEN_AFTER_S
from retarget.compiled import entry, kernel
from retarget.hands.digits import BONES, DIGITS, HINGES, LAST_HINGE, MIDDLE_HINGE, THUMB, Digit, Hand
from retarget.vectors import (
    IDENTITY,
    Quat,
    blend,
    clamp,
    compose,
    cross,
    dot,
    from_rotation_vector,
    length,
    put,
    put_turn,
    rotate,
    store_turn,
    turn_value,
    unit,
    value,
    within,
)

_POINT_WEIGHT = 1 / 0.004**2
_ITERATIONS, _LARGEST_STEP_RAD = 4, 0.6
_LEARNING_FRAMES = 300.0
# A tendon makes a finger's last joint bend about two thirds as far as its middle one.
_TENDON_RATIO, _TENDON_WEIGHT = 0.66, 1 / 0.17**2
_STILL_S, _QUICKNESS = 0.15, 5.0  # The smoothing's time constant at rest, and how its rate grows with speed².
_SPEED_MEMORY_S = 0.07
_RELAX_S, _RETURN_S = 0.4, 0.25
_TOP_SPEED_RAD_S = 14.0
# A tracker cannot see fingertips that are in the palm, and leaves a fist loose. Between these sums of a finger's first
# two bends, it is drawn the rest of the way, to this share of each hinge's range.
_LOOSE_RAD, _CLENCHED_RAD, _FIST_SHARE = 2.5, 3.05, 0.9


@kernel
def _place(digit: Digit, shown: bool) -> None:
    turn, position = IDENTITY, value(digit.base)
    for number in range(BONES):
        bone, local = digit.bones[number], IDENTITY
        for hinge in digit.hinges:
            if hinge.bone == number:
                put(hinge.placed_axis, rotate(compose(turn, local), value(hinge.axis)))
                local = compose(local, from_rotation_vector(hinge.axis * (hinge.shown if shown else hinge.fitted)))
        turn = compose(turn, local)
        put_turn(bone.local, local)
        put(bone.start, position)
        position = position + rotate(turn, bone.direction * bone.length_m)
        put(bone.end, position)


@kernel
def _improve(hand: Hand, number: int) -> None:
    """One Gauss-Newton step on the three points, a prior on each angle, and the tendon."""
    digit, normal = hand.digits[number], hand.normal
    _place(digit, False)
    for i in range(HINGES):
        first = digit.hinges[i]
        for j in range(HINGES):
            normal[i, j] = (i == j) / first.spread**2
        normal[i, HINGES] = (first.relaxed - first.fitted) / first.spread**2
        for bone in range(first.bone, BONES):
            end = value(digit.bones[bone].end)
            moves = cross(value(first.placed_axis), end - digit.bones[first.bone].start) * _POINT_WEIGHT
            normal[i, HINGES] += dot(moves, digit.bones[bone].wanted - end)
            for j in range(HINGES):
                second = digit.hinges[j]
                if second.bone <= bone:
                    normal[i, j] += dot(moves, cross(value(second.placed_axis), end - digit.bones[second.bone].start))
    if number != THUMB:
        slack = _TENDON_RATIO * digit.hinges[MIDDLE_HINGE].fitted - digit.hinges[LAST_HINGE].fitted
        for i, slope in (MIDDLE_HINGE, -_TENDON_RATIO), (LAST_HINGE, 1.0):
            normal[i, MIDDLE_HINGE] -= _TENDON_WEIGHT * slope * _TENDON_RATIO
            normal[i, LAST_HINGE] += _TENDON_WEIGHT * slope
            normal[i, HINGES] += _TENDON_WEIGHT * slope * slack
    for i in range(HINGES):  # Gauss-Jordan elimination. A hinge that is pressed against its limit stays there.
        hinge = digit.hinges[i]
        if hinge.fitted <= hinge.low if normal[i, HINGES] < 0 else hinge.fitted >= hinge.high:
            normal[i, i] += 1e9
        for row in range(HINGES):
            factor = normal[row, i] / normal[i, i] * (row != i)
            for column in range(HINGES + 1):
                normal[row, column] -= factor * normal[i, column]
    for i in range(HINGES):
        hinge, step = digit.hinges[i], clamp(normal[i, HINGES] / normal[i, i], -_LARGEST_STEP_RAD, _LARGEST_STEP_RAD)
        hinge.fitted = clamp(hinge.fitted + step, hinge.low, hinge.high)


@kernel
def fit_fingers(hand: Hand) -> None:
    """Learn the hand's shape from its `points`, and fit the angles to them."""
    hand.count = min(hand.count + 1, _LEARNING_FRAMES)
    for number in range(DIGITS):
        digit, first = hand.digits[number], 4 * number + 1
        put(digit.base, digit.base + (hand.points[first] - digit.base) * (1 / hand.count))
        # Only the bones' directions are fitted: a tracker shrinks a curled finger, and that would read as less curl.
        start, end = value(hand.points[first]), value(digit.base)
        for index in range(BONES):
            bone, seen = digit.bones[index], hand.points[first + index + 1] - start
            bone.length_m += (length(seen) - bone.length_m) / hand.count
            start, end = start + seen, end + unit(seen) * bone.length_m
            put(bone.wanted, end)
        for _ in range(_ITERATIONS):
            _improve(hand, number)


@entry
def write_fingers(hands: list[Hand], step_s: float, flatness: Floats, rotations: Floats) -> None:
    """Ease the shown angles towards the fitted ones, or towards a relaxed hand, and put them into a pose.

    A hand's `flatness`, from 0 to 1, straightens them.
    """
    for side in range(2):
        hand = hands[side]
        is_lost = hand.unseen_s > HIDDEN_AFTER_S
        hand.unseen_s, hand.shown_s = hand.unseen_s + step_s, 0.0 if is_lost else hand.shown_s + step_s
        for number, digit in enumerate(hand.digits):
            curl_rad = (digit.hinges[0].fitted + digit.hinges[MIDDLE_HINGE].fitted) * (number != THUMB) * (not is_lost)
            clench = 1 - within(curl_rad, _LOOSE_RAD, _CLENCHED_RAD)
            for index, hinge in enumerate(digit.hinges):
                if is_lost:
                    hinge.fitted, hinge.speed = hinge.relaxed, 0.0
                slack_rad = max(_FIST_SHARE * hinge.high - hinge.fitted, 0.0) * (index in (0, MIDDLE_HINGE, LAST_HINGE))
                gap = hinge.fitted + clench * slack_rad - hinge.shown
                hinge.speed += (gap / _STILL_S - hinge.speed) * (1 - math.exp(-step_s / _SPEED_MEMORY_S))
                rate = 1 / _RELAX_S if is_lost else 1 / _STILL_S + _QUICKNESS * hinge.speed**2
                most = _TOP_SPEED_RAD_S * step_s * (1.0 if is_lost else min(hand.shown_s / _RETURN_S, 1.0))
                hinge.shown += clamp(gap * (1 - math.exp(-step_s * rate)), -most, most)
            _place(digit, True)
            for bone in digit.bones:
                q = blend(turn_value(bone.local), IDENTITY, flatness[side])
                store_turn(rotations, bone.joints[side], Quat(q.x, -q.y, -q.z, q.w) if side else q)
