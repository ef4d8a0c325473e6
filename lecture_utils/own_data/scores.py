"""Asking a method for one fold's predictions, and measuring them: by error, and by any scorer."""

import difflib
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer, get_scorer_names, log_loss, make_scorer

from .._internal.arguments import Array
from .._internal.error_bars import jackknife_se
from ..knn import knn_classify, knn_probabilities, knn_regress
from ..methods import Method, predict
from .folds import Split
from .messages import named, shown
from .preparing import Prepared

Scoring = str | Callable[..., float]  # a scorer's name, or what `make_scorer` returns
FOR_REGRESSION = re.compile("error|^r2$|variance|deviance")
MEAN_OVER_ROWS = re.compile("accuracy|neg_log_loss|neg_mean_.*")  # right on a fold of any size
FAST = {"skip_parameter_validation": True}
SMALL_FOLD = 10  # on fewer rows than this, even RMSE is too low by 3% or more


def is_knn(method: Method) -> bool:
    return getattr(method, "func", method) in (knn_regress, knn_classify)  # perhaps in a partial


def task_of(method: Method | None) -> str | None:
    """Return the task that a method is made for, if it is known."""
    method = getattr(method, "func", method)
    if method is knn_regress or method is knn_classify:
        return "regression" if method is knn_regress else "classification"
    return getattr(method, "task", None)


@dataclass
class Fit:
    """Predictions with shape (levels, rows), and perhaps shares with a last axis of classes."""

    values: Array
    shares: Array | None = None

    def at(self, rows: slice | Array) -> "Fit":
        shares = None if self.shares is None else self.shares[:, rows].copy()
        return Fit(self.values[:, rows].copy(), shares)


class FoldScorer:
    """Measures predictions of one table's target."""

    def __init__(
        self, data: Prepared, scoring: Scoring | None, splits: Sequence[Split] = ()
    ) -> None:
        self.y, self.regression, self.scoring = data.y, data.task == "regression", scoring
        self.classes = pd.Index([] if self.regression else np.unique(data.y))
        self.scorer = None if scoring is None else _scorer(scoring, data.task)
        # Named scorers get the classes as 0, 1, …: some refuse words, and all are slow on them.
        self.labels = self.classes.to_numpy()
        if isinstance(scoring, str) and 1 not in self.classes.tolist():
            self.labels = np.arange(len(self.classes))
        if scoring == "neg_log_loss":  # told the classes, since a fold may lack one
            options = {"response_method": "predict_proba", "labels": self.labels}
            self.scorer = make_scorer(log_loss, greater_is_better=False, **options)
        # On one row RMSE is the absolute error, and on one class there is no AUC.
        needed = max(2, len(self.classes))
        small = (len(test) < SMALL_FOLD or len(set(self.y[test])) < needed for _, test in splits)
        self.pools = bool(scoring) and not MEAN_OVER_ROWS.fullmatch(str(scoring)) and any(small)
        self.pool: list[tuple[Fit, Fit, Array]] = []  # each fold's fit, baseline and outcomes

    def predict(self, method: Method, x: Array, y: Array, query: Array, levels: list) -> Fit:
        """Call the method. Probabilities are worked out only if there is a scorer to want them."""
        wanted = self.scorer is not None and not self.regression
        inner, options = getattr(method, "func", method), getattr(method, "keywords", {})
        if wanted and inner is knn_classify:
            shares = self._every_class(knn_probabilities(x, y, query, levels, **options), y)
            return Fit(self.classes.to_numpy()[shares.argmax(axis=-1)], shares)
        fit = Fit(predict(method, x, y, query, levels))
        self._check(fit.values)
        if wanted and (probabilities := getattr(inner, "probabilities", None)):
            fit.shares = self._every_class(probabilities(x, y, query, levels, **options), y)
        return fit

    def measure(self, fit: Fit, train: Array, test: Array, seen: Array) -> dict[str, Array]:
        """Measure a fit to the rows `test` and then `seen`, beside one that ignores features."""
        held_out, trained = fit.at(slice(len(test))), fit.at(slice(len(test), None))
        constant, y = self._constant(self.y[train], len(test)), self.y[test]
        name = "mse" if self.regression else "error"
        measures = {
            f"train_{name}": self.errors(trained, self.y[seen]),
            f"test_{name}": self.errors(held_out, y),
            "baseline": self.errors(constant, y),
        }
        if self.scorer is not None:
            measures["train_score"] = self._scores(trained, self.y[seen], required=False)
            if self.pools:
                self.pool.append((held_out, constant, y))
            else:
                measures["test_score"] = self._scores(held_out, y)
                measures["baseline_score"] = self._scores(constant, y)
        return measures

    def pooled_scores(self) -> dict[str, Array]:
        """Score all the held-out predictions at once, if the folds were too small for that."""
        if not self.pool:
            return {}
        fits, constants, outcomes = zip(*self.pool)
        fit, y = _joined(fits), np.hstack(outcomes)
        # A fold's own class shares lean against its rows, and pooled they would give an AUC of 0.
        constant = _joined(constants) if self.regression else self._constant(self.y, len(y))
        scores = {"test_score": self._scores(fit, y), "baseline_score": self._scores(constant, y)}
        # For the standard error, leave out each fold in turn, or each tenth of many folds.
        part = np.repeat(np.arange(len(fits)) % 10, list(map(len, outcomes)))
        left_out = [self._scores(fit.at(part != i), y[part != i], False) for i in np.unique(part)]
        return scores | {"test_score_se": jackknife_se(np.array(left_out))}

    def _every_class(self, shares: Array, y_train: Array) -> Array:
        """Give a share of 0 to any class that the training rows lack."""
        full = np.zeros((*shares.shape[:-1], len(self.classes)))
        full[..., self.classes.get_indexer(np.unique(y_train))] = shares
        return full

    def _check(self, values: Array) -> None:
        if self.regression:
            if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
                raise ValueError("The method must predict a finite number for every row.")
        elif strange := set(pd.unique(values.ravel()).tolist()) - set(self.classes.tolist()):
            raise ValueError(
                f"The method predicted {shown(strange.pop())}, which is not one of the classes. "
                "Use a classifier, or pass task='regression'."
            )

    def _constant(self, y_train: Array, rows: int) -> Fit:
        if self.regression:
            return Fit(np.full((1, rows), y_train.mean()))
        counts = np.bincount(self.classes.get_indexer(y_train), minlength=len(self.classes))
        commonest = self.classes.to_numpy()[np.full((1, rows), counts.argmax())]
        return Fit(commonest, np.tile(counts / len(y_train), (1, rows, 1)))

    def errors(self, fit: Fit, y: Array) -> Array:
        return np.mean((fit.values - y) ** 2 if self.regression else fit.values != y, axis=-1)

    def _scores(self, fit: Fit, y: Array, required: bool = True) -> Array:
        assert self.scorer is not None
        truth, scores = self._for_scorer(y), []
        try:
            # Warnings would come for each level and fold. The notes say what matters, once.
            with warnings.catch_warnings(action="ignore"), config_context(**FAST):
                for level, values in enumerate(fit.values):
                    model = _Regressor() if self.regression else _Classifier()
                    model.classes_, model.values = self.labels, self._for_scorer(values)
                    model.shares = None if fit.shares is None else fit.shares[level]
                    scores.append(self.scorer(model, None, truth))
            if not np.isfinite(scores).all():
                raise ValueError("It is undefined on the held-out rows")
        except ValueError as error:
            if not required:
                return np.full(len(fit.values), np.nan)
            raise ValueError(
                f"scoring = {shown(self.scoring)} fails here ({str(error)[:200].rstrip('.')}). "
                "Choose another score, or hold out more rows. With over two classes, use one such "
                "as 'balanced_accuracy', 'f1_macro' or 'roc_auc_ovr'."
            ) from None
        return np.array(scores)

    def _for_scorer(self, values: Array) -> Array:
        if self.regression:
            return values
        return self.labels[self.classes.get_indexer(values.astype(self.y.dtype, copy=False))]


def _joined(fits: Sequence[Fit]) -> Fit:
    shares = [fit.shares for fit in fits if fit.shares is not None]
    return Fit(np.hstack([fit.values for fit in fits]), np.hstack(shares) if shares else None)


class _Answers(BaseEstimator):
    """Predictions already made, dressed as the fitted estimator that a scorer expects."""

    classes_: Array
    values: Array
    shares: Array | None

    def predict(self, _: None) -> Array:
        return self.values


class _Regressor(RegressorMixin, _Answers):
    pass


class _Classifier(ClassifierMixin, _Answers):
    def predict_proba(self, _: None) -> Array:
        if self.shares is None:
            raise ValueError("It needs probabilities, which this method does not give")
        return self.shares


def _scorer(scoring: Scoring, task: str) -> Callable[..., float]:
    if callable(scoring):
        return scoring
    regression = task == "regression"
    names = [name for name in get_scorer_names() if bool(FOR_REGRESSION.search(name)) == regression]
    if scoring not in names:
        usual = ["r2", "neg_mean_absolute_error"] if regression else ["accuracy", "roc_auc"]
        close = difflib.get_close_matches(str(scoring), names)
        raise ValueError(
            f"scoring must name one of scikit-learn's scorers for {task}, such as "
            f"{named(close or usual)}, but is {shown(scoring)}."
        )
    return get_scorer(scoring)
