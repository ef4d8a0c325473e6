import gc
import os
from contextlib import contextmanager

import pytest
from hypothesis import settings

from tests.course.clone import clone as clone
from tests.course.clone import lecture as lecture

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


def pytest_itemcollected(item):
    """Building a site takes a minute, whichever test asks for it first."""
    if "site" in getattr(item, "fixturenames", ()):
        item.add_marker("slow")


def pytest_collection_finish():
    gc.freeze()  # or every full collection would search all the libraries and tests again


@contextmanager
def launch_chromium():
    from playwright.sync_api import expect, sync_playwright

    from tools.lab import CHROMIUM

    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("no browser: install Chromium, or set CHROMIUM to its path")
    expect.set_options(timeout=60_000)  # only a failure waits so long, even on a busy machine
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM) as browser,
    ):
        yield browser


@pytest.fixture
def chromium():
    """A browser for one test. Playwright's event loop must not be left running for the others."""
    with launch_chromium() as browser:
        yield browser
