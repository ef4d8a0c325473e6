"""Related rows are held out together, and independent ones are left alone."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.signal import lfilter
from sklearn import datasets
from sklearn.model_selection import KFold, TimeSeriesSplit

import lecture_utils as lu
from benchmarks.related_tables import INDEPENDENT
from lecture_utils.datasets import DATASETS
from lecture_utils.own_data.preparing import prepare
from lecture_utils.own_data.related_rows import find_relation

from .test_columns import first_advice

WHO, DAYS = np.arange(150) // 5, pd.date_range("2024-01-20", periods=200)


@pytest.fixture
def visits():
    """Thirty subjects whose outcomes have nothing to do with their measurements."""
    rng = np.random.default_rng(0)
    usual = rng.normal(size=(30, 5))[WHO] + rng.normal(0, 0.05, (150, 5))
    return pd.DataFrame(usual, columns=[*"abcdy"])


@pytest.fixture
def walks():
    steps = np.random.default_rng(0).normal(size=(200, 4))
    return pd.DataFrame(steps.cumsum(axis=0), columns=[*"abcy"])


def errors(table, **options):
    return lu.cross_validate(table, "y", levels=[1, 5], **options)


@pytest.mark.parametrize(
    "tag",
    [
        100 + WHO * 7 % 30,
        100 * (1 + WHO * 7 % 30) + np.arange(150) % 5 + 1,
        10.0 * (101 + WHO) + np.arange(150) % 5,
        [f"m{who}" for who in WHO],
        [f"S{who:02}_trial{row % 5}" for row, who in enumerate(WHO)],
        [f"take{row % 5}P{who}.wav" for row, who in enumerate(WHO)],
        [f"/home/me/work/data/raw/audio/v2/{n % 5}-{n % 3}/S{WHO[n]}.1.wav" for n in range(150)],
        DAYS[WHO].strftime("%d/%m/%Y"),
        DAYS[WHO].strftime("%A, %B %d, %Y"),
        DAYS[WHO] + pd.to_timedelta(np.arange(150) % 5, "h"),
    ],
    ids=lambda tag: str(tag[7]),
)
def test_subjects_are_held_out_whole_and_both_errors_come_first(visits, tag, capsys):
    found = errors(visits.assign(tag=tag))
    first = capsys.readouterr().out.splitlines()[0]
    assert_frame_equal(found, errors(visits.assign(tag=WHO), groups="tag"))
    shuffled = errors(visits.assign(tag=tag), groups=False).test_mse.min()
    assert shuffled < found.test_mse.min() / 10
    assert f"then {found.test_mse.min():.3g}. Shuffled rows would report {shuffled:.3g}" in first


def test_subjects_in_the_index_count_too(visits):
    found = errors(visits.set_axis([f"m{who}" for who in WHO]))
    assert_frame_equal(found, errors(visits.assign(tag=WHO), groups="tag"))


def test_a_subject_or_a_category_is_refused_with_a_line_for_each(visits):
    table = visits[:50].assign(site=[f"k{who}" for who in WHO[:50]])
    with pytest.raises(ValueError, match="groups='site'.*real category.*groups=False") as refusal:
        errors(table)
    assert_frame_equal(first_advice(refusal, table), errors(table, groups="site"))


@pytest.mark.parametrize("names", [[*"ABCDEF"], range(1, 7), range(1, 5)])
@pytest.mark.parametrize("shuffled", [False, True])
def test_a_panel_of_a_few_firms_is_refused_with_a_line_for_each(names, shuffled):
    rng, who = np.random.default_rng(0), np.arange(len(names)).repeat(20)
    usual = rng.normal(size=(len(names), 4))[who] + rng.normal(0, 0.1, (len(who), 4))
    table = pd.DataFrame(usual, columns=[*"abcy"])
    table = table.assign(firm=np.array(names)[who], year=2000 + table.index % 20)
    table = table.sample(frac=1, random_state=0) if shuffled else table
    with pytest.raises(ValueError, match="groups='firm'.*real category.*groups=False") as refusal:
        errors(table)
    assert_frame_equal(first_advice(refusal, table), errors(table, groups="firm"))


@pytest.mark.parametrize("name, count", [("subject", 3), ("device_id", 2)])
def test_a_very_few_subjects_are_known_by_the_columns_name(name, count):
    rng, who = np.random.default_rng(0), np.arange(count).repeat(20)
    usual = rng.normal(size=(count, 4))[who] + rng.normal(0, 0.1, (len(who), 4))
    table = pd.DataFrame(usual, columns=[*"abcy"]).assign(**{name: np.array([*"ABC"])[who]})
    with pytest.raises(ValueError, match=f"groups='{name}'.*groups=False") as refusal:
        errors(table.sample(frac=1, random_state=0))
    assert (
        first_advice(refusal, table).test_mse.min() > 10 * errors(table, groups=False).test_mse[1]
    )


def test_a_few_subjects_in_names_are_held_out_though_each_has_every_class(capsys):
    rng, rows = np.random.default_rng(0), np.arange(150)
    x = rng.normal(size=(15, 4))[rows // 10] + rng.normal(0, 0.05, (150, 4))
    table = pd.DataFrame(x).assign(y=rows // 10 % 3, name=[f"S{n // 30}_{n % 30}" for n in rows])
    assert errors(table).test_error.min() > 0.4
    assert "each of the 5 groups" in capsys.readouterr().out


def test_subjects_are_found_in_the_names_of_their_sessions(capsys):
    rng, rows = np.random.default_rng(0), np.arange(240)
    usual = rng.normal(size=(8, 5))[rows // 30] + rng.normal(0, 0.05, (240, 5))
    sessions = [f"S{n // 30}_day{n // 10 % 3}" for n in rows]
    errors(pd.DataFrame(usual, columns=[*"abcdy"]).assign(session=sessions))
    assert "each of the 8 groups" in capsys.readouterr().out


def test_a_smooth_curve_in_order_of_its_feature_is_no_order_in_time():
    x = np.linspace(0, 7, 80)
    assert errors(pd.DataFrame({"x": x, "y": np.sin(x)})).test_mse[1] < 0.01


@pytest.mark.parametrize("noise", [0, 0.03, 0.3])
def test_a_smooth_curve_over_the_years_is_no_order_in_time(noise):
    years, rng = np.arange(1900, 2000), np.random.default_rng(0)
    table = pd.DataFrame({"year": years, "y": 3 * np.sin(years / 15) + rng.normal(0, noise, 100)})
    assert_frame_equal(errors(table), errors(table, groups=False))


@pytest.mark.parametrize("column", ["x", "y"])
def test_a_table_that_is_sorted_in_each_of_two_batches_is_no_order_in_time(column):
    x, noise, other = np.random.default_rng(0).normal(size=(3, 120))
    table = pd.DataFrame({"x": x, "other": other, "y": x + noise}).sort_values(column)
    table = pd.concat([table[50:], table[:50]])
    assert_frame_equal(errors(table), errors(table, groups=False))


def test_one_huge_group_does_not_hide_a_leak():
    rng, (year, land) = np.random.default_rng(0), np.divmod(np.arange(600), 60)
    size = np.append(rng.uniform(1, 9, 59), 300)
    y = size[land] * rng.normal(1, 0.02, 600)
    table = pd.DataFrame({"land": [f"L{n}" for n in land], "year": 2000 + year, "y": y})
    table = table[(land < 59) | (year < 4)]
    with pytest.raises(ValueError, match="same 'land'"):
        errors(table)


@pytest.mark.parametrize("spike", [0, 1e4])
def test_a_long_recording_is_found_through_its_noise_and_a_wild_reading(spike):
    rng = np.random.default_rng(0)
    x = lfilter([0.17], [1, -0.985], rng.normal(size=(2000, 8)), axis=0)
    x += rng.normal(0, 0.25, x.shape)
    x[120] += spike
    with pytest.raises(ValueError, match="in time"):
        errors(pd.DataFrame(x).assign(y=np.arange(2000) // 80 % 2))


def test_a_series_is_found_though_most_of_its_columns_are_noise(walks):
    noise = pd.DataFrame(np.random.default_rng(1).normal(0, 1, (200, 3)), columns=[*"def"])
    table = noise.assign(t=range(200), a=walks.a, y=walks.y)
    with pytest.raises(ValueError, match="in time"):
        errors(table)


MONTHS = pd.period_range("1990-01", periods=200, freq="M")
HOURS = pd.date_range("2024-01-01", periods=200, freq="7h")
QUARTERS = pd.period_range("1970Q1", periods=200, freq="Q")
TIMES = {
    "1970Q1": {"t": QUARTERS.astype(str)},
    "1970 Q1": {"t": QUARTERS.strftime("%Y Q%q")},
    "Q1 1970": {"t": QUARTERS.strftime("Q%q %Y")},
    "1990M01": {"t": MONTHS.strftime("%YM%m")},
    "1990 Jan": {"t": MONTHS.strftime("%Y %b")},
    "199001": {"t": 100 * MONTHS.year + MONTHS.month},
    "1990.083": {"t": MONTHS.year + MONTHS.month / 12},
    "1820-21": {"t": [f"{year}-{(year + 1) % 100:02}" for year in range(1820, 2020)]},
    "1990, 1": {"t": MONTHS.year, "u": MONTHS.month},
    "row 7, 1990, 1": {"n": np.arange(200) * 7 % 200, "t": MONTHS.year, "u": MONTHS.month},
    "January, 1990": {"u": MONTHS.strftime("%B"), "t": MONTHS.year},
    "1, 20, 2024": {"u": DAYS.month, "v": DAYS.day, "t": DAYS.year},
    "2024, 1, 30, 23": {"t": HOURS.year, "u": HOURS.month, "v": HOURS.day, "w": HOURS.hour},
    "years": {"t": range(1820, 2020)},
    "Unix seconds": {"t": 1.7e9 + np.arange(200) ** 1.5},
    "Unix milliseconds": {"t": 1.7e12 + 6e4 * np.arange(200)},
}


@pytest.mark.parametrize("seed", [None, 0], ids=["in order", "shuffled"])
@pytest.mark.parametrize("form", TIMES)
def test_later_times_are_held_out_however_they_are_written(walks, form, seed, capsys):
    table = walks.assign(**TIMES[form])
    given = table if seed is None else table.sample(frac=1, random_state=seed)
    found = errors(given)
    assert "'t' are related, so later dates" in capsys.readouterr().out.splitlines()[0]
    forward = TimeSeriesSplit(5, test_size=20)
    assert_frame_equal(found, errors(table, folds=forward, groups=False))
    assert_frame_equal(found, errors(given, folds=forward))


@pytest.mark.parametrize("form", ["1990 Jan", "199001", "1990, 1", "January, 1990"])
def test_months_with_seasons_and_a_trend_are_forecast_however_they_are_written(form):
    rng, month = np.random.default_rng(0), np.arange(200)
    y = month / 4 + 3 * np.sin(month * np.pi / 6) + rng.normal(0, 3, 200)
    table = pd.DataFrame({"a": rng.normal(size=200), "y": y, **TIMES[form]})
    forward = TimeSeriesSplit(5, test_size=20)
    assert_frame_equal(errors(table), errors(table, folds=forward, groups=False))


def test_the_months_of_several_shops_are_taken_in_order_of_time(walks):
    month = np.arange(200) // 2
    table = walks.assign(shop=[1, 2] * 100, t=MONTHS.year[month], u=MONTHS.month[month])
    found = find_relation(prepare(table, "y", None, None))
    assert found.timed and month[found.keys.argsort()].tolist() == month.tolist()


def test_a_rise_over_the_dates_is_found_though_no_feature_follows_them(capsys):
    rng, days = np.random.default_rng(0), np.arange(600) // 4
    table = pd.DataFrame({"good": [*"abcd"] * 150, "y": days + rng.normal(0, 9, 600)})
    errors(table.assign(t=(pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")).astype(str)))
    assert "'t' are related, so later dates" in capsys.readouterr().out


def test_subjects_are_held_out_though_a_real_category_matters_more(capsys):
    rng, who = np.random.default_rng(0), np.arange(300) // 5
    usual = rng.normal(size=(60, 4))[who] + rng.normal(0, 0.05, (300, 4))
    table = pd.DataFrame(usual, columns=[*"abcy"]).assign(tag=[f"m{each}" for each in who])
    errors(table.assign(diet=np.repeat([*"pqrst"], 60), y=table.y + 4 * (who // 12)))
    assert "each of the 60 groups" in capsys.readouterr().out


def test_a_label_with_many_fractions_is_searched_like_any_other():
    x = np.random.default_rng(0).normal(size=(500, 3))
    table = pd.DataFrame(x, columns=["a", "y", "id"])
    assert_frame_equal(errors(table), errors(table, groups=False))


def test_a_few_seasons_are_categories(capsys):
    rng = np.random.default_rng(0)
    season = rng.choice(["2021-22", "2022-23", "2023-24"], 60)
    errors(pd.DataFrame({"season": season, "x": rng.normal(size=60), "y": rng.normal(size=60)}))
    assert "Categories: 'season' (3)" in capsys.readouterr().out


@pytest.mark.parametrize("names", [[*"ABCDEFGH"], range(1, 9)], ids=["words", "numbers"])
def test_plots_listed_in_turn_are_refused_though_only_their_outcomes_are_alike(names):
    rng, plot = np.random.default_rng(0), np.arange(96) // 12
    y = np.array([3, 0, 6, 1, 7, 4, 2, 5])[plot] + rng.normal(0, 0.3, 96)
    table = pd.DataFrame({"plot": np.array(names)[plot], "dose": rng.normal(size=96), "y": y})
    with pytest.raises(ValueError, match="same 'plot'.*groups=False") as refusal:
        errors(table)
    assert_frame_equal(first_advice(refusal, table), errors(table, groups="plot"))
    assert errors(table[["plot", "y"]]).test_mse[5] < 0.5  # as the only feature, it is a category


def test_batches_that_may_follow_each_other_in_time_get_a_line_for_all_three_readings():
    batch, dose = np.arange(96) // 12, np.arange(96) % 12
    y = batch + dose / 6 + np.random.default_rng(0).normal(0, 0.2, 96)
    with pytest.raises(ValueError, match="in time.*groups='batch'.*groups=False"):
        errors(pd.DataFrame({"batch": batch + 1, "dose": dose, "y": y}))


def test_a_short_series_is_known_by_its_years(walks, capsys):
    errors(walks[:50].assign(year=range(1950, 2000)))
    assert "later dates are held out" in capsys.readouterr().out


def test_a_shuffled_series_with_a_count_is_refused_and_then_put_in_order(walks):
    table = walks.assign(week=range(1, 201))
    shuffled = table.sample(frac=1, random_state=0)
    with pytest.raises(ValueError, match="values of 'week'.*in time.*groups=False") as refusal:
        errors(shuffled)
    assert "groups='week'" not in str(refusal.value)
    assert_frame_equal(first_advice(refusal, shuffled), errors(table, folds=TimeSeriesSplit(5)))


def test_a_measurement_that_only_grows_does_not_hide_an_order_in_time(walks):
    with pytest.raises(ValueError, match="in time"):
        errors(walks.assign(people=1.01**walks.index))


def test_later_dates_are_held_out_in_any_order_of_rows(walks, capsys):
    table = walks.assign(day=DAYS.strftime("%d/%m/%Y")).sample(frac=1, random_state=0)
    found = errors(table)
    assert "later dates are held out" in capsys.readouterr().out.splitlines()[0]
    assert_frame_equal(found, errors(walks, folds=TimeSeriesSplit(5, test_size=20)))


@pytest.mark.parametrize("counter", [False, True])
def test_an_order_with_no_dates_is_refused_with_a_line_for_each(walks, counter):
    table = walks[["y"]].assign(day=range(200)) if counter else walks
    with pytest.raises(ValueError, match="in time.*groups=False") as refusal:
        errors(table)
    assert_frame_equal(first_advice(refusal, table), errors(table, folds=TimeSeriesSplit(5)))


def test_the_users_own_splitter_stands(visits, capsys):
    folds = KFold(5, shuffle=True, random_state=0)
    own = errors(visits.assign(id=WHO), folds=folds)
    assert "on both sides" in capsys.readouterr().out
    assert_frame_equal(own, errors(visits, folds=folds, groups=False))


@pytest.mark.parametrize("family", INDEPENDENT)
def test_independent_rows_are_left_alone(family):
    for seed in range(4):
        table, _ = INDEPENDENT[family](np.random.default_rng(seed))
        assert find_relation(prepare(table, "y", None, None)) is None


@pytest.mark.parametrize("name", [*DATASETS, "iris", "wine"])
def test_the_usual_tables_need_no_argument(name):
    ours = name in DATASETS
    table = (
        lu.load_dataset(name) if ours else getattr(datasets, f"load_{name}")(as_frame=True).frame
    )
    for target in [*table.columns[:7], table.columns[-1]]:
        assert find_relation(prepare(table, target, None, None)) is None, target
