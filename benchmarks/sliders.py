"""Key press to new picture in real JupyterLab, for every slider, on values not seen before.

The peer is `usual_slider.py`. It is timed again beside each explorer, so that a machine which
slows down affects both alike. An explorer's first slider is the one held to the target; a later
one may start a new simulation.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import nbformat

from tools import lab

PRESSES = 10


def unseen_times(slider: lab.Slider) -> list[float]:
    """Time steps to the right, then to the left if the slider is short. End at the start."""
    slider.focus()
    times: list[float] = []
    for room, out, back in zip(slider.room()[::-1], ["Right", "Left"], ["Left", "Right"]):
        steps = min(room, PRESSES - len(times))
        times += [slider.press(f"Arrow{out}") for _ in range(steps)]
        for _ in range(steps):
            slider.press(f"Arrow{back}")
    return times


def peer_time(slider: lab.Slider) -> float:
    slider.focus()  # the peer remembers nothing, so its values may repeat
    keys = ["ArrowRight", "ArrowLeft"] * (PRESSES // 2)
    return statistics.median(slider.press(key) for key in keys)


def main(*prefixes: str) -> None:
    chapters = [path for path in lab.CHAPTERS if path.name.startswith(prefixes or "")]
    cell = nbformat.v4.new_code_cell(Path(__file__).with_name("usual_slider.py").read_text())
    peer_notebook = nbformat.read(chapters[0], as_version=4)
    peer_notebook.cells = [cell]
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        nbformat.write(peer_notebook, Path(folder, "peer.ipynb"))
        with lab.jupyterlab([*chapters, Path(folder, "peer.ipynb")]) as open_notebook:
            peer_page = open_notebook("peer.ipynb")
            lab.run_all(peer_page)
            ((peer,),) = lab.sliders(peer_page)
            for chapter in chapters:
                page = open_notebook(chapter.name)
                lab.run_all(page)
                for first, *later in lab.sliders(page):
                    theirs, ours = peer_time(peer), statistics.median(unseen_times(first))
                    ratios.append(theirs / ours)
                    slowest = [f"{s.label} at most {max(unseen_times(s)):.0f} ms" for s in later]
                    timing = f"{ratios[-1]:.1f}× ({ours:.0f} ms against {theirs:.0f})"
                    print(f"{chapter.stem}, {first.label}: {timing}", *slowest, sep="; ")
                lab.close(page)
    print(
        f"{len(ratios)} explorers: median {statistics.median(ratios):.1f}× the speed of the usual "
        f"slider, least {min(ratios):.1f}×"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
