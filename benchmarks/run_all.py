"""Run All of each chapter in a new kernel, in floors. Only the cells' time is counted.

python -m benchmarks.run_all [CHAPTER ...] [--cells N]
"""

import argparse
import statistics
from pathlib import Path

import nbformat

from .floors import floor_seconds, time_cells

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"
CHAPTERS = {int(path.name[:2]): path for path in sorted(NOTEBOOKS.glob("[0-9][0-9]-*.ipynb"))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", type=int, metavar="CHAPTER", help="by default, all")
    parser.add_argument("--cells", type=int, default=3, help="how many of the slowest to list")
    given = parser.parse_args()
    if unknown := set(given.chapters) - set(CHAPTERS):
        parser.error(f"There is no chapter {unknown.pop()}. Choose from {list(CHAPTERS)}.")

    floors = {}
    for path in (CHAPTERS[number] for number in given.chapters or CHAPTERS):
        # Measured beside each chapter, so that a machine which slows down affects both alike.
        before = floor_seconds(rounds=1)
        cells = time_cells(nbformat.read(path, 4), NOTEBOOKS)
        floor = (before + floor_seconds(rounds=1)) / 2
        total = sum(seconds for seconds, _ in cells)
        floors[path.stem] = total / floor
        print(f"{path.stem}: {total / floor:.1f} floors ({total:.1f} s, a floor {floor:.2f} s)")
        for seconds, source in sorted(cells, reverse=True)[: given.cells]:
            print(f"  {seconds / floor:5.2f}  {source.splitlines()[0][:80]}", flush=True)
    longest = max(floors, key=floors.__getitem__)
    median = statistics.median(floors.values())
    print(f"Median: {median:.1f} floors. Longest: {floors[longest]:.1f}, {longest}.")


if __name__ == "__main__":
    main()
