"""Runs the engine's jobs on a Dask cluster."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from quadrop import _native

if TYPE_CHECKING:
    from distributed import Client

# The fewest threads to cut work up for, since a cluster may still be growing.
LEAST_THREADS = 4
# The most bytes of jobs in one message. A larger one holds the scheduler up, and from 10 MB Dask warns.
MESSAGE_BYTES = 2**21


def run_job(job: bytes) -> bytes:
    """Dask sends functions by name, and this one has a name that every worker can import."""
    from distributed import Reschedule, get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    # Dask cannot stop a thread, so the job looks for itself. `Reschedule` ends it with no result and no log.
    def look(_share: float, _status: str) -> None:
        if task.state == "cancelled":
            raise Reschedule

    return _native.run_job(job, ([], {}, None, look))


def cluster_of(
    client: "Client", hear: Callable[[float, str], object] | None
) -> tuple[Callable[[list[bytes]], list[bytes]], int]:
    """A function from jobs to their results, and how many it can run at once."""
    if not hasattr(client, "nthreads") or client.asynchronous:
        raise TypeError(f"client must be a synchronous distributed.Client, not {client!r}")
    from distributed import as_completed

    def run(jobs: list[bytes]) -> list[bytes]:
        # Each job has one future, so a job that Dask runs again after a lost worker still counts once.
        futures: list[Any] = []
        at_once = max(1, MESSAGE_BYTES // max(map(len, jobs), default=1))
        try:
            for first in range(0, len(jobs), at_once):
                futures += client.map(run_job, jobs[first : first + at_once], pure=False)
            # A `gather` that Ctrl-C leaves waiting would log a traceback for each job.
            for done, future in enumerate(as_completed(futures), 1):
                if future.status != "finished":
                    future.result()
                if hear:
                    hear(done / len(jobs), f"{done} of {len(jobs)} jobs")
            return list(client.gather(futures))
        except BaseException:
            client.cancel(futures)
            raise

    return run, max(LEAST_THREADS, sum(client.nthreads().values()))
