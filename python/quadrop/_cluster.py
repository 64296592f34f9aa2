"""Runs the engine's jobs on a Dask cluster."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from quadrop import _native

if TYPE_CHECKING:
    from distributed import Client

# The fewest threads to cut work up for, since a cluster may still be growing.
LEAST_THREADS = 4


def run_job(job: bytes) -> bytes:
    """Dask sends functions by name, and this one has a name that every worker can import."""
    return _native.run_job(job)


def cluster_of(
    client: "Client", hear: Callable[[float, str], object] | None
) -> tuple[Callable[[list[bytes]], list[bytes]], int]:
    """A function from jobs to their results, and how many it can run at once."""
    if not hasattr(client, "nthreads") or client.asynchronous:
        raise TypeError(f"client must be a synchronous distributed.Client, not {client!r}")

    def run(jobs: list[bytes]) -> list[bytes]:
        # Each job has one future, so a job that Dask runs again after a lost worker still counts once.
        futures = client.map(run_job, jobs, pure=False)
        try:
            return list(client.gather(futures))
        except BaseException:
            client.cancel(futures)
            raise

    return run, max(LEAST_THREADS, sum(client.nthreads().values()))
