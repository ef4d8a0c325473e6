"""`lecture release`: everything that a student needs, and nothing from the masters' secrets."""

from pathlib import Path

from lecture_cli.bundle.readme import library_and_readme
from lecture_cli.masters.challenge_files import PRACTICE, master_path
from lecture_cli.masters.student_copies import student_copies
from lecture_cli.output_folder import files_in, replace_files, written_before
from lecture_cli.start.course_folder import course_files
from lecture_cli.start.speaker_notes import student_copy

MANIFEST = ".release.json"


def release(folder: Path, masters: Path) -> None:
    files = {
        name.as_posix(): student_copy(source)
        for name, source in course_files().items()
        if name.parts[0] != "exercises" or (name.name == PRACTICE and master_path(masters).exists())
    }
    # Made afresh, so that students get the very questions that they will be graded on.
    files |= {f"exercises/{name}": content for name, content in student_copies(masters).items()}
    files |= library_and_readme(files)

    ours = {*files, *written_before(folder / MANIFEST), MANIFEST}
    for name in sorted(files_in(folder) - ours):
        if Path(name).name != ".DS_Store" and ".partial" not in name:  # or it would be handed out
            raise ValueError(
                f"{folder / name} is not part of the bundle. "
                "Nothing was written. Move that file away, or release to a new folder."
            )
    replace_files(folder / MANIFEST, files)
    print(f"The students' bundle is in {folder} ({len(files)} files). Zip it and hand it out.")
