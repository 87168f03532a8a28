"""A damaged input is used or cleanly refused. HANIM_LIVE_FUZZ=FIRST:END runs those cases of each parser."""

import os
import random
import traceback
import warnings
from collections import Counter

import pytest

from humanoid.errors import HanimLiveError
from tests.faults.caps import OutOfTime, capped, needs_linux
from tests.fuzz.targets import TARGETS

CASES = range(*map(int, os.environ.get("HANIM_LIVE_FUZZ", "0:12").split(":")))
# Later cases that have found a fault.
TELLING = {"bvh": [65], "ntu": [32], "kinectron": [52], "c3d": [53], "trc": [495], "calibration": [63], "ledger": [31]}
MAX_CPU_S, MAX_MB, LONGEST_LINE = 5, 1000, 1000


def outcome(use, data):
    try:
        with capped(MAX_CPU_S, MAX_MB), warnings.catch_warnings(action="error"):
            use(data)
    except HanimLiveError as error:
        assert str(error).isprintable() and len(str(error)) <= LONGEST_LINE, ascii(str(error)[:200])
        return "refused"
    return "used"


@needs_linux
@pytest.mark.parametrize("name", TARGETS)
def test_a_damaged_input_is_used_or_refused_in_one_line(name, tmp_path, monkeypatch):
    monkeypatch.setenv("HANIM_LIVE_CACHE", str(tmp_path / "cache"))
    seeds, mutate, use = TARGETS[name](tmp_path)
    seeds = [seed if isinstance(seed, bytes) else seed.encode() for seed in seeds]
    for seed in dict.fromkeys(seeds):  # Outside the caps, as the solver may have to be compiled.
        try:
            use(seed)
        except HanimLiveError:
            assert b'"restore"' in seed
    outcomes, faults = Counter(), {}
    for case in sorted({*CASES, *TELLING.get(name, ())}):
        dice = random.Random(f"{name} {case}")
        data = dice.choice(seeds)
        for _ in range(dice.choice([1, 1, 1, 2, 4])):
            data = mutate(data, dice)
        try:
            outcomes[outcome(use, data)] += 1
        except (Exception, OutOfTime) as error:
            (tmp_path / f"case-{case}").write_bytes(data)
            ours = [step for step in traceback.extract_tb(error.__traceback__) if "site-packages" not in step.filename]
            place = " > ".join(f"{os.path.basename(step.filename)}:{step.lineno}" for step in ours[-3:])
            faults.setdefault((place, type(error)), f"case {case}: {place}: {ascii(error)[:200]}")
            outcomes["faults"] += 1
    print(name, dict(outcomes), *faults.values(), sep="\n  " if faults else " ")
    if faults:
        pytest.fail("\n".join([f"The inputs are in {tmp_path}", *faults.values()]), pytrace=False)
    assert len(CASES) < 100 or outcomes["used"], "no damage was slight enough to get past the parser"
