"""The cost that the live and the whole-take solver both minimise: one file for each term, under its equation."""

from typing import Annotated

from retarget.body.markers import MAX_MARKERS
from retarget.body.state import UNKNOWN_COUNT, Body
from retarget.compiled import kernel
from retarget.terms.aims import Aim, add_aims
from retarget.terms.clearance import Clearance, add_clearance
from retarget.terms.equations import Equations
from retarget.terms.goals import add_goals
from retarget.terms.ground import Ground, add_ground
from retarget.terms.priors import Prior, add_priors
from retarget.terms.seen import Evidence, add_seen
from retarget.terms.soles import Sole, add_soles


class Cost:
    """One frame's targets and weights. With a body, they give the cost a value."""

    evidence: Annotated[list[Evidence], MAX_MARKERS]
    goals: Annotated[list[Evidence], MAX_MARKERS]
    soles: Annotated[list[Sole], 2]
    ground: Ground
    aims: Annotated[list[Aim], 3]
    clearance: Clearance
    priors: Annotated[list[Prior], UNKNOWN_COUNT]


@kernel
def add_terms(equations: Equations, body: Body, cost: Cost) -> None:
    add_seen(equations, body, cost.evidence)
    add_goals(equations, body, cost.goals)
    add_soles(equations, body, cost.soles)
    add_ground(equations, body, cost.ground)
    add_aims(equations, body, cost.aims)
    add_clearance(equations, body, cost.clearance)
    add_priors(equations, body, cost.priors)
