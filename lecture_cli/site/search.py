"""What the search page looks through: the sections of the finished pages, as sentences."""

import json
import re

from bs4 import BeautifulSoup, Tag

# Code, folded answers and long formulas make poor summaries.
LEFT_OUT = ".cell, details, div.math, .defined-in, .headerlink, .toctree-wrapper, script"
LEFT_OUT += ", .lu-panel, .lu-question, noscript"  # the same on every exercise page
CODE = re.compile(rb"<pre>.*?</pre>", re.DOTALL)  # most of a page's tags, and so of the parsing
SENTENCE = re.compile(r"(?:\\\(.*?\\\)|.)+?(?:[.?!](?= +[A-Z])|$)")  # never ends inside a formula


def section_index(site: dict[str, bytes], glossary: list[dict[str, str]]) -> bytes:
    """Return it as a script, since a page opened from a disk may fetch nothing else."""
    terms = {entry["link"]: entry["term"] for entry in glossary}
    sections = []
    for name in (name for name in site if name.endswith(".html")):
        page = BeautifulSoup(CODE.sub(b"", site[name]), "html.parser")
        for part in page.select(LEFT_OUT):
            part.extract()
        # The inner ones first, each taken out of the one that holds it.
        headings = page.select("article section > :is(h1, h2)")
        for heading in reversed(headings):
            section = heading.find_parent("section")
            assert section
            anchors = [f"{name}#{x['id']}" for x in section.extract().select(".anchor")]
            sections.append(
                {
                    "page": _text(headings[0]),
                    "title": _text(heading),
                    "link": name if heading.name == "h1" else f"{name}#{section['id']}",
                    "sentences": _sentences(section),
                    "terms": [terms[anchor] for anchor in anchors if anchor in terms],
                }
            )
    return f"window.SECTIONS = {json.dumps(sections[::-1], separators=(',', ':'))};\n".encode()


def _sentences(section: Tag) -> list[str]:
    texts = map(_text, section.select("p, h3, dt"))
    return [sentence.strip() for text in texts for sentence in SENTENCE.findall(text)]


def _text(tag: Tag) -> str:
    return " ".join(tag.get_text().split())
