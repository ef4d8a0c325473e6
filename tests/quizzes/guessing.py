"""Ways to answer without understanding, and how often each is right."""

import re
from collections import Counter
from itertools import islice

import numpy as np

from lecture_utils.quizzes.variants import ON_THE_SITE, practice_variants

from .reading import NUMBER

LUCK = 0.12  # about four standard errors of a share of 200
PRACTICE = "the wording seen in practice"


def right_choice(variant):
    (text,) = [each.text for each in variant.choices if each.why_wrong is None]
    return text


def wording(text):
    return re.sub(NUMBER, "#", text)


def success_rates(question, drawn):
    """Return the share of the `drawn` multiple-choice variants that each guess gets right."""
    common = Counter(wording(right_choice(each)) for each in drawn)
    practised = islice(practice_variants(question), ON_THE_SITE)
    seen = {(wording(each.text), wording(right_choice(each))) for each in practised}
    scores = {
        "the wording that is most often right": lambda _, text: common[wording(text)],
        PRACTICE: lambda asked, text: (asked, wording(text)) in seen,
        "longest": lambda _, text: len(text),
        "shortest": lambda _, text: -len(text),
    }
    rates = dict.fromkeys(scores, 0)
    for variant in drawn:
        asked, right = wording(variant.text), right_choice(variant)
        for name, score in scores.items():
            marks = {each.text: score(asked, each.text) for each in variant.choices}
            best = [text for text, mark in marks.items() if mark == max(marks.values())]
            rates[name] += (right in best) / len(best) / len(drawn)
    rates["place"] = _top_share(each.answer for each in drawn)
    rates["the same answer"] = _top_share(map(right_choice, drawn))
    if all(re.fullmatch(f"(.* = )?{NUMBER}", each.text) for each in drawn[0].choices):
        rates["rank by size"] = _top_share(map(_rank, drawn))
    return rates


def giveaways(question, drawn):
    """Return the guesses that do clearly better than chance."""
    if not drawn[0].choices:
        return ["the same answer"] * (_top_share(each.answer for each in drawn) > 1 / 4 + LUCK)
    chance = np.mean([1 / len(each.choices) for each in drawn])
    # Words such as "ridge" rightly rule out some choices, and practice may teach that.
    found = [
        name
        for name, rate in success_rates(question, drawn).items()
        if rate > chance + LUCK * (1.5 if name == PRACTICE else 1)
    ]
    offered = {wording(each.text) for variant in drawn for each in variant.choices}
    if offered - {wording(right_choice(each)) for each in drawn}:
        found.append("a choice that is never right")
    return found


def _top_share(answers):
    counts = Counter(answers)
    return max(counts.values()) / counts.total()


def _rank(variant):
    sizes = {each.text: float(each.text.split()[-1]) for each in variant.choices}
    return sorted(sizes, key=sizes.get).index(right_choice(variant))
