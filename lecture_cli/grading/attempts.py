"""Which of a student's attempts counts. Only the instructor may make a change that costs marks."""

from lecture_cli.grading.gradebook import Gradebook, Record, Row


def loss(old: Record, new: Record) -> str:
    """Say what would be lost if `new` took the place of `old`, or return "" if nothing would."""
    if old.score is not None:
        if new.score is None:
            return f"it needs review, as {new.review_reason}"
        if round(new.score, 6) < round(old.score, 6):
            return f"it scores {new.score:g}, not {old.score:g}"
    dropped = [label for label in _written(old) if label not in _written(new)]
    return f"it has no written answer to {', '.join(dropped)}" if dropped else ""


def objection(old: Record, new: Record) -> str:
    """Say why one attempt may not displace another, or return "" if it may."""
    if old.chosen:
        return "the instructor chose which counts"
    if new.blank and not old.blank:
        return "it is blank"
    if new.misplaced:
        return new.misplaced
    if old.blank:  # even a file that cannot be read may hold more
        return ""
    if new.late and old.late is False and (new.score, _written(new)) == (old.score, _written(old)):
        return "it is late, and adds nothing"
    return loss(old, new)


def oldest_first(attempts: list[Record]) -> list[Record]:
    """Downloads may be graded in any order, so go by the system's own order where it shows one."""
    replaced = {digest for attempt in attempts for digest in attempt.replaced_digests}
    attempts = sorted(attempts, key=lambda x: x.hand_in_digest not in replaced)
    places = [i for i, x in enumerate(attempts) if x.time and not x.misplaced]
    for place, attempt in zip(places, sorted((attempts[i] for i in places), key=lambda x: x.time)):
        attempts[place] = attempt
    return attempts


def settle(book: Gradebook, row: Row, seen: set[int]) -> list[str]:
    """Count the newest attempt that costs nothing. Report on the numbers that were just `seen`."""
    attempts = oldest_first(book.attempts_at(row))
    place = {attempt.attempt: i for i, attempt in enumerate(attempts)}
    before = book.records.get(row)
    best = before or attempts[0]
    for attempt in attempts:
        # An older one comes back only if it is better.
        is_rival = place[attempt.attempt] > place[best.attempt] or objection(attempt, best)
        if attempt is not best and is_rival and not objection(best, attempt):
            best = attempt
    count(book, best)

    lines = []
    if before and best is not before:
        lines.append(f"{best.who}: {describe(best)} now counts, in place of {describe(before)}.")
    for other in attempts:
        if other is not best and other is not before and other.attempt in seen:
            is_later = place[other.attempt] > place[best.attempt]
            reason = objection(best, other) if is_later or best.chosen else "it is older"
            name = f"attempt {other.attempt} ({other.file!r})" if other.file else "the new hand-in"
            lines.append(f"{best.who}: kept {describe(best)}, not {name}: {printable(reason)}.")
    return lines


def count(book: Gradebook, record: Record) -> None:
    """Make an attempt the one that counts, with a note on what became of the others."""
    attempts = oldest_first(book.attempts_at(record.row))
    place = [attempt.attempt for attempt in attempts].index(record.attempt)
    notes = []
    for earlier in attempts[:place][-1:]:
        outcome = "needed review" if earlier.review_reason else f"scored {earlier.score:g}"
        notes.append(f"this counts in place of an earlier hand-in, which {outcome}")
    for later in attempts[place + 1 :][-1:]:
        notes.append(f"a later hand-in does not count: {objection(record, later)}")
    if notes or not record.replaced_digests:
        record.replaces = "; ".join(notes)
    book.save(record, book.content(record))


def describe(record: Record) -> str:
    outcome = (
        "needs review" if record.review_reason else f"{record.score:g} of {record.points(False):g}"
    )
    return f"attempt {record.attempt} ({'blank' if record.blank else outcome})"


def printable(text: str) -> str:
    """Keep a control character in a file's name from reaching the terminal."""
    return "".join(x if x.isprintable() else ascii(x)[1:-1] for x in text)


def _written(record: Record) -> dict[str, str]:
    return {x.label: x.answer for x in record.results if x.written and x.answer and x.points}
