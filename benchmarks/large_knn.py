"""KNN on 100,000 training and 10,000 query points, against scikit-learn at its best setting."""

from functools import partial

import numpy as np
from sklearn.neighbors import KNeighborsRegressor

import lecture_utils as lu
from lecture_utils._internal.arguments import Array

from .timing import in_new_process, race, report

ALL_KS = range(1, 51)


def data(d: int) -> tuple[Array, Array, Array]:
    rng = np.random.default_rng(0)
    return rng.random((100_000, d)), rng.normal(size=100_000), rng.random((10_000, d))


def with_sklearn(x: Array, y: Array, query: Array, k: int, **setting: object) -> Array:
    return KNeighborsRegressor(k, **setting).fit(x, y).predict(query)


def all_ks(d: int) -> None:
    lu.knn_regress(*data(d), ALL_KS)


def main() -> None:
    # A tree takes minutes in 20 dimensions, and brute force is as far behind in 2.
    for d, algorithm, rounds in [(2, "kd_tree", 9), (20, "brute", 3)]:
        points = data(d)
        for k in [5, 50]:
            peers = [
                partial(with_sklearn, *points, k, algorithm=algorithm, n_jobs=n_jobs)
                for n_jobs in [1, -1]
            ]
            mine = [
                partial(lu.knn_regress, *points, k),
                partial(lu.knn_regress, *points, ALL_KS[:k]),
            ]
            (one, every, *theirs), results = race(*mine, *peers, rounds=rounds)
            np.testing.assert_allclose(results[0], results[-1], atol=1e-12)
            np.testing.assert_allclose(results[1][-1], results[-1], atol=1e-12)
            report(f"d = {d}, K = {k}", one, "scikit-learn", min(theirs))
        print(
            f"d = {d}, K = 1 to 50: {every / one:.2f} times the time of K = 50 alone, "
            f"and a peak of {in_new_process(all_ks, d)[1]:.0f} MB"
        )


if __name__ == "__main__":
    main()
