"""Standard errors of an experiment, from the scatter between its groups of repeats."""

import reprlib
import warnings

import numpy as np

from .arguments import Array

WILD = 100  # a group that errs this many typical refits' worth more than the others is wild


def jackknife_se(left_out: Array) -> Array:
    """Return an estimate's standard error, from its values with each group left out in turn."""
    return np.sqrt((len(left_out) - 1) * left_out.var(axis=0))


def mean_and_se(totals: Array, sizes: Array) -> tuple[Array, Array]:
    """Return the mean per repeat and its standard error, from totals of shape (groups, levels)."""
    total, repeats = totals.sum(axis=0), sizes.sum()
    return total / repeats, jackknife_se((total - totals) / (repeats - sizes)[:, None])


def warn_if_unusable(levels: list, totals: Array, sizes: Array, truth: Array) -> None:
    """Say so if a few wild refits decide a mean squared error. `totals` is (groups, levels)."""
    mean, se = mean_and_se(totals, sizes)
    typical = np.median(totals / sizes[:, None], axis=0)
    excess = (totals - sizes[:, None] * typical).max(axis=0)
    rounding = 1e-16 * np.mean(truth**2)  # an exact fit has errors too, and they do not count
    unusable = np.flatnonzero((excess > WILD * typical) & (se > mean / 4) & (mean > rounding))
    if unusable.size:
        worst = unusable[mean[unusable].argmax()]
        warnings.warn(
            f"The estimates at level {reprlib.repr([levels[i] for i in unusable])[1:-1]} are "
            "unusable, and so are their standard errors. The method's errors are heavy-tailed: a "
            f"few wild refits decide the averages. At level {levels[worst]}, the mean squared "
            f"error is {mean[worst]:.3g} over all the refits, but {typical[worst]:.3g} over a "
            "typical handful. More repeats may not help. Use a less flexible level, more training "
            "points, or a fixed design (x_train); lu.refits shows the fits themselves.",
            stacklevel=3,
        )


def bias_and_variance_se(
    sizes: Array, bias: Array, offsets: Array, scatter: Array
) -> tuple[Array, Array]:
    """Return the standard errors of squared bias and of variance, by level.

    `offsets` (groups, levels, points) is how far each group's mean is from the mean of all, and
    `scatter` (groups, levels) its sum of squares about its own mean.
    """
    repeats, size, n_points = sizes.sum(), sizes[:, None], offsets.shape[-1]
    if repeats == 2:  # leaving one out would leave no spread to measure
        return np.full(len(bias), np.nan), np.full(len(bias), np.nan)

    # The two estimates with each group left out in turn.
    rest, apart = repeats - size, np.vecdot(offsets, offsets) / n_points
    all_scatter = (scatter + size * apart).sum(axis=0)
    rest_variance = (all_scatter - scatter - size * repeats / rest * apart) / (rest - 1)
    along = np.vecdot(offsets, bias) / n_points
    rest_bias_change = (size / rest) ** 2 * apart - 2 * size / rest * along - rest_variance / rest

    # Near zero bias the jackknife can collapse by chance. Never report less than the standard
    # error that a truly unbiased method would have, which is sqrt(2 trace(Cov²)) / repeats.
    by_level = offsets.transpose(1, 0, 2)
    overlaps = (by_level @ by_level.transpose(0, 2, 1) / n_points) ** 2 * np.outer(sizes, sizes)
    floor = np.sqrt(2 * overlaps[:, ~np.eye(len(sizes), dtype=bool)].mean(axis=1)) / repeats
    return np.maximum(jackknife_se(rest_bias_change), floor), jackknife_se(rest_variance)
