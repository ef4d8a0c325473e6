"""WebKit, the engine of Safari and of every browser on an iPhone, as Debian builds it for GTK."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from selenium.webdriver import Keys, WebKitGTK, WebKitGTKService
from selenium.webdriver.support.wait import WebDriverWait

DRIVER, XVFB = shutil.which("WebKitWebDriver"), shutil.which("Xvfb")


@contextmanager
def virtual_screen():
    """Yield the name of a free display. WebKitGTK does not start without one."""
    command = [XVFB, "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x1024x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            yield f":{int(screen.stdout.readline())}"
        finally:
            screen.terminate()


@pytest.fixture
def webkit(tmp_path):
    """Playwright drives only its own build of WebKit, so Selenium drives this one."""
    if not (DRIVER and XVFB):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("no WebKit: install Debian's webkit2gtk-driver and xvfb")
    with virtual_screen() as display:
        env = os.environ | {"HOME": str(tmp_path), "DISPLAY": display, "GDK_BACKEND": "x11"}
        env["WEBKIT_DISABLE_COMPOSITING_MODE"] = "1"  # slow with no graphics card
        with WebKitGTK(service=WebKitGTKService(DRIVER, env=env)) as browser:
            yield browser
            started = _processes_of(browser)
        for process in started:  # or a loop that was not stopped would outlive the test
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _processes_of(browser):
    return psutil.Process(browser.service.process.pid).children(recursive=True)


def workers_in(browser):
    """The ids of the threads that run workers. One that is still here has not been stopped."""
    found = set()
    for process in _processes_of(browser):
        for name in Path(f"/proc/{process.pid}/task").glob("*/comm"):
            with suppress(OSError):  # it has just ended
                if name.read_text().strip().endswith(": Worker"):
                    found.add(name.parent.name)
    return found


def until(browser, condition, seconds=180):
    """Only a failure waits so long, even on a busy machine."""
    return WebDriverWait(browser, seconds).until(lambda _: condition())


def find(browser, selector, question=None):
    root = f'[data-question="{question.label}"] ' if question else ""
    return until(browser, lambda: browser.find_element("css selector", root + selector))


def fill(browser, question, text):
    paste = """const [editor, text] = arguments;
        editor.focus();
        getSelection().selectAllChildren(editor);
        document.execCommand("insertText", false, text);"""
    browser.execute_script(paste, find(browser, "[role=textbox]", question), text)


def press(browser, button):
    """By key, since a click would miss while the page is still scrolling."""
    until(browser, button.is_displayed)
    button.send_keys(Keys.ENTER)
