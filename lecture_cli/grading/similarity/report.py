"""The part of the class summary that shows which hand-ins are alike."""

from collections import defaultdict
from itertools import groupby

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from lecture_cli.grading.records import Record, Result
from lecture_cli.grading.similarity.pairs import find_pairs, words

MOST_SHOWN = 40  # pairs of one assignment, side by side. Any others are only named
FEWEST_WORDS = 5  # "I do not know" is the same by nature
PAGES = Environment(loader=PackageLoader("lecture_cli.grading.similarity"), autoescape=True)

Group = list[tuple[Record, Result]]


def alike(records: list[Record]) -> Markup:
    """Return the HTML, which is empty if there is nothing to point out. Records come in order."""
    classes = [list(group) for _, group in groupby(records, key=lambda x: x.assignment)][::-1]
    pairs = [found for found in map(find_pairs, classes) if found]
    same: dict[tuple, Group] = defaultdict(list)
    unique: dict[tuple, dict[str, None]] = defaultdict(dict)
    for record in (x for group in classes for x in group):
        for result in record.results:
            if result.written and len(said := words(result.answer)) >= FEWEST_WORDS:
                same[record.assignment, result.label, *said].append((record, result))
            if result.unique:
                unique[record.assignment, result.unique][record.student] = None
    found = {
        "pairs": pairs,
        "same": [group for group in same.values() if len(group) > 1],
        "shared": {key: students for key, students in unique.items() if len(students) > 1},
    }
    page = PAGES.get_template("alike.html")
    return Markup(page.render(found, most=MOST_SHOWN) if any(found.values()) else "")
