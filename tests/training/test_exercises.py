import numpy as np
import pytest

from training import exercises
from training.library import BONES, RATE_HZ
from training.postures import FAMILIES


@pytest.mark.parametrize("family", FAMILIES, ids=range(len(FAMILIES)))
def test_what_bears_the_weight_is_on_the_floor_and_stays_there(family, monkeypatch):
    monkeypatch.setattr(exercises, "FAMILIES", [family._replace(chance=1.0)])
    places_m = exercises.exercise(np.random.default_rng(0), 5 * RATE_HZ).places_m

    def pair_m(bone):
        return places_m[:, [BONES.index(side + bone) for side in ("Left", "Right")]]

    np.testing.assert_allclose(pair_m(family.rear)[..., 1].min(axis=1), 0, atol=1e-9)
    assert np.median(np.linalg.norm(np.diff(pair_m(family.rear), axis=0), axis=-1).min(axis=1)) * RATE_HZ < 0.05
    assert np.ptp(places_m, axis=0).max() > 0.1
    if family.front:
        assert np.ptp(pair_m(family.front)[..., 1].min(axis=1)) < 0.05


def test_every_family_can_be_drawn():
    assert sum(family.chance for family in FAMILIES) == pytest.approx(1)
    assert all(family.angles_deg().shape[1:] == (10, 2) for family in FAMILIES)
