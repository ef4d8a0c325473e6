"""Which questions a quiz has."""

from collections.abc import Sequence

import numpy as np

from lecture_utils.quizzes.format import Question
from lecture_utils.quizzes.variants import draw


def choose(
    bank: Sequence[Question],
    chapters: Sequence[int] | None,
    ids: Sequence[str] | None,
    taught: Sequence[int],
) -> list[Question]:
    known, by_id = sorted({each.chapter for each in bank}), {each.id: each for each in bank}
    for chapter in chapters or ():
        if chapter not in known:
            listed = ", ".join(map(str, known))
            raise ValueError(f"Chapter {chapter} has no questions. These have: {listed}.")
    for id in ids or ():
        if id not in by_id:
            raise ValueError(f"There is no question {id!r}. `lecture quiz --list` shows them all.")
        if chapters and by_id[id].chapter not in chapters:
            raise ValueError(f"Question {id} is not in those chapters. Give only --questions.")
    if ids:
        return [by_id[id] for id in ids]
    order = dict.fromkeys(chapters or taught)
    chosen = [each for chapter in order for each in bank if each.chapter == chapter]
    if not chosen:
        raise ValueError("No chapter in course.toml has questions. Give --chapters or --questions.")
    return chosen


def listing(questions: Sequence[Question]) -> str:
    lines = [f"{'id':6}{'minutes':9}{'answer':16}title"]
    for each in questions:
        variant = draw(each, np.random.default_rng(0))
        kind = ("choice" if variant.choices else "number") + ", figure" * bool(variant.figure)
        lines.append(f"{each.id:6}{each.minutes:<9}{kind:16}{each.title}")
    return "\n".join([*lines, f"In all: {summary(questions)}."])


def summary(questions: Sequence[Question]) -> str:
    count, minutes = len(questions), sum(each.minutes for each in questions)
    return f"{count} question{'s' * (count != 1)}, about {minutes} minute{'s' * (minutes != 1)}"
