"""Kills forks of this process as they record, edit and export, and checks what each leaves.

Run as `python -m tests.faults.killing FOLDER`. It is a process of its own because pytest's has threads, which a fork
would not survive.
"""

import json
import os
import random
import shutil
import signal
import sqlite3
import sys
import time
import traceback
from collections import Counter
from contextlib import closing
from itertools import count, cycle
from multiprocessing import RawValue
from pathlib import Path

from formats.take import TakeWriter, read_observations, read_poses
from hanim_live import Take
from tests.commands import QUICK_FORMATS
from tests.formats.test_take import frame

RATE_HZ = 30
dice, tally = random.Random(8), Counter()


def killed(steps, after_s, folder):
    """Runs a generator in a fork. Gives the count of steps that it finished."""
    done = RawValue("i", -1)
    if not (child := os.fork()):
        try:
            done.value, deadline = 0, time.monotonic() + 60  # In case nobody is left to kill it.
            for _ in steps:
                done.value += 1
                assert time.monotonic() < deadline
        except BaseException:
            traceback.print_exc()
        os._exit(1)
    while done.value < 0:
        time.sleep(0.0002)
    time.sleep(after_s)
    os.kill(child, signal.SIGKILL)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    tally["kills"] += 1
    tally["while writing"] += any(path.name.endswith((".part", "-journal")) for path in folder.iterdir())
    return done.value


def finished_takes(folder):
    for path in folder.glob("*.take"):
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)], path
        yield Take(path)


def recording(folder, after_s):
    def steps():
        writer = TakeWriter.create(folder, "dance")
        for number in count():
            writer.add(*frame(number / RATE_HZ))
            yield
            time.sleep(1 / RATE_HZ)

    added, kept_s = killed(steps(), after_s, folder), []
    for take in finished_takes(folder):
        kept_s = [seen.time_s for seen in read_observations(take.path)]
        assert kept_s == [pose.time_s for pose in read_poses(take.path)] == [n / RATE_HZ for n in range(len(kept_s))]
    tally["most frames lost"] = max(tally["most frames lost"], added - len(kept_s))
    tally["recordings over a second"] += added > RATE_HZ


def editing(folder, after_s, original):
    take = Take(shutil.copy(original, folder / "walk.take"))
    round_of_steps = [
        (lambda: take.edit("mirror"), 1),
        (take.undo, -1),
        (take.redo, 1),
        (lambda: Take.create(folder / f"{time.monotonic_ns()}.take", original), 0),
    ]
    done = killed((step() for step, _ in cycle(round_of_steps)), after_s, folder)
    before, after = (sum(round_of_steps[n % 4][1] for n in range(steps)) for steps in (done, done + 1))
    assert take.edits in ([{"kind": "mirror"}] * before, [{"kind": "mirror"}] * after)
    frames = [len(each.motion()) for each in finished_takes(folder)]
    assert set(frames) == {len(Take(original).motion())} and len(frames) > done // 4


def exporting(folder, after_s, take, whole):
    out = folder / whole.name
    out.write_bytes(b"yesterday's")
    done = killed((take.export(out, overwrite=True) for _ in count()), after_s, folder)
    assert list(folder.glob("[!.]*")) == [out]
    assert out.read_bytes() == whole.read_bytes() or (not done and out.read_bytes() == b"yesterday's")


def main(root):
    def new_folder():
        shutil.rmtree(root / "work", ignore_errors=True)
        (root / "work").mkdir()
        return root / "work"

    take, exports = Take.create(root / "walk.take", "walk", 4), []
    for suffix in QUICK_FORMATS:
        take.export(root / f"walk{suffix}")  # The first time also imports.
        began_s = time.monotonic()
        exports.append((*take.export(root / f"walk{suffix}"), time.monotonic() - began_s))
    for number in range(40):  # From 0.5 ms to 2 s, as the first milliseconds make the file.
        recording(new_folder(), 0.0005 * 4000 ** ((number + dice.random()) / 40))
    for _ in range(30):
        editing(new_folder(), dice.uniform(0, 0.1), take.path)
    for whole, lasts_s in exports * 6:
        exporting(new_folder(), dice.uniform(0.5, 1.5) * lasts_s, take, whole)
    print(json.dumps(tally))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
