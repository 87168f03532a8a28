"""One Gauss-Newton step of the body fit, in time linear in the number of links.

The cost is a sum of weighted squares:

    seen      marker - (where it was seen + slide · ray), looser along the ray
    goal      marker - where it is expected or planted
    floor     height of a sole, if planted or under the floor
    level     sideways slope of a planted foot
    aim       rotation of a hand or head - the tracked one
    prior     unknown - its target

Each term depends on one link's small motion, and a link's motion is its parent's plus that of its own angles. So the
normal equations are solved without being formed, as the articulated-body algorithm does for dynamics: eliminate the
unknowns from the fingertips to the root, then substitute from the root outwards.
"""

from retarget.compiled import kernel
from retarget.kinematics import place_body
from retarget.rig import ANGLES, SLIDE, TERMS, TRAVEL, UNKNOWN_COUNT, Link, Marker, Rig
from retarget.vectors import (
    LEFT,
    UP,
    ZERO,
    Vec,
    clamp,
    compose,
    cross,
    dot,
    inverse,
    rotate,
    rotation_vector,
    scaled_along,
    turn_value,
    value,
)

Row = tuple[float, float, float, float, float, float, float]

_LARGEST_STEP = 0.7  # Radians or metres: beyond this a linear model of the body is no guide.
_AIM_REACH_RAD = 0.5  # An aim that the joints cannot meet must not wrench the limb.
SOLE_PLAY_M = 0.004  # A sole may sink this far, as a shoe gives.


@kernel
def _row(turn: Vec, shift: Vec, slide: float) -> Row:
    return turn.x, turn.y, turn.z, shift.x, shift.y, shift.z, slide


@kernel
def _add_square(link: Link, row: Row, weight: float, pull: float) -> None:
    """Add `weight · (row · motion)² - 2 · pull · (row · motion)` to a link's cost."""
    for i in range(TERMS):
        link.force[i] += pull * row[i]
        for j in range(i + 1):  # Only the lower triangle is kept.
            link.stiffness[i, j] += weight * row[i] * row[j]


@kernel
def _add_spring(link: Link, at: Vec, weight: float, pull: Vec) -> None:
    """Add a spring that is equally stiff in all directions, and a force, at a point."""
    k, x, y, z = link.stiffness, at.x, at.y, at.z
    for i, term in enumerate(_row(cross(at, pull), pull, 0.0)):
        link.force[i] += term
    k[0, 0] += weight * (y * y + z * z)
    k[1, 1] += weight * (x * x + z * z)
    k[2, 2] += weight * (x * x + y * y)
    k[1, 0] -= weight * x * y
    k[2, 0] -= weight * x * z
    k[2, 1] -= weight * y * z
    for i, j, lever in (
        (3, 1, z),
        (3, 2, -y),
        (4, 0, -z),
        (4, 2, x),
        (5, 0, y),
        (5, 1, -x),
        (3, 3, 1.0),
        (4, 4, 1.0),
        (5, 5, 1.0),
    ):
        k[i, j] += weight * lever


@kernel
def _add_marker(link: Link, marker: Marker, slide_m: float, solid_weight: float) -> None:
    at, seen, ray = value(marker.position), marker.seen, value(marker.seen.ray)
    to_seen = seen.position + ray * slide_m - at
    pull = scaled_along(to_seen, ray, seen.across_weight, seen.along_weight)
    pull = pull + scaled_along(marker.goal - at, ray, marker.goal_across_weight, marker.goal_along_weight)
    across, along = seen.across_weight + marker.goal_across_weight, seen.along_weight + marker.goal_along_weight
    _add_spring(link, at, across, pull)
    row = _row(cross(at, ray), ray, 0.0)
    _add_square(link, row, along - across, 0.0)
    for j in range(TERMS - 1):
        link.stiffness[TERMS - 1, j] -= seen.along_weight * row[j]
    link.stiffness[TERMS - 1, TERMS - 1] += seen.along_weight
    link.force[TERMS - 1] -= seen.along_weight * dot(to_seen, ray)

    depth_m = marker.floor_height_m - at.y
    weight, lift = marker.floor_weight, marker.floor_weight * depth_m if marker.floor_weight > 0 else 0.0
    if depth_m > SOLE_PLAY_M and link.is_grounded:
        weight, lift = weight + solid_weight, lift + solid_weight * (depth_m - SOLE_PLAY_M)
    if weight > 0:
        _add_square(link, _row(cross(at, UP), UP, 0.0), weight, lift)


@kernel
def _motion_of(rig: Rig, index: int) -> Row:
    """How a unit step of an unknown moves its link."""
    if index < ANGLES:
        shift = Vec(1.0 * (index == TRAVEL), 1.0 * (index == TRAVEL + 1), 1.0 * (index == TRAVEL + 2))
        return _row(ZERO, shift, 1.0 * (index == SLIDE))
    axis = value(rig.unknowns[index].axis)
    return _row(axis, cross(value(rig.links[rig.unknowns[index].link].position), axis), 0.0)


@kernel
def _eliminate(rig: Rig, index: int) -> None:
    """Find an unknown's best step for any motion of its link's parent, and leave the cost that then remains."""
    unknown = rig.unknowns[index]
    link, row, gain = rig.links[unknown.link], _motion_of(rig, index), unknown.gain
    stiffness, force = unknown.weight, unknown.weight * (unknown.target - unknown.value)
    for i in range(TERMS):
        coupling = 0.0
        for j in range(TERMS):
            coupling += link.stiffness[max(i, j), min(i, j)] * row[j]
        gain[i] = coupling
        stiffness += coupling * row[i]
        force += link.force[i] * row[i]
    pressed = unknown.value <= unknown.least if force < 0 else unknown.value >= unknown.most
    give = 0.0 if pressed else 1 / stiffness
    unknown.step = force * give
    _add_square(link, (gain[0], gain[1], gain[2], gain[3], gain[4], gain[5], gain[6]), -give, -unknown.step)
    for i in range(TERMS):
        gain[i] *= give


@kernel
def improve_fit(rig: Rig) -> float:
    """Take one step from the placed body, place it again, and return the largest change of an unknown."""
    for link in rig.links:
        for i in range(TERMS):
            link.force[i] = link.motion[i] = 0.0
            for j in range(i + 1):
                link.stiffness[i, j] = 0.0
        if link.level_weight > 0:
            side = rotate(link.turn, LEFT)
            _add_square(link, _row(cross(side, UP), ZERO, 0.0), link.level_weight, -link.level_weight * side.y)
        if link.aim_weight * link.aim_trust > 0:
            miss = rotation_vector(compose(turn_value(link.aim), inverse(turn_value(link.turn))))
            weight = link.aim_trust * link.aim_weight / (1 + dot(miss, miss) / _AIM_REACH_RAD**2)
            for i, part in enumerate(miss):
                link.stiffness[i, i] += weight
                link.force[i] += weight * part
    for index in range(rig.marker_count):
        _add_marker(
            rig.links[rig.markers[index].link], rig.markers[index], rig.unknowns[SLIDE].value, 1 / rig.tuning.solid_m**2
        )

    for index in range(UNKNOWN_COUNT - 1, -1, -1):
        if rig.unknowns[index].free:
            _eliminate(rig, index)
        link = rig.links[rig.unknowns[index].link]
        if index > ANGLES and (index - ANGLES) % 3 == 0:
            parent = rig.links[link.parent]
            for i in range(TERMS):
                parent.force[i] += link.force[i]
                for j in range(i + 1):
                    parent.stiffness[i, j] += link.stiffness[i, j]

    largest = 0.0
    for index in range(UNKNOWN_COUNT):
        unknown = rig.unknowns[index]
        link = rig.links[unknown.link]
        if index > ANGLES and (index - ANGLES) % 3 == 0:
            for i in range(TERMS):
                link.motion[i] = rig.links[link.parent].motion[i]
        if unknown.free:
            step, row = unknown.step, _motion_of(rig, index)
            for i in range(TERMS):
                step -= unknown.gain[i] * link.motion[i]
            stepped = clamp(unknown.value + clamp(step, -_LARGEST_STEP, _LARGEST_STEP), unknown.least, unknown.most)
            step, unknown.value = stepped - unknown.value, stepped
            largest = max(largest, abs(step))
            for i in range(TERMS):
                link.motion[i] += step * row[i]
    place_body(rig)
    return largest
