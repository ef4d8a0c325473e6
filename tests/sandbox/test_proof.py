"""`lecture grade` grades nothing until a sandbox has held."""

import sys

import pytest

from lecture_cli.sandbox import proof, view, wrappers
from tests.grading.test_grade import grade, grades, hand_in, solved
from tests.grading.test_running import posix

pytestmark = posix
NO_CONFINEMENT = ""


def test_each_mechanism_holds(mechanism):
    assert proof.prove() == mechanism


def test_the_next_mechanism_is_tried(mechanism, monkeypatch):
    monkeypatch.setattr(proof, "MECHANISMS", (NO_CONFINEMENT, mechanism))
    assert proof.prove() == mechanism


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="stands in for a missing program with macOS's")
def test_with_none_that_holds_nothing_is_graded_unless_told(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(proof, "MECHANISMS", (NO_CONFINEMENT, "sandbox-exec"))
    hand_in(tmp_path / "in", "a", solved())
    assert grade(tmp_path / "in", tmp_path / "out") == 1
    said = capsys.readouterr().err
    for words in "leaves files open", "sandbox-exec does not start", "sudo ", "--no-sandbox":
        assert words in said
    assert not (tmp_path / "out").exists()
    assert grade(tmp_path / "in", tmp_path / "out", "--no-sandbox") == 0
    assert grades(tmp_path / "out")["a"]["score"] == "3"


def test_windows_is_pointed_to_wsl(monkeypatch):
    monkeypatch.setattr(proof, "MECHANISMS", ())
    with pytest.raises(ValueError, match="wsl --install"), monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        proof.prove()


def test_a_gradebook_that_hand_ins_could_read_is_refused(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(view, "DATA", tmp_path / "data")
    view.DATA.mkdir()
    hand_in(tmp_path / "in", "a", solved())
    assert grade(tmp_path / "in", view.DATA / "gradebook") == 1
    assert "Students' code can read" in capsys.readouterr().err
    assert not list(view.DATA.iterdir())


def test_the_profile_for_macos_names_each_path_once_and_denies_the_rest(tmp_path):
    *words, profile = wrappers.sandbox_exec(tmp_path / 'a "b"')
    given = dict(word.split("=", 1) for word in words if "=" in word)
    assert [name for name in given if profile.count(f'(param "{name}")') != 1] == []
    assert str(view.DATA) in given.values() and str(tmp_path) not in profile
    assert "(deny default)" in profile and "network" not in profile
    assert profile.count("(") == profile.count(")")
