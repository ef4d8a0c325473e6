"""Time and peak memory for 50,000 rows by 20 columns, from the CSV file to the finished picture.

python -m benchmarks.own_data

Each case runs in a new process, so that its peak memory is its own. The peer is pandas and
scikit-learn cross-validating a single K on the same file; the form does all of K = 1 to 100.
"""

import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 50_000


def tables() -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(0)
    x = rng.normal(size=(ROWS, 19))
    y = np.sin(x[:, 0]) + x[:, 1] + rng.normal(size=ROWS)
    numbers = pd.DataFrame(x.round(5)).add_prefix("x")
    # Ratings and categories are the hard case: nearly every query meets equal distances.
    survey = pd.DataFrame(np.digitize(x, [-1, -0.3, 0.3, 1])).add_prefix("x")
    survey[survey.columns[-5:]] = rng.choice(["north", "south", "east", "west"], (ROWS, 5))
    labels = np.array(["low", "middle", "high"])[np.digitize(y, [-1, 1])]
    return {"measurements": numbers.assign(y=y.round(5)), "survey": survey.assign(y=labels)}


def ours(path: Path) -> float:
    from lecture_utils.own_data import TableForm

    started = time.perf_counter()
    form = TableForm(path)
    if form.run() is None:
        raise RuntimeError(form.message.value)
    return time.perf_counter() - started


def peer(path: Path) -> float:
    from sklearn.compose import make_column_transformer
    from sklearn.model_selection import cross_val_score
    from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    started = time.perf_counter()
    x = pd.read_csv(path)
    y = x.pop("y")
    words = list(x.select_dtypes(exclude="number"))
    one_hot = OneHotEncoder(sparse_output=False)
    coder = make_column_transformer((one_hot, words), remainder=StandardScaler())
    knn = KNeighborsRegressor if y.dtype == float else KNeighborsClassifier
    cross_val_score(make_pipeline(coder, knn(100)), x, y, cv=10, error_score="raise")
    return time.perf_counter() - started


def with_peak(work: Callable[[Path], float], path: Path) -> tuple[float, float]:
    """Return the seconds that `work` took, and the peak memory of this process in MB."""
    import resource  # Linux and macOS only

    seconds = work(path)
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def main() -> None:
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool,
    ):
        for name, table in tables().items():
            path = Path(folder, f"{name}.csv")
            table.to_csv(path, index=False)
            seconds, peak = pool.submit(with_peak, ours, path).result()
            peer_seconds, peer_peak = pool.submit(with_peak, peer, path).result()
            print(
                f"{name}, {ROWS:,} x {table.shape[1]}: 100 values of K take "
                f"{seconds / peer_seconds:.1f} times as long as scikit-learn takes for one. "
                f"Peak memory {peak:.0f} MB (scikit-learn {peer_peak:.0f} MB)."
            )


if __name__ == "__main__":
    main()
