"""One Gauss-Newton step on the cost, in time linear in the number of links.

Each term depends on one link's small motion, and a link's motion is its parent's plus that of its own angles. So the
normal equations are solved without being formed, as the articulated-body algorithm does for dynamics: eliminate the
unknowns from the fingertips to the root, then substitute from the root outwards.
"""

from retarget.body.kinematics import place_body
from retarget.body.state import ANGLES, SLIDE, TRAVEL, UNKNOWN_COUNT, Body
from retarget.compiled import kernel
from retarget.terms import Cost, add_terms
from retarget.terms.equations import WIDTH, Equations, Row, add_square, row_of
from retarget.terms.priors import Prior
from retarget.vectors import ZERO, Vec, clamp, cross, value

LARGEST_STEP = 0.7  # Radians or metres: beyond this a linear model of the body is no guide.


@kernel
def improve_fit(body: Body, equations: Equations, cost: Cost) -> float:
    """Take one step from the placed body, place it again, and return the largest change of an unknown."""
    clear(equations)
    add_terms(equations, body, cost)
    return take_step(body, equations, cost.priors)


@kernel
def clear(equations: Equations) -> None:
    for link in equations.links:
        for i in range(WIDTH):
            link.force[i] = link.motion[i] = 0.0
            for j in range(i + 1):
                link.stiffness[i, j] = 0.0
    for pivot in equations.pivots:
        pivot.stiffness = pivot.force = 0.0


@kernel
def take_step(body: Body, equations: Equations, limits: list[Prior]) -> float:
    for index in range(UNKNOWN_COUNT - 1, -1, -1):
        unknown = body.unknowns[index]
        if unknown.free:
            _eliminate(equations, body, index, limits[index])
        if _starts_link(index):
            link, parent = equations.links[unknown.link], equations.links[body.links[unknown.link].parent]
            for i in range(WIDTH):
                parent.force[i] += link.force[i]
                for j in range(i + 1):
                    parent.stiffness[i, j] += link.stiffness[i, j]
    largest = 0.0
    for index in range(UNKNOWN_COUNT):
        unknown = body.unknowns[index]
        if _starts_link(index):
            link, parent = equations.links[unknown.link], equations.links[body.links[unknown.link].parent]
            for i in range(WIDTH):
                link.motion[i] = parent.motion[i]
        if unknown.free:
            largest = max(largest, abs(_substitute(body, equations, index, limits[index])))
    place_body(body)
    return largest


@kernel
def _starts_link(index: int) -> bool:
    """Whether it is the first unknown of a link that has a parent."""
    return index > ANGLES and (index - ANGLES) % 3 == 0


@kernel
def _motion_of(body: Body, index: int) -> Row:
    """How a unit step of an unknown moves its link."""
    if index < ANGLES:
        shift = Vec(1.0 * (index == TRAVEL), 1.0 * (index == TRAVEL + 1), 1.0 * (index == TRAVEL + 2))
        return row_of(ZERO, shift, 1.0 * (index == SLIDE))
    axis = value(body.unknowns[index].axis)
    return row_of(axis, cross(value(body.links[body.unknowns[index].link].position), axis), 0.0)


@kernel
def _eliminate(equations: Equations, body: Body, index: int, limits: Prior) -> None:
    """Find an unknown's best step for any motion that it inherits, and leave the cost that then remains."""
    unknown, pivot, row = body.unknowns[index], equations.pivots[index], _motion_of(body, index)
    link, gain, stiffness, force = equations.links[unknown.link], pivot.gain, pivot.stiffness, pivot.force
    for i in range(WIDTH):
        coupling = 0.0
        for j in range(WIDTH):
            coupling += link.stiffness[max(i, j), min(i, j)] * row[j]
        gain[i] = coupling
        stiffness += coupling * row[i]
        force += link.force[i] * row[i]
    is_pressed = unknown.value <= limits.least if force < 0 else unknown.value >= limits.most
    give = 0.0 if is_pressed else 1 / stiffness
    pivot.step = force * give
    add_square(link, (gain[0], gain[1], gain[2], gain[3], gain[4], gain[5], gain[6]), -give, -pivot.step)
    for i in range(WIDTH):
        gain[i] *= give


@kernel
def _substitute(body: Body, equations: Equations, index: int, limits: Prior) -> float:
    """Take an unknown's step, within its limits, and add it to its link's motion."""
    unknown, pivot, row = body.unknowns[index], equations.pivots[index], _motion_of(body, index)
    link, step = equations.links[unknown.link], pivot.step
    for i in range(WIDTH):
        step -= pivot.gain[i] * link.motion[i]
    stepped = clamp(unknown.value + clamp(step, -LARGEST_STEP, LARGEST_STEP), limits.least, limits.most)
    step, unknown.value = stepped - unknown.value, stepped
    for i in range(WIDTH):
        link.motion[i] += step * row[i]
    return step
