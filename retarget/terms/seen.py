"""Markers are where the sensor saw them.

    Σ across · |r - (r · ray) ray|² + along · (r · ray)²,    r = marker - (seen + slide · ray)

The slide is one unknown for all markers. It stands for a camera's doubt about how far away the whole body is.
"""

from retarget.body.state import SLIDE, Body
from retarget.compiled import kernel
from retarget.terms.equations import WIDTH, Equations, add_spring, row_of
from retarget.vectors import Vec, cross, dot, value


class Evidence:
    position: Vec
    ray: Vec  # Unit, away from the sensor.
    across_weight: float
    along_weight: float


@kernel
def add_seen(equations: Equations, body: Body, evidence: list[Evidence]) -> None:
    for index in range(body.marker_count):
        seen = evidence[index]
        if seen.across_weight == 0:
            continue
        link, at, ray = equations.links[body.markers[index].link], value(body.markers[index].position), value(seen.ray)
        miss = seen.position + ray * body.unknowns[SLIDE].value - at
        add_spring(link, at, miss, ray, seen.across_weight, seen.along_weight)
        for j, part in enumerate(row_of(cross(at, ray), ray, -1.0)):
            link.stiffness[WIDTH - 1, j] -= seen.along_weight * part
        link.force[WIDTH - 1] -= seen.along_weight * dot(miss, ray)
