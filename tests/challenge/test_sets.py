"""Every student's five tables are different, and equally hard."""

import re

import numpy as np
import pytest

from benchmarks.challenge import simulate
from lecture_cli.challenge.sets import files, make_set
from lecture_cli.challenge.tables import TEST, TRAIN
from lecture_cli.files import digest
from lecture_utils.challenge.answers import TRAPS
from tests.challenge.helpers import SECRET


@pytest.fixture(scope="module")
def sets():
    return [make_set(SECRET, number) for number in range(10, 22)]


@pytest.mark.parametrize(("number", "start"), [(1, "3b87564e7e4a5ce3"), (2, "7f881580566f964e")])
def test_a_key_of_version_2_gives_the_same_files_for_ever(number, start):
    assert digest(b"".join(files(make_set(SECRET, number)).values()))[:16] == start


def test_everyone_has_each_trap_and_each_share_of_noise_in_an_order_of_their_own(sets):
    orders = {tuple(table.trap for table in tables.values()) for tables in sets}
    assert len(orders) > 9 and all(sorted(order) == sorted(TRAPS) for order in orders)
    for tables in sets:
        shares = sorted(x.noise[TEST].mean() / x.y[TRAIN].var() for x in tables.values())
        assert shares == pytest.approx([0.02, 0.05, 0.11, 0.27, 0.55], rel=0.15)


def test_the_layout_of_the_files_says_nothing_of_the_trap(sets):
    written = files(sets[0]) | {f"other {name}": x for name, x in files(sets[1]).items()}
    layouts = {(name[-8:], re.sub(rb"\d", b"0", x)) for name, x in written.items()}
    assert sorted((name, b",y\n" in x) for name, x in layouts) == [
        ("rain.csv", True),
        ("test.csv", False),
    ]
    assert sum(map(len, files(make_set(SECRET, 9999)).values())) <= 800_000
    for table in sets[0].values():
        assert (np.diff(table.day) >= 0).all()
        assert set(np.unique(table.subject, return_counts=True)[1]) == {4}
        assert not np.isin(table.subject[TEST], table.subject[TRAIN]).any()


@pytest.mark.parametrize("trap", TRAPS)
def test_the_true_mse_is_what_fresh_outcomes_give(trap, sets):
    tables = [x for own in sets for x in own.values() if x.trap == trap]
    ratios = [
        np.mean((x.means + 3 - x.y)[TEST] ** 2) / x.truth.mse(x.truth.means + 3) for x in tables
    ]
    assert np.mean(ratios) == pytest.approx(1, abs=0.06)


@pytest.mark.slow
def test_equal_work_gets_equal_marks_and_shortcuts_get_fewer():
    totals = simulate("test", 12, slow=False).groupby("way").total
    means = totals.mean()
    assert totals.std().max() <= 0.6
    assert means.filter(like="careful").min() >= 11.5
    assert means.filter(like="shuffled").max() <= 8.5
    assert means["good model, training error"] <= 8.5
    assert means.filter(like="of the variance").max() <= 9
    assert means["constant"] <= 4
