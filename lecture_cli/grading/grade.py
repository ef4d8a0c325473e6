"""`lecture grade`: from a download of hand-ins to a gradebook."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from lecture_cli.grading.downloads import read_download
from lecture_cli.grading.find_hand_ins import UNKNOWN, HandIn
from lecture_cli.grading.gradebook import Gradebook, opened
from lecture_cli.grading.inventory import account_for
from lecture_cli.grading.planning import Job, Plan, content_of
from lecture_cli.grading.records import Record
from lecture_cli.grading.refresh import read_marks, refresh
from lecture_cli.grading.regrading import keep_marks, loss
from lecture_cli.grading.running import Limits, NeedsReview, run
from lecture_cli.grading.which_attempt_counts import printable, set_aside, settle
from lecture_cli.grading.written_marks import Sheet
from lecture_cli.masters import Master

OF_A_RUN = ["results", "review_reason", "confirmable", "repairs", "last_attempt_counts"]
OF_A_RUN += ["master_digest", "settings_digest"]


def grade(
    download: Path,
    out: Path,
    masters: dict[str, Master],
    limits: Limits,
    jobs: int,
    accept_lower: bool = False,
    new_sheet: bool = False,
    id_pattern: re.Pattern[str] | None = None,
    runners: Mapping[str, Callable[..., dict]] = {},
) -> None:
    """`runners` has what to call in place of `running.run`, for an assignment that is not tests."""
    if out.resolve().is_relative_to(download.resolve()):
        raise ValueError(f"{out} is inside {download}, which is never changed. Use another --out.")
    # Before the lock is taken, so that a wrong folder is refused with nothing written in it.
    found = read_download(download, masters, id_pattern)
    Gradebook(out)
    with opened(out) as book:
        sheet = read_marks(book, new_sheet)  # a fault in it should show before the long wait
        new_sheet = not sheet.path.exists()
        plan = Plan(found, masters, book, limits)
        entries = _Entries(book, plan, sheet, accept_lower)
        try:
            entries.run_all(limits, jobs, runners)
        finally:
            for line in [*found.notes, *dict.fromkeys(plan.notes), *sorted(entries.lines)]:
                print(line)
        if entries.lines:
            print(f"Every attempt is kept. To see them or choose another: lecture attempts {out}")
        _remove_placeholders(book, plan)
        account_for(found, plan.origins, book)
        # The marks are read again, since marking may have gone on meanwhile.
        sheet, tally = refresh(book, new_sheet)
        _warn(book)
    print(tally)
    print(f"The grades are in {out / 'grades.csv'}.")
    if sheet.answers():
        print(f"Read written answers in {out / 'marking.html'}, and mark them in {sheet.path}.")


class _Entries:
    """Enters each attempt as it is finished, so that an interrupted run loses nothing."""

    def __init__(self, book: Gradebook, plan: Plan, sheet: Sheet, accept_lower: bool) -> None:
        self.book, self.plan, self.sheet, self.accept_lower = book, plan, sheet, accept_lower
        self.waiting = Counter(record.row for record, _ in plan.jobs)
        self.lines: list[str] = []

    def run_all(self, limits: Limits, jobs: int, runners: Mapping[str, Callable]) -> None:
        stop, running, masters = threading.Event(), [], self.plan.masters

        def score(record: Record, hand_in: HandIn) -> Job:
            assert hand_in.work is not None
            try:
                files = {x: (self.book.files / y).read_bytes() for x, y in record.files.items()}
                work, master = replace(hand_in.work, files=files), masters[record.assignment]
                job, own = (work, master, limits, stop), runners.get(master.name)
                outcomes = own(*job, record) if own else run(*job)
            except NeedsReview as error:
                record.review_reason = str(error)
            except Exception as error:  # whatever one hand-in does, the class goes on
                record.review_reason = f"it could not be run ({type(error).__name__}: {error})"
            else:
                for result in (x for x in record.results if not x.written):
                    vars(result).update(vars(outcomes[result.label]))
            return record, hand_in

        # Threads suffice, as they only wait: each student's code runs in its own process.
        pool = ThreadPoolExecutor(jobs)
        try:
            for record, hand_in in self.plan.jobs:
                if record.review_reason or all(
                    x.written or x.score is not None for x in record.results
                ):
                    self.enter(record, hand_in)
                else:
                    running.append(pool.submit(score, record, hand_in))
            finished, count = as_completed(running), len(running)
            for future in tqdm(finished, "Grading", count, unit="hand-in", disable=not count):
                self.enter(*future.result())
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)

    def enter(self, record: Record, hand_in: HandIn) -> None:
        old = self.book.attempts.get(record.row, {}).get(record.attempt)
        if old:
            keep_marks(old, record, self.sheet)
            self.book.apply_rulings(record)
        if old and (cost := loss(old, record, self.sheet)):
            if record.review_reason or not self.accept_lower:
                # Keep the old results, with what is newly known about the file.
                record = replace(
                    record, regrade_loss=cost, **{x: getattr(old, x) for x in OF_A_RUN}
                )
            elif self.book.records.get(old.row) is old:
                tqdm.write(f"Accepted the lower result for {record.who}: {cost}.")
        reason = "; ".join(filter(None, [hand_in.leak, *(x.review_reason for x in record.results)]))
        if reason not in ("", record.confirmed) and not (
            record.review_reason or record.regrade_loss
        ):
            record.review_reason, record.confirmable = reason, True
        self.book.keep(record, content_of(record, hand_in))
        self.waiting[record.row] -= 1
        if not self.waiting[record.row]:
            self.lines += settle(self.book, self.sheet, record.row, self.plan.seen[record.row])


def _remove_placeholders(book: Gradebook, plan: Plan) -> None:
    """A row that shows no assignment has served its turn once that student hands one in."""
    for student, _ in plan.rows:
        record = book.records.get((student, UNKNOWN))
        if record and record.row not in plan.rows:
            book.remove(record)
            print(f"Took out the row {record.who}, which said: {printable(record.review_reason)}.")


def _warn(book: Gradebook) -> None:
    losses, records = [], book.in_order()
    for record in records:
        for line in set_aside(book, record):
            print(f"{record.who}: {line}.")
        if record.needs_review:
            print(f"Needs review: {record.who}: {record.review_reason!r}")
        elif record.regrade_loss:
            losses.append(f"  {record.who}: {printable(record.regrade_loss)}")
        elif slow := ", ".join(x.label for x in record.results if x.timed_out):
            print(f"Ran out of time, and is run again next time: {record.who}: {slow}")
    if any(x.confirmable and x.needs_review for y in records for x in book.attempts_at(y.row)):
        print("Read each in hand-ins/. Grade a mended copy, or let its scores stand with:")
        print(f"  lecture attempts {book.root} --assignment NAME --student ID --confirm")
    if losses:
        print("Kept the earlier scores of these, as grading them again would cost marks:")
        print(*losses, sep="\n")
        print("To take a lower score, grade that download again with --accept-lower.")
