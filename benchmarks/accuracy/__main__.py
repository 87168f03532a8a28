"""Solves a trial's takes, and prints how far each is from the truth. Exits 1 if a mean is over its target."""

import argparse
import sys
from itertools import groupby

from benchmarks.accuracy.data import Data, add_data_option
from benchmarks.accuracy.report import report
from benchmarks.accuracy.trials import TRIALS
from hanim_live import HanimLiveError


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.accuracy",
        description=__doc__,
        epilog="trials:\n" + "\n".join(f"  {name:10}{trial.__doc__}" for name, trial in TRIALS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("trial", choices=TRIALS, metavar="TRIAL", help="one of those below")
    parser.add_argument("--causal", action="store_true", help="score the live solver, not the whole-take one")
    add_data_option(parser)
    options = parser.parse_args(arguments)
    over = []
    try:
        for group, rows in groupby(TRIALS[options.trial](Data(options.data), options.causal), lambda row: row.group):
            over += report(group, list(rows), causal=options.causal)
    except HanimLiveError as error:
        sys.exit(str(error))
    if over:
        sys.exit("Over the target: " + "; ".join(over))


if __name__ == "__main__":
    main()
