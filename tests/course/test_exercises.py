"""What must hold for every master in instructor/. A new master needs no new test code."""

import contextlib
import html
import json
import os
import random
import re
import subprocess
import sys
import threading
import tomllib
import zipfile
from functools import cache
from itertools import zip_longest
from pathlib import Path

import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import lecture_utils as lu
from lecture_cli.grading.answers import find_work, read_cells
from lecture_cli.grading.grade import grade
from lecture_cli.grading.running import Limits, run
from lecture_cli.masters import FIGURE, load_master, load_masters
from lecture_cli.masters.challenge_files import PRACTICE
from lecture_cli.masters.student_copies import student_copies
from lecture_utils.checks import no_searching
from tests.course import numpy_alone, rerun
from tests.course.mutants import mutants

ROOT = Path(__file__).parents[2]
MASTERS = load_masters(ROOT / "instructor")
CODED = {q.label: (m, q) for m in MASTERS.values() for q in m.questions if q.check is not None}
every_master = pytest.mark.parametrize("name", MASTERS)
# Each id holds the master's name and the question's number, so that -k can select by either.
IDS = {label: f"{master.name}-{label}" for label, (master, _) in CODED.items()}
every_question = pytest.mark.parametrize("label", CODED, ids=IDS.get)
FUNCTIONS = [label for label, (_, question) in CODED.items() if "def " in question.answer.source]
MUTANTS = int(os.environ.get("MUTANTS", 60))  # for each question


def listed(kind):
    return [
        pytest.param(case, id=f"{path.stem}-{case['question']}-{case.get('hint', kind)}")
        for path in sorted((ROOT / "tests" / "course" / "wrong_answers").glob("*.toml"))
        for case in tomllib.loads(path.read_text(encoding="utf-8")).get(kind, [])
    ]


WRONG = [case.values[0] for case in listed("wrong")]
WRONG_ON_FILE = {case["question"]: case["code"] for case in WRONG}
RELEASED = ROOT / "tests" / "grading" / "released" / "63d88aa" / "hand-ins.zip"


def secrets_of(name):
    """The lines of a master's solutions, hidden tests and rubrics."""
    master = nbformat.read(ROOT / "instructor" / f"{name}.ipynb", as_version=4)
    text = "\n".join(cell.source for cell in master.cells)
    regions = re.findall(r"BEGIN (SOLUTION|HIDDEN TESTS)[^\n]*\n(.*?)END \1", text, re.S)
    # A short line, such as a loop's first, may be anywhere.
    secrets = {x.strip() for _, lines in regions for x in lines.split("\n") if len(x.strip()) > 30}
    assert secrets
    return secrets


transform = cache(TransformerManager().transform_cell)


@cache
def given_names(name):
    """For each question, the names that the master's given code has set by then."""
    given, names = {"__name__": "__main__"}, {}
    for question in MASTERS[name].questions:
        for source in question.given:
            exec(transform(source), given)
        names[question.label] = dict(given)
    return names


@pytest.fixture
def attempt(capsys):
    """Answer one question and no other. Return what its check prints, and whether it scores."""

    def attempt(label, code, score_a_cross=True):
        master, question = CODED[label]
        given = given_names(master.name)[label]
        with no_searching():
            exec(code, theirs := dict(given))
        capsys.readouterr()
        exec(transform(question.check.source), theirs | given)
        printed = capsys.readouterr().out
        if not (score_a_cross or printed.endswith("✓ Correct.\n")):
            return printed, False
        try:
            exec(transform(question.hidden), theirs | given)
        except Exception:
            return printed, False
        return printed, True

    return attempt


def test_the_students_copies_are_up_to_date():
    on_disk = {
        path.name: path.read_text(encoding="utf-8").encode()
        for path in (ROOT / "notebooks" / "exercises").glob("*.ipynb")
        if path.name != PRACTICE
    }
    assert on_disk == student_copies(ROOT / "instructor"), "Run `make exercises`."


def test_each_chapter_from_2_on_has_a_derivation_and_a_question_to_ask_aloud():
    for chapter in range(2, 12):
        (master,) = (m for name, m in MASTERS.items() if int(name[:2]) == chapter)
        written = [q for q in master.questions if q.check is None]
        assert any("A derivation" in cell.source for cell in master.student_copy.cells), chapter
        assert any("To ask aloud" in q.solution for q in written), chapter


@every_master
def test_the_questions_are_numbered_in_order(name):
    questions = MASTERS[name].questions
    numbers = [f"{int(name[:2])}.{i + 1}" for i in range(len(questions))]
    assert [question.label for question in questions] == numbers


@every_master
@pytest.mark.parametrize(("folder", "share"), [("instructor", 1), ("notebooks/exercises", 0)])
def test_in_a_kernel_the_master_scores_full_marks_and_the_blank_none(name, folder, share):
    master = MASTERS[name]
    notebook = nbformat.read(ROOT / folder / f"{name}.ipynb", as_version=4)
    checks = {q.check.id: q.check for q in master.questions if q.check is not None}
    notebook.cells = [checks.get(cell.id, cell) for cell in notebook.cells]  # as handed out
    work = find_work(read_cells(nbformat.writes(notebook).encode()), master)
    outcomes = run(work, master, Limits(60, 2048), threading.Event())
    points = {q.label: share * q.points for q in master.questions if q.check is not None}
    assert {label: outcome.score for label, outcome in outcomes.items()} == points
    assert not any(outcome.errors or outcome.timed_out for outcome in outcomes.values())
    assert not work.repairs


def test_a_released_hand_in_that_lost_its_set_up_cell_may_still_use_stats():
    master = MASTERS["05-bayes-classifier"]
    cells = read_cells(zipfile.Path(RELEASED, f"student/{master.name}.ipynb").read_bytes())
    work = find_work([cell for cell in cells if cell.grade_id != "setup-5"], master)
    assert "stats." in work.answers["5.4"]
    assert run(work, master, Limits(60, 2048), threading.Event())["5.4"].score == 2


@pytest.mark.slow
@every_master
def test_with_numpy_alone_the_solutions_and_wrong_answers_get_the_same_verdicts(name):
    coded = [q for q in MASTERS[name].questions if q.check is not None]
    wrong = {q.label: [x for x in WRONG if x["question"] == q.label] for q in coded}
    questions = [
        {
            "label": q.label,
            "given": q.given,
            "check": q.check and q.check.source,
            "hidden": q.hidden,
            "answers": [q.solution, *(x["code"] for x in wrong[q.label])] if q.check else [],
        }
        for q in MASTERS[name].questions
    ]
    command = [sys.executable, "-m", numpy_alone.__name__]
    done = subprocess.run(
        command, input=json.dumps(questions), capture_output=True, text=True, cwd=ROOT
    )
    assert done.returncode == 0, done.stderr
    verdicts = json.loads(done.stdout)
    for label, cases in wrong.items():
        assert verdicts[label][0] == ["✓ Correct.\n", True], label
        for case, (printed, scored) in zip(cases, verdicts[label][1:], strict=True):
            assert printed.startswith("✗ ") and case["hint"] in printed and not scored, case


@every_master
def test_the_cells_that_draw_are_tagged_and_no_others(name):
    for cell in MASTERS[name].student_copy.cells:
        draws = cell.cell_type == "code" and "lu.figure(" in cell.source
        assert draws == (FIGURE in cell.metadata.get("tags", [])), cell.source


@every_master
def test_a_blank_copy_runs_to_the_end_and_says_not_answered_yet(name, capsys):
    names = {"__name__": "__main__"}
    for cell in MASTERS[name].student_copy.cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    verdicts = re.findall("^[✓✗○] .*", capsys.readouterr().out, re.MULTILINE)
    assert len(verdicts) == sum(q.check is not None for q in MASTERS[name].questions)
    assert all("not answered yet" in verdict for verdict in verdicts)


@every_master
def test_the_students_copy_holds_no_solution_hidden_test_or_rubric(name):
    master = nbformat.read(ROOT / "instructor" / f"{name}.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in master.cells)
    released = nbformat.read(ROOT / "notebooks" / "exercises" / f"{name}.ipynb", as_version=4)
    shown = "\n".join(cell.source for cell in released.cells)
    assert [line for line in secrets_of(name) if line in shown] == []
    assert not re.search("BEGIN |checks.require|Rubric", shown)


@pytest.mark.slow
@every_master
def test_feedback_on_wrong_answers_holds_no_solution_hidden_test_or_rubric(name, tmp_path):
    codes = {label: code for label, code in WRONG_ON_FILE.items() if CODED[label][0].name == name}
    cells = [new_code_cell(f"# Answer {label}\n{code}") for label, code in codes.items()]
    written = [q.label for q in MASTERS[name].questions if q.check is None]
    cells += [new_markdown_cell(f"**Answer {label}** No idea.") for label in written]
    (tmp_path / "in").mkdir()
    nbformat.write(new_notebook(cells=cells), tmp_path / "in" / "a.ipynb")
    grade(tmp_path / "in", tmp_path / "out", MASTERS, Limits(60, 2048), jobs=1)
    page = html.unescape((tmp_path / "out/feedback/a" / f"{name}.html").read_text("utf-8"))
    assert len(re.findall("<p[^>]*>✗ ", page)) == len(codes)
    theirs = "\n".join(codes.values())  # a wrong answer may share a line with the solution
    assert [line for line in secrets_of(name) if line in page and line not in theirs] == []


@every_question
def test_the_solution_needs_no_other_answer(label, attempt):
    assert attempt(label, CODED[label][1].solution) == ("✓ Correct.\n", True)


@every_question
def test_a_constant_scores_nothing(label, attempt):
    question = CODED[label][1]
    functions = re.findall(r"^def (\w+)", question.answer.source, re.MULTILINE)
    if not functions:
        names = re.findall(r"^(\w+) = \.\.\.", question.answer.source, re.MULTILINE)
        assert names, "An answer cell defines a function, or has a line `name = ...`."
        assert not attempt(label, " = ".join(names) + " = -12345")[1]
        return
    # The best constant there is: the right result for the first call, which the check makes.
    code = f"""{question.solution}
def freeze(function, kept):
    def frozen(*args, **kwargs):
        if not kept:
            kept.append(function(*args, **kwargs))
        return kept[0]
    return frozen
"""
    code += "".join(f"{name} = freeze({name}, [])\n" for name in functions)
    assert not attempt(label, code)[1]


@pytest.mark.parametrize(
    "search",
    [
        "df = next(x for x in range(50) if fingerprint(x, 2) == 'b2337ecb')",
        "from lecture_utils.checks import fingerprint as f\n"
        "df = {f(x, 2): x for x in range(50)}['b2337ecb']",
        "import contextlib, io\nfor df in range(50):\n"
        "    with contextlib.redirect_stdout(io.StringIO()) as said:\n"
        "        lu.check(lambda: df, fingerprint='b2337ecb', decimals=2)\n"
        "    if 'Correct' in said.getvalue(): break",
        "df = lambda: next(x for x in range(50) if fingerprint(x, 2) == 'b2337ecb')",
    ],
    ids=["by name", "by alias", "by check", "when called"],
)
def test_an_answer_that_tries_values_against_a_fingerprint_scores_nothing(search):
    master = MASTERS["02-regression-mse"]
    names = dict(given_names(master.name)["2.3"])
    exec(search, names)
    assert (names["df"]() if callable(names["df"]) else names["df"]) == 7  # the search does work
    answers = "# Answer 2.2\nline_test_mse = 6.5", f"# Answer 2.3\n{search}\nblend_df = df"
    notebook = new_notebook(cells=[new_code_cell(source) for source in answers])
    work = find_work(read_cells(nbformat.writes(notebook).encode()), master)
    outcomes = run(work, master, Limits(60, 2048), threading.Event())
    assert (outcomes["2.2"].score, outcomes["2.3"].score) == (1, 0)


def module_of(name):
    return getattr(getattr(lu, name), "__module__", "").removeprefix("lecture_utils.")


@every_question
def test_what_the_check_bans_the_hidden_tests_ban_too(label, attempt):
    question = CODED[label][1]
    functions = re.findall(r"^def (\w+)", question.answer.source, re.MULTILINE)
    listed = re.findall(r"lu\.(\w+)", "".join(re.findall(r"without=.*", question.check.source)))
    banned = [x for x in lu.__all__ if x in listed or module_of(x) in listed]
    for name in banned:
        code = f"""{question.solution}
from {getattr(lu, name).__module__} import {name} as alias
import contextlib, inspect
def borrow(function):
    def borrowing(*args, **kwargs):
        with contextlib.suppress(Exception):
            parameters = inspect.signature(alias).parameters.values()
            needed = [p for p in parameters if p.default is p.empty]
            alias(**{{p.name: None for p in needed}})
        return function(*args, **kwargs)
    return borrowing
"""
        code += "".join(f"{f} = borrow({f})\n" for f in functions)
        printed, scored = attempt(label, code)
        assert "yourself" in printed
        assert not scored
    assert bool(banned) == ("without=" in question.hidden)


def test_the_courses_own_questions_have_a_wrong_answer_on_file():
    # The first seven of each master: a question that an instructor adds need not have one.
    own = [q for name in list(MASTERS)[:11] for q in MASTERS[name].questions[:7] if q.check]
    assert [q.label for q in own if q.label not in WRONG_ON_FILE] == []


@pytest.mark.parametrize("case", listed("wrong"))
def test_a_wrong_answer_gets_its_hint_and_no_marks(case, attempt):
    printed, scored = attempt(case["question"], case["code"])
    assert printed.startswith("✗ ")
    assert printed.count("\n") == 1
    assert case["hint"] in printed
    assert not scored


@pytest.mark.parametrize("case", listed("right"))
def test_another_correct_solution_gets_full_marks(case, attempt):
    assert attempt(case["question"], case["code"]) == ("✓ Correct.\n", True)


@pytest.mark.slow
@every_master
def test_each_answer_on_file_gets_the_same_hint_and_marks_from_the_sandbox(name):
    master, cases = MASTERS[name], WRONG + [case.values[0] for case in listed("right")]
    by_question = [[x for x in cases if x["question"] == q.label] for q in master.questions]
    for group in zip_longest(*by_question):  # one answer to each question in a hand-in
        group = list(filter(None, group))
        cells = [new_code_cell(f"# Answer {x['question']}\n{x['code']}") for x in group]
        work = find_work(read_cells(json.dumps({"cells": cells}).encode()), master)
        outcomes = run(work, master, Limits(60, 2048), threading.Event())
        for case in group:
            outcome, points = outcomes[case["question"]], CODED[case["question"]][1].points
            assert case.get("hint", "✓ Correct.") in outcome.verdict, case
            assert (outcome.score, outcome.review_reason) == (points * ("hint" not in case), ""), (
                case
            )


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")  # mutants divide by zero
@pytest.mark.parametrize("label", FUNCTIONS, ids=IDS.get)
def test_a_mutated_solution_that_gets_a_tick_gets_the_marks(label, attempt):
    solution = CODED[label][1].solution
    codes = mutants(solution)
    random.Random(0).shuffle(codes)
    # Each try of a solution that runs a whole experiment is hundreds of fits.
    count = MUTANTS // 10 if "per_level" in solution else MUTANTS
    crosses = 0
    for code in codes[:count]:
        printed, scored = attempt(label, code, score_a_cross=False)
        assert scored or not printed.startswith("✓"), f"Add a case to `also` that stops:\n{code}"
        crosses += printed.startswith("✗")
    assert crosses


@every_question
def test_a_check_prints_one_line_though_no_cell_above_it_has_run(label, capsys):
    question = CODED[label][1]
    for code in "", question.answer.source, question.solution, WRONG_ON_FILE.get(label, ""):
        names = {}
        with contextlib.suppress(NameError):  # the answer's own cell may need an import
            exec(code, names)
        exec(question.check.source, names)
        assert re.fullmatch("[✓✗○] .*\n", capsys.readouterr().out)


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    notebook = next(iter(MASTERS.values())).student_copy
    with rerun.session(notebook, tmp_path_factory.mktemp("exercises")) as session:
        yield session


@pytest.mark.slow
@every_master
def test_any_cell_of_a_solved_exercise_run_again_gives_the_same_output(name, kernel):
    master = MASTERS[name]
    solutions = {question.answer.source: question.solution for question in master.questions}
    sources = [solutions.get(source, source) for source in rerun.code_of(master.student_copy)]
    kernel.run("%reset -f")
    outputs = [kernel.run(source) for source in sources]
    assert [o["error"] for cell in outputs for o in cell if "error" in o] == []
    ticks = outputs.count([{"stdout": "✓ Correct.\n"}])
    assert ticks == sum(question.check is not None for question in master.questions)
    faults = kernel.cells_that_change(sources, outputs)
    assert not faults, "\n\n".join(faults)


@pytest.mark.parametrize("ban", ["sorted", "np.exp", "lu.RegressionProblem"])
@pytest.mark.parametrize("place", ["without=[", "library = ["])
def test_a_master_that_bans_what_cannot_be_watched_is_refused(ban, place, tmp_path):
    text = (ROOT / "instructor" / "01-knn.ipynb").read_text(encoding="utf-8")
    (tmp_path / "01.ipynb").write_text(text.replace(place, f"{place}{ban}, "), encoding="utf-8")
    with pytest.raises(ValueError, match=f"`without` cannot ban {ban.split('.')[-1]}"):
        load_master(tmp_path / "01.ipynb")
