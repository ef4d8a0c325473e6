"""The form of chapter 8, worked through its controls."""

import datetime
import html
import re
from types import SimpleNamespace

import ipywidgets as widgets
import numpy as np
import pandas as pd
import pytest

import lecture_utils as lu
from lecture_utils.explorers import output
from lecture_utils.own_data.form import TableForm, table_form

ROWS = [f"{n};{n % 7},5;{'été' if n % 7 > 3 else 'hiver'}" for n in range(40)]
SEASONS = "\n".join(["id;warmth;season", *ROWS])


@pytest.fixture
def form():
    return TableForm("penguins")


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing is most of a run's time. With this, `run` returns the MSEs that it would draw."""

    def stand_in(result, _):
        mse = result.errors.get("test_mse")
        return SimpleNamespace(mse=mse, widget=widgets.VBox(), close=lambda: None)

    monkeypatch.setattr(table_form, "table_explorer", stand_in)


def upload(form, name, content):
    file = {"name": name, "type": "", "size": len(content), "content": memoryview(content)}
    form.upload.value = [file | {"last_modified": datetime.datetime.now(datetime.UTC)}]


def message(form):
    return html.unescape(form.message.value)


def has_picture(form):
    return form.explorer is not None and form.stage.children == form.explorer.widget.children


def test_shows_the_numbers_of_the_library_call(form):
    form.target.value = "body_mass_g"
    form.button.click()
    errors = lu.cross_validate(lu.load_dataset("penguins"), "body_mass_g")
    assert form.explorer.controls["k"].value == errors.test_mse.idxmin()
    form.explorer.controls["k"].value = 40
    assert f"Cross-validated MSE {errors.test_mse[40]:,.0f}" in form.explorer.still().answer_html()
    assert "Regression (inferred)" in message(form) and "Dropped 11 of 344" in message(form)


def test_confusion_matrix_has_actual_classes_in_rows(form):
    form.target.value = "sex"
    explorer = form.run()
    penguins = lu.load_dataset("penguins").dropna()
    _, predicted = lu.cross_validate(penguins, "sex", levels=100, return_predictions=True)
    ax, drawn = explorer.fig.axes[1], {}
    ax.text = lambda x, y, count, **_: drawn.update({(y, x): int(count)})
    explorer.frame(k=100)
    assert drawn == dict(np.ndenumerate(pd.crosstab(penguins.sex, predicted[100]).to_numpy()))


def test_a_picture_never_outlives_its_settings(form):
    form.button.click()
    assert has_picture(form)
    form.target.value = "year"
    assert not has_picture(form) and form.task.label == "classification (inferred)"
    form.task.value = "regression"
    form.button.click()
    assert has_picture(form) and "Regression (as asked)" in message(form)
    form.path.value = "absent.csv"
    assert not has_picture(form) and form.button.disabled and "absent.csv" in message(form)
    assert not form.task.options
    form.bundled.value = "penguins"
    assert form.run() and form.path.value == ""


@pytest.mark.usefixtures("undrawn")
def test_path_with_spaces_accents_and_windows_quotes(form, tmp_path):
    path = tmp_path / "mes données.csv"
    path.write_text(SEASONS, encoding="utf-8")
    form.path.value = f'"{path}"'
    assert (form.target.value, form.features.value) == ("season", ("warmth",))
    assert form.run() and "Left out 'id', which looks like an identifier" in message(form)


@pytest.mark.usefixtures("undrawn")
def test_upload_that_needs_an_argument(form):
    upload(form, "seasons.csv", f"{SEASONS}\nSource: a diary".encode("cp1252"))
    assert "skip=[42]" in message(form) and "Read with" in message(form)
    for typed in ["cp1252", "colour='red'", "encoding=str('cp1252')"]:
        form.options.value = typed
        assert f"It holds: {typed}" in message(form)
    form.options.value = "skip=[42]"
    assert form.run() and set(form.table.season) == {"été", "hiver"}


def test_limits_are_messages_in_the_form(form):
    form.largest_k.value = 400
    assert form.run() is None and "from 1 to 299" in message(form)
    form.largest_k.value, form.folds.value = 10, 400
    assert form.run() is None and "from 2 to 333" in message(form)
    form.target.value = "body_mass_g"
    form.task.value = "classification"
    assert form.run() is None and "Choose regression" in message(form)
    assert not form.button.disabled


@pytest.mark.usefixtures("undrawn")
def test_says_when_the_training_error_comes_from_a_sample():
    x = np.random.default_rng(0).normal(size=(2300, 2))
    form = TableForm(pd.DataFrame(x))
    form.largest_k.value = 3
    assert form.run() and "measured on 2,000 rows" in message(form)
    form.folds.value = 2
    assert form.run() and "measured on" not in message(form)


def test_names_and_labels_stay_text():
    name = '<b>"$\\oops$'
    table = pd.DataFrame({"<i>": np.arange(40) / 3, name: ["$\\a$", "<u>"] * 20, "<s>": 1})
    form = TableForm(table)
    explorer = form.run()  # matplotlib would raise on reading any of these as mathematics
    page = form.message.value + explorer.still().answer_html()
    assert html.escape(name) in explorer.still().answer_html() and "&lt;s&gt;" in page
    assert not any(tag in page for tag in ["<b>", "<i>", "<u>", "<s>"])
    assert explorer.fig.axes[1].get_ylabel() == 'actual <b>"\\$\\oops\\$'


def test_explore_table_shows_form_explorer_and_still_picture(monkeypatch):
    shown = []
    monkeypatch.setattr(output, "display", lambda bundle, **_: shown.append(bundle))
    lu.explore_table("diabetes", "bmi", ["age", "bp"])
    assert ["image/png" in bundle for bundle in shown] == [False, True, False]
    errors = lu.cross_validate(lu.load_dataset("diabetes"), "bmi", ["age", "bp"])
    assert f"The best K is {errors.test_mse.idxmin()}," in shown[1]["text/plain"]
    with pytest.raises(ValueError, match="target names 'mass'"):
        lu.explore_table("diabetes", "mass")


def test_largest_k_and_folds_follow_the_complete_rows_until_they_are_typed():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=["a", "rare", "y"])
    table.loc[8:, "rare"] = np.nan
    form = TableForm(table)
    assert form.features.value == ("a",)
    form.features.value = ("a", "rare")
    assert (form.largest_k.value, form.folds.value) == (4, 8)
    form.features.value = ("a",)
    assert (form.largest_k.value, form.folds.value) == (100, 10)
    assert TableForm(table, "y", "a").largest_k.value == 100
    form.largest_k.value = 30
    form.features.value = ("a", "rare")
    assert (form.largest_k.value, form.folds.value) == (30, 8)


def test_score_and_groups_give_the_numbers_of_the_library_call(form):
    form.target.value, form.largest_k.value = "sex", 5
    form.score.value, form.groups.value = "roc_auc", "year"
    explorer = form.run()
    options = {"levels": range(1, 6), "scoring": "roc_auc", "groups": "year", "folds": 3}
    scores = lu.cross_validate(lu.load_dataset("penguins"), "sex", **options).test_score
    assert explorer.controls["k"].value == scores.idxmax()
    assert f"Cross-validated roc_auc {scores.max():.3g}" in explorer.frame(k=scores.idxmax())[1]
    assert "Categories: 'species' (3), 'island' (3)." in message(form)
    form.target.value = "body_mass_g"
    assert form.score.label == "MSE" and not has_picture(form)


def findings(form):
    return re.findall('<div role="alert".*?>(.*?)</div>', message(form))


@pytest.mark.usefixtures("undrawn")
def test_related_rows_come_first_and_a_control_overrides_them():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(20, 3)).repeat(3, axis=0) + rng.normal(0, 0.01, (60, 3))
    form = TableForm(pd.DataFrame(x).assign(subject_id=np.arange(60) // 3))
    assert form.run() and "each of the 20 groups" in findings(form)[0]
    form.groups.label = re.search('choose "(.*)" under Groups', findings(form)[0])[1]
    assert form.run().mse.idxmin() <= 2 and not findings(form)


@pytest.mark.usefixtures("undrawn")
def test_each_reading_of_an_order_has_its_control():
    form = TableForm(pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)).cumsum(axis=0)))
    assert form.run() is None
    shown = []
    for label in re.findall('choose "(.*?)" under Groups', message(form)):
        form.groups.label = label
        shown.append(form.run().mse.min())
    assert shown[0] > 3 * shown[1]


@pytest.fixture
def plain():
    x = np.random.default_rng(0).normal(size=(60, 3)).round(3)
    return pd.DataFrame(x, columns=["y", "a", "b"]).assign(y=lambda t: t.y / 3 + t.a)


@pytest.mark.usefixtures("undrawn")
def test_copies_come_first_as_a_finding_and_a_control_overrides_them(plain):
    once = TableForm(plain, "y")
    twice = TableForm(pd.concat([plain, plain]).assign(id=range(120)), "y")
    assert twice.run().mse.idxmin() == once.run().mse.idxmin() > 1
    assert not findings(once) and "under Equal rows" in findings(twice)[0]
    assert message(twice).index("copies") < message(twice).index("Regression")
    twice.copies.label = "are separate cases"
    assert twice.run().mse.idxmin() == 1 and not findings(twice)


@pytest.mark.parametrize("uploaded", [False, True])
@pytest.mark.usefixtures("undrawn")
def test_a_code_for_missing_is_mended_in_read_with_and_the_choices_stay(plain, uploaded):
    plain.loc[[3, 9], "a"] = -200
    form = TableForm(plain)
    if uploaded:
        upload(form, "a.csv", plain.to_csv(index=False).encode())
    form.target.value = "y"
    form.features.value = ("a",)
    assert form.run() is None
    mend, real = re.findall("add (.*?) to", message(form))
    form.options.value = real
    assert form.run() and "Dropped" not in message(form)
    form.options.value = f"missing=['lost'], {mend}"
    assert (form.target.value, form.features.value) == ("y", ("a",))
    assert form.run() and "Dropped 2 of 60" in message(form) and not findings(form)


@pytest.mark.usefixtures("undrawn")
def test_a_stray_word_in_a_data_frame_is_mended_in_read_with(plain):
    form = TableForm(plain.assign(y=["lost", *plain.y[1:]]))
    form.target.value = "y"
    assert form.run() is None
    form.options.value = re.search("blank: (.*?)<br>", message(form))[1]
    assert form.run() and "of 'y' on 2 features, 59 rows" in message(form)


@pytest.mark.usefixtures("undrawn")
def test_numbers_held_as_text_are_offered_as_numbers():
    rows = pd.DataFrame({"a": [*map(str, np.arange(39) / 7), "?"], "y": np.arange(40) % 13 / 2})
    form = TableForm(rows)
    assert form.run() and "Numbers: 'a'." in message(form)


def test_the_lines_offered_for_two_stray_words_lead_to_the_table(form):
    upload(form, "plots.csv", b"a,b\n1,lost\ngone,2\n3,9\n4,1\n8,5\n")
    for _ in range(2):
        form.options.value = re.search("blank: (.*?)<br>", message(form))[1]
    assert form.table.isna().sum().tolist() == [1, 1]


def test_no_box_holds_a_closed_widget_which_would_hang_a_reloaded_page(monkeypatch):
    boxes, start = [], widgets.Box.__init__
    monkeypatch.setattr(
        widgets.Box, "__init__", lambda box, *a, **k: boxes.append(box) or start(box, *a, **k)
    )
    lu.explore_table(lu.load_dataset("diabetes")[:30])
    (button,) = (item for box in boxes for item in box.children if isinstance(item, widgets.Button))
    button.click()
    button.click()
    assert all(child.comm for box in boxes if box.comm for child in box.children)
