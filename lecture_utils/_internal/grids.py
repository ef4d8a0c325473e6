"""Weighted points that stand for a distribution of x, so that an average over x is a sum.

Every grid is placed by the distribution itself, so moving a problem moves its grid with it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from . import installed
from .arguments import Array
from .return_values import as_per_point
from .seeds import stream

IRRATIONALS = np.sqrt([2, 3, 5, 7, 11, 13])
MAX_LATTICE_FEATURES = 3  # beyond this, a lattice is coarser than a random sample
MIN_PER_BLOB = 8  # with fewer, the weights could not undo the widening
SURVEY_SIZE = 200_000  # draws that show where a distribution lies
WIDENING = 1.3  # about halves the error in the Bayes error of the course's mixtures
Grid = tuple[Array, Array]  # points, and weights that sum to 1
DrawX = Callable[[int, np.random.Generator], Array]


def lattice(*axes: Array) -> Array:
    """Return every combination of the axes' values, one to a row; the last varies fastest."""
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))


def equally_weighted(x: Array) -> Grid:
    return x, np.full(len(x), 1 / len(x))


def sampled_grid(n: int, draw_x: DrawX) -> Grid:
    """Return a random sample, which no seed of a training set can repeat."""
    return equally_weighted(draw_x(n, stream("grid")))


def uniform_grid(n: int, n_features: int, low: float, high: float) -> Grid:
    """Return the midpoints of equal cells."""
    side = round(n ** (1 / n_features))
    midpoints = low + (high - low) * (np.arange(side) + 0.5) / side
    return equally_weighted(lattice(*[midpoints] * n_features))


def density_grid(n: int, draw_x: DrawX, density: Callable[[Array], ArrayLike]) -> Grid:
    """Return the midpoints of cells that cover the distribution, weighted by their probability."""
    survey = draw_x(SURVEY_SIZE, stream("survey"))
    edges = [_cell_edges(feature, round(n ** (1 / survey.shape[1]))) for feature in survey.T]
    x = lattice(*[(edge[:-1] + edge[1:]) / 2 for edge in edges])
    volumes = lattice(*map(np.diff, edges)).prod(axis=1)
    weights = as_per_point(density, x, "density", low=0) * volumes
    # If a tenth of the cells hold it all, as on a thin diagonal, a sample stands for it better.
    if weights.sum() ** 2 <= len(x) / 10 * (weights @ weights):
        return sampled_grid(n, draw_x)
    return x, weights / weights.sum()


def _cell_edges(values: Array, cells: int) -> Array:
    """Cut the range into cells that are narrow where the values are dense.

    Widths in proportion to density^(-1/3) give a sum over midpoints its least error.
    """
    shares = np.sin(np.linspace(0, np.pi / 2, 201)) ** 2  # closer together in the tails
    quantiles = np.quantile(values, shares)
    reach = np.r_[0, np.cumsum(np.cbrt(np.diff(shares) * np.diff(quantiles) ** 2))]
    return np.interp(np.linspace(0, reach[-1], cells + 1), reach, quantiles)


@dataclass(frozen=True, eq=False)
class Blobs:
    """Round normal blobs, each with its chance. It serves as a problem's `draw_x`."""

    means: Array
    sd: float
    chances: Array

    def __call__(self, n: int, rng: np.random.Generator) -> Array:
        return rng.normal(self.means[rng.choice(len(self.means), n, p=self.chances)], self.sd)


def blob_grid(n: int, blobs: Blobs) -> Grid:
    """Return evenly spread points from each blob.

    The points are most even in their first coordinates. Those are laid along the directions in
    which the means differ, since only there do the blobs' probabilities change.
    """
    means, sd, chances = blobs.means, blobs.sd, blobs.chances
    each, d = max(MIN_PER_BLOB, round(n / len(means))), means.shape[1]
    z = _even_normals(len(means), each, d).copy()
    # Blobs meet in their tails, so put more points there, and weight them down to match.
    leading = z[..., : min(len(means) - 1, MAX_LATTICE_FEATURES)]
    weights = np.exp((1 - WIDENING**2) * (leading**2).sum(axis=-1) / 2)
    weights *= chances[:, None] / weights.sum(axis=1, keepdims=True)
    leading *= WIDENING
    x = means[:, None] + sd * z @ _axes_along((means - means[0]) / sd)
    return x.reshape(-1, d), weights.ravel()


@lru_cache(maxsize=2)
def _even_normals(sets: int, each: int, d: int) -> Array:
    """Return standard normal points that are more even than a sample: (sets, each, d).

    The first two coordinates are Hammersley's: i / n, and binary digits mirrored about the point.
    The next are multiples of irrational numbers. Any further ones are random, which is as good.
    """
    i, rng = np.arange(each), stream("grid")
    mirrored = sum(((i ^ i >> 1) >> bit & 1) / 2.0 ** (bit + 1) for bit in range(each.bit_length()))
    cube = np.column_stack([i / each, mirrored, np.outer(i, IRRATIONALS[: max(0, d - 2)])])[:, :d]
    shifted = (cube + rng.random((sets, 1, cube.shape[1]))) % 1
    even = _normal_quantiles(shifted)
    return np.dstack([even, rng.standard_normal((sets, each, d - cube.shape[1]))])


def _normal_quantiles(shares: Array) -> Array:
    if shares.size > 100_000 and installed("scipy.special"):  # enough to repay its import
        from scipy.special import ndtri

        return ndtri(shares)
    return np.vectorize(NormalDist().inv_cdf, otypes=[float])(shares)


def _axes_along(directions: Array) -> Array:
    """Return a full set of perpendicular unit rows, of which the first span `directions`.

    This is Gram-Schmidt. Unlike a QR or SVD routine, it lets no rounding error pick an axis.
    """
    d = directions.shape[1]
    axes = np.empty((0, d))
    for direction in [*directions, *np.eye(d)]:
        rest = direction - axes @ direction @ axes
        if np.linalg.norm(rest) > 1e-4 * (1 + np.linalg.norm(direction)):
            axes = np.vstack([axes, rest / np.linalg.norm(rest)])
    return axes
