"""What every benchmark shares: fair timing, peak memory, and one way to print a ratio."""

import multiprocessing
import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any


def race(*contestants: Callable[[], Any], rounds: int = 5) -> tuple[list[float], list[Any]]:
    """Return each contestant's median seconds and its result.

    They take turns, so that a machine which slows down affects them all alike.
    """
    seconds: list[list[float]] = [[] for _ in contestants]
    results: list[Any] = []
    for _ in range(rounds):
        results = []
        for times, contestant in zip(seconds, contestants):
            started = time.perf_counter()
            results.append(contestant())
            times.append(time.perf_counter() - started)
    return [statistics.median(times) for times in seconds], results


def report(work: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{work}: {theirs / ours:.2f}× the speed of {peer} ({ours:.3f} s against {theirs:.3f} s)")


def in_new_process(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """Return `work(*arguments)`, and the peak memory in MB of a process that did nothing else."""
    # A process started straight from this one would inherit its peak on Linux.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_with_peak, work, *arguments).result()


def _with_peak(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    result = work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return result, peak / (1e6 if sys.platform == "darwin" else 1e3)  # bytes there, kB on Linux
