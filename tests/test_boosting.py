import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

import lecture_utils as lu


@pytest.mark.parametrize("loss", ["squared", "log"])
@pytest.mark.parametrize("depth", [1, 2, 3])
@pytest.mark.parametrize("values", [8, 1024], ids=["repeated x", "distinct x"])
def test_agrees_with_scikit_learn(loss, depth, values):
    rng = np.random.default_rng(depth)
    x = rng.integers(values, size=(300, 3)) / values  # exact in its 32-bit floats
    y, weights = np.sin(5 * x[:, 0]) * x[:, 1] + rng.normal(0, 0.3, 300), rng.random(300)
    settings = {"n_estimators": 30, "max_depth": depth, "learning_rate": 0.3, "random_state": 0}
    if loss == "log":
        y = (y > 0).astype(int)
        model = GradientBoostingClassifier(**settings).fit(x, y, weights)
        theirs = np.squeeze(list(model.staged_decision_function(x)))
    else:
        theirs = list(GradientBoostingRegressor(**settings).fit(x, y, weights).staged_predict(x))
    ours = lu.boosting_scores(x, y, x, range(1, 31), depth, 0.3, loss=loss, sample_weight=weights)
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


def test_between_the_points_it_cuts_where_scikit_learn_does():
    rng = np.random.default_rng(0)
    x, query, y = rng.random((400, 2)), rng.random((500, 2)), rng.normal(0, 0.1, 400)
    y += np.sin(6 * x).sum(axis=1)  # a strong signal makes large boxes, in which no splits tie
    model = GradientBoostingRegressor(n_estimators=10, random_state=0).fit(x, y)
    np.testing.assert_allclose(lu.boosting_scores(x, y, query, 10), model.predict(query))


def test_a_weight_counts_as_that_many_copies_of_the_row():
    rng = np.random.default_rng(0)
    x, query, y = rng.random((40, 2)), rng.random((50, 2)), rng.normal(size=40)
    copies = rng.integers(4, size=40)
    repeated = lu.boosting_scores(x.repeat(copies, axis=0), y.repeat(copies), query, 20)
    shuffled = pd.Series(copies)[::-1]  # matched by its index
    weighted = lu.boosting_scores(pd.DataFrame(x), y, query, 20, sample_weight=shuffled)
    np.testing.assert_allclose(weighted, repeated)


def test_rounding_does_not_choose_among_equal_splits():
    x, y = [[0, 0], [0, 1], [1, 0], [1, 1]], np.array([0, 1, 1, 2.0])
    for nudge in (1e-13, -1e-13):
        fit = lu.boosting_scores(x, y + np.array([0, nudge, 0, 0]), x, 1, 1, learning_rate=1)
        np.testing.assert_allclose(fit, [0.5, 0.5, 1.5, 1.5])


def test_boxes_that_cannot_be_split_and_classes_that_can_be_separated():
    assert lu.boosting_scores([1, 1], [0, 4], [-5, 5], 3).tolist() == [2, 2]
    close = [1 + 2.0**-52, 1 + 2.0**-51]
    assert lu.boosting_scores(close, [0, 4], close, 1, learning_rate=1).tolist() == [0, 4]
    low, high = lu.boosting_scores([0, 1], [0, 1], [-1, 2], 800, learning_rate=1, loss="log")
    assert -np.inf < low < -30 and 30 < high < np.inf


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"depth": 9}, "depth .* from 1 to 8"),
        ({"loss": "hinge"}, "'squared' or 'log'"),
        ({"loss": "log"}, "both 0 and 1"),
        ({"learning_rate": -1}, "learning_rate"),
        ({"sample_weight": [1]}, "2 numbers"),
        ({"sample_weight": [1, -1]}, "none negative"),
        ({"sample_weight": [0, 0]}, "not all 0"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        lu.boosting_scores([1, 2], [0, 8], [2], 1, **options)
