"""An instructor's own questions. They lie beside the masters, so students never get them."""

from collections.abc import Sequence

import numpy as np

from lecture_cli.course import Course
from lecture_cli.quiz.items import items_of
from lecture_utils.quizzes.format import Question, Variant
from lecture_utils.quizzes.variants import (
    BANK,
    bank,
    draw,
    question_files,
    read_questions,
    substance,
)

TRIES = 200
VERSIONS = 4


def all_questions(course: Course) -> list[Question]:
    return read_questions(question_files(course.masters / "quizzes"), bank())


def faults(course: Course) -> list[str]:
    """Try each of the instructor's questions, and return a sentence for each fault."""
    ours = sorted(BANK.glob("ch[0-9][0-9]_*.py"))  # the test suite tries these
    shared = [path for path in question_files(BANK) if path not in ours]
    known, found = read_questions(ours), []
    for path in shared + question_files(course.masters / "quizzes"):
        try:
            before, known = known, read_questions([path], known)
        except ValueError as error:
            found.append(str(error))
            continue
        found += [f"{path}: {x}" for each in known if each not in before for x in faults_of(each)]
    return found


def faults_of(question: Question) -> list[str]:
    try:
        variants = [draw(question, np.random.default_rng(seed)) for seed in range(TRIES)]
        items_of(question, 0, VERSIONS)
        return faults_among(question, variants)
    except ValueError as error:
        return [str(error)]


def faults_among(question: Question, variants: Sequence[Variant]) -> list[str]:
    """`variants` are those of the seeds 0, 1, 2 and so on."""
    again = [draw(question, np.random.default_rng(seed)) for seed in range(TRIES // 10)]
    digests, found = [*map(substance, variants)], []
    if any(digest != substance(each) for digest, each in zip(digests, again)):
        found.append("gives different variants from one seed. Draw only from its `rng`.")
    if len({_right_answer(each) for each in variants}) == 1:
        found.append("has the same right answer in every variant.")
    if len(set(zip(digests, map(_right_answer, variants)))) > len(set(digests)):
        found.append("has variants that look the same but have different answers.")
    if not all(each.text and each.explanation for each in variants):
        found.append("needs both a text and an explanation.")
    return [f"Quiz question {question.id} {fault}" for fault in found]


def _right_answer(variant: Variant) -> str:
    return next((c.text for c in variant.choices if c.why_wrong is None), variant.answer)
