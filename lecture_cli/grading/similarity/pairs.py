"""Find the pairs of hand-ins that are too alike for chance.

An answer becomes a set of phrases: runs of words, or of code without its names and comments. Two
answers match if they share most of their phrases. The chance of a match is estimated from how many
others in the class have that answer too, and from how much of it nobody else wrote.
"""

import ast
import builtins
import keyword
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lecture_cli.grading.records import Record, Result

CODE_RUN, WORD_RUN = 6, 3  # tokens in a phrase
MATCH = {False: 0.85, True: 0.5}  # the share of their phrases that two answers must have in common
HALVING = {False: 5, True: 1}  # rare phrases of code, and of words, that halve the chance
PRIOR = 5  # the rare phrases weigh as much as this many classmates
# A pair is listed if chance would give fewer such pairs than this in the class. The bar is higher
# if only some of their code matches, as there are many ways for some of it to.
ALARMS_IF_ALL, ALARMS_IF_SOME = 0.1, 0.002
FEWEST_PAIRS = 200  # a tiny class shows nothing of what is usual, so it gets no lower bar
KEPT = {*keyword.kwlist, *dir(builtins)}
TOKEN = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'|\.?[^\W\d]\w*|[\d.]+|\S""")


@dataclass(frozen=True)
class Pair:
    records: tuple[Record, Record]
    matches: list[tuple[Result, Result, int]]  # each with how many others have that answer too
    chance: float


def find_pairs(records: Sequence[Record]) -> list[Pair]:
    """List the unusual pairs among one assignment's records, the least likely first."""
    size = len(records)
    results = [{x.label: x for x in record.results if x.answer} for record in records]
    chance, others = np.ones((size, size)), {}
    all_code = np.ones((size, size), bool)
    for label, written in {k: x.written for row in results for k, x in row.items()}.items():
        answers = [phrases(row[label]) if label in row else set() for row in results]
        matched, rare = _compare(answers, MATCH[written])
        others[label] = np.where(matched, matched.astype(float) @ matched - 2, -1)
        by_length = 0.5 ** (rare / HALVING[written])
        is_blank = np.array([not answer for answer in answers])
        all_code &= written | matched | np.outer(is_blank, is_blank)
        answered = max(size - is_blank.sum(), 2)
        chance *= np.where(matched, (others[label] + PRIOR * by_length) / (answered - 2 + PRIOR), 1)
    expected = chance * max(size * (size - 1) / 2, FEWEST_PAIRS)
    is_unusual = expected < np.where(all_code, ALARMS_IF_ALL, ALARMS_IF_SOME)
    pairs = []
    for i, j in zip(*np.nonzero(np.triu(is_unusual, 1))):
        counts = {label: int(x[i, j]) for label, x in others.items() if x[i, j] >= 0}
        matches = [(results[i][label], results[j][label], n) for label, n in counts.items()]
        pairs.append(Pair((records[i], records[j]), matches, chance[i, j]))
    return sorted(pairs, key=lambda pair: pair.chance)


def _compare(answers: list[set], share: float) -> tuple[np.ndarray, np.ndarray]:
    """Return which answers match, and how many phrases each two share, weighted by rarity."""
    holders = Counter(phrase for answer in answers for phrase in answer)
    columns = {x: i for i, x in enumerate(x for x, count in holders.items() if count > 1)}
    has = np.zeros((len(answers), len(columns)), np.float32)
    for row, answer in zip(has, answers):
        row[[columns[x] for x in answer if x in columns]] = 1
    lengths = np.array([len(answer) for answer in answers])
    matched = 2 * (has @ has.T) > share * np.add.outer(lengths, lengths)
    np.fill_diagonal(matched, lengths > 0)
    return matched, ((has / (has.sum(axis=0) - 1)) @ has.T).astype(float)


def phrases(result: Result) -> set[tuple[str, ...]]:
    if result.written:  # quoting the question is no copying
        return _runs(words(result.answer), WORD_RUN) - _runs(words(result.question), WORD_RUN)
    tokens = _tokens(result.answer)
    # With no such sign of work, it is a number, or the blank that was handed out.
    return _runs(tokens, CODE_RUN) if len(set(tokens)) > 7 else set()


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _runs(tokens: list[str], length: int) -> set[tuple[str, ...]]:
    return set(zip(*(tokens[i:] for i in range(length))))


def _tokens(code: str) -> list[str]:
    """Spell code one way, with no comment or text, and with one name for all its own names."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about the student's backslashes
            code = ast.unparse(ast.parse(code))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        pass  # then it is compared as it was typed
    tokens = [x for x in TOKEN.findall(re.sub(r'(?s)""".*?"""', "", code)) if x[0] not in "#\"'"]
    return ["name" if x.isidentifier() and x not in KEPT else x for x in tokens]
