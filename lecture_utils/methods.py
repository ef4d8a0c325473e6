"""Making and calling methods.

A method is a function `(x_train, y_train, x_query, levels)`, where a level is a value of its
flexibility knob. One level gives one prediction per query point, and a sequence of levels adds a
leading axis. Experiments always pass x as (points, features) and the levels as a list.
"""

import copy
import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._internal import arguments
from ._internal.arguments import Array, Levels
from ._internal.return_values import as_fits, with_shape
from ._internal.seeds import checksum

Method = Callable[..., ArrayLike]
ARGUMENTS = ("x_train", "y_train", "x_query", "levels")


def per_level(function: Method) -> Callable[..., Array]:
    """Make a method of a function `(x_train, y_train, x_query, level)` that takes one level.

    function: gets its own copy of the data at each level, with x as (points, features)

    >>> import lecture_utils as lu
    >>> @lu.per_level
    ... def shrunken_mean(x, y, x_query, factor):
    ...     return np.full(len(x_query), factor * y.mean())
    >>> shrunken_mean([1, 2], [10, 30], [5], factor=[1, 0.5])
    array([[20.],
           [10.]])
    """

    def fit(x: Array, y: Array, query: Array, *args: object, **options: object) -> Array:
        return with_shape(function(x, y, query, *args, **options), (len(query),)).copy()

    def run(
        x_train: ArrayLike,
        y_train: ArrayLike,
        x_query: ArrayLike,
        levels: Levels,
        *more: object,
        **options: object,
    ) -> Array:
        y = np.asarray(arguments.match_rows(y_train, "y_train", x_train))
        y = y[:, 0] if y.shape[1:] == (1,) else y
        return _at_each_level(fit, x_train, y, x_query, levels, *more, **options)

    # `method?` shows the function's own argument names and defaults, so they must work too.
    own = list(zip(inspect.signature(function).parameters.values(), ARGUMENTS))

    @functools.wraps(function)
    def method(*args: object, **named: object) -> Array:
        for parameter, name in own[len(args) :]:
            if parameter.name in named:
                named[name] = named.pop(parameter.name)
            elif parameter.default is not parameter.empty:
                named.setdefault(name, parameter.default)
        return run(*args, **named)  # type: ignore[arg-type]

    run.__qualname__ = getattr(function, "__name__", "method")  # for Python's own TypeErrors
    return method


def _at_each_level(
    fit: Callable[..., Array],
    x_train: ArrayLike,
    y: Array,
    x_query: ArrayLike,
    levels: Levels,
    /,
    *more: object,
    **options: object,
) -> Array:
    """Call `fit` on fresh copies, so that editing them spoils no later level, nor the caller's."""

    def own_copy(value: object, name: str) -> object:
        if hasattr(value, "iloc") or isinstance(value, np.ndarray):  # such as sample_weight
            return copy.deepcopy(arguments.match_rows(value, name, x_train))
        return value

    train, query = arguments.as_points(x_train, x_query)
    values, single = arguments.as_levels(levels)
    arguments.require_memory(2 * len(values) * len(query), "That many levels and query points")
    fits = []
    for level in values:
        unnamed = [own_copy(value, "An argument") for value in more]
        named = {name: own_copy(value, name) for name, value in options.items()}
        fits.append(fit(train.copy(), y.copy(), query.copy(), level, *unnamed, **named))
    return fits[0] if single else np.array(fits)


def from_sklearn(estimator: Any, parameter: str) -> Callable[..., Array]:
    """Make a method of a scikit-learn estimator.

    The method takes `sample_weight=` if the estimator, or a pipeline's last step, does. If it has
    `predict_proba`, then `method.probabilities` gives those, with the sorted classes last.

    estimator: such as `Ridge()`. It is never changed
    parameter: the name of its flexibility knob, such as "alpha"

    >>> import lecture_utils as lu
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> tree = lu.from_sklearn(DecisionTreeRegressor(), "max_depth")
    >>> tree([0, 1, 2], [0, 1, 4], [0], [1, 2])
    array([[0.5],
           [0. ]])
    """
    from sklearn.base import clone, is_classifier  # slow to import, so only when needed

    if isinstance(estimator, type) or not hasattr(estimator, "get_params"):
        raise ValueError(f"estimator must be one such as Ridge(), but is {estimator!r}.")
    template = clone(estimator)
    settings = template.get_params()
    if parameter not in settings:
        raise ValueError(
            f"{type(estimator).__name__} has no parameter {parameter!r}. "
            f"Use one of {', '.join(settings)}."
        )
    unseeded = [key for key in settings if key.endswith("random_state") and settings[key] is None]

    def method(
        x_train: ArrayLike,
        y_train: ArrayLike,
        x_query: ArrayLike,
        levels: Levels,
        *,
        _output: str = "predict",
        **fit_options: object,
    ) -> Array:
        train = arguments.as_features(x_train, "x_train")
        if is_classifier(template):
            classes, numbers = arguments.as_labels(y_train, len(train), x_train)
            y = classes[numbers]
        else:
            y = numbers = arguments.as_outcomes(y_train, len(train), x_train)
        # Unseeded, an estimator would use NumPy's global state. A seed made from the data can be
        # repeated, yet differs between training sets.
        seeds = dict.fromkeys(unseeded, checksum(np.column_stack([train, numbers])))
        if hasattr(template, "steps"):
            fit_options = {f"{template.steps[-1][0]}__{key}": v for key, v in fit_options.items()}

        def fit(x: Array, y: Array, query: Array, level: object, **options: object) -> Array:
            # The template was never fitted, so a plain copy is a clone, and much quicker.
            model = copy.deepcopy(template).set_params(**seeds | {parameter: level})
            return getattr(model.fit(x, y, **options), _output)(query)

        return _at_each_level(fit, x_train, y, x_query, levels, **fit_options)

    # Cross-validation reads these two.
    vars(method)["task"] = "classification" if is_classifier(template) else "regression"
    if hasattr(template, "predict_proba"):
        vars(method)["probabilities"] = functools.partial(method, _output="predict_proba")
    return method


def predict(
    method: Method, x_train: Array, y_train: Array, x_query: Array, levels: list, **options: object
) -> Array:
    """Call a method, and insist on one row per level and one column per query point.

    method, x_train, y_train, x_query, levels, options: the method, and what to pass it
    """
    if not callable(method):
        raise ValueError(
            "method must be a function (x_train, y_train, x_query, levels), or "
            f"lu.from_sklearn(estimator, parameter), but is {method!r}."
        )
    arguments.require_memory(len(levels) * len(x_query), "That many levels and query points")
    try:
        # Copies, so that a method which sorts or scales in place cannot spoil the next repeat.
        result = method(x_train.copy(), y_train.copy(), x_query.copy(), list(levels), **options)
    except (TypeError, ValueError) as error:
        if getattr(method, "__module__", "") == "__main__" and not hasattr(method, "__wrapped__"):
            error.add_note(
                "Your method was given a list of levels. If it takes one level at a time, "
                "put @lu.per_level above it."
            )
        raise
    return as_fits(result, levels, len(x_query))
