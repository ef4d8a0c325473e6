"""The picture that a saved notebook keeps of an explorer, and the words around it."""

import html
from dataclasses import dataclass

from .output import picture_html, show_still, still_class

HOW_TO_RUN = (
    "This is a stored picture. To {}, open the notebook in JupyterLab and choose "
    "Run ▸ Run All Cells."
)


@dataclass(frozen=True)
class Still:
    png: str  # matplotlib's own picture, in base 64
    blank: str | None  # for a sketch, the same without its answer
    width: int
    about: str
    settings: str  # such as "K = 5, n = 40"
    sentence: str
    prompt: str

    @property
    def alt(self) -> str:
        shown = f" Shown for {self.settings}. {self.sentence}" if self.settings else ""
        return self.about + shown

    @property
    def blank_alt(self) -> str:
        return f"Empty axes. {self.prompt}"

    def answer_html(self) -> str:
        return picture_html(self.png, self.width, self.alt) + _paragraph(self.sentence)

    def show(self, player: str) -> None:
        """Show it, with a class by which the player of this name will find it and hide it."""
        page = _paragraph(self.settings, "<b>{}</b>")
        if self.blank is None:
            png, alt = self.png, self.alt
            page += self.answer_html() + _paragraph(
                HOW_TO_RUN.format("use its controls"), "<i>{}</i>"
            )
        else:
            png, alt = self.blank, self.blank_alt
            page += _paragraph(self.prompt) + picture_html(png, self.width, alt)
            page += _paragraph(HOW_TO_RUN.format("draw on it"), "<i>{}</i>")
            page += f"<details><summary>Show the answer</summary>{self.answer_html()}</details>"
        show_still(png, self.width, alt, page, self.alt, f"{still_class(self.png)} lu-for-{player}")


def _paragraph(text: str, form: str = "{}") -> str:
    return f"<p>{form.format(html.escape(text))}</p>" if text else ""
