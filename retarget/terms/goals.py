"""Markers are where their motion leads: a prediction or an anchor when live, and a smooth path in a whole take.

Σ across · |r - (r · ray) ray|² + along · (r · ray)²,    r = marker - goal
"""

from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.terms.equations import Equations, add_spring
from retarget.terms.seen import Evidence
from retarget.vectors import value


@kernel
def add_goals(equations: Equations, body: Body, goals: list[Evidence]) -> None:
    for index in range(body.marker_count):
        goal, at = goals[index], value(body.markers[index].position)
        if goal.across_weight > 0:
            link = equations.links[body.markers[index].link]
            add_spring(link, at, goal.position - at, value(goal.ray), goal.across_weight, goal.along_weight)
