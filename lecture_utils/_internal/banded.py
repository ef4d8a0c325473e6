"""The smoothing spline from banded equations, in time and memory proportional to the points.

The unknowns are g, g′, g″ and g‴ just after each knot. Taylor's formula carries the first three to
the next knot, where g‴ jumps by (y - g) / λ; and g″ and g‴ are zero outside the data. Unlike the
usual banded equations, these never divide by a gap, and so they stay accurate for close x's.
"""

from functools import cache

import numpy as np
from scipy.linalg.lapack import get_lapack_funcs
from scipy.optimize import brentq

from .arguments import Array

NARROWEST, WIDEST = -40.0, 8.0  # log widths, from interpolation to a straight line


class BandedSmoother:
    """The spline for training x's that span 0 to 1.

    The penalty is given by a width, with λ = n width⁴: about how far each y's influence reaches.
    Lengths are measured in widths, which keeps the equations balanced.
    """

    def __init__(self, x: Array) -> None:
        self.knots, self.knot_of, counts = np.unique(x, return_inverse=True, return_counts=True)
        self.shares = counts / len(x)
        self.widths: dict[float, float] = {}  # by df

    def predict(self, y: Array, query: Array, dfs: tuple[float, ...]) -> Array:
        mean = y.mean()
        sums = np.bincount(self.knot_of, y - mean) / len(y)
        piece = np.maximum(np.searchsorted(self.knots, query, side="right") - 1, 0)
        fits = np.empty((len(dfs), len(query)))
        for fit, df in zip(fits, dfs):
            if df not in self.widths:
                self.widths[df] = self._find_width(df)
            unknowns, _ = self._solve(self.widths[df], self.shares, sums)
            value, slope, second, third = unknowns[piece].T
            t = (query - self.knots[piece]) / self.widths[df]
            bent = np.where((query > 0) & (query < 1), t, 0)  # beyond the data it is a line
            fit[:] = mean + value + t * slope + bent**2 * (second / 2 + bent * third / 6)
        return fits

    def _find_width(self, df: float) -> float:
        @cache
        def excess(log_width: float) -> float:
            return np.log((self._trace(np.exp(log_width)) - 1) / (df - 1))

        if df == 2 or df == len(self.knots):
            return np.exp(WIDEST if df == 2 else NARROWEST)
        # For even x's, df - 1 is about 1 / (√8 width). Step away from there until the sign changes.
        near = -np.log(8**0.5 * (df - 1))
        step = np.copysign(0.25, excess(near))
        while NARROWEST < (far := near + step) < WIDEST:
            if excess(far) * step <= 0:
                return np.exp(brentq(excess, near, far, xtol=1e-11))
            near, step = far, np.clip(2 * step, -2, 2)
        return np.exp(near)  # df is within rounding of an end of its range

    def _trace(self, width: float) -> float:
        """Return the degrees of freedom, tr((W + λK)⁻¹ W), where W holds the knots' shares.

        That is the slope of log det(cW + λK) at c = 1. A tiny imaginary step in c measures it
        without subtracting anything, and the determinant is the product of the pivots.
        """
        tiny = 1e-20
        pivots = self._solve(width, self.shares * (1 + tiny * 1j), np.zeros(len(self.knots)))[1]
        return float(np.sum(pivots.imag / pivots.real) / tiny)

    def _solve(self, width: float, shares: Array, sums: Array) -> tuple[Array, Array]:
        """Return the four unknowns at each knot, and the pivots met in solving for them."""
        h = np.append(np.diff(self.knots) / width, 0)
        # A knot's unknowns appear in eight equations, numbered from the first of its own four.
        coefficients: dict[int, list] = {
            -2: [-1],  # g and g′ are what the previous knot carries here
            -1: [0, -1],
            0: [0, 0, 1],  # so is g″, and g‴ after its jump
            1: [shares / width, 0, 0, 1],
            2: [1, h, h**2 / 2, h**3 / 6],  # what this knot carries to the next
            3: [0, 1, h, h**2 / 2],
            4: [0, 0, -1, -h],
            5: [0, 0, 0, -1],
        }
        bands = np.zeros((len(h), 4, 7), shares.dtype)  # LAPACK's layout, with the diagonal at 4
        for equation, row in coefficients.items():
            for unknown in range(max(0, equation - 2), len(row)):
                bands[:, unknown, 4 + equation - unknown] = row[unknown]
        # The last knot carries nothing on. Its last two equations say that g″ = g‴ = 0.
        bands[-1, 0, 6], bands[-1, 1, 5:], bands[-1, 2:, 4] = 0, 0, 1
        right = np.zeros((len(h), 4), shares.dtype)
        right[:, 1] = sums / width
        solve = get_lapack_funcs("gbsv", [bands])
        factors, _, unknowns, _ = solve(2, 2, bands.reshape(-1, 7).T, right.ravel(), True, True)
        return unknowns.reshape(-1, 4), factors[4]
