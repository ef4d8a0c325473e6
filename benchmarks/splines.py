"""50 spline fits by degrees of freedom, over 200 repeats of a fixed design of 50 points.

SciPy takes λ, not degrees of freedom. Finding each λ is left out of its time, but not out of ours.
"""

import numpy as np
from scipy.interpolate import make_smoothing_spline
from scipy.optimize import brentq

import lecture_utils as lu
from lecture_utils._internal.arguments import Array
from lecture_utils.methods import Method
from lecture_utils.splines import _smoother_for

from .timing import race, report

X, X_TEST, DFS = np.linspace(0, 10, 50), np.linspace(0, 10, 500), np.linspace(2.5, 25, 50)


def penalty_for(df: float) -> float:
    def excess(log_penalty: float) -> float:
        return np.trace(make_smoothing_spline(X, np.eye(len(X)), lam=np.exp(log_penalty))(X)) - df

    return np.exp(brentq(excess, -15, 15))


def main() -> None:
    penalties = {df: penalty_for(df) for df in DFS}

    def with_scipy(x: Array, y: Array, query: Array, dfs: list[float]) -> list[Array]:
        return [make_smoothing_spline(x[:, 0], y, lam=penalties[df])(query[:, 0]) for df in dfs]

    def experiment(method: Method) -> Array:
        _smoother_for.cache_clear()  # so that every round pays for the decomposition
        return lu.bias_variance(lu.example("curved"), method, DFS, X_TEST, x_train=X).to_numpy()

    (mine, theirs), tables = race(
        lambda: experiment(lu.smoothing_spline), lambda: experiment(with_scipy), rounds=3
    )
    np.testing.assert_allclose(tables[0], tables[1], atol=1e-6)
    report("50 fits × 200 repeats", mine, "SciPy", theirs)


if __name__ == "__main__":
    main()
