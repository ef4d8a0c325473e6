"""Grade the same file again, as after an edit of its assignment, and lose no mark by it."""

from lecture_cli.grading.records import Record
from lecture_cli.grading.written_marks import Sheet


def keep_marks(old: Record, new: Record, sheet: Sheet) -> None:
    """An edit may change which cells are taken for an answer, though the student changed none."""
    before = {result.label: result for result in old.results}
    for was, result in ((before[x.label], x) for x in new.results if x.label in before):
        is_marked = was.adjusted is not None or (was.written and sheet.text(old, was, "mark"))
        if is_marked and was.version != result.version:
            result.marked_as = was.version


def loss(old: Record, new: Record, sheet: Sheet) -> str:
    """Say what would be lost if `new` took the place of `old`, or return "" if nothing would."""
    before, now = ({x.label: x for x in record.results if x.points} for record in (old, new))
    if old.score is not None:
        if new.score is None:
            return f"it needs review, as {new.review_reason}"
        if new.score < old.score:
            return f"it scores {new.score:g}, not {old.score:g}"
    for label, was in before.items():
        if was.written and was.answer and not (label in now and now[label].answer):
            return f"it has no written answer to {label}"
        # A run's scores follow the question's points. A person's marks do not.
        mark = sheet.mark(old, was) if was.written or was.adjusted is not None else 0
        worth = now[label].points if label in now else 0
        if mark and mark > worth:
            return f"question {label} is worth {worth:g}, below its mark of {mark:g}"
        if mark and worth > was.points:
            return (
                f"its {mark:g} for question {label} would be out of {worth:g}, not {was.points:g}"
            )
    # The same points out of a greater total are a lower grade.
    added = [label for label, x in now.items() if label not in before and not x.answer]
    if added and old.score is not None:
        return f"it would get 0 for {', '.join(added)}, which was added since it was graded"
    return ""
