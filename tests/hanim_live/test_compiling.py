"""Compiling in another process, with entries that are small enough to compile in a moment."""

import importlib
import os
import sys
import time

import numpy as np
import pytest

from hanim_live import compiling
from hanim_live.compiling import Compiler, read_while_compiling
from hanim_live.worker import Worker

SOURCE = """
from retarget.compiled import entry, kernel

@kernel
def inverse(number):
    return 1 / number

@entry
def add_inverse(sums, number):
    sums[0] += 1.0
    sums[1] += inverse(number)
"""


@pytest.fixture
def add_inverse(tmp_path, monkeypatch):
    (tmp_path / "never_compiled.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    yield importlib.import_module("never_compiled").add_inverse
    del sys.modules["never_compiled"]


def wait_for(compiler):
    while compiler.is_busy():
        time.sleep(0.05)


def test_an_entry_runs_at_once_and_later_as_another_process_compiled_it(add_inverse):
    sums = np.zeros(2)
    with Compiler() as compiler:
        add_inverse(sums, 2.0)
        assert sums.tolist() == [1, 0.5] and compiler.is_busy() and not add_inverse.compiled.signatures
        wait_for(compiler)
        add_inverse(sums, 4.0)
    assert sums.tolist() == [2, 0.75]
    assert add_inverse.compiled.stats.cache_hits and not add_inverse.compiled.stats.cache_misses


def test_a_call_that_python_refuses_waits_for_the_compiled_code_and_counts_once(add_inverse):
    sums = np.zeros(2)
    with Compiler():
        add_inverse(sums, 0.0)
    assert sums.tolist() == [1, np.inf]


def test_an_entry_is_compiled_here_if_the_worker_dies(add_inverse, monkeypatch):
    def stillborn(opening):
        (worker := Worker(opening)).end()
        return worker

    monkeypatch.setattr(compiling, "Worker", stillborn)
    sums = np.zeros(2)
    with Compiler() as compiler:
        add_inverse(sums, 2.0)
        wait_for(compiler)
        add_inverse(sums, 4.0)
    assert sums.tolist() == [2, 0.75] and add_inverse.compiled.stats.cache_misses


@pytest.mark.parametrize("is_compiled", [False, True])
def test_frames_are_read_ahead_only_while_the_solver_compiles_and_none_is_lost(is_compiled, monkeypatch):
    monkeypatch.setattr(compiling, "is_compiled", lambda **_: is_compiled)
    read = []
    frames = read_while_compiling((read.append(n) or n for n in range(5)), hands_and_face=False, whole_take=False)
    assert next(frames) == 0 and len(read) == (1 if is_compiled else 5)
    assert list(frames) == [1, 2, 3, 4]
