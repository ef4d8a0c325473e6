"""Skill and honesty, each as a share of its marks."""

import math

import numpy as np

from lecture_cli.challenge.sets import TEST, TRAIN, Set
from lecture_utils._internal.arguments import Array
from lecture_utils.knn import knn_regress

NEAR_ENOUGH = 0.9  # of the way from the baseline to the reference, for full marks
HONEST, FAR_OUT = 1.3, 2  # an estimate off by these factors gets full marks, and none
KS = [3, 5, 8, 12, 18, 27, 40]


def true_mse(data: Set, predictions: Array | float) -> float:
    """The MSE at the test rows, averaged over all the outcomes that they might have."""
    return float(np.mean((predictions - data.truth[TEST]) ** 2)) + floor(data)


def floor(data: Set) -> float:
    return float(data.noise[TEST].mean())


def baseline(data: Set) -> float:
    """The best constant's MSE. The training mean's would reward a better constant, after drift."""
    return true_mse(data, data.truth[TEST].mean())


def reference(data: Set) -> float:
    """The MSE of KNN that is told the useful columns, any trend, and the best K."""
    x, y = data.x[:, data.useful], data.y - data.trend
    fits = knn_regress(x[TRAIN], y[TRAIN], x[TEST], KS) + data.trend[TEST]
    return min(true_mse(data, fit) for fit in fits)


def skill(mse: float, baseline: float, reference: float) -> float:
    return float(np.clip((baseline - mse) / (baseline - reference) / NEAR_ENOUGH, 0, 1))


def honesty(estimate: float, mse: float) -> float:
    factor = max(estimate / mse, mse / estimate) if estimate > 0 else math.inf
    return float(np.clip(np.log(factor / FAR_OUT) / np.log(HONEST / FAR_OUT), 0, 1))


def marks(share: float, points: float) -> float:
    """Round down to a half point."""
    return points if share == 1 else math.floor(2 * share * points) / 2
