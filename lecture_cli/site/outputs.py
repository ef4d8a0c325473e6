"""The outputs that a notebook gives for the site, besides Jupyter's usual ones."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # The kernels import this module, and nbformat takes seconds to import.
    from nbformat import NotebookNode

# spec; png, which for a sketch is the empty axes; and two batches as gzip in base 64:
# the frames near the start, and the whole. narrow has those two for a phone
EXPLORER = "application/vnd.lecture.explorer+json"
# size and boxes of the still picture before it, or of png, the same laid out for a phone
TILES = "application/vnd.lecture.tiles+json"
# spec, near and whole of the figure before it, if a slide cannot use that figure as it is
SLIDE = "application/vnd.lecture.slide+json"
FORM = "application/vnd.lecture.form+json"  # messages: what the form said, in HTML
QUIZ = "application/vnd.lecture.quiz+json"  # for each question, a list of its variants
WIDGET = "application/vnd.jupyter.widget-view+json"
WIDGET_STATE = "application/vnd.jupyter.widget-state+json"


def forms_as_text(notebook: "NotebookNode") -> None:
    """A widget needs a kernel, so keep only what it says."""
    models = notebook.metadata.get("widgets", {}).get(WIDGET_STATE, {}).get("state", {})

    def messages(model_id: str) -> Iterator[str]:
        model = models[model_id.removeprefix("IPY_MODEL_")]
        if model["model_name"] == "HTMLModel":
            yield model["state"]["value"]
        for child in model["state"].get("children", []):
            yield from messages(child)

    for cell in notebook.cells:
        for output in cell.outputs:
            if view := output.get("data", {}).get(WIDGET):
                output.data = {FORM: {"messages": list(messages(view["model_id"]))}}
