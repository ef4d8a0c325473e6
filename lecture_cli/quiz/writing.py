"""Draw a quiz, and put all its files in a folder."""

import json
import re
import secrets
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from lecture_cli.files import digest, keep_out_of_git
from lecture_cli.output_folder import replace_files
from lecture_cli.quiz.canvas import canvas_zip
from lecture_cli.quiz.choosing import summary
from lecture_cli.quiz.items import items_of
from lecture_cli.quiz.moodle import moodle_xml
from lecture_cli.quiz.papers import answers_csv, key_html, paper_html
from lecture_utils.quizzes.format import Question

MANIFEST, KEY = ".quiz.json", "key.html"


def write_quiz(
    folder: Path, title: str, questions: Sequence[Question], versions: int, seed: int | None
) -> str:
    """Return what to tell the instructor."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a folder for the quiz.")
    earlier = _earlier_seed(folder)
    if seed is not None:
        about_seed = "A short seed can be guessed: for marks, leave out --seed." * (seed < 2**64)
    elif earlier is not None:
        # A new seed would replace the key of papers that may have been printed.
        seed, about_seed = earlier, "It keeps its earlier seed. For new variants, use a new folder."
    elif any(folder.glob("version-*.html")) and (folder / MANIFEST).exists():
        raise ValueError(f"{folder} has a quiz without its key. Give its --seed, or a new folder.")
    else:
        seed, about_seed = secrets.randbits(128), f"Its random seed is recorded in {KEY}."

    progress = tqdm(questions, unit="question", leave=False, disable=None)
    groups = [items_of(each, seed, versions) for each in progress]
    papers = list(zip(*groups))
    files = {f"version-{paper[0].version}.html": paper_html(title, paper) for paper in papers}
    # From the papers, and not the seed, which must not be traceable from a name that students see.
    code = digest(b"".join(files.values()))[:8]
    name = f"Concept quiz {code}"
    files |= {
        KEY: key_html(title, papers, seed),
        "answers.csv": answers_csv(papers, seed),
        "moodle.xml": moodle_xml(name, groups),
        "canvas.zip": canvas_zip(name, code, groups),
    }
    replace_files(folder / MANIFEST, files)
    keep_out_of_git(folder, [*files, MANIFEST])
    return (
        f"Wrote {versions} version{'s' * (versions > 1)} to {folder}: {summary(questions)}.\n"
        f"Give students only version-*.html. The other files hold the answers.\n{about_seed}"
    ).strip()


def _earlier_seed(folder: Path) -> int | None:
    manifest, key = folder / MANIFEST, folder / KEY
    if not manifest.exists():
        return None
    try:
        if not isinstance(json.loads(manifest.read_bytes()), dict):
            raise ValueError
    except ValueError:
        raise ValueError(f"{manifest} is damaged, or not ours. Name a new folder.") from None
    # Either may have been moved away, to keep the answers from students.
    for path, pattern in [(key, rb"<p>Seed: (\d+)\."), (folder / "answers.csv", rb",(\d+)\r\n")]:
        if path.is_file() and (found := re.search(pattern, path.read_bytes())):
            return int(found[1])
    return None
