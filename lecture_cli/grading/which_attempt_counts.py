"""Which of a student's attempts counts: the one with the best total, after any late penalty.

An answer that is not marked yet, or is under review, is taken at its full points. So an attempt
that could still be the best counts for now, and has no total until a person has looked at it.
"""

from collections.abc import Collection

from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.records import Record, Row, add_up
from lecture_cli.grading.written_marks import Sheet


def contenders(attempts: list[Record], sheet: Sheet) -> list[Record]:
    """List the attempt that counts, and then any that may count once the marking is done."""
    attempts = _eligible(oldest_first(attempts))
    scored = [x for x in attempts if not x.needs_review]
    if not scored or attempts[-1].chosen or any(x.last_attempt_counts for x in attempts):
        return attempts[-1:]
    any_late = any(x.is_late for x in attempts)
    on_time = {key for x in attempts if not x.is_late for key in _unmarked(x, sheet)}

    def rank(record: Record, hopeful: bool) -> tuple[float, bool, bool, int]:
        # Beside a late upload, one of unknown date may have been late as well.
        is_late = record.is_late or (any_late and record.late is None and not record.excused)
        is_spared = record.penalty and any_late and not is_late
        is_open = hopeful and (is_spared or not record.superseded)
        unmarked = _unmarked(record, sheet) if is_open else {}
        marks = [sheet.mark(record, x) or 0 for x in record.results]
        total = add_up([*marks, *unmarked.values()]) * (1 - record.penalty * is_late)
        # A late upload that adds nothing does not make the work late.
        wins_ties = not is_late or bool(unmarked.keys() - on_time)
        return round(total, 6), not record.needs_review, wins_ties, attempts.index(record)

    sure = max(rank(x, hopeful=False) for x in scored)
    rivals = [
        x
        for x in attempts
        if (x in scored or _is_open(x, scored[-1], attempts)) and rank(x, hopeful=True) >= sure
    ]
    return sorted(rivals, key=lambda x: rank(x, hopeful=True), reverse=True)


def _eligible(attempts: list[Record]) -> list[Record]:
    """Keep the attempts of the best kind. Even a file that cannot be read beats a blank."""

    def kind(x: Record) -> tuple[bool, ...]:
        return x.chosen, not x.misplaced, not x.blank

    best = max(map(kind, attempts))
    return [x for x in attempts if kind(x) == best]


def _unmarked(record: Record, sheet: Sheet) -> dict[tuple[str, str], float]:
    answered = [x for x in record.results if x.answer or not record.needs_review]
    return {(x.label, x.version): x.points for x in answered if sheet.mark(record, x) is None}


def _is_open(reviewed: Record, other: Record, attempts: list[Record]) -> bool:
    """Does its review still matter beside `other`? A file that could not be run gets mended."""
    is_later = attempts.index(reviewed) > attempts.index(other)
    return is_later or (reviewed.confirmable and not reviewed.superseded)


def oldest_first(attempts: list[Record]) -> list[Record]:
    """Downloads may be graded in any order, so go by the system's own order where it shows one."""
    replaced = {digest for attempt in attempts for digest in attempt.replaced_digests}
    attempts = sorted(attempts, key=lambda x: x.hand_in_digest not in replaced)
    places = [i for i, x in enumerate(attempts) if x.time and not x.misplaced]
    for place, attempt in zip(places, sorted((attempts[i] for i in places), key=lambda x: x.time)):
        attempts[place] = attempt
    return attempts


def settle(book: Gradebook, sheet: Sheet, row: Row, seen: Collection[int] = ()) -> list[str]:
    """Store which attempt counts. Report any change, and on the numbers that were just `seen`."""
    attempts, before = oldest_first(book.attempts_at(row)), book.records.get(row)
    best, *rivals = contenders(attempts, sheet)
    place, old_note, notes = attempts.index(best), best.replaces, []
    for earlier in attempts[:place][-1:]:
        outcome = "needed review" if earlier.needs_review else f"scored {earlier.score:g}"
        notes.append(f"this counts in place of an earlier hand-in, which {outcome}")
    for later in (x for x in attempts[place + 1 :][-1:] if x not in rivals):
        notes.append(f"a later hand-in does not count: {_why_not(later, best, sheet)}")
    if notes or not best.replaced_digests:
        best.replaces = "; ".join(notes)
    if seen or best is not before or best.replaces != old_note:
        book.save(best, book.content(best))

    lines = []
    if before and best is not before:
        verb = "may count, once you have looked at it," if rivals else "now counts,"
        lines.append(f"{best.who}: {describe(best)} {verb} in place of {describe(before)}.")
    for other in attempts:
        if other.attempt in seen and other not in (best, before, *rivals):
            name = f"attempt {other.attempt} ({other.file!r})" if other.file else "the new hand-in"
            reason = printable(_why_not(other, best, sheet, attempts.index(other) < place))
            lines.append(f"{best.who}: kept {describe(best)}, not {name}: {reason}.")
    return lines


def _why_not(other: Record, best: Record, sheet: Sheet, is_older: bool = False) -> str:
    reasons = {
        "the instructor chose which counts": best.chosen,
        other.misplaced: other.misplaced,
        "it is blank": other.blank,
        "it is older, and the last attempt counts": best.last_attempt_counts,
        f"it needs review, as {other.review_reason}": other.needs_review,
        "it is late, and its total is no better": other.is_late and not best.is_late,
        "it is older, and its total is no better": is_older,
    }
    if reason := next((reason for reason, applies in reasons.items() if applies), ""):
        return reason
    unmarked = _unmarked(other, sheet)
    most = add_up([*(sheet.mark(other, x) or 0 for x in other.results), *unmarked.values()])
    return f"its total is lower, at {'most ' * bool(unmarked)}{most:g}"


def set_aside(book: Gradebook, record: Record) -> list[str]:
    """Say what a person should look at, as it could change the grade that `record` gives."""
    lines = []
    attempts = oldest_first(book.attempts_at(record.row))
    for other in attempts:
        is_open = other.confirmable or other.misplaced or _is_open(other, record, attempts)
        reason = other.misplaced or other.review_reason * other.needs_review
        if other is not record and reason and is_open and not (other.blank or record.chosen):
            lines.append(f"{describe(other)} does not count: {printable(reason)}")
    for adjustment in book.adjustments.at(record.row):
        if not adjustment.applies_to(record) and (adjustment.question or record.is_late):
            lines.append(f"this adjustment was for other work, and does not apply: {adjustment}")
    return lines


def describe(record: Record) -> str:
    outcome = (
        "needs review" if record.score is None else f"{record.score:g} of {record.points(False):g}"
    )
    return f"attempt {record.attempt} ({'blank' if record.blank else outcome})"


def printable(text: str) -> str:
    """Keep a control character in a file's name from reaching the terminal."""
    return "".join(x if x.isprintable() else ascii(x)[1:-1] for x in text)
