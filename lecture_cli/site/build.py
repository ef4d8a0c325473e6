"""`lecture site`: the course as static pages, with every explorer recorded for the player."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from platformdirs import user_cache_path

from lecture_cli.contents import course_contents, masters_if_any, name_tables, read_public
from lecture_cli.course import read_course
from lecture_cli.output_folder import replace_files
from lecture_cli.site.downloads import downloads, install_page, site_address
from lecture_cli.site.exercises import Exercises
from lecture_cli.site.exercises.third_party import third_party
from lecture_cli.site.figures import Figures
from lecture_cli.site.handouts import handout_files
from lecture_cli.site.pages import Pages
from lecture_cli.site.prose import glossary
from lecture_cli.site.rendering import render
from lecture_cli.site.run_notebooks import run_notebooks
from lecture_cli.site.search import section_index
from lecture_cli.site.slides import has_slides, make_decks, slide_files
from lecture_cli.start.speaker_notes import for_students

MANIFEST = ".site.json"


def build_site(
    folder: Path,
    url: str | None = None,
    repo: str | None = None,
    course: dict[Path, Path] | None = None,
    cache: Path | None = None,
    editors: bool = True,
) -> None:
    """Build the site in `folder`, which is not touched until everything else has succeeded.

    `course` names files to publish, as `course_files` does, in place of the course's own.
    `cache` keeps each notebook's recordings.
    """
    address = site_address(url, repo)
    _check_folder(folder)
    declared = read_course()
    if course:
        files = read_public({name.as_posix(): path for name, path in course.items()})
    else:
        files = course_contents(declared, masters_if_any(declared))
    name_tables(files)
    fetched = third_party(user_cache_path("lecture") / "third-party") if editors else {}
    with ThreadPoolExecutor(1) as meanwhile:  # the first kernels leave a core idle while they start
        packing = meanwhile.submit(lambda: downloads(for_students(files), address, repo, declared))
        notebooks = run_notebooks(files, cache or user_cache_path("lecture") / "site")
    print("Making the pages.", flush=True)
    figures, offered = Figures(), packing.result()
    exercises = Exercises(fetched, offered)
    chapters = {name: notebook for name, notebook in notebooks.items() if has_slides(notebook)}
    decks = make_decks(chapters, figures)
    texts = {"install.md": install_page(offered)} | files
    site = render(Pages(notebooks, texts, figures, decks, exercises, declared), repo)
    site["_static/sections.js"] = section_index(site, glossary(notebooks))
    site |= slide_files(decks, declared) | handout_files(chapters, figures, declared)
    site |= figures.assets | exercises.assets | offered
    site[".nojekyll"] = b""  # or GitHub Pages leaves out the folders that start with _
    replace_files(folder / MANIFEST, site)
    size = sum(map(len, site.values())) / 1e6
    print(f"The site is in {folder} ({size:.1f} MB). Open {folder / 'index.html'}.")


def _check_folder(folder: Path) -> None:
    if not folder.exists() or (folder / MANIFEST).exists():
        return
    others = sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
    if others:
        raise ValueError(
            f"{folder} holds other files, such as {others[0]}, and no earlier site. "
            "Nothing was written. Name a new or empty folder."
        )
