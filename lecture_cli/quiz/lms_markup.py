"""The XML, and the HTML inside it, that both Moodle and Canvas read."""

import html
import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from lecture_utils.quizzes.markup import delimited, to_html

# The first character of what an LMS would act on: Moodle's emoticons such as (n) and :-), its
# answer box, and the signs that start mathematics. A tag after that character keeps it as text.
SPECIAL = re.compile(
    r"""\((?=(?:[hnNyY\ ]|heart|martin|grr)\)) | [:;8BVP^x|}](?=-[().\[\]/|DPpIX]) | :(?=o?[()])
    | _(?=____) | \\(?=[(\[]|begin) | \$(?=\$)""",
    re.VERBOSE,
)
CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")  # which XML cannot hold


def lms_html(text: str, inline: bool = False) -> str:
    page = to_html(text, inline=inline, math=delimited, words=as_words)
    # An LMS has no style for a bare table. In `page`, only our own tags start with <.
    page = page.replace("<table>", '<table border="1" style="border-collapse:collapse">')
    return re.sub(r"<(t[hd])>", r'<\1 style="padding:2px 8px;border:1px solid #888">', page)


def as_words(text: str) -> str:
    return SPECIAL.sub(r"<span>\g<0></span>", html.escape(text, quote=False))


def add(parent: Element, path: str, text: object = None, /, **attributes: str) -> Element:
    """Add nested elements, as in "name/text". The last gets the text and attributes."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = None if text is None else str(text)
    parent.attrib |= attributes
    return parent


def as_xml(root: Element) -> bytes:
    ElementTree.indent(root)
    text = CONTROLS.sub("", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()
