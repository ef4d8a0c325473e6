"""Read course.toml. A mistake is refused with its key, and with what would do."""

import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

VERSION = 1
KEYS = "version", "title", "author", "chapters", "assignments", "public_solutions"
ASSIGNMENT_KEYS = "questions", "late_penalty"
# It names a file, a page and the notebook's cells, whose ids set it apart with "--".
ASSIGNMENT_NAME = r"[A-Za-z0-9]+(?:[-_][A-Za-z0-9]+)*"
LONGEST_NAME = 40
LARGEST_FILE = 1_000_000  # bytes
MOST_POINTS = 1000


@dataclass(frozen=True)
class Assignment:
    name: str
    questions: dict[str, float]  # the points, by a label such as "2.1", in the order of the page
    late_penalty: float | None = None


def read_settings(path: Path, chapters: Collection[str]) -> dict[str, Any]:
    """Return what the file sets, by the fields of `Course`. It may list any of `chapters`."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ValueError(f"it is larger than {LARGEST_FILE:,} bytes.")
        return _settings(tomllib.loads(path.read_text(encoding="utf-8-sig")), chapters)
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(
            f'{path} is not valid TOML: {error}. Put text in straight quotes, as in title = "STAT '
            '210", write numbers as in 1.5, and give each key once.'
        ) from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def choices(wrong: str, known: Collection[str]) -> str:
    """Say what would do in place of `wrong`."""
    close = get_close_matches(wrong, known, n=1, cutoff=0.7)
    guess = f"Did you mean {close[0]}? " if close else ""
    return f"{guess}Use one of {', '.join(known)}."


def _settings(table: dict[str, Any], chapters: Collection[str]) -> dict[str, Any]:
    version = table.pop("version", VERSION)
    if type(version) is not int or version != VERSION:
        raise ValueError(
            f"`version` is {version!r}, but this release reads version {VERSION}. Write "
            f"version = {VERSION}, or upgrade the package if the file is from a later release."
        )
    _refuse_unknown_keys(table, KEYS, "")
    for key in "title", "author":
        text = table.get(key, "text")
        if not isinstance(text, str) or not text.strip() or len(text.splitlines()) > 1:
            raise ValueError(f'`{key}` is {text!r}. Give one line of text, as in {key} = "...".')
    if not isinstance(public := table.get("public_solutions", False), bool):
        raise ValueError(f"`public_solutions` is {public!r}. Write true or false, with no quotes.")
    if "chapters" in table:
        table["chapters"] = _chapters(table["chapters"], chapters)
    if "assignments" in table:
        table["assignments"] = _assignments(table["assignments"], chapters)
    return table


def _refuse_unknown_keys(table: dict[str, Any], known: tuple[str, ...], above: str) -> None:
    for key in (key for key in table if key not in known):
        is_misplaced = above and key in KEYS and key != "title"
        advice = "Move it above the first [assignments...]." if is_misplaced else ""
        raise ValueError(f"`{above}{key}` is an unknown key. {advice or choices(key, known)}")


def _chapters(names: object, known: Collection[str]) -> tuple[str, ...]:
    if not isinstance(names, list) or not names:
        raise ValueError(f'`chapters` is {names!r}. Give a list, as in chapters = ["01-knn"].')
    for name in names:
        if not isinstance(name, str) or name not in known:
            raise ValueError(f"`chapters` has no chapter {name!r}. {choices(str(name), known)}")
        if names.count(name) > 1:
            raise ValueError(f"`chapters` lists {name} twice. List it once.")
    return tuple(names)


def _assignments(tables: object, chapters: Collection[str]) -> dict[str, Assignment]:
    if not isinstance(tables, dict):
        raise ValueError(
            "`assignments` must be tables, each under a line like [assignments.week-1]."
        )
    assignments = {}
    # Some systems take Week-1.ipynb and week-1.ipynb for one file.
    taken = {name.casefold() for name in (*chapters, "unknown")}
    for name, table in tables.items():
        key = f"assignments.{name}"
        if not isinstance(table, dict):
            raise ValueError(f"`{key}` must be a table, under a line like [assignments.week-1].")
        if not re.fullmatch(ASSIGNMENT_NAME, name) or len(name) > LONGEST_NAME:
            raise ValueError(
                f"`{key}` needs a name that can be a file's, such as week-3: at most "
                f"{LONGEST_NAME} plain letters and digits, with single hyphens between them."
            )
        if name.casefold() in taken:
            raise ValueError(f"`{key}` has a name that is taken. Use another, such as week-3.")
        taken.add(name.casefold())
        _refuse_unknown_keys(table, ASSIGNMENT_KEYS, f"{key}.")
        penalty = table.get("late_penalty")
        if penalty is not None and not _is_number(penalty, 1):
            raise ValueError(
                f"`{key}.late_penalty` is {penalty!r}. Give a number from 0 to 1, such as 0.1 "
                "for 10%."
            )
        questions = _questions(table.get("questions"), f"{key}.questions")
        assignments[name] = Assignment(name, questions, None if penalty is None else float(penalty))
    return assignments


def _questions(table: object, key: str) -> dict[str, float]:
    example = 'as in questions = { "2.1" = 2, "1.5" = 1.5 }'
    if not isinstance(table, dict) or not table:
        raise ValueError(f"`{key}` must give each question its points, {example}.")
    for label, points in table.items():
        if isinstance(points, dict):  # TOML reads 2.1 = 2 as a table named 2
            raise ValueError(f"`{key}` needs quotes around each question's number, {example}.")
        if not _is_number(points, MOST_POINTS):
            raise ValueError(
                f'`{key}."{label}"` is {points!r}. Give its points as a number from 0 to '
                f"{MOST_POINTS}, such as 2 or 1.5."
            )
    return {label: float(points) for label, points in table.items()}


def _is_number(value: Any, most: float) -> bool:
    return type(value) in (int, float) and 0 <= value <= most
