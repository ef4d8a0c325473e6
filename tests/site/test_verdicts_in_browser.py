"""Every answer on file gets the same verdict in Chromium, with its 32-bit integers, as here."""

import contextlib
import io
import re

import pytest

from lecture_cli.site.exercises import questions_in
from tests.conftest import launch_chromium
from tests.course.test_exercises import CODED, MASTERS, given_names, listed
from tools.static_host import hosted

# Any page's worker will do for every exercise, since each request brings its own code.
START = """() => {
  const { files, root } = JSON.parse(document.querySelector(".lu-exercise").text);
  for (const file of Object.values(files)) file.path = new URL(root + file.path, location).href;
  const worker = new Worker(files["worker.js"].path, { type: "module" });
  window.ask = (message) => new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => (data.ready || data.result) && resolve(data.result);
    worker.onerror = reject;
    worker.postMessage(message);
  });
  return ask({ files });
}"""


@pytest.fixture
def in_browser(site):
    with hosted(site) as address, launch_chromium() as browser:
        page = browser.new_page()
        page.route("**/{python,exercises}.js", lambda x: x.abort())  # or it starts a second Python
        page.goto(f"{address}exercises/01-knn.html")
        page.evaluate(START)
        yield lambda questions: page.evaluate("x => ask({request: JSON.stringify(x)})", questions)


def in_cpython(label, code):
    master, question = CODED[label]
    names = dict(given_names(master.name)[label])
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, names)
        exec(question.check.source, names)
    return printed.getvalue().splitlines()[-1]


def ours(verdict):
    """Leave out Python's own words for an error, which change from one version to the next."""
    return re.sub(r"(stopped with \w+).*", r"\1", verdict)


def test_each_answer_on_file_gets_the_same_verdict_as_under_cpython(in_browser):
    on_file = {kind: [x.values[0] for x in listed(kind)] for kind in ("wrong", "right")}
    differences, tried = [], 0
    for master in MASTERS.values():
        blanks = [q | {"answer": q["blank"]} for q in questions_in(master.student_copy.cells)]
        for number, question in enumerate(master.questions):
            if question.check is None:
                continue
            label = question.label
            cases = [("model", question.solution), ("blank", question.answer.source)]
            cases += [(k, x["code"]) for k in on_file for x in on_file[k] if x["question"] == label]
            for kind, code in cases:
                result = in_browser([*blanks[:number], blanks[number] | {"answer": code}])
                tried += 1
                if kind == "right" and result["needsJupyter"]:  # only these may use more than NumPy
                    assert re.search("`(pandas|scipy|sklearn)`", result["verdict"]), (label, code)
                elif ours(result["verdict"]) != ours(expected := in_cpython(label, code)):
                    differences.append((label, kind, result["verdict"], expected))
    assert differences == []
    assert tried == 2 * len(CODED) + sum(map(len, on_file.values()))
