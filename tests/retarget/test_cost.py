"""The compiled terms and the fast step, against the dense cost."""

import subprocess
import sys
from functools import cache

import numba
import numpy as np
import pytest
from numpy.lib.recfunctions import structured_to_unstructured as plain
from scipy.spatial.transform import Rotation

from humanoid.layouts import KINECT_V2
from retarget.body.anatomy import CALF, FOREARM, HAND, SIDE_STEP, UPPER_ARM
from retarget.body.kinematics import place_body
from retarget.body.state import ANGLES, SLIDE, TRAVEL, TWIST
from retarget.fit import LARGEST_STEP, clear, take_step
from retarget.live.tracker import Tracker
from retarget.offline.playback import play
from retarget.terms import Cost, add_terms
from retarget.terms.aims import AIMED_LINKS
from retarget.version import SOURCES
from tests.retarget import dense_cost
from tests.retarget.performances import standing
from tests.retarget.sensors import kinect


@numba.njit(_nrt=False)
def step(solvers, is_taken):
    s = solvers[0]
    place_body(s.body)
    clear(s.equations)
    add_terms(s.equations, s.body, s.cost)
    if is_taken:
        take_step(s.body, s.equations, s.cost.priors)


@cache
def problem(seed):
    """A body in a random pose, with one foot under the floor, and a cost whose every weight is in use."""
    random, tracker = np.random.default_rng(seed), Tracker(KINECT_V2)
    play(tracker, kinect(standing(0.2)))
    body, cost = tracker.solvers[0]["body"], tracker.solvers[0]["cost"]
    unknowns, count = body["unknowns"], body["marker_count"]
    unknowns["value"][ANGLES:] += unknowns["free"][ANGLES:] * random.normal(0, 0.3, len(unknowns) - ANGLES)
    unknowns["value"][SLIDE] = 0.01
    unknowns["value"][TRAVEL + 1] -= dense_cost.Placed(body, unknowns["value"]).markers_m[:, 1].min() + 0.03
    placed = dense_cost.Placed(body, unknowns["value"])
    for targets in cost["evidence"][:count], cost["goals"][:count]:
        targets["position"] = list(map(tuple, placed.markers_m + random.normal(0, 0.02, (count, 3))))
        targets["ray"] = list(map(tuple, Rotation.random(count, random).apply([0, 0, 1])))
        targets["across_weight"], targets["along_weight"] = random.uniform(1e2, 1e4, (2, count))
    cost["soles"] = [(*random.uniform(1e2, 1e4, 4), 0.02, 0.01) for _ in range(2)]
    cost["ground"] = placed.joints_m[CALF][1], 1e3, random.uniform(1, 10, 2)  # Up to a knee.
    for aim, link in zip(cost["aims"], AIMED_LINKS, strict=True):
        aim["turn"] = tuple((Rotation.from_rotvec(random.normal(0, 0.2, 3)) * placed.turns[link]).as_quat())
        aim["weight"], aim["trust"] = random.uniform(10, 100), random.uniform(0.2, 1)
    priors = cost["priors"]
    priors["target"] = unknowns["value"] + random.normal(0, 0.1, len(unknowns))
    priors["weight"], priors["least"], priors["most"] = random.uniform(5, 50, len(unknowns)), -np.inf, np.inf
    return tracker.solvers, dense_cost.normal_equations(body, cost)


def with_only(solvers, name):
    solvers = solvers.copy()
    for other in dense_cost.TERMS.keys() - {name}:
        records = solvers["cost"][other]
        for field in records.dtype.names:
            records[field] = 0 if "weight" in field else records[field]
    return solvers


def assembled(solver):
    """The kernels' link-by-link equations as one matrix and one vector over the free unknowns."""
    body, equations = solver["body"], solver["equations"]
    unknowns, links = body["unknowns"], body["links"]
    axes, joints_m = plain(unknowns["axis"]), plain(links["position"])[unknowns["link"]]
    motions = np.hstack([axes, np.cross(joints_m, axes), np.zeros((len(unknowns), 1))])
    motions[SLIDE], motions[TRAVEL:ANGLES] = np.eye(7)[6], np.eye(7)[3:6]
    matrix, vector = np.diag(equations["pivots"]["stiffness"]), equations["pivots"]["force"].copy()
    for index, quadratic in enumerate(equations["links"]):
        chain = [index]
        while links["parent"][chain[-1]] >= 0:
            chain.append(links["parent"][chain[-1]])
        moves, lower = motions * np.isin(unknowns["link"], chain)[:, None], np.tril(quadratic["stiffness"])
        matrix += moves @ (lower + np.tril(lower, -1).T) @ moves.T
        vector += moves @ quadratic["force"]
    free = unknowns["free"]
    return matrix[np.ix_(free, free)], vector[free]


def test_the_dense_cost_has_every_term():
    assert dense_cost.TERMS.keys() == Cost.__annotations__.keys()


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("name", [name for name in dense_cost.TERMS if name != "clearance"])
def test_a_terms_jacobian_is_its_finite_differences(name, seed):
    solvers, dense = problem(seed)
    step(solvers := with_only(solvers, name), False)
    for found, expected in zip(assembled(solvers[0]), dense[name], strict=True):
        assert np.abs(expected).max() > 1
        np.testing.assert_allclose(found, expected, atol=1e-6 * np.abs(expected).max())


@pytest.mark.parametrize("seed", [0, 1])
def test_the_fast_step_is_the_dense_solve(seed):
    solvers, dense = problem(seed)
    expected = np.linalg.solve(*map(sum, zip(*dense.values(), strict=True)))
    assert 0.01 < np.abs(expected).max() < LARGEST_STEP
    step(stepped := solvers.copy(), True)
    before, after = solvers[0]["body"]["unknowns"], stepped[0]["body"]["unknowns"]
    np.testing.assert_allclose((after["value"] - before["value"])[before["free"]], expected, atol=1e-6)


def test_an_angle_stops_at_its_limit_and_the_cost_still_falls():
    solvers, wrist = problem(0)[0].copy(), ANGLES + 3 * (HAND + SIDE_STEP)
    body, cost = solvers[0]["body"], solvers[0]["cost"]
    values = body["unknowns"]["value"]
    cost["priors"][wrist] = 0.0, values[wrist] + 1, 1e3, -np.inf, (limit := values[wrist] + 0.05)
    before = dense_cost.total(body, cost, values)
    for _ in range(5):
        step(solvers, True)
    assert values[wrist] == limit and dense_cost.total(body, cost, values) < before


def test_an_arm_in_the_chest_has_the_dense_costs_gradient_and_is_pushed_out():
    """This term couples two links, so its matrix is only a bound on the dense one."""
    solvers = problem(0)[0].copy()
    body, cost = solvers[0]["body"], solvers[0]["cost"]
    values, cost["clearance"]["weight"] = body["unknowns"]["value"], 1e4
    values[ANGLES:] = body["unknowns"]["rest"][ANGLES:]
    values[ANGLES + 3 * UPPER_ARM + TWIST], values[ANGLES + 3 * FOREARM] = -1.6, -1.8
    priors = cost["priors"].copy()
    step(solvers := with_only(solvers, "clearance"), False)
    body, cost = solvers[0]["body"], solvers[0]["cost"]
    matrix, force = dense_cost.normal_equations(body, cost, {"": dense_cost.clearance})[""]
    bound, found = assembled(solvers[0])
    np.testing.assert_allclose(found, force, atol=1e-6 * np.abs(force).max())
    assert np.linalg.eigvalsh(bound - matrix).min() > -1e-6 * np.abs(matrix).max()

    def deepest_m():
        return dense_cost.clearance(dense_cost.Placed(body, body["unknowns"]["value"]), cost)[0].max()

    cost["priors"], before_m = priors, deepest_m()
    for _ in range(30):
        cost["priors"]["target"] = body["unknowns"]["value"]
        step(solvers, True)
    assert before_m > 0.04 and deepest_m() < 0.01


def test_the_compile_cache_is_keyed_on_every_module_of_ours_that_the_solver_loads():
    listing = """import sys, retarget.live, retarget.offline
for name, module in sys.modules.items():
    if name.partition(".")[0] in ("retarget", "humanoid"): print(module.__file__)"""
    loaded = subprocess.check_output([sys.executable, "-c", listing], text=True).splitlines()
    assert len(loaded) > 40 and set(loaded) <= set(map(str, SOURCES))
