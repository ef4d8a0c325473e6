"""The smoothing spline from one decomposition, which then serves every λ and every y.

The spline's curvature g'' is piecewise linear between the distinct x's and zero outside them, so g
is a straight line plus twice-integrated "hat" functions, and the fit is a ridge regression on
those. Its singular value decomposition stays accurate for close x's.
"""

from functools import lru_cache

import numpy as np

from .arguments import Array


class SpectralSmoother:
    """The spline for training x's that span 0 to 1."""

    def __init__(self, x: Array) -> None:
        self.knots = np.unique(x)

        # The penalty is c' R c for curvatures c at the inner knots. Columns of `bends` are
        # curvatures scaled so that the penalty becomes a plain sum of squares.
        gaps = np.diff(self.knots)
        penalty = np.diag(gaps[:-1] + gaps[1:]) / 3
        inner = np.arange(len(penalty) - 1)
        penalty[inner, inner + 1] = penalty[inner + 1, inner] = gaps[1:-1] / 6
        bends = np.pad(np.linalg.inv(np.linalg.cholesky(penalty)), [(0, 0), (1, 1)])

        # The line is not penalised, so remove from each curve the part that a line explains.
        line = np.vstack([np.ones_like(x), x])
        self.to_line = np.linalg.pinv(line)
        curves = self._integrate_twice(bends, x)
        lines = curves @ self.to_line
        mix, self.sizes, self.directions = np.linalg.svd(curves - lines @ line, full_matrices=False)
        self.bends, self.lines = mix.T @ bends, mix.T @ lines
        self._weights = lru_cache(maxsize=2)(self._ridge_weights)
        self._curves = lru_cache(maxsize=2)(self._curves_at)

    def predict(self, y: Array, query: Array, dfs: tuple[float, ...]) -> Array:
        amounts = self._weights(dfs) * (self.directions @ (y - y.mean()))
        height, slope = y @ self.to_line
        # With about as many fits as curves, evaluate the curves: a fixed design can reuse them.
        if 0 < len(self.bends) <= 2 * len(dfs):
            return height + slope * query + amounts @ self._curves(query.tobytes())
        bent = self._less_line(amounts @ self.bends, amounts @ self.lines, query)
        return height + slope * query + bent

    def _curves_at(self, query_bytes: bytes) -> Array:
        return self._less_line(self.bends, self.lines, np.frombuffer(query_bytes))

    def _less_line(self, curvature: Array, line: Array, x: Array) -> Array:
        return self._integrate_twice(curvature, x) - line[:, :1] - line[:, 1:] * x

    def _ridge_weights(self, dfs: tuple[float, ...]) -> Array:
        """Find each λ by bisection on  df = 2 + sum s² / (s² + λ),  and return s / (s² + λ)."""
        squares, target = self.sizes**2, np.array(dfs)[:, None] - 2
        log_lambda, step = np.full(target.shape, -20.0), 64.0
        for _ in range(45):
            step /= 2
            trace = (squares / (squares + np.exp(log_lambda))).sum(axis=1, keepdims=True)
            log_lambda += np.where(trace > target, step, -step)
        return self.sizes / (squares + np.exp(log_lambda))

    def _integrate_twice(self, curvature: Array, x: Array) -> Array:
        """Evaluate at x the curves that start flat at 0 and have these curvatures at the knots."""
        gaps, left, right = np.diff(self.knots), curvature[:, :-1], curvature[:, 1:]
        slope, height = np.zeros((2, *curvature.shape))
        slope[:, 1:] = np.cumsum(gaps * (left + right) / 2, axis=1)
        height[:, 1:] = np.cumsum(gaps * slope[:, :-1] + gaps**2 * (2 * left + right) / 6, axis=1)
        # Past the last knot the curvature is zero, and so the last piece is a line.
        piece = np.maximum(np.searchsorted(self.knots, x, side="right") - 1, 0)
        t = np.maximum(x - self.knots[piece], 0)
        change = np.diff(curvature, append=0) * np.append(1 / gaps, 0)
        cubic = curvature[:, piece] / 2 + t * change[:, piece] / 6
        return height[:, piece] + t * (slope[:, piece] + t * cubic)
