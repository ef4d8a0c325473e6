"""Turn recorded outputs into HTML, and keep the files that it points to."""

import base64
import io
import json
from collections.abc import Callable
from pathlib import Path

import nbformat
from markupsafe import Markup
from nbformat import NotebookNode
from PIL import Image

from lecture_cli.files import digest
from lecture_cli.site.outputs import EXPLORER, FORM, QUIZ, SLIDE, TILES
from lecture_cli.site.templating import TEMPLATES
from lecture_utils.quizzes.notebook import quiz_script, quiz_style


class Figures:
    """Pages, slides and handouts share these `assets`, which go into the site as they are."""

    def __init__(self) -> None:
        self.assets: dict[str, bytes] = {}

    def outputs(self, cell: NotebookNode, notebook: str, root: str) -> list[NotebookNode]:
        """Return the outputs of a cell of `notebook`, for a page from which `root` leads up."""
        macros = vars(TEMPLATES.get_template("outputs.html").make_module({"root": root}))
        bundles = [output.get("data", {}) for output in cell.outputs]
        tiles = [bundle.get(TILES) for bundle in bundles[1:]] + [None]  # each follows its picture
        shown = []
        for output, data, its_tiles in zip(cell.outputs, bundles, tiles):
            if EXPLORER in data:
                number = cell.metadata.get("explorer_number")
                text = self._explorer(macros["explorer"], data[EXPLORER], number)
            elif FORM in data:
                text = macros["form"](notebook, map(Markup, data[FORM]["messages"]))
            elif QUIZ in data:
                text = self._quiz(macros["quiz"], data[QUIZ]["cards"])
            elif "image/png" in data:
                width = output.metadata.get("image/png", {}).get("width")
                picture = self.picture(data["image/png"], data.get("text/plain", ""), width)
                narrow = its_tiles and "png" in its_tiles and self.picture(its_tiles["png"], "")
                text = macros["still"](picture, its_tiles, narrow)
            else:
                # A finished progress bar leaves an empty output behind.
                if not data.keys() & {TILES, SLIDE} and data != {"text/html": ""}:
                    shown.append(output)
                continue
            shown.append(nbformat.v4.new_output("display_data", {"text/html": str(text)}))
        return shown

    def slide_outputs(self, cell: NotebookNode, notebook: str) -> list[NotebookNode]:
        """Return a cell's outputs, with each figure in its layout for a slide if it has one."""
        outputs: list[NotebookNode] = []
        for output in cell.outputs:
            data = output.get("data", {})
            if SLIDE in data:
                usual = outputs.pop().data
                png = usual[EXPLORER]["png"] if EXPLORER in usual else usual["image/png"]
                output = nbformat.from_dict({"data": {EXPLORER: data[SLIDE] | {"png": png}}})
            if TILES not in data:
                outputs.append(output)
        # With no explorer's number, since two chapters may meet in one deck.
        return self.outputs(NotebookNode(outputs=outputs, metadata={}), notebook, "../")

    def picture(self, png: str, alt: str, width: int | None = None) -> dict[str, object]:
        content = base64.b64decode(png)
        across, down = Image.open(io.BytesIO(content)).size
        width = width or across
        source = self._asset("pictures", content, ".png")
        return {"src": source, "alt": alt, "width": width, "height": round(down * width / across)}

    def _explorer(
        self, macro: Callable[..., str], recorded: NotebookNode, number: int | None
    ) -> str:
        spec = recorded["spec"]
        recordings = {
            prefix + extent: self._recording(batches[extent])
            for prefix, batches in [("", recorded), ("narrow-", recorded.get("narrow"))]
            for extent in ("near", "whole")
            if batches
        }
        picture = self.picture(recorded["png"], spec["alt"], spec["size"][0] // spec["unit"])
        return macro(spec, recordings, picture, number)

    def _quiz(self, macro: Callable[..., str], cards: list[list[dict]]) -> str:
        """The page holds the first card. The others are fetched when a reader asks for one."""
        host = Path(__file__).with_name("recorded_quiz.js").read_text(encoding="utf-8")
        script = f"{{\n{quiz_script()}\n{host}\n}}\n"  # a block keeps its names to itself
        recording = f"document.currentScript.cards = {json.dumps(cards)};\n"
        return macro(
            {"count": len(cards), "first": cards[0][0]},
            self._asset("quizzes", recording.encode(), ".js"),
            self._asset("quizzes", script.encode(), ".js"),
            self._asset("quizzes", quiz_style().encode(), ".css"),
        )

    def _recording(self, packed: str) -> str:
        """Make it a script, since a page opened from a disk may fetch nothing else."""
        script = f"document.currentScript.recording = {json.dumps(packed)};\n"
        return self._asset("recordings", script.encode(), ".js")

    def _asset(self, folder: str, content: bytes, suffix: str) -> str:
        """Name a file by its content, so that no browser pairs a new page with an old one."""
        name = f"{folder}/{digest(content)[:16]}{suffix}"
        self.assets[name] = content
        return name
