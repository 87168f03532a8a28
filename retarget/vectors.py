"""Vectors and unit quaternions as values, for compiled code.

A record's field of either type is a reference into the record: `put` writes it and `value` takes a copy.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from numba.extending import overload

from humanoid.arrays import Floats
from retarget.compiled import OPTIONS, kernel
from retarget.record_views import VALUE_TYPES


class Vec(NamedTuple):
    x: float
    y: float
    z: float

    # Compiled code gets these three through the overloads below.
    def __add__(self, other: "Vec") -> "Vec":  # type: ignore[override]
        return Vec(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vec") -> "Vec":
        return Vec(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, other: float) -> "Vec":  # type: ignore[override]
        return Vec(self.x * other, self.y * other, self.z * other)


class Quat(NamedTuple):
    x: float
    y: float
    z: float
    w: float


ZERO, LEFT, UP, FORWARD = Vec(0.0, 0.0, 0.0), Vec(1.0, 0.0, 0.0), Vec(0.0, 1.0, 0.0), Vec(0.0, 0.0, 1.0)
IDENTITY = Quat(0.0, 0.0, 0.0, 1.0)
TINY = 1e-12  # Keeps divisions finite where points coincide.


def _define_for_vectors(operation: Callable[[Any, Any], Any], method: Callable[[Vec, Any], Vec]) -> None:
    def choose(self: Any, other: Any) -> Any:
        return method if tuple(getattr(self, "fields", ())) == Vec._fields else None

    choose.__annotations__ = method.__annotations__  # numba wants the two signatures equal.
    overload(operation, jit_options=OPTIONS)(choose)


_define_for_vectors(operator.add, Vec.__add__)
_define_for_vectors(operator.sub, Vec.__sub__)
_define_for_vectors(operator.mul, Vec.__mul__)
VALUE_TYPES[Vec._fields] = Vec


@kernel
def put(field: Any, v: Vec) -> None:
    field.x, field.y, field.z = v.x, v.y, v.z


@kernel
def put_turn(field: Any, q: Quat) -> None:
    field.x, field.y, field.z, field.w = q.x, q.y, q.z, q.w


@kernel
def store_turn(rotations: Floats, joint: int, q: Quat) -> None:
    rotations[joint, 0], rotations[joint, 1], rotations[joint, 2], rotations[joint, 3] = q.x, q.y, q.z, q.w


@kernel
def value(v: Vec) -> Vec:
    return Vec(v.x, v.y, v.z)


@kernel
def turn_value(q: Quat) -> Quat:
    return Quat(q.x, q.y, q.z, q.w)


@kernel
def clamp(number: float, low: float, high: float) -> float:
    return low if number < low else high if number > high else number


@kernel
def nearness(height_m: float, reach_m: float) -> float:
    """1 at no height, falling smoothly to 0 at `reach_m`."""
    return max(1 - (max(height_m, 0.0) / reach_m) ** 2, 0.0) ** 2


@kernel
def within(gap: float, sure: float, never: float) -> float:
    """1 up to `sure`, falling evenly to 0 at `never`."""
    return clamp((never - gap) / (never - sure), 0.0, 1.0)


@kernel
def dot(a: Vec, b: Vec) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@kernel
def cross(a: Vec, b: Vec) -> Vec:
    return Vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@kernel
def length(v: Vec) -> float:
    return math.sqrt(v.x * v.x + v.y * v.y + v.z * v.z)


@kernel
def unit(v: Vec) -> Vec:
    return v * (1.0 / (length(v) + TINY))


@kernel
def scaled_along(v: Vec, direction: Vec, across: float, along: float) -> Vec:
    """`v` with its part along the unit `direction` and the rest of it scaled separately."""
    extra = (along - across) * (v.x * direction.x + v.y * direction.y + v.z * direction.z)
    return Vec(
        v.x * across + direction.x * extra, v.y * across + direction.y * extra, v.z * across + direction.z * extra
    )


@kernel
def compose(outer: Quat, inner: Quat) -> Quat:
    """The rotation that applies `inner`, then `outer`."""
    x, y, z, w, a, b, c, d = outer.x, outer.y, outer.z, outer.w, inner.x, inner.y, inner.z, inner.w
    return Quat(
        w * a + x * d + y * c - z * b,
        w * b - x * c + y * d + z * a,
        w * c + x * b - y * a + z * d,
        w * d - x * a - y * b - z * c,
    )


@kernel
def inverse(q: Quat) -> Quat:
    return Quat(-q.x, -q.y, -q.z, q.w)


@kernel
def rotate(q: Quat, v: Vec) -> Vec:
    x, y, z, w, a, b, c = q.x, q.y, q.z, q.w, v.x, v.y, v.z
    i, j, k = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    return Vec(a + w * i + y * k - z * j, b + w * j + z * i - x * k, c + w * k + x * j - y * i)


@kernel
def normalized(x: float, y: float, z: float, w: float) -> Quat:
    size = math.sqrt(x * x + y * y + z * z + w * w)
    return Quat(x / size, y / size, z / size, w / size) if size > TINY else IDENTITY


@kernel
def from_rotation_vector(v: Vec) -> Quat:
    angle = length(v) + TINY
    sine = math.sin(angle / 2) / angle
    return Quat(v.x * sine, v.y * sine, v.z * sine, math.cos(angle / 2))


@kernel
def rotation_vector(q: Quat) -> Vec:
    """Axis times angle, the shorter way round."""
    axis = Vec(q.x, q.y, q.z)
    sine = length(axis) + TINY
    return axis * math.copysign(2 * math.atan2(sine, abs(q.w)) / sine, q.w)


@kernel
def apart_rad(one: Quat, other: Quat) -> float:
    return length(rotation_vector(compose(inverse(one), other)))


@kernel
def turn_between(start: Vec, end: Vec) -> Quat:
    """The smallest rotation from one direction to another; for opposite ones, a half turn."""
    axis, w = cross(start, end), length(start) * length(end) + dot(start, end)
    if w < TINY:
        axis = cross(start, LEFT if abs(start.x) < abs(start.z) else FORWARD)
    return normalized(axis.x, axis.y, axis.z, w)


@kernel
def facing(turn: Quat, left: Vec) -> Quat:
    """Twist about the turn's own Y until its X is nearest to `left`."""
    local = rotate(inverse(turn), left)
    return compose(turn, from_rotation_vector(UP * math.atan2(-local.z, local.x)))


@kernel
def blend(start: Quat, end: Quat, share: float) -> Quat:
    """Go `share` of the shorter way from `start` to `end`."""
    turned = compose(start, from_rotation_vector(rotation_vector(compose(inverse(start), end)) * share))
    return normalized(turned.x, turned.y, turned.z, turned.w)
