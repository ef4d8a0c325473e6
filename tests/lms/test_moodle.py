"""From a Moodle download, through `lecture export`, into an imitation of Moodle."""

import re

import pytest

from tests.grading.quick import ONE, notebook
from tests.grading.test_released import released_gradebook, scores
from tests.lms.importers import DATE, Moodle, as_csv, rows_of
from tests.lms.test_canvas import export, listed

SUBMITTED, NONE = "Submitted for grading -  - ", "No submission - 2 days overdue"
LATE = "Submitted for grading - 3 mins 31 secs late -  - "
GERMAN = {
    "Identifier": "ID",
    "Full name": "Vollständiger Name",
    "Participant ": "Teilnehmer/in",
    "Grade": "Bewertung",
    "Maximum grade": "Bestwertung",
    "Grade can be changed": "Bewertung kann geändert werden",
    "Last modified (grade)": "Zuletzt geändert (Bewertung)",
    "Yes": "Ja",
    "No": "Nein",
    DATE: "Montag, 7. September 2026, 09:00",
    LATE: "Zur Bewertung abgegeben - 3 Minuten später",
    SUBMITTED: "Zur Bewertung abgegeben",
}


def uploads(folders, content=None):
    content = content or notebook(prose="")  # worth 3, with nothing to mark
    return {f"{folder}_assignsubmission_file/{ONE}.ipynb": content for folder in folders}


def imported(term, moodle, *options, rows=None, assignment=ONE):
    said = export(
        term, "\ufeff" + as_csv(rows or moodle.worksheet()), *options, assignment=assignment
    )
    moodle.import_grades(term.root / "up/grades.csv", allow_updating="Allow updating" in said)
    return said, moodle.import_feedback(term.root / "up/feedback.zip")


@pytest.fixture
def moodle():
    people = {"301": (". O'Student_A", SUBMITTED), "302": ("Zoë B", LATE)}
    people |= {"303": ("Zoë B", SUBMITTED), "304": ("Student D", NONE)}
    return Moodle(people, {"302": "1.00", "303": "4.00", "304": "5.00"})


@pytest.fixture
def week(term):
    term.grade(
        "1.zip", uploads([". OStudent A_301", "Zoë B_302", "Zoë B_303", "Z_399"], notebook())
    )
    term.mark({". OStudent A": 3, "Zoë B_302": 1.5, "Z": 1}, comment="Say why.")
    return term


def test_grades_and_feedback_arrive_and_nothing_else_changes(week, moodle):
    said, feedback = imported(week, moodle)
    assert moodle.grades == {"301": "6", "302": "4.5", "303": "4.00", "304": "5.00"}
    assert set(moodle.comments.values()) == {"<p>- see <b>me</b></p>"}
    assert list(feedback) == ["301", "302"]
    assert "4.5 out of 6" in feedback["302"] and "Say why." in feedback["302"]
    assert listed(said, "Handed in nothing") == "'Student D' (304)"
    assert listed(said, "Not on the roster").startswith("'Z'")
    assert listed(said, "No total yet").startswith("'Zoë B_303'")
    assert not any(x.startswith("=") for row in rows_of(week.root / "up/grades.csv") for x in row)


def test_lateness_comes_from_the_worksheet(week, moodle):
    assert set(week.column("late").values()) == {""}
    _, feedback = imported(week, moodle, "--late-penalty", "0.5")
    assert (moodle.grades["301"], moodle.grades["302"]) == ("6", "2.25")
    assert "Total: 2.25 out of 6. The questions below add up to 4.5" in feedback["302"]
    week.grade("1.zip")
    assert list(week.column("late").values()) == ["no", "", "yes", "no"]
    assert "2.25" not in (week.book / f"feedback/Zoë B_302/{ONE}.html").read_text("utf-8")


def test_a_late_attempt_that_does_not_count_costs_nothing(week, moodle):
    week.grade("again.zip", uploads(["Zoë B_302"], notebook(work=False)))
    imported(week, moodle, "--late-penalty", "0.5")
    assert moodle.grades["302"] == "4.5"


@pytest.mark.parametrize(("maximum", "grade"), [(100, "75"), (2, "1.5")])
def test_totals_are_scaled_to_the_maximum(week, moodle, maximum, grade):
    moodle.maximum = maximum
    imported(week, moodle)
    assert moodle.grades["302"] == grade


def test_a_worksheet_in_another_language(week, moodle):
    moodle.words = GERMAN
    text = as_csv(moodle.worksheet(), delimiter=";").replace(".00", ",00")
    assert "not in English" in export(week, text, code=1)
    assert "no maximum follows" in export(week, text, "--column", "Bestwertung", code=1)
    options = "--column", "Bewertung"
    assert "in English" in export(week, text, *options, "--late-penalty", "0.1", code=1)
    said = export(week, text, *options)
    moodle.import_grades(week.root / "up/grades.csv")
    assert moodle.grades["302"] == "1.00", "a regrade is skipped without the box"
    assert re.search("first give grades.csv.*Allow updating records.*then give feedback.zip", said)
    moodle.import_grades(week.root / "up/grades.csv", allow_updating=True)
    assert moodle.grades == {"301": "6", "302": "4.5", "303": "4.00", "304": "5.00"}
    titles = ["ID", "Bewertung", "Zuletzt geändert (Bewertung)"]
    assert rows_of(week.root / "up/grades.csv")[0] == titles


def test_a_comment_typed_since_the_download_stays(week, moodle):
    rows = moodle.worksheet()
    moodle.comments["301"] = "<p>Come on Friday.</p>"
    imported(week, moodle, rows=rows)
    assert (moodle.grades["301"], moodle.comments["301"]) == ("6", "<p>Come on Friday.</p>")
    assert rows_of(week.root / "up/grades.csv")[0] == [
        "Identifier",
        "Grade",
        "Last modified (grade)",
    ]


def test_a_grade_of_0_arrives(term, moodle):
    term.grade("1.zip", uploads([". OStudent A_301"], notebook(work=False)))
    _, feedback = imported(term, moodle)
    assert moodle.grades["301"] == "0" and "Total: 0 out of 6" in feedback["301"]


def test_a_late_upload_that_was_not_graded_does_not_make_the_graded_one_late(week, moodle):
    imported(week, moodle, "--late-penalty", "0.5")
    moodle.people["301"] = moodle.people["301"][0], LATE
    said, _ = imported(week, moodle)
    assert moodle.grades["301"] == "6" and "now shows a late upload" in listed(said, "Exported")


def test_anonymous_marking(term, moodle):
    term.grade("1.zip", uploads(["Participant_301", "Participant_302"]))
    for rows in [row[:1] + row[3:] for row in moodle.worksheet()], moodle.worksheet():
        moodle.grades.pop("301", None)
        _, feedback = imported(term, moodle, rows=rows)
        assert (moodle.grades["301"], list(feedback)) == ("3", ["301", "302"])


def test_a_groups_grade_and_feedback_go_to_its_members_whoever_has_its_number(term, moodle):
    moodle.groups = {"7": ("R&D_1", ["301", "302"]), "304": ("Team: <21>", ["303"])}
    moodle.groups["9"] = "RD 1", ["304"]
    assert moodle.folder("7") == "Ramp;D 1_7"
    files = uploads([moodle.folder("304")], notebook(right=False, prose=""))
    term.grade("1.zip", uploads([moodle.folder("7")]) | files)
    term.grade("mended", {f"Ramp;D 1/{ONE}.ipynb": notebook(prose="") + "\n"})
    _, feedback = imported(term, moodle)
    assert moodle.grades == {"301": "3", "302": "3", "303": "2", "304": "5.00"}
    totals = {n: re.search(r"Total: (\d)", page)[1] for n, page in feedback.items()}
    assert totals == {"301": "3", "302": "3", "303": "2"}


@pytest.mark.parametrize(
    ("path", "options", "words"),
    [
        ("Default group_assignsubmission_file", (), {}),
        ("Student D", (), {}),
        ("Lab 1-Student D_304_assignsubmission_file_", (), {}),
        ("Old name_301_assignsubmission_file", ("--match", "Old name=304"), {}),
        ("Student D", ("--column", "Bewertung"), GERMAN | {"Group": "Gruppe"}),
    ],
    ids=["in no group", "a folder", "before 4.1", "matched by hand", "not in English"],
)
def test_feedback_that_no_name_can_deliver_reaches_no_other_group(
    term, moodle, path, options, words
):
    moodle.groups = {"304": ("Team 1", ["301", "302"]), "301": ("Team 2", ["303"])}
    moodle.words = words
    term.grade("1.zip", {f"{path}/{ONE}.ipynb": notebook(prose="")})
    said, feedback = imported(term, moodle, *options)
    assert (moodle.grades["304"], feedback) == ("3", {})
    assert path.partition("_")[0] in listed(said, "Not in feedback.zip")


def test_another_assignments_worksheet_is_refused(week, moodle):
    for people in {"401": ("Zoë B", SUBMITTED)}, {"301": ("Student D", SUBMITTED)}:
        assert "No hand-in" in export(week, as_csv(Moodle(people, {}).worksheet()), code=1)


def test_locked_grades_drafts_and_hand_ins_that_were_not_downloaded_are_named(week, moodle):
    moodle.people |= {"302": ("Zoë B", "Draft (not submitted)"), "304": ("Student D", LATE)}
    rows = moodle.worksheet()
    rows[1][6] = "No"
    said, _ = imported(week, moodle, rows=rows)
    assert "301" not in moodle.grades and listed(said, "Left as they are").endswith("locked")
    assert "a draft" in listed(said, "Exported")
    assert "submitted in Moodle, but not in the gradebook" in listed(said, "Handed in nothing")


def test_a_hand_in_from_a_folder_is_matched_by_name_or_address(term, moodle):
    term.grade(
        "in", {f"{x}/{ONE}.ipynb": notebook(prose="") for x in ("Student D", "s303", "Zoë B")}
    )
    said, feedback = imported(term, moodle)
    assert (moodle.grades, sorted(feedback)) == (
        {"302": "1.00", "303": "3", "304": "3"},
        ["303", "304"],
    )
    assert "it could be" in listed(said, "Not on the roster")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Maximum grade", "Scale", "on a scale"),
        ("Last modified (grade)", "Date", "no column 'Last modified (grade)'"),
        ("Maximum grade", "Out of", "'Grade', 'Out of'"),
        ("Status,Grade", "Status,Mark", "'Status', 'Mark'"),
        ("Identifier", "Identifer", "'Identifer'"),
        ("Online text", "Grade", "more than one column 'Grade'"),
        ("Participant 302", "302", "not an identifier"),
    ],
)
def test_a_worksheet_that_moodle_would_not_take_back(week, moodle, old, new, cause):
    assert cause in export(week, as_csv(moodle.worksheet()).replace(old, new), code=1)


def test_a_gradebook_of_e7cfce1(term):
    before = scores(released_gradebook(term.root))
    moodle = Moodle({"301": ("Student D", SUBMITTED)}, {}, maximum=12)
    _, feedback = imported(term, moodle, assignment="02-regression-mse")
    assert moodle.grades == {"301": "11"} and "11 out of 12" in feedback["301"]
    assert scores(term.book) == before


@pytest.mark.parametrize("worth", ["12", "12.0", "12,00", "12.000", "12,00000"])
def test_the_maximum_may_have_any_number_of_decimals(term, moodle, worth):
    term.grade("1.zip", uploads(["Zoë B_302"]))
    header, *rows = moodle.worksheet()
    for row in rows:
        row[header.index("Maximum grade")] = worth
    export(term, as_csv([header, *rows]))
    assert rows_of(term.root / "up/grades.csv")[1][1] == "6"


def test_a_penalty_names_an_earlier_upload_that_may_have_been_on_time(term, moodle):
    term.grade("1.zip", uploads(["Zoë B_302"]))
    term.grade("2.zip", uploads(["Zoë B_302"], notebook(prose="") + "\n"))
    said, _ = imported(term, moodle, "--late-penalty", "0.5")
    assert "attempt 1 (3 of 3) may have been on time" in listed(said, "Exported, but")


def test_a_row_that_is_locked_in_another_language_is_not_called_exported(week, moodle):
    moodle.words, moodle.locked = GERMAN, {"302"}
    said, feedback = imported(week, moodle, "--column", "Bewertung")
    assert listed(said, "Left as they are") == "'Zoë B' (302): locked"
    assert "Read its preview" in said
    assert list(feedback) == ["301"] and "'Bewertung': 1." in said


def test_a_group_is_matched_by_its_exact_name(term, moodle):
    term.grade("1.zip", uploads(["Lab 1-11_7", "Lab 2_8"]))
    moodle.groups = {"7": ("Lab 1-11", ["301"]), "6": ("Lab 11-1", ["302"])}
    moodle.groups |= {"8": ("Lab: 2", ["303"]), "9": ("Lab 2", ["304"])}
    said, _ = imported(term, moodle)
    assert moodle.grades == {"301": "3", "302": "1.00", "303": "4.00", "304": "5.00"}
    assert "could be the group 'Lab 2' or 'Lab: 2'" in listed(said, "Not on the roster")


def test_a_group_download_from_before_4_1(term, moodle):
    folders = ["Lab 1-Zoë B_302", "Lab 1-Student D_304", "Lab 2-Student E_303"]
    term.grade("1.zip", {x.replace("file/", "file_/"): y for x, y in uploads(folders).items()})
    moodle.groups = {"1": ("Lab 1", ["302", "304"]), "2": ("Lab 2", ["303"])}
    said, _ = imported(term, moodle)
    assert moodle.grades == {"302": "3", "303": "4.00", "304": "3"}
    assert "Student E" in listed(said, "Not on the roster")


def test_who_a_folder_is_outlasts_the_participant_numbers(term, moodle):
    term.grade("in", {f"zoe/hw{week}.ipynb": notebook(prose="", week=week) for week in (1, 2)})
    imported(term, moodle, "--match", "zoe=303")
    assert (moodle.grades["302"], moodle.grades["303"]) == ("1.00", "3")
    following = Moodle({"402": ("Zoë B", SUBMITTED), "403": ("Zoë B", SUBMITTED)}, {})
    rows = [[x.replace("s40", "s30") for x in row] for row in following.worksheet()]
    imported(term, following, rows=rows, assignment="10-small")
    assert following.grades == {"403": "3"}
