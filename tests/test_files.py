"""No command replaces a file that is not its own, or leaves students' data for git to publish."""

import subprocess

import pytest

from lecture_cli.files import keep_out_of_git, write_own


def untracked(clone):
    """Make the folder a repository, and list what `git add .` would take."""
    subprocess.run(["git", "init", "-q", clone], check=True)
    command = ["git", "-C", clone, "ls-files", "--others", "--exclude-standard", "-z"]
    return subprocess.check_output(command, encoding="utf-8").split("\0")[:-1]


def test_only_our_own_file_is_replaced(tmp_path):
    path = tmp_path / "out.txt"
    for content in b"ours 1", b"ours 2":
        write_own(path, content, lambda old: old.startswith(b"ours"))
        assert path.read_bytes() == content
    path.write_bytes(b"theirs")
    for place in path, tmp_path:
        with pytest.raises(ValueError, match="not written by this command"):
            write_own(place, b"ours 3", lambda old: old.startswith(b"ours"))
    assert path.read_bytes() == b"theirs"


@pytest.mark.parametrize("names", [(), ["grades.csv"]])
def test_a_folder_of_ours_ignores_itself(tmp_path, names):
    for name in "grades.csv", "unzipped.html":
        keep_out_of_git(tmp_path / "out", names)
        (tmp_path / "out" / name).touch()
    assert untracked(tmp_path) == []


@pytest.mark.parametrize("theirs", [None, b"build"])
def test_in_a_shared_folder_only_our_files_are_ignored(tmp_path, theirs):
    for name in "notes.txt", "a [1].key":
        (tmp_path / name).touch()
    if theirs:
        (tmp_path / "build").touch()
        (tmp_path / ".gitignore").write_bytes(theirs)
    for _ in range(2):
        keep_out_of_git(tmp_path, ["a [1].key"])
    assert untracked(tmp_path) == [".gitignore"] * bool(theirs) + ["notes.txt"]
    assert (tmp_path / ".gitignore").read_bytes().count(b"key") == 1


def test_a_repository_made_for_the_folder_goes_on_seeing_it(tmp_path):
    untracked(tmp_path)
    (tmp_path / "grades.csv").touch()
    keep_out_of_git(tmp_path)
    assert untracked(tmp_path) == ["grades.csv"]
