"""`lecture quiz`."""

import argparse
import re
from pathlib import Path

from lecture_cli.commands.options import instructor_extra, positive
from lecture_cli.course import read_course

HELP = "make a concept quiz: papers to print, a key, and files for Moodle and Canvas"
MOST_VERSIONS = 40


def declare(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("folder", metavar="OUT", type=Path, nargs="?", help="a new folder, or an earlier quiz")
    add("--chapters", type=_chapters, help="as in 1,2,3 (default: the chapters in course.toml)")
    add("--questions", type=_items, help="only these, in this order, as in 1.2,3.1,3.7")
    add("--versions", type=_versions, default=4, help=f"from 1 to {MOST_VERSIONS} (default: 4)")
    add("--seed", type=_seed, help="makes the same files again (default: a long random one)")
    add("--list", action="store_true", help="show the questions and their minutes; write nothing")


def run(args: argparse.Namespace) -> int:
    with instructor_extra():
        from lecture_cli.quiz.choosing import choose, listing
        from lecture_cli.quiz.own_questions import all_questions
        from lecture_cli.quiz.writing import write_quiz

    if args.list == (args.folder is not None):
        raise ValueError("Give either a folder for the quiz, as in `lecture quiz OUT`, or --list.")
    course = read_course()
    questions = all_questions(course)
    if args.chapters or args.questions or not args.list:
        questions = choose(questions, args.chapters, args.questions, course.chapter_numbers)
    if args.list:
        print(listing(questions))
    else:
        print(write_quiz(args.folder, course.title, questions, args.versions, args.seed))
    return 0


def _items(text: str) -> list[str]:
    items = re.findall(r"[^,\s]+", text)
    if not items:
        raise argparse.ArgumentTypeError("the list is empty")
    return list(dict.fromkeys(items))


def _chapters(text: str) -> list[int]:
    if not all(item.isdecimal() for item in _items(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of numbers, such as 1,2,3")
    return list(dict.fromkeys(map(int, _items(text))))


def _versions(text: str) -> int:
    if positive(text) > MOST_VERSIONS:
        raise argparse.ArgumentTypeError(f"{text} is more than the limit of {MOST_VERSIONS}")
    return int(text)


def _seed(text: str) -> int:
    if not text.isdecimal() or len(text) > 100:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 to 100 digits")
    return int(text)
