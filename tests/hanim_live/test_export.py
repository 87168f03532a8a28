import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from humanoid import rotations
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.sampling import evenly_sampled, usual_rate_hz
from humanoid.skeleton import standard_skeleton


def walking(times_s):
    """One metre a second along +Z."""
    frames = len(times_s)
    flags = np.zeros((frames, 2), bool), np.ones(frames, bool)
    return Motion(standard_skeleton(0), times_s, np.outer(times_s, (0, 0, 1)), rotations.identity(frames, 1), *flags)


@given(st.lists(st.floats(0.005, 0.5), min_size=1, max_size=100), st.sampled_from([None, 24.0, 120.0]))
def test_a_take_keeps_its_duration_and_speed_however_unevenly_frames_came(steps_s, rate_hz):
    times_s = 100 + np.cumsum([0, *steps_s])
    even = evenly_sampled(walking(times_s), rate_hz)
    step_s = even.times_s[1] - even.times_s[0]
    assert np.diff(even.times_s) == pytest.approx(1 / rate_hz if rate_hz else step_s)
    assert np.ptp(even.times_s) == pytest.approx(sum(steps_s), abs=step_s)
    assert even.translations_m[:-1, 2] == pytest.approx(even.times_s[:-1])


def test_the_usual_rate_ignores_gaps_and_rounded_stamps():
    times_s = np.round(np.delete(np.arange(3001), range(100, 400)) / 30, 3)
    assert usual_rate_hz(times_s) == 30


def test_a_wild_time_is_refused_before_it_fills_the_memory():
    with pytest.raises(HanimLiveError, match="over the limit"):
        evenly_sampled(walking(np.array([0, 0.03, 0.06, 1e9])))
