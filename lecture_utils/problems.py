"""Problems: data-generating processes whose truth is known.

A `RegressionProblem` is y = f(x) + noise, and a `ClassificationProblem` gives P(Y = y | x).
Both kinds draw data with `sample`, give the best possible prediction with `bayes_rule`, score any
prediction exactly with `expected_loss`, and stand for their whole distribution of x with `grid`.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ._internal import arguments, grids
from ._internal.arguments import Array
from ._internal.own_samplers import measured_variance
from ._internal.return_values import as_codes, as_per_point, as_probabilities, one_per_point
from ._internal.seeds import Seed, stream

FunctionOfX = Callable[[Array], ArrayLike]
FINE_GRID = 250_000  # the points over which a Bayes error is averaged


class _Features:
    """The distribution of x, which both kinds of problem describe in the same way."""

    n_features: int
    low: float
    high: float
    draw_x: Callable[[int, np.random.Generator], ArrayLike] | None
    density: FunctionOfX | None
    sample_y: Callable[..., Array]

    def sample(self, n: int, seed: Seed = 0) -> tuple[Array, Array]:
        """Draw n points from `seed`: x of shape (n, n_features), and y of shape (n,)."""
        rng = np.random.default_rng(seed)
        x = self.sample_x(n, rng)
        return x, self.sample_y(x, rng)

    def sample_x(self, n: int, seed: Seed = 0) -> Array:
        """Draw the x's that `sample(n, seed)` has."""
        n, rng = self._as_size(n), np.random.default_rng(seed)
        if self.draw_x is None:
            return rng.uniform(self.low, self.high, (n, self.n_features))
        x = arguments.as_features(self.draw_x(n, rng), "draw_x(n, rng)", self.n_features)
        if len(x) != n:
            raise ValueError(f"draw_x returned {len(x)} points for n = {n}. It must return n rows.")
        return x

    def grid(self, n: int) -> tuple[Array, Array]:
        """Return about n points, with weights that sum to 1, to stand for the distribution of x.

        They are a lattice for up to three features, and evenly spread points for a Gaussian
        mixture. Otherwise they are a random sample. At 2,500 points, the Bayes error of two blobs
        is out by under 0.00002 as a mixture; by under 0.0001, 0.0005 and 0.003 on lattices of one,
        two and three features; and by about 0.003 on a sample.
        """
        n = self._as_size(n)
        if _overrides(self, "sample_x"):  # nothing else says where its x's lie
            return grids.sampled_grid(n, self.sample_x)
        if isinstance(self.draw_x, grids.Blobs):
            return grids.blob_grid(n, self.draw_x)
        if self.n_features > grids.MAX_LATTICE_FEATURES:
            return grids.sampled_grid(n, self.sample_x)
        if self.density is not None:
            return grids.density_grid(n, self.sample_x, self.density)
        return grids.uniform_grid(n, self.n_features, self.low, self.high)

    def _as_size(self, n: int) -> int:
        n = arguments.as_count(n, "n", 1)
        arguments.require_memory(n * (self.n_features + 2), "That many points")
        return n

    def _check(self, truth: str) -> None:
        if not callable(getattr(self, truth)):
            raise ValueError(f"{truth} must be a function of x, but is {getattr(self, truth)!r}.")
        object.__setattr__(self, "n_features", arguments.as_count(self.n_features, "n_features", 1))
        low, high = arguments.as_numbers([self.low, self.high], "[low, high]")
        if low >= high:
            raise ValueError(f"low must be below high, but low = {low:g} and high = {high:g}.")
        given = [function for function in (self.draw_x, self.density) if function is not None]
        if len(given) == 1 or not all(map(callable, given)):
            raise ValueError("Give both draw_x and density as functions, or neither for uniform x.")


@dataclass(frozen=True)
class RegressionProblem(_Features):
    """y = f(x) + normal noise.

    f: takes points of shape (m, n_features), and returns shape (m,)
    noise_sd: the noise's standard deviation: a number, or a function like `f`
    n_features, low, high: the number of features, and the range in which each is uniform
    draw_x, density: for x that is not uniform, both `draw_x(n, rng)` and `density(x)`. The density
        need not integrate to 1

    >>> import lecture_utils as lu
    >>> fan = lu.RegressionProblem(lambda x: 2 * x[:, 0], noise_sd=lambda x: x[:, 0])
    >>> fan.bayes_rule([0.1, 0.5]), fan.noise_variance([0.1, 0.5])
    (array([0.2, 1. ]), array([0.01, 0.25]))
    >>> round(fan.bayes_error(), 4)
    0.3333
    """

    f: FunctionOfX
    noise_sd: float | FunctionOfX = 0.3
    n_features: int = 1
    low: float = 0.0
    high: float = 1.0
    draw_x: Callable[[int, np.random.Generator], ArrayLike] | None = None
    density: FunctionOfX | None = None

    def __post_init__(self) -> None:
        self._check("f")
        if not callable(self.noise_sd):
            arguments.as_number(self.noise_sd, "noise_sd", 0, why="or a function of x")

    def bayes_rule(self, x: ArrayLike) -> Array:
        """Return f(x), the prediction with the least expected squared error."""
        return as_per_point(self.f, arguments.as_features(x, "x", self.n_features), "f")

    def noise_variance(self, x: ArrayLike) -> Array:
        """Return Var(Y | x). For a subclass with its own `sample_y`, it is measured from draws."""
        x = arguments.as_features(x, "x", self.n_features)
        if not _overrides(self, "sample_y"):
            return np.full(len(x), self._noise_sd(x) ** 2)

        def residuals(x: Array) -> Array:
            return np.ravel(self.sample_y(x, stream("noise"))) - self.bayes_rule(x)

        return measured_variance(residuals, x, (1e-9 * self.bayes_rule(x)) ** 2, "f")

    def bayes_error(self) -> float:
        """Return the least possible test MSE, which is the noise's variance averaged over x."""
        if callable(self.noise_sd) or _overrides(self, "sample_y"):
            x, weights = self.grid(FINE_GRID)
            return float(weights @ self.noise_variance(x))
        return float(self.noise_sd) ** 2

    def expected_loss(self, x: ArrayLike, predicted: ArrayLike) -> Array:
        """Return E[(predicted - Y)² | x]. The last axis of `predicted` runs over x."""
        truth = self.bayes_rule(x)
        predicted = arguments.as_numbers(one_per_point(predicted, x, len(truth)), "predicted")
        return (predicted - truth) ** 2 + self.noise_variance(x)

    def sample_y(self, x: ArrayLike, seed: Seed = 0) -> Array:
        """Draw an outcome at each x. Other x's get other noise, even from the same seed."""
        x = arguments.as_features(x, "x", self.n_features)
        return self.bayes_rule(x) + stream("outcomes", seed, x).normal(0, self._noise_sd(x), len(x))

    def _noise_sd(self, x: Array) -> float | Array:
        if callable(self.noise_sd):
            return as_per_point(self.noise_sd, x, "noise_sd", low=0)
        return float(self.noise_sd)


@dataclass(frozen=True)
class ClassificationProblem(_Features):
    """Y is drawn from `classes` with known probabilities given x.

    class_probabilities: takes points of shape (m, n_features), and returns one column per class
    classes: the labels, sorted
    n_features, low, high, draw_x, density: as in `RegressionProblem`

    >>> import lecture_utils as lu
    >>> ramp = lu.ClassificationProblem(lambda x: np.hstack([1 - x, x]), ["no", "yes"])
    >>> ramp.bayes_rule([0.2, 0.9]).tolist(), round(ramp.bayes_error(), 4)
    (['no', 'yes'], 0.25)
    """

    class_probabilities: FunctionOfX
    classes: Sequence[Hashable] = (0, 1)
    n_features: int = 1
    low: float = 0.0
    high: float = 1.0
    draw_x: Callable[[int, np.random.Generator], ArrayLike] | None = None
    density: FunctionOfX | None = None

    def __post_init__(self) -> None:
        self._check("class_probabilities")
        classes: list = list(self.classes)
        if not classes or classes != sorted(set(classes)):
            raise ValueError(f"classes must list each class once, sorted, but is {self.classes!r}.")

    def probabilities(self, x: ArrayLike) -> Array:
        """Return P(Y = y | x), with one row per point and one column per class."""
        x = arguments.as_features(x, "x", self.n_features)
        return as_probabilities(self.class_probabilities, x, len(self.classes))

    def bayes_rule(self, x: ArrayLike) -> Array:
        """Return the most probable class at each x."""
        return np.asarray(self.classes)[self.probabilities(x).argmax(axis=1)]

    def bayes_error(self) -> float:
        """Return the least possible test error, averaged over a grid of 250,000 points."""
        _check_labels_agree(self)
        x, weights = self.grid(FINE_GRID)
        return float(weights @ (1 - self.probabilities(x).max(axis=1)))

    def expected_loss(self, x: ArrayLike, predicted: ArrayLike) -> Array:
        """Return P(Y ≠ predicted | x). The last axis of `predicted` runs over x."""
        p = self.probabilities(x)
        return 1 - p[np.arange(len(p)), as_codes(one_per_point(predicted, x, len(p)), self.classes)]

    def sample_y(self, x: ArrayLike, seed: Seed = 0) -> Array:
        """Draw a label at each x. Other x's get other luck, even from the same seed."""
        x = arguments.as_features(x, "x", self.n_features)
        cutoffs = self.probabilities(x).cumsum(axis=1)[:, :-1]
        draws = stream("outcomes", seed, x).random((len(x), 1))
        return np.asarray(self.classes)[(draws >= cutoffs).sum(axis=1)]


Problem = RegressionProblem | ClassificationProblem


def _overrides(problem: _Features, name: str) -> bool:
    """Is this a subclass with a method of its own by that name?"""
    kind = RegressionProblem if isinstance(problem, RegressionProblem) else ClassificationProblem
    return getattr(type(problem), name) is not getattr(kind, name)


def _check_labels_agree(problem: ClassificationProblem) -> None:
    """Refuse a subclass whose own `sample_y` does not follow its probabilities."""

    def residuals(x: Array) -> Array:
        labels = np.reshape(problem.sample_y(x, stream("noise")), (-1, 1))
        return (labels == np.asarray(problem.classes)) - problem.probabilities(x)

    if _overrides(problem, "sample_y"):
        x = problem.sample_x(100, stream("survey"))
        p = problem.probabilities(x)
        measured_variance(residuals, x, p * (1 - p), "class_probabilities")
