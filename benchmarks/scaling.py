"""Time and memory of `bias_variance` at ten times the usual sizes, and on every core."""

import tracemalloc
from functools import partial

import joblib
import pandas as pd

import lecture_utils as lu

from .decomposition import KS, N_TEST, N_TRAIN, REPEATS, problem_in
from .timing import race, report

CASES = {
    "usual": {},
    "10 × n": {"n_train": 10 * N_TRAIN},
    "10 × test points": {"n_test": 10 * N_TEST},
    "10 × repeats": {"repeats": 10 * REPEATS},
}


def experiment(
    n_train: int = N_TRAIN, n_test: int = N_TEST, repeats: int = REPEATS, n_jobs: int = 1
) -> pd.DataFrame:
    problem = problem_in(2)
    x_test = problem.sample_x(n_test, 1)
    return lu.bias_variance(
        problem, lu.knn_regress, KS, x_test, repeats, n_train=n_train, n_jobs=n_jobs
    )


def main() -> None:
    runs = [partial(experiment, **sizes) for sizes in CASES.values()]
    seconds, _ = race(*runs, rounds=3)
    peaks = []
    for name, run, time in zip(CASES, runs, seconds):
        tracemalloc.start()
        run()
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
        print(
            f"{name}: {time / seconds[0]:.1f} times the time ({time:.2f} s), "
            f"{peaks[-1] / peaks[0]:.1f} times the memory ({peaks[-1]:.0f} MB allocated)"
        )

    # The median leaves out the first round, in which the workers start.
    (one, every), tables = race(runs[-1], partial(runs[-1], n_jobs=-1))
    pd.testing.assert_frame_equal(*tables, check_exact=True)
    report(f"10 × repeats on {joblib.cpu_count()} cores", every, "one core", one)


if __name__ == "__main__":
    main()
