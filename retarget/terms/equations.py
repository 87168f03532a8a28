"""The normal equations of one Gauss-Newton step, kept link by link, and the ways in which a term adds to them.

A small motion of a link has seven numbers: a turn about the stage's origin, a shift, and the slide of all seen points.
Each link holds the quadratic `motion · stiffness · motion - 2 · force · motion`. A weight is one over a variance.
"""

from typing import Annotated

from humanoid.arrays import Floats
from retarget.body.anatomy import LINK_COUNT
from retarget.body.state import UNKNOWN_COUNT
from retarget.compiled import kernel
from retarget.vectors import Vec, cross, dot, scaled_along

WIDTH = 7
Row = tuple[float, float, float, float, float, float, float]  # How a residual changes with a link's motion.


class Quadratic:
    stiffness: Annotated[Floats, WIDTH, WIDTH]  # Only the lower triangle is kept.
    force: Annotated[Floats, WIDTH]
    motion: Annotated[Floats, WIDTH]


class Pivot:
    """One unknown's own quadratic, and then its best step: `step - gain · (the motion that it inherits)`."""

    stiffness: float
    force: float
    gain: Annotated[Floats, WIDTH]
    step: float


class Equations:
    links: Annotated[list[Quadratic], LINK_COUNT]
    pivots: Annotated[list[Pivot], UNKNOWN_COUNT]


@kernel
def row_of(turn: Vec, shift: Vec, slide: float) -> Row:
    return turn.x, turn.y, turn.z, shift.x, shift.y, shift.z, slide


@kernel
def add_square(link: Quadratic, row: Row, weight: float, pull: float) -> None:
    """Add `weight · (row · motion)² - 2 · pull · (row · motion)`."""
    for i in range(WIDTH):
        link.force[i] += pull * row[i]
        for j in range(i + 1):
            link.stiffness[i, j] += weight * row[i] * row[j]


@kernel
def add_along(link: Quadratic, at: Vec, direction: Vec, weight: float, miss_m: float) -> None:
    """Ask a point of the link to move by `miss_m` in a unit direction, and leave it free in the others."""
    add_square(link, row_of(cross(at, direction), direction, 0.0), weight, weight * miss_m)


@kernel
def add_spring(link: Quadratic, at: Vec, miss: Vec, ray: Vec, across: float, along: float) -> None:
    """Ask a point of the link to move by `miss`, with one weight across the unit `ray` and another along it."""
    k, x, y, z, pull = link.stiffness, at.x, at.y, at.z, scaled_along(miss, ray, across, along)
    for i, part in enumerate(row_of(cross(at, pull), pull, 0.0)):
        link.force[i] += part
    # A spring that is equally stiff in all directions has few entries, so they are written out.
    for i, j, lever in (0, 0, y * y + z * z), (1, 1, x * x + z * z), (2, 2, x * x + y * y), (3, 3, 1.0), (4, 4, 1.0):
        k[i, j] += across * lever
    for i, j, lever in (5, 5, 1.0), (1, 0, -x * y), (2, 0, -x * z), (2, 1, -y * z), (3, 1, z):
        k[i, j] += across * lever
    for i, j, lever in (3, 2, -y), (4, 0, -z), (4, 2, x), (5, 0, y), (5, 1, -x):
        k[i, j] += across * lever
    if along != across:
        add_along(link, at, ray, along - across, 0.0)


@kernel
def add_between(
    first: Quadratic, first_at: Vec, second: Quadratic, second_at: Vec, direction: Vec, weight: float, gap_m: float
) -> None:
    """For a term that couples two links: ask the first point to be `gap_m` beyond the second, in a unit direction.

    The equations have no place for a product of two links' motions. As (a + b)² ≤ 2a² + 2b², each link takes half of
    the miss at twice the weight. That bound has the term's own gradient, so repeated steps reach the same minimum.
    """
    half_miss_m = (gap_m - dot(first_at - second_at, direction)) / 2
    add_along(first, first_at, direction, 2 * weight, half_miss_m)
    add_along(second, second_at, direction, 2 * weight, -half_miss_m)
