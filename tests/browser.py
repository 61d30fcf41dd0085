"""Local pages in a real Chromium."""

import shutil
from contextlib import contextmanager

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PHONE, DESKTOP = 390, 1280


@contextmanager
def chromium():
    api = pytest.importorskip("playwright.sync_api")
    if not CHROMIUM:
        pytest.skip("install chromium to test the pages in a browser")
    with api.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@contextmanager
def visit(browser, file, width, n_loads=1):
    """The page must ask for no other file, open no dialog of the browser's, and raise no error."""
    is_phone, events = width == PHONE, []
    viewport = {"width": width, "height": 800}
    page = browser.new_page(viewport=viewport, has_touch=is_phone, is_mobile=is_phone, offline=True)
    for event in ("request", "dialog", "pageerror"):
        page.on(event, lambda each: events.append(getattr(each, "url", each)))
    page.goto(file.as_uri())
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert events == [file.as_uri()] * n_loads
    page.close()


def is_uncovered(locator):
    """Whether a finger on its first line would touch it."""
    return locator.evaluate("""each => {
        const box = each.getClientRects()[0], x = box.left + box.width / 2;
        const touched = [box.top + 3, box.bottom - 3].map(y => document.elementFromPoint(x, y));
        return touched.every(element => each.contains(element));
    }""")
