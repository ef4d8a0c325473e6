"""course.toml: what it declares, and how a mistake in it is refused."""

import pytest

from lecture_cli.course import TITLE, Assignment, read_course
from lecture_cli.masters.assignments import course_masters
from lecture_cli.masters.challenge_files import PRACTICE
from lecture_utils.datasets import COURSE_FILES
from tests.course.clone import SETTINGS


def test_it_is_read_from_any_folder_of_the_clone(clone):
    course = read_course(clone.root / "notebooks")
    assert (course.title, course.author) == ("STAT <210> & more", "The Department")
    assert (course.chapters, course.chapter_numbers) == (("02-two", "01-one"), (2, 1))
    assert course.assignments["week-1"] == Assignment("week-1", {"20.2": 1.5, "20.1": 2}, 0.1)
    assert course.assignments["week-10"].late_penalty is None


def test_without_it_the_course_is_whole_and_still_the_clones(clone):
    (clone.root / "course.toml").unlink()
    course = read_course()
    assert (course.title, course.chapters) == (TITLE, ("01-one", "02-two", "03-three"))
    assert [*course.tables()] == ["breast_cancer.csv", "diabetes.csv", "penguins.csv", "trees.csv"]
    assert read_course(clone.root.parent).notebooks == COURSE_FILES / "notebooks"


def test_the_practice_set_goes_out_only_with_its_notebook(clone):
    ours = {path.name for path in COURSE_FILES.glob("data/practice*.csv")}
    for name in *ours, "practice-exam.csv":
        (clone.root / "data" / name).write_text("x\n1\n")
    (clone.root / "notebooks" / "exercises").mkdir()
    (clone.root / "notebooks" / "exercises" / PRACTICE).touch()
    assert [x for x in read_course().tables() if "practice" in x] == ["practice-exam.csv"]
    clone.edit('"01-one"', '"12-challenge-practice"', "course.toml")
    assert ours and ours < read_course().tables().keys()
    (clone.root / "course.toml").write_text('title = "All chapters"')
    assert ours < read_course().tables().keys()


def test_notepads_way_of_saving_and_a_version_change_nothing(clone):
    before = read_course()
    text = f"version = 1\n{SETTINGS}"
    (clone.root / "course.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert read_course() == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("title", "titel", "`titel` is an unknown key. Did you mean title"),
        ("late_penalty", "due", "`assignments.week-1.due` .* questions, late_penalty"),
        ("late_penalty = 0.1", "chapters = []", "Move it above"),
        ("title", "version = 2\ntitle", "`version` is 2"),
        ('"The Department"', "7", "`author` is 7"),
        ("title", 'public_solutions = "no"\ntitle', "`public_solutions` .* true or false"),
        ('"01-one"', '"01-on"', "`chapters` .* Did you mean 01-one"),
        ('"01-one"', "1", "`chapters` has no chapter 1. Use one of 01-one"),
        ('"01-one"', '"02-two"', "02-two twice"),
        ('["02-two", "01-one"]', '"01-one"', "`chapters` .* a list"),
        ("0.1", "10", "`assignments.week-1.late_penalty` is 10. .* 0 to 1"),
        *[("1.5", x, 'questions."20.2"` is') for x in ("-1", "nan", "inf", "true", '"2"')],
        ('"20.2"', "20.2", "needs quotes"),
        ('"20.2"', '"20.9"', "week-1.questions` .* '20.9'. Use one of 20.1, 20.2, 20.3"),
        ('"20.2"', '"21.1"', "'21.1'. Give a number .*instructor.* save its notebook there"),
        ('"20.2"', '"20.1"', "not valid TOML"),
        ('{ "20.1" = 1, "20.3" = 0.5 }', '["20.1"]', "week-10.questions` must give"),
        ("week-10", '"../week"', "a name that can be a file's"),
        ("week-10", "WEEK-1", "taken"),
        ("week-10", "01-one", "taken"),
        ("week-10", "20-trees", "a master's name"),
        ("0.1", "[" * 5000, "not valid TOML"),
    ],
    ids=lambda x: x[:20],
)
def test_a_mistake_is_refused_with_its_key(old, new, message, clone):
    clone.edit(old, new, "course.toml")
    with pytest.raises(ValueError, match=f"course.toml.*{message}"):
        course_masters(read_course())
