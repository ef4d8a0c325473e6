"""Find the questions, and draw variants of them."""

import functools
import hashlib
import json
import runpy
import traceback
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from .format import Question, Redraw, Rng, Variant

BANK = Path(__file__).with_name("bank")
ON_THE_SITE = 5  # the first practice variants of each question
MOST_REDRAWS = 5000
MOST_REPEATS = 500
TRIES_FOR_ANOTHER_ANSWER = 30  # a question with few variants may have no other left
PRACTICE, EXAM = 0, 1  # separate streams of random numbers


def read_questions(files: Iterable[Path], known: Iterable[Question] = ()) -> list[Question]:
    """Return `known` and the questions that these Python files declare, in order of their ids."""
    found = {each.id: each for each in known}
    for path in files:
        try:
            names = runpy.run_path(str(path))
        except Exception as error:
            raise ValueError(f"{path} cannot be loaded. {_fault(error, str(path))}") from error
        declared = [each for each in names.values() if isinstance(each, Question)]
        if not declared:
            raise ValueError(f"{path} has no function marked with @question.")
        for each in declared:
            if found.setdefault(each.id, each) is not each:
                raise ValueError(f"{path} uses the id {each.id}, which another question has.")
    return sorted(found.values(), key=lambda each: [*map(int, each.id.split("."))])


def question_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!_.]*.py"))


@functools.cache
def bank() -> tuple[Question, ...]:
    return tuple(read_questions(question_files(BANK)))


def draw(question: Question, rng: Rng) -> Variant:
    for _ in range(MOST_REDRAWS):
        try:
            variant = question.make(rng)
        except Redraw:
            continue
        except Exception as error:
            fault = _fault(error, question.make.__code__.co_filename)
            raise ValueError(f"Quiz question {question.id} failed. {fault}") from error
        if not isinstance(variant, Variant):
            raise ValueError(f"Quiz question {question.id} must return number(…) or choice(…).")
        if variant.in_order:
            return variant
        order = rng.permutation(len(variant.choices))
        return replace(variant, choices=tuple(variant.choices[i] for i in order))
    raise ValueError(f"Quiz question {question.id} met require(…) in none of {MOST_REDRAWS} draws.")


def practice_variants(question: Question) -> Iterator[Variant]:
    """Yield different variants, the same for everyone, until the question has no more."""
    return _different(question, [PRACTICE], set())


def exam_variants(question: Question, seed: int, count: int) -> list[Variant]:
    """Return `count` different variants, none of which is on the site."""
    public = set(map(substance, islice(practice_variants(question), ON_THE_SITE)))
    variants = list(islice(_different(question, [EXAM, seed], public), count))
    if len(variants) < count:
        raise ValueError(
            f"Quiz question {question.id} has only {len(variants)} different variants besides the "
            f"{ON_THE_SITE} kept for practice, and {count} are needed. Let it draw more at random."
        )
    return variants


def substance(variant: Variant) -> str:
    """Return a digest of what a student is shown, apart from the order of the choices."""
    panels = [(panel.settings, panel.calls) for panel in variant.figure]
    shown = [variant.text, sorted(each.text for each in variant.choices), panels]
    return hashlib.sha256(json.dumps(shown, default=_array_digest).encode()).hexdigest()


def _array_digest(values: ArrayLike) -> str:
    array = np.asarray(values)
    if array.dtype.hasobject:  # its bytes would be addresses
        return repr(array.tolist())
    return f"{array.shape} {hashlib.sha256(array.tobytes()).hexdigest()}"


def _different(question: Question, stream: list[int], seen: set[str]) -> Iterator[Variant]:
    # Each question has its own generator, so adding one to a paper changes none of the others.
    rng = np.random.default_rng([zlib.crc32(question.id.encode()), *stream])
    repeats, last = 0, None
    while repeats < MOST_REPEATS:
        variant = draw(question, rng)
        repeats += 1
        if last and _same_answer(variant, last) and repeats < TRIES_FOR_ANOTHER_ANSWER:
            continue
        if (digest := substance(variant)) not in seen:
            seen.add(digest)
            repeats, last = 0, variant
            yield variant


def _same_answer(a: Variant, b: Variant) -> bool:
    """Would an answer that is right for one be marked right for the other?"""
    if a.value is None or b.value is None:
        return a.case == b.case
    return abs(a.value - b.value) <= a.tolerance + b.tolerance


def _fault(error: Exception, file: str) -> str:
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
    place = f"Line {lines[-1]} of {Path(file).name}: " if lines else ""
    return f"{place}{type(error).__name__}: {error}"
