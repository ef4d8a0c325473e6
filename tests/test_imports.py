"""Imports run one way, and nobody pays for what they do not use."""

import subprocess
import sys

import pytest

import lecture_utils as lu

NUMERICS = [
    "knn_regress",
    "smoothing_spline",
    "best_subset",
    "from_sklearn",
    "example",
    "bias_variance",
    "error_rates",
    "adequacy_stability",
    "neighbor_mean_variance",
    "cross_validate",
    "read_table",
    "load_dataset",
]


@pytest.mark.parametrize(
    ("names", "unwanted"),
    [
        ([], {"numpy"}),
        (["knn_regress"], {"pandas", "scipy", "sklearn", "joblib"}),
        (["bias_variance"], {"pandas", "scipy", "sklearn"}),
        (NUMERICS, {"matplotlib", "ipywidgets"}),
        (lu.__all__, {"lecture_cli", "nbgrader"}),
    ],
)
def test_what_a_name_does_not_load(names, unwanted):
    code = (
        f"import sys, lecture_utils as lu; [getattr(lu, n) for n in {names}]; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "lecture_utils" in loaded
    assert unwanted.isdisjoint(loaded)


def test_every_module_is_there_before_any_name_is_touched():
    code = (
        "import lecture_utils as lu; lu.checks.require, lu.knn.plain_search, lu.datasets.DATASETS"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    assert not hasattr(lu, "no_such_name")
