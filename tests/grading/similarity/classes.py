"""Classes to measure the search for copies on: `python -m tests.grading.similarity.classes`."""

import ast
import random
import tomllib
from pathlib import Path

from lecture_cli.grading.records import Record, Result
from lecture_cli.grading.similarity.pairs import find_pairs

STUDENTS = tomllib.loads(Path(__file__).with_name("independent.toml").read_text("utf-8"))["student"]
WRITTEN = "1.7"
CODED = [label for label in STUDENTS[0] if label != WRITTEN]
COPIED = {"all the code": CODED, "1.4 and 1.6": ["1.4", "1.6"], "1.6": ["1.6"], "1.7": [WRITTEN]}


def records(students):
    return [
        Record(
            f"s{i:03}", "01-knn", results=[Result(k, "", 1, k == WRITTEN, v) for k, v in x.items()]
        )
        for i, x in enumerate(students)
    ]


def listed(students):
    pairs = find_pairs(records(students))
    return {tuple(int(x.student[1:]) for x in pair.records) for pair in pairs}


def disguised(label, answer):
    """Rename every variable and add a comment, or change every tenth word."""
    if label == WRITTEN:
        return " ".join("so" if i % 10 == 9 else x for i, x in enumerate(answer.split()))
    tree = ast.parse(answer)
    nodes = list(ast.walk(tree))
    own = {x.id for x in nodes if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)}
    for node in nodes:
        if isinstance(node, ast.Name) and node.id in own:
            node.id = f"my_{node.id}"
    return f"# My own work\n{ast.unparse(tree)}"


def copies_found(labels):
    """Let each student in turn be copied from, by the next, and count the times that it shows."""
    found = 0
    for i, source in enumerate(STUDENTS):
        students, j = list(STUDENTS), (i + 1) % len(STUDENTS)
        students[j] = students[j] | {x: disguised(x, source[x]) for x in labels}
        found += (min(i, j), max(i, j)) in listed(students)
    return found


def main():
    rng = random.Random(0)
    print(f"False alarms among all {len(STUDENTS)}: {len(listed(STUDENTS))} pairs")
    for size in 2, 5, 10:
        alarms = sum(bool(listed(rng.sample(STUDENTS, size))) for _ in range(100))
        print(f"Classes of {size} with a false alarm: {alarms} of 100")
    for size in 30, 100:
        # Each coded answer is drawn anew, so that many are the same by chance.
        mixed = (
            [{x: rng.choice(STUDENTS)[x] for x in CODED} for _ in range(size)] for _ in range(20)
        )
        print(f"False alarms in a mixed class of {size}: {sum(len(listed(x)) for x in mixed) / 20}")
    for name, labels in COPIED.items():
        print(
            f"Disguised copies of {name} that are listed: {copies_found(labels)} of {len(STUDENTS)}"
        )


if __name__ == "__main__":
    main()
