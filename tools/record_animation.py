"""Record the README's animation: chapter 4's explorer, at work in real JupyterLab."""

import io
from pathlib import Path

from PIL import Image

from . import lab

ANIMATION = Path(__file__).resolve().parents[1] / "docs" / "explorer.gif"
KS = [1, 2, 3, 4, 5, 7, 9, 12, 15, 19, 24, 30, 37, 45, 55, 67, 82, 100]


def main() -> None:
    frames = []
    with lab.jupyterlab(lab.CHAPTERS) as open_notebook:
        page = open_notebook("04-classification-error.ipynb")
        lab.run_all(page)
        slider = next(s for s, *_ in lab.sliders(page) if "Bayes boundary" in s.picture("alt"))
        explorer = slider.cell.evaluate_handle("cell => cell.querySelector('.lu-explorer')")
        slider.focus()
        for k in KS:
            while (now := slider.room()[0] + 1) != k:
                slider.press("ArrowRight" if now < k else "ArrowLeft")
            box = explorer.evaluate("explorer => explorer.getBoundingClientRect().toJSON()")
            # A margin on the left, and no spare line under the numbers.
            box |= {"x": box["x"] - 10, "y": box["y"] + 3, "width": 920}
            shot = page.screenshot(clip=box | {"height": box["height"] - 20})
            frames.append(Image.open(io.BytesIO(shot)).convert("RGB"))
    # One palette for all, so that only the parts that move are stored again.
    palette = frames[len(frames) // 2].quantize(255)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    pauses = [1200, *[260] * (len(rest) - 1), 1200]
    first.save(ANIMATION, save_all=True, append_images=rest, duration=pauses, loop=0)
    print(f"{ANIMATION.name}: {ANIMATION.stat().st_size / 1e3:.0f} kB")


if __name__ == "__main__":
    main()
