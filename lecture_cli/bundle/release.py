"""`lecture release`: everything that a student needs, and nothing from the masters' secrets."""

from pathlib import Path

from lecture_cli.bundle.readme import library_and_readme
from lecture_cli.check.trials import refuse, run_trials, trial_of
from lecture_cli.contents import course_contents, name_tables, published
from lecture_cli.course import Course
from lecture_cli.masters.assignments import course_masters
from lecture_cli.output_folder import files_in, replace_files, written_before
from lecture_cli.start.speaker_notes import for_students

MANIFEST = ".release.json"


def release(folder: Path, course: Course) -> None:
    masters = course_masters(course)
    files = for_students(course_contents(course, masters))
    files |= library_and_readme(files, course)

    ours = {*files, *written_before(folder / MANIFEST), MANIFEST}
    for name in sorted(files_in(folder) - ours):
        if Path(name).name != ".DS_Store" and ".partial" not in name:  # or it would be handed out
            raise ValueError(
                f"{folder / name} is not part of the bundle. "
                "Nothing was written. Move that file away, or release to a new folder."
            )
    trials = [trial_of(master, course) for master in published(course, masters)]
    refuse(run_trials(trials, course), "Nothing was written, since these fail `lecture check`:")
    name_tables(files)
    replace_files(folder / MANIFEST, files)
    print(f"The students' bundle is in {folder} ({len(files)} files). Zip it and hand it out.")
