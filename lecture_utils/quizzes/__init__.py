"""Concept questions. Each is a small function from a random generator to one variant.

`bank/` holds them, `format` is what they are written with, and `variants` finds and draws them.
`markup` and `pictures` turn a variant into HTML, and `notebook` shows it for practice.
"""

from .format import Panel, Rng, Variant, choice, number, pick, question, require, table

__all__ = ["Panel", "Rng", "Variant", "choice", "number", "pick", "question", "require", "table"]
