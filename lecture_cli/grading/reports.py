"""Write the grades and the pages for the class, the marker and each student, from the records."""

import io
import re
from collections import Counter, defaultdict
from functools import partial
from itertools import accumulate
from textwrap import shorten
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup, escape

from lecture_cli.files import write_csv, write_file
from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.pasted_pictures import Pasted
from lecture_cli.grading.penalties import percent
from lecture_cli.grading.records import Record, Result, add_up
from lecture_cli.grading.similarity import alike
from lecture_cli.grading.typesetting import typeset
from lecture_cli.grading.written_marks import Answer, Sheet
from lecture_utils.checks import BLANK, RIGHT, WRONG

GRADES = ["student", "assignment", "score", "max_score", "status", "note"]
GRADES += ["written_score", "written_max_score", "total", "max_total", "late"]
QUESTIONS = ["student", "assignment", "question", "kind", "score", "max_score"]
CODE = re.compile("`([^`]+)`")
PAGES = Environment(loader=PackageLoader("lecture_cli.grading"), autoescape=True, trim_blocks=True)
PAGES.filters["number"] = "{:g}".format
PAGES.filters["typeset"] = typeset
PAGES.filters["hint"] = lambda text: Markup(CODE.sub(r"<code>\1</code>", str(escape(text))))


def write_reports(book: Gradebook, sheet: Sheet) -> str:
    """Write every file that follows from the records, and return a tally."""
    records = book.in_order()
    grades = [grade_of(record, sheet) for record in records]
    write_csv(book.root / "grades.csv", GRADES, grades)
    scores = [(record, x, sheet.mark(record, x)) for record in records for x in record.results]
    rows = [
        (r.student, r.assignment, f"Q{x.label}", "written" if x.written else "coded", s, x.points)
        for r, x, s in scores
    ]
    write_csv(book.root / "questions.csv", QUESTIONS, [dict(zip(QUESTIONS, row)) for row in rows])
    pasted = Pasted(book)
    for record in records:
        write_file(book.path("feedback", record, ".html"), feedback_page(book, record, sheet))
    written = _by_written_question(sheet.answers())
    values = {"written": written, "book": book, "sheet": sheet, "pasted": pasted}
    write_file(book.root / "marking.html", _render("marking.html", **values, partial=partial))
    pasted.remove_unused()

    statuses = Counter(record.status for record in records)
    tally = ", ".join(
        f"{status}: {statuses[status]}" for status in ("graded", "repaired", "needs review")
    )
    unmarked = sum(bool(x.answer) and sheet.mark(r, x) is None for r, x in sheet.wanted.values())
    tally = f"Hand-ins {tally}. Written answers to mark: {unmarked}."
    questions = _by_question(scores)
    review = [record for record in records if record.needs_review]
    write_file(book.root / "summary.png", _plot(questions))
    same = alike(records)
    page = _render("summary.html", tally=tally, review=review, questions=questions, alike=same)
    write_file(book.root / "summary.html", page)
    return (
        f"In the whole gradebook:\n{tally}"
        + "\nSome hand-ins are unusually alike: see summary.html." * bool(same)
    )


def feedback_page(book: Gradebook, record: Record, sheet: Sheet, total: str = "") -> bytes:
    """Return the page to hand back, which needs no other file. `total` is the grade as exported."""
    values = {"record": record, "grade": grade_of(record, sheet), "sheet": sheet, "total": total}
    locate = partial(Pasted(book).embedded, record)
    return _render("feedback.html", **values, advice=advice, locate=locate)


def _by_written_question(answers: list[Answer]) -> list[list[Answer]]:
    """Group the answers to each written question, with the latest assignment first."""
    groups = defaultdict(list)
    for record, result in sorted(answers, key=lambda x: x[0].assignment, reverse=True):
        groups[record.assignment, result.label].append((record, result))
    return list(groups.values())


def grade_of(record: Record, sheet: Sheet) -> dict[str, Any]:
    marks = [sheet.mark(record, result) for result in record.results if result.written]
    notes = record.notes
    if record.is_late and record.penalty:
        notes.append(f"late, so an export takes {percent(record.penalty)} off the total")
    grade = {"student": record.student, "assignment": record.assignment, "score": record.score}
    grade |= {"status": record.status, "note": "; ".join(notes)}
    late = "excused" if record.excused else "yes"
    grade["late"] = {True: late, False: "no", None: ""}[record.late]
    if not record.results:  # nothing showed which assignment it is
        return grade
    return grade | {
        "max_score": record.points(written=False),
        "written_score": _total(marks),
        "written_max_score": record.points(written=True),
        "total": _total([record.score, *marks]),
        "max_total": record.max_total,
    }


def _total(scores: list[float | None]) -> float | None:
    """A total with a part missing is left blank, so that it cannot pass for a final one."""
    return None if None in scores else add_up(score or 0 for score in scores)


def advice(result: Result) -> str:
    """Explain a score from the visible check alone: a hidden test's error would show the test."""
    if result.adjusted is not None:
        return f"Your instructor set this mark: {result.why}"
    if result.remark or not result.points:  # an optional question's score shows nothing
        return result.remark or result.verdict
    if result.score == result.points:
        return f"{RIGHT} Correct."
    if result.timed_out:
        return f"{WRONG} Your code ran out of time. Look for a loop that never ends."
    if result.errors and result.verdict.startswith(BLANK):
        return f"{WRONG} Your code stopped before it gave an answer."
    if result.verdict.startswith(RIGHT):
        return f"{WRONG} This passes the check in your notebook, but not on other inputs."
    return result.verdict or f"{WRONG} This did not pass the tests."


def _by_question(scores: list[tuple[Record, Result, float | None]]) -> list[dict[str, Any]]:
    """Sum up each question, with the latest assignment first and its worst question first."""
    # Until marking begins, the only scores of a written question are the zeros of the blanks.
    answered = [((r.assignment, x.label), s) for r, x, s in scores if x.written and x.answer]
    unmarked = {key for key, _ in answered} - {key for key, s in answered if s is not None}
    groups = defaultdict(list)
    for record, result, score in scores:
        if (
            score is not None
            and result.points
            and (record.assignment, result.label) not in unmarked
        ):
            groups[record.assignment, tuple(map(int, result.label.split(".")))].append(
                (result, score)
            )
    rows = []
    for (assignment, _), group in sorted(groups.items()):
        lost = [x for x, s in group if s < x.points and x.adjusted is None]
        hints = Counter(advice(x) for x in lost if not (x.written or x.remark))
        first = group[0][0]
        rows.append(
            {
                "assignment": assignment,
                "name": f"{first.label} {first.title}{' (written)' if first.written else ''}",
                "percent": 100 * sum(score / x.points for x, score in group) / len(group),
                "count": len(group),
                "hint": "".join(f"{hint[2:]} (×{n})" for hint, n in hints.most_common(1)),
            }
        )
    return sorted(rows, key=lambda row: (row["assignment"], -row["percent"]), reverse=True)


def _plot(ranked: list[dict[str, Any]]) -> bytes:
    from matplotlib.figure import Figure  # here, to leave its memory to the hand-ins until now

    gaps = accumulate(
        a["assignment"] != b["assignment"] for a, b in zip(ranked[:1] + ranked, ranked)
    )
    places = [i + gap for i, gap in enumerate(gaps)]
    height = max(places, default=0) + 1
    fig = Figure((9, 1.3 + 0.28 * height), dpi=110, layout="constrained")
    ax = fig.add_subplot(xlim=(0, 100), xlabel="Share of the points that the class earned (%)")
    ax.set_title("Each assignment's questions, the worst answered first", loc="left")
    bars = ax.barh(places, [row["percent"] for row in ranked], color="#0173b2")
    ax.bar_label(bars, [f"{row['percent']:.0f}% (n = {row['count']})" for row in ranked], padding=4)
    ax.set_yticks(places, [shorten(row["name"], 60) for row in ranked], parse_math=False)
    ax.set_ylim(height - 0.4, -0.6)
    ax.spines[["top", "right"]].set_visible(False)
    png = io.BytesIO()
    fig.savefig(png, format="png")
    return png.getvalue()


def _render(template: str, **values: Any) -> bytes:
    return PAGES.get_template(template).render(values).encode(errors="replace")
