import pytest
from outputs.servers import PATIENCE_S, program
from playwright.sync_api import expect, sync_playwright
from studios import serving


@pytest.fixture
def studio(tmp_path):
    with serving(tmp_path / "work") as studio:
        yield studio


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "chromium")
    expect.set_options(timeout=1000 * PATIENCE_S)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def page(browser, studio):
    """A tab on the studio. A script error, or a request to anywhere else, fails the test."""
    context, faults = browser.new_context(viewport={"width": 1100, "height": 900}, color_scheme="light"), []
    context.set_default_timeout(1000 * PATIENCE_S)
    context.on("weberror", lambda error: faults.append(error.error.stack))
    context.on("request", lambda request: request.url.startswith(studio.url) or faults.append(request.url))
    page = context.new_page()
    yield page
    faults += page.locator("#toast.error").all_text_contents()
    context.close()
    assert not any(faults), faults
