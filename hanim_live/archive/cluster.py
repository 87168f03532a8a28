"""Runs jobs on a Dask cluster, whose machines see the same files under the same paths."""

import logging
import re
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from itertools import islice
from typing import Any

from hanim_live.archive.job import Job, Outcome
from hanim_live.archive.workers import Workers
from humanoid.errors import HanimLiveError

CONNECTING_S = 10
JOBS_A_THREAD = 4  # Waiting on the cluster, so that the network's delay idles nobody.

# On a cluster's worker. Were jobs run in its own process, a crash would count against every job that waited there.
_workers = Workers()


def connect(address: str) -> Any:
    """A client, to close."""
    try:
        from distributed import Client
    except ImportError as error:
        raise HanimLiveError('--cluster needs Dask. In the folder of hanim-live, run: pip install ".[dask]"') from error
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # What matters is raised too.
    try:
        if not re.fullmatch(r"(\w+://)?\S+:\d{1,5}/?", address):  # With no address, Dask would start a cluster.
            raise ValueError(address)
        return Client(address.rstrip("/"), timeout=CONNECTING_S, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise HanimLiveError(
            f"No Dask scheduler answers at '{address}'. Give the tcp://HOST:PORT that `dask scheduler` printed."
        ) from error


def on_cluster(jobs: Iterator[Job], client: Any, say: Callable[[str], None]) -> Generator[tuple[Job, Outcome]]:
    """In the order in which they end. Dask gives the jobs of a lost worker to another."""
    from distributed import as_completed

    in_hand: dict[Any, Job] = {}
    ended, threads = as_completed(loop=client.loop), 0
    try:
        if not client.nthreads():
            say("The cluster has no workers yet. Waiting for one.")
        while True:
            if len(in_hand) <= threads * JOBS_A_THREAD // 2:
                threads = max(sum(client.nthreads().values()), 1)  # Workers come and go.
                for job in islice(jobs, max(threads * JOBS_A_THREAD - len(in_hand), 0)):
                    future = client.submit(_convert, _Sealed(job), pure=False)
                    in_hand[future] = job
                    ended.add(future)
            if not in_hand:
                break
            future = next(ended)
            job, outcome = in_hand.pop(future), _outcome(future)
            future.release()  # Or Dask would do it again if its worker were lost.
            yield job, outcome
    except (CancelledError, OSError) as error:
        raise HanimLiveError("The cluster was lost. Run the same command again to go on from here.") from error
    with suppress(OSError):
        client.run(_rest, on_error="ignore")


class _Sealed:
    """Dask looks into tuples and dataclasses for work of its own, and rebuilds them."""

    def __init__(self, job: Job) -> None:
        self.job = job


def _convert(sealed: _Sealed) -> Outcome:
    return _workers.convert(sealed.job)


def _rest() -> None:
    _workers.end(is_closing=False)


def _outcome(future: Any) -> Outcome:
    try:
        outcome: Outcome = future.result()
    except CancelledError:
        raise
    except Exception as error:
        return Outcome([], f"The cluster could not run it: {error!r}. Check that every worker has hanim-live.")
    return outcome
