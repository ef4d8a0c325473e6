"""`lecture quiz`, as an instructor uses it."""

import base64
import csv
import io
import re
import shutil
import zipfile
from decimal import Decimal
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from lecture_cli.course import read_course
from lecture_cli.main import main
from lecture_cli.quiz.lms_markup import lms_html
from lecture_cli.quiz.own_questions import faults
from lecture_utils.quizzes import number, question
from lecture_utils.quizzes.variants import exam_variants, practice_variants

ROOT = Path(__file__).parents[2]
SEED = "123456789123456789123456789"
IDS = ["1.1", "1.4", "3.7"]  # a number, a choice, and a figure
EXAMPLE = re.search(r"```python\n(.*?)```", (ROOT / "docs/quizzes.md").read_text("utf-8"), re.S)[1]


def make(folder, *flags, questions="1.1"):
    return main(["quiz", str(folder), "--questions", questions, "--versions", "2", *flags])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def key(folder):
    return list(csv.DictReader(io.StringIO((folder / "answers.csv").read_text("utf-8-sig"))))


def words(page):
    return " ".join(BeautifulSoup(page, "html.parser").get_text().split())


def qti(package):
    with zipfile.ZipFile(package) as archive:
        manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
        listed = {x.get("href") for x in manifest.findall(".//{*}file")}
        assert listed | {"imsmanifest.xml"} == {x for x in archive.namelist() if x[-1] != "/"}
        main_file = manifest.find(".//{*}resource[@type='imsqti_xmlv1p2']/{*}file").get("href")
        return ElementTree.fromstring(archive.read(main_file)), listed


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quiz")
    assert make(folder, "--seed", SEED, questions=",".join(IDS)) == 0
    return folder


@pytest.fixture
def clone(tmp_path, monkeypatch):
    (tmp_path / "instructor/quizzes").mkdir(parents=True)
    (tmp_path / "course.toml").write_text('chapters = ["00-start-here", "01-knn"]\n')
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_one_seed_gives_the_same_files(out, tmp_path):
    make(tmp_path, "--seed", SEED, questions=",".join(IDS))
    assert contents(tmp_path) == contents(out)
    assert (out / ".gitignore").read_text().split() == ["*"]


def test_a_paper_holds_no_answer_and_no_seed(out):
    papers = [(out / f"version-{i}.html").read_text("utf-8") for i in (1, 2)]
    assert papers[0] != papers[1].replace("version 2", "version 1")
    for row in key(out):
        paper = papers[int(row["version"]) - 1]
        assert SEED not in paper and row["explanation"][:20] not in words(paper)
        assert "Name:" in paper and "<math>" in paper and "http" not in paper
    choices = BeautifulSoup(papers[0], "html.parser").select(".choices li")
    assert len(choices) == 4 and not any(each.attrs for each in choices)
    assert SEED in (out / "key.html").read_text("utf-8")


def test_the_key_fits_the_printed_numbers(out):
    for row in key(out)[::3]:
        paper = BeautifulSoup((out / f"version-{row['version']}.html").read_bytes(), "html.parser")
        x, y = ([int(c.text) for c in tr.select("th, td")[1:]] for tr in paper.table.select("tr"))
        query = int(paper.section.select("mn")[-1].text)
        nearest = sorted(zip(x, y), key=lambda point: abs(point[0] - query))[:3]
        assert float(row["answer"]) == round(sum(point[1] for point in nearest) / 3, 1)


def test_moodle_has_a_category_for_each_question_and_agrees_with_the_key(out):
    nodes = list(ElementTree.parse(out / "moodle.xml").getroot())
    assert [x.get("type") == "category" for x in nodes] == [True, False, False] * 3
    assert len({x.findtext("category/text") for x in nodes[::3]}) == 3
    for row in key(out):
        node = nodes[3 * IDS.index(row["question"]) + int(row["version"])]
        answers = node.findall("answer")
        (right,) = [x for x in answers if x.get("fraction") == "100"]
        assert all(x.findtext("feedback/text") for x in answers) and node.findtext("name/text")
        if row["choice"]:
            assert "abcd"[answers.index(right)] == row["answer"]
        else:
            given = right.findtext("text"), right.findtext("tolerance")
            assert given == (row["answer"], row["tolerance"])
    (file,) = nodes[-1].findall("questiontext/file")
    assert f"@@PLUGINFILE@@/{file.get('name')}" in nodes[-1].findtext("questiontext/text")
    assert Image.open(io.BytesIO(base64.b64decode(file.text))).width > 600


def test_canvas_has_a_group_for_each_question_and_agrees_with_the_key(out):
    root, files = qti(out / "canvas.zip")
    groups = root.findall(".//{*}section/{*}section")
    assert [x.findtext(".//{*}selection_number") for x in groups] == ["1"] * 3
    for row in key(out):
        item = groups[IDS.index(row["question"])].findall("{*}item")[int(row["version"]) - 1]
        (rule,) = item.findall(".//{*}respcondition[@continue='No']")
        right = rule.findtext(".//{*}varequal")
        if row["choice"]:
            labels = [x.get("ident") for x in item.findall(".//{*}response_label")]
            assert "abcd"[labels.index(right)] == row["answer"]
        else:
            value, margin = Decimal(row["answer"]), Decimal(row["tolerance"])
            ends = [Decimal(rule.findtext(f".//{{*}}{end}")) for end in ("vargte", "varlte")]
            assert ends == [value - margin, value + margin]
            assert len(item.findall(".//{*}varequal")) == 1  # Canvas would accept any other too
        links = {x.get("linkrefid") for x in item.findall(".//{*}displayfeedback")}
        assert links == {x.get("ident") for x in item.findall("{*}itemfeedback")}
    pictures = re.findall(r'FILEBASE%24/([^"]+)', "".join(root.itertext()))
    assert len(pictures) == 2 and set(pictures) <= files


def test_canvas_gets_the_same_structure_as_from_text2qti(out):
    from text2qti.config import Config
    from text2qti.qti import QTI
    from text2qti.quiz import Quiz

    def paths(node, above=""):
        # Every attribute but those that name something must have the same value.
        named = ("ident", "title", "linkrefid")
        marks = sorted((k, k in named or v) for k, v in node.attrib.items() if "{" not in k)
        here = f"{above}/{node.tag}{marks}"
        return {here}.union(*(paths(child, here) for child in node))

    source = (
        "GROUP\n1. Q\n... all\n*a) x\nb) y\n... why\n\n2. N\n... all\n= 1.5 +- 0.1\nEND_GROUP\n"
    )
    theirs, _ = qti(io.BytesIO(QTI(Quiz(source, config=Config())).zip_bytes()))
    ours, _ = qti(out / "canvas.zip")
    assert paths(ours.find(".//{*}section")) == paths(theirs.find(".//{*}section"))
    labels = [
        {x.text for x in root.findall(".//{*}item//{*}fieldlabel")} for root in (ours, theirs)
    ]
    assert labels[0] == labels[1]


def test_text_stays_text_in_an_lms():
    typed = "Is a <b> & c]]> in (n), (y) or :-) _____ for $5 or $6?"
    page = lms_html(typed + " Then $f(n) < 1$.")
    assert words(page) == typed + r" Then \(f(n) < 1\)."
    assert not re.search(r"<b>|\(y\)|in \(n\)|:-\)|_____|< ", page)


def test_without_a_seed_a_new_folder_gets_a_long_one_and_an_old_folder_keeps_its_own(tmp_path):
    first, second = tmp_path / "a", tmp_path / "b"
    make(first), make(second)
    seeds = [key(folder)[0]["seed"] for folder in (first, second)]
    assert seeds[0] != seeds[1] and min(map(len, seeds)) > 25
    before = contents(first)
    assert make(first) == 0 and contents(first) == before
    for name in ("key.html", "answers.csv"):
        (first / name).unlink()
    assert make(first) == 1 and (first / "version-1.html").read_bytes() == before["version-1.html"]


def test_papers_avoid_the_sites_variants_and_each_other():
    eight = question("1.9", "Few", 1)(lambda rng: number(f"{(n := rng.integers(8))}?", n, "So."))
    practice = [x.text for x in islice(practice_variants(eight), 5)]
    for seed in range(5):
        assert len({*practice, *(x.text for x in exam_variants(eight, seed, 3))}) == 8
    with pytest.raises(ValueError, match="only 3 different variants"):
        exam_variants(eight, 0, 4)


@pytest.mark.parametrize("name", ["answers.csv", "version-2.html", "canvas.zip", ".quiz.json"])
def test_anothers_file_is_never_replaced(tmp_path, capsys, name):
    (tmp_path / name).write_text("mine")
    assert make(tmp_path) == 1
    assert contents(tmp_path) == {name: b"mine"} and name in capsys.readouterr().err


def test_fewer_versions_leave_no_old_paper_and_keep_other_files(tmp_path):
    make(tmp_path, "--versions", "3")
    (tmp_path / "notes.txt").write_text("mine")
    make(tmp_path)
    assert not (tmp_path / "version-3.html").exists() and (tmp_path / "notes.txt").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("OUT --chapters 12", "Chapter 12 has no questions"),
        ("OUT --chapters one", "not a list of numbers"),
        ("OUT --chapters ,", "empty"),
        ("OUT --questions 1.99", "no question '1.99'"),
        ("OUT --chapters 2 --questions 1.1", "not in those chapters"),
        ("OUT --versions 0", "above 0"),
        ("OUT --versions 1000000", "limit of 40"),
        ("OUT --seed -1", "whole number"),
        ("course.toml", "is a file"),
        ("", "either a folder"),
    ],
)
def test_bad_arguments(clone, capsys, flags, message):
    try:
        status = main(["quiz", *flags.split()])
    except SystemExit as stop:
        status = stop.code
    assert status and message in capsys.readouterr().err and not (clone / "OUT").exists()


def test_the_docs_question_joins_the_chapters_of_course_toml(clone, capsys):
    (clone / "instructor/quizzes/mean.py").write_text(EXAMPLE)
    assert faults(read_course()) == []
    assert main(["quiz", "OUT", "--versions", "1"]) == 0
    assert [row["question"] for row in key(clone / "OUT")] == [f"1.{i}" for i in range(1, 9)]
    assert main(["quiz", "--list"]) == 0
    listed = capsys.readouterr().out
    assert re.search(r"^1\.8 +1 +number +KNN with every point$", listed, re.M) and "11.7" in listed


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("y.mean(),", "y.meen(),", "Line 11 of mean.py: AttributeError"),
        ("y.mean(),", "100,", "same right answer"),
        ("y.mean(),", "float('nan'),", "finite"),
        ("rng.integers", "__import__('numpy').random.default_rng().integers", "from one seed"),
        ("== 4)", "== 5)", "none of 5000 draws"),
        ("1.8", "1.1", "another question has"),
        ("$K = 4$", "$K = ^^4$", "cannot be typeset"),
        ("return number(", "return number((", "SyntaxError"),
        ("@question", "# @question", "no function marked"),
    ],
)
def test_a_faulty_question_is_reported_with_its_file(clone, old, new, message):
    (clone / "instructor/quizzes/mean.py").write_text(EXAMPLE.replace(old, new))
    (fault,) = faults(read_course())
    assert "mean.py" in fault and message in fault


def test_lecture_check_tries_the_question(clone, capsys, monkeypatch):
    shutil.copy(ROOT / "instructor/01-knn.ipynb", clone / "instructor")
    monkeypatch.setattr("lecture_cli.check.whole_course.run_trials", lambda *_: [])
    (clone / "instructor/quizzes/mean.py").write_text(EXAMPLE.replace("y.mean()", "100"))
    assert main(["check"]) == 1
    assert "same right answer" in "".join(capsys.readouterr())
