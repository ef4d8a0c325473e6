"""A variant that is ready to be written out, in any form."""

from dataclasses import dataclass

from lecture_utils.quizzes.format import Question, Variant
from lecture_utils.quizzes.markup import to_html
from lecture_utils.quizzes.pictures import Picture, pictures
from lecture_utils.quizzes.variants import exam_variants


@dataclass(frozen=True)
class Item:
    question: Question
    version: int
    variant: Variant
    pictures: list[Picture]

    @property
    def name(self) -> str:
        """For an LMS, which may show it to students: a title could hint at the answer."""
        return f"Question {self.question.id}, version {self.version}"


def items_of(question: Question, seed: int, versions: int) -> list[Item]:
    """Return one item for each version. Whatever is wrong with a question shows here."""
    variants = exam_variants(question, seed, versions)
    try:
        for each in variants:
            texts = [each.text, each.explanation, *(why for _, why in each.slips)]
            to_html("\n\n".join(texts + [f"{c.text}\n\n{c.why_wrong}" for c in each.choices]))
        return [Item(question, i, each, pictures(each)) for i, each in enumerate(variants, start=1)]
    except Exception as error:  # a figure may call anything in matplotlib
        raise ValueError(f"Quiz question {question.id} cannot be shown: {error}") from error
