"""Forward kinematics of the fitted body."""

import math

from retarget.body.anatomy import LINK_COUNT, ROOT
from retarget.body.state import ANGLES, TRAVEL, Body, Unknown
from retarget.compiled import kernel
from retarget.vectors import (
    FORWARD,
    LEFT,
    TINY,
    UP,
    Quat,
    Vec,
    compose,
    cross,
    inverse,
    normalized,
    put,
    put_turn,
    rotate,
    rotation_vector,
    turn_value,
)


@kernel
def angle_of(body: Body, link: int, which: int) -> Unknown:
    return body.unknowns[ANGLES + 3 * link + which]


@kernel
def place_body(body: Body) -> None:
    """From the unknowns, find each link's place, the axis that each angle turns it about, and each marker."""
    for index in range(LINK_COUNT):
        link, first = body.links[index], ANGLES + 3 * index
        about_x, about_z, twist = body.unknowns[first], body.unknowns[first + 1], body.unknowns[first + 2]
        swing = Vec(about_x.value, 0.0, about_z.value)
        square = swing.x * swing.x + swing.z * swing.z + TINY
        angle = math.sqrt(square)
        sine, cosine = math.sin(angle / 2) / angle, math.cos(angle / 2)
        own = Quat(swing.x * sine, 0.0, swing.z * sine, cosine)
        if twist.free:
            own = compose(own, Quat(0.0, math.sin(twist.value / 2), 0.0, math.cos(twist.value / 2)))
        base = turn_value(link.neutral)
        put_turn(link.local, compose(base, own))
        if index == ROOT:
            put(
                link.position,
                Vec(body.unknowns[TRAVEL].value, body.unknowns[TRAVEL + 1].value, body.unknowns[TRAVEL + 2].value),
            )
        else:
            parent = body.links[link.parent]
            put(link.position, parent.position + rotate(parent.turn, link.offset))
            base = compose(turn_value(parent.turn), base)
        turn = compose(base, own)
        put_turn(link.turn, turn)
        # The swing's left Jacobian is I + a·S + b·S², where S crosses with the swing.
        a, b = 2 * sine * sine, (1 - 2 * sine * cosine) / square
        bent_x, bent_z = cross(swing, LEFT), cross(swing, FORWARD)
        put(about_x.axis, rotate(base, LEFT + bent_x * a + cross(swing, bent_x) * b))
        put(about_z.axis, rotate(base, FORWARD + bent_z * a + cross(swing, bent_z) * b))
        put(twist.axis, rotate(turn, UP))
    for index in range(body.marker_count):
        marker = body.markers[index]
        link = body.links[marker.link]
        put(marker.position, link.position + rotate(link.turn, marker.offset))


@kernel
def set_angles(body: Body, link: int, local: Quat) -> None:
    """Give a link the angles that make its rotation `local`, as far as its range allows."""
    own = compose(inverse(turn_value(body.links[link].neutral)), local)
    half_twist = math.atan2(own.y * math.copysign(1.0, own.w), abs(own.w))
    swing = rotation_vector(compose(own, Quat(0.0, -math.sin(half_twist), 0.0, math.cos(half_twist))))
    for which, wanted in enumerate((swing.x, swing.z, 2 * half_twist)):
        angle = body.unknowns[ANGLES + 3 * link + which]
        angle.value = min(max(wanted, angle.low), angle.high)


@kernel
def rebase_root(body: Body) -> None:
    """Fold the root's angles into its neutral rotation, so that they stay small however far the body turns."""
    root = body.links[ROOT]
    put_turn(root.neutral, normalized(root.local.x, root.local.y, root.local.z, root.local.w))
    for which in range(3):
        body.unknowns[ANGLES + which].value = 0.0
