"""Prints a group's errors as a table, and holds their mean against its targets."""

import tomllib
from collections import defaultdict
from pathlib import Path

from benchmarks.accuracy.score import Errors, mean_of
from benchmarks.accuracy.trials import OURS, Row

TARGETS = tomllib.loads(Path(__file__).with_name("targets.toml").read_text(encoding="utf-8"))
LABEL_WIDTH = 34


def report(group: str, rows: list[Row], *, causal: bool) -> list[str]:
    """Returns the measurements that are over their targets."""
    mode = "live" if causal else "whole_take"
    by_solver: dict[str, list[Errors]] = defaultdict(list)
    for row in rows:
        by_solver[row.solver].append(row.errors)
    means = {solver: mean_of(errors) for solver, errors in by_solver.items()}
    ours, targets = means[OURS], TARGETS[mode].get(group, {})

    def show(label: str, errors: Errors) -> None:
        cells = [f"{errors[name]:{len(name)}.2f}" if name in errors else " " * len(name) for name in ours]
        print(" ".join([label.ljust(LABEL_WIDTH), *cells]).rstrip())

    print(f"{group}, {mode.replace('_', ' ')}".ljust(LABEL_WIDTH), *ours)
    for row in rows:
        show(row.take if row.solver == OURS else f"  {row.solver}", row.errors)
    for solver, errors in means.items():
        show("mean" if solver == OURS else f"  {solver}", errors)
    show("target", targets)
    print(flush=True)
    return [f"{group} {name} {ours[name]:.2f} > {most}" for name, most in targets.items() if not ours[name] <= most]
