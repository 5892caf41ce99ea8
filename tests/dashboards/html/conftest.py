import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.outside import program
from tests.support.pages import played_run, write_page

QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
)


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """A finished run with its page. Tests that change it take `own_run`."""
    folder = played_run(tmp_path_factory.mktemp("pages") / "march")
    write_page(folder)
    return folder


@pytest.fixture
def own_run(run, tmp_path):
    return shutil.copytree(run, tmp_path / "april")


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    # A busy machine must not fail a test.
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET.split(), "--disable-sync"])


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails on a logged error, an alert or a request to an outside address."""
    troubles, pages = [], []

    def open_page(file, place="", width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda alert: troubles.append(alert))
        page.on("request", lambda sent: sent.url.startswith(("file:", "blob:")) or troubles.append(sent.url))
        page.goto(file.as_uri() + place)
        pages.append(page)
        return page

    open_page.troubles = troubles
    yield open_page
    for page in pages:
        page.close()
    assert troubles == []
