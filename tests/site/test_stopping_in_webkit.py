"""WebKit does not end a worker that stays in WebAssembly, whatever the page then says."""

from tests.site.test_exercise_pages import FIRST, PAGE, TICK, address  # noqa: F401
from tests.site.webkit import fill, find, press, until, webkit, workers_in  # noqa: F401

CATCHES_ALL = """
while True:
    try:
        while True:
            pass
    except BaseException:
        pass"""
STAYS_IN_C = "sum(range(10**15))"
# Keeps the page's time limit, so that the test need not wait for it.
HOLD_THE_LIMIT = """const later = setTimeout;
    window.setTimeout = (act, delay) =>
        delay === 20000 ? void (window.timeIsUp = act) : later(act, delay);"""


def test_the_time_limit_and_stop_really_end_a_loop(address, webkit):  # noqa: F811
    def check(code):
        fill(webkit, FIRST, code)
        press(webkit, find(webkit, ".lu-check", FIRST))

    def shows(selector, words):
        until(webkit, lambda: words in find(webkit, selector, FIRST).text)

    def start(loop, name):
        check(f"print({name!r})\n{loop}")
        shows("[role=log]", name)
        (thread,) = workers_in(webkit)
        return lambda: thread not in workers_in(webkit)

    webkit.get(address + PAGE)
    webkit.execute_script(HOLD_THE_LIMIT)
    has_ended = start(CATCHES_ALL, "first")
    webkit.execute_script("timeIsUp()")
    shows("[role=status]", "stopped after 20 seconds")
    until(webkit, has_ended, seconds=30)

    has_ended = start(STAYS_IN_C, "second")
    press(webkit, find(webkit, ".lu-stop", FIRST))
    shows("[role=status]", "You stopped")
    until(webkit, has_ended, seconds=30)

    check(FIRST.solution)
    shows("[role=status]", TICK)
