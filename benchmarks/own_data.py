"""The cost of a table, from the file to the finished picture, and how it grows with the table.

python -m benchmarks.own_data

The peer is pandas and scikit-learn cross-validating a single K on the same file; the form does all
of K = 1 to 100. For workbooks the peer is pandas with its default reader, openpyxl.
"""

import contextlib
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import lecture_utils as lu

from .timing import in_new_process, race, report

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
    from lecture_utils.own_data.form import TableForm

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


def against_scikit_learn(folder: Path) -> None:
    for name, table in tables().items():
        path = folder / f"{name}.csv"
        table.to_csv(path, index=False)
        seconds, peak = in_new_process(ours, path)
        peer_seconds, peer_peak = in_new_process(peer, path)
        print(
            f"{name}, {ROWS:,} x {table.shape[1]}: 100 values of K take "
            f"{seconds / peer_seconds:.1f} times as long as scikit-learn takes for one. "
            f"Peak memory {peak:.0f} MB (scikit-learn {peer_peak:.0f} MB)."
        )


def noise(rows: int, features: int) -> pd.DataFrame:
    x = np.random.default_rng(0).normal(size=(rows, features)).round(4)
    return pd.DataFrame(x).add_prefix("x").assign(y=np.resize(["ill", "well"], rows))


def cross_validate(table: pd.DataFrame) -> None:
    with contextlib.redirect_stdout(None):
        lu.cross_validate(table, "y")


def growth(work: str, small: Callable[[], object], large: Callable[[], object]) -> None:
    (before, after), _ = race(small, large, rounds=3)
    print(f"{work}: {after / before:.1f} times the time ({before:.2f} s, then {after:.2f} s)")


def ten_times_the_size(folder: Path) -> None:
    for shapes in [[(72, 700), (72, 7000)], [(2000, 5), (20_000, 5)], [(2000, 19), (20_000, 19)]]:
        sizes = " to ".join(f"{rows:,} x {features:,}" for rows, features in shapes)
        frames, paths = [noise(*shape) for shape in shapes], [folder / "a.csv", folder / "b.csv"]
        for frame, path in zip(frames, paths):
            frame.to_csv(path, index=False)
        growth(f"cross_validate, {sizes}", *(partial(cross_validate, frame) for frame in frames))
        growth(f"The form, from CSV, {sizes}", *(partial(ours, path) for path in paths))


def workbooks(folder: Path) -> None:
    small, large = folder / "small.xlsx", folder / "large.xlsx"
    noise(1000, 19).to_excel(small, index=False)
    noise(10_000, 19).to_excel(large, index=False)
    read_small, read_large = partial(lu.read_table, small), partial(lu.read_table, large)
    growth("xlsx, 1,000 x 20 to 10,000 x 20", read_small, read_large)
    (seconds, theirs), frames = race(read_large, partial(pd.read_excel, large), rounds=3)
    pd.testing.assert_frame_equal(*frames)
    report("xlsx, 10,000 x 20", seconds, "pandas.read_excel", theirs)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for part in (against_scikit_learn, ten_times_the_size, workbooks):
            part(Path(folder))


if __name__ == "__main__":
    main()
