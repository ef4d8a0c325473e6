"""Take chapter 3's quiz by keyboard alone, wherever it is shown."""

from itertools import islice

from playwright.sync_api import expect

from lecture_utils.quizzes.variants import bank, practice_variants


def practice(id):
    (found,) = [each for each in bank() if each.id == id]
    return list(islice(practice_variants(found), 2))


def take_the_quiz(page):
    quiz = page.locator(".lu-quiz")
    status, box = quiz.get_by_role("status"), quiz.get_by_role("textbox", name="Your answer")

    def answer(text):
        box.press("ControlOrMeta+a")
        page.keyboard.type(text)
        expect(status).to_be_empty()
        page.keyboard.press("Enter")

    first, second = practice("3.1")
    answer("<b>")
    expect(status).to_contain_text("Type a number")
    answer(str(first.slips[0][0]))
    expect(status).to_contain_text(f"Not right.{first.slips[0][1]}")
    for text in (first.answer.replace(".", ","), f"{100 * first.value}/100"):
        answer(text)
        expect(status).to_contain_text("✓ Right.")
    quiz.get_by_role("button", name="Another variant").press("Enter")
    expect(box).to_have_value("")
    answer(second.answer)
    expect(status).to_contain_text("✓ Right.")

    quiz.get_by_role("button", name="Next question").press("Enter")
    expect(quiz.get_by_text("2. See bias and variance")).to_be_focused()
    expect(quiz.get_by_role("img", name="Five rows of dots")).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    for each in practice("3.2")[0].choices:
        page.keyboard.press("Enter")
        expect(status).to_contain_text("Not right." if each.why_wrong else "✓ Right.")
        page.keyboard.press("ArrowDown")
    return quiz
