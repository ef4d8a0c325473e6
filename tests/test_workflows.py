"""GitHub's workflows, with their own steps run here."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from lecture_cli.output_folder import files_in, replace_files, write_tree

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps run on Linux")
WORKFLOWS = Path(__file__).parents[1] / ".github" / "workflows"
PAGES, CI = (yaml.safe_load((WORKFLOWS / x).read_bytes())["jobs"] for x in ("pages.yml", "ci.yml"))


def step_named(start):
    (step,) = [x for x in PAGES["build"]["steps"] if x.get("name", "").startswith(start)]
    return step


def run_step(start, folder):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["bash", "-e", "-c", step_named(start)["run"]]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def test_publishing_waits_for_the_courses_check_and_not_for_our_tests():
    assert {name: job.get("needs") for name, job in PAGES.items()} == {
        "build": None,
        "deploy": "build",
    }
    runs = [step["run"].split()[:2] for step in PAGES["build"]["steps"] if "run" in step]
    assert runs.index(["lecture", "check"]) < runs.index(["lecture", "site"])
    assert ["bash", ".ci/run"] not in runs
    assert CI["test"]["steps"][-1]["run"] == "bash .ci/run"


def test_a_job_in_a_container_has_a_home_that_root_owns_and_may_make_a_sandbox():
    jobs = [job for job in (PAGES | CI).values() if "container" in job]
    assert [job["env"]["HOME"] for job in jobs] == ["/root"]
    assert [job["container"]["options"] for job in jobs] == ["--privileged"]


@pytest.mark.parametrize("failing", ["npm", "pip"])
def test_a_failed_download_leaves_the_good_site(failing, clone, lecture, tmp_path, monkeypatch):
    said = f"echo 'npm is down' >&2; exit {int(failing == 'npm')}"
    write_tree(tmp_path, {"bin/npm": f"#!/bin/sh\n{said}\n".encode()})
    (tmp_path / "bin" / "npm").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setattr("lecture_cli.site.build.user_cache_path", lambda _: tmp_path / "cache")
    replace_files(tmp_path / "site" / ".site.json", {"index.html": b"good"})
    printed = lecture("site", tmp_path / "site", code=1)
    assert {"npm": "npm is down", "pip": "numpy=="}[failing] in printed
    assert "--no-editors" in printed
    assert (tmp_path / "site" / "index.html").read_bytes() == b"good"


def test_the_stop_is_for_public_repositories_and_comes_before_anything_is_sent():
    steps, stop = PAGES["build"]["steps"], step_named("Stop if")
    assert stop["if"] == "${{ !github.event.repository.private }}"
    before = [x["uses"].split("@")[0] for x in steps[: steps.index(stop)] if "uses" in x]
    assert before == ["actions/checkout", "actions/setup-python"]
    assert not [x for x in steps if "continue-on-error" in x or "--no-editors" in x.get("run", "")]


@pytest.mark.parametrize("setting", [None, "public_solutions = false", "public_solutions = true"])
def test_a_public_repository_stops_unless_the_solutions_are_public(setting, tmp_path):
    if setting:
        (tmp_path / "course.toml").write_text(setting)
    done = run_step("Stop if", tmp_path)
    stops = setting != "public_solutions = true"
    assert (done.returncode, "repository is public" in done.stdout) == (stops, stops)


def test_the_public_copy_drops_what_the_site_no_longer_has(tmp_path):
    subprocess.run(["git", "init", "--quiet", "--bare", "remote"], cwd=tmp_path, check=True)
    subprocess.run(["git", "clone", "--quiet", "remote", "public"], cwd=tmp_path, check=True)
    public, site = tmp_path / "public", tmp_path / "site"
    (public / "README.md").write_text("Mine")
    for week in "1", "2":
        made = f"notebooks/exercises/week-{week}.ipynb", f"lecture_utils-{week}.whl"
        names = {*made, "requirements.txt", "runtime.txt"}
        for name in files_in(site):
            (site / name).unlink()
        write_tree(site, dict.fromkeys(names, b"x"))
        assert run_step("Copy the notebooks", public).returncode == 0
        pushed = ["git", "-C", tmp_path / "remote", "ls-tree", "-r", "--name-only", "HEAD"]
        assert set(subprocess.check_output(pushed, text=True).split()) == {*names, "README.md"}
