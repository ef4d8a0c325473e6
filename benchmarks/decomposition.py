"""`bias_variance` for KNN at K = 1 to 50: n = 200, 500 test points, 200 repeats, one thread."""

from functools import partial

import numpy as np
import pandas as pd
from mlxtend.evaluate import bias_variance_decomp
from sklearn.neighbors import KNeighborsRegressor, NearestNeighbors
from threadpoolctl import threadpool_limits

import lecture_utils as lu
from lecture_utils._internal.arguments import Array

from .timing import race, report

KS = np.arange(1, 51)
N_TRAIN, N_TEST, REPEATS = 200, 500, 200


def problem_in(d: int) -> lu.RegressionProblem:
    return lu.RegressionProblem(lambda x: np.cos(5 * x[:, 0]), 0.3, n_features=d)


def ours(problem: lu.RegressionProblem, x_test: Array) -> pd.DataFrame:
    return lu.bias_variance(problem, lu.knn_regress, KS, x_test, REPEATS, n_train=N_TRAIN)


def with_mlxtend(problem: lu.RegressionProblem, x_test: Array) -> list[tuple]:
    """mlxtend resamples one training set, so its numbers cannot be compared with ours."""
    data = *problem.sample(N_TRAIN), x_test, problem.bayes_rule(x_test)
    return [
        bias_variance_decomp(KNeighborsRegressor(k), *data, "mse", REPEATS, random_seed=0)
        for k in KS
    ]


def experts_loop(problem: lu.RegressionProblem, x_test: Array) -> Array:
    """One query and a running sum for each repeat. Returns the variance at each K."""
    rng = np.random.default_rng(0)
    total, squares = np.zeros((2, N_TEST, len(KS)))
    for _ in range(REPEATS):
        fit = experts_fit(*problem.sample(N_TRAIN, rng), x_test)
        total += fit
        squares += fit**2
    return (squares - total**2 / REPEATS).mean(axis=0) / (REPEATS - 1)


def experts_fit(x: Array, y: Array, x_test: Array) -> Array:
    rows = NearestNeighbors(n_neighbors=len(KS)).fit(x).kneighbors(x_test, return_distance=False)
    return y[rows].cumsum(axis=1) / KS


def main() -> None:
    for d in [1, 2, 20]:
        problem = problem_in(d)
        x_test = problem.sample_x(N_TEST, 1)
        x, y = problem.sample(N_TRAIN)
        np.testing.assert_allclose(
            lu.knn_regress(x, y, x_test, KS), experts_fit(x, y, x_test).T, atol=1e-12
        )
        run_ours, run_expert, run_mlxtend = (
            partial(run, problem, x_test) for run in (ours, experts_loop, with_mlxtend)
        )
        with threadpool_limits(1):
            (mine, expert), (table, variance) = race(run_ours, run_expert, rounds=9)
            if (abs(table.variance - variance) > 5 * np.sqrt(2) * table.variance_se).any():
                raise RuntimeError("The two variances differ by more than simulation error.")
            report(f"d = {d}", mine, "the expert's loop", expert)
            # One run of this peer is long, so ours is timed again on both sides of it.
            seconds, _ = race(*[run_ours] * 3, run_mlxtend, *[run_ours] * 3, rounds=1)
            slow = seconds.pop(3)
            report(f"d = {d}", float(np.median(seconds)), "mlxtend", slow)


if __name__ == "__main__":
    main()
