"""The site in Chromium, at the width of a desktop and of a phone."""

import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from support.model import Model, edit, finish
from support.project import SPOIL, Project
from support.site import HOSTILE, Built, record, stored

pytestmark = pytest.mark.slow

SCREENS = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 740}}
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
LONG = "a_word_too_long_for_any_screen_" * 8
ISSUES = f"""
### Issue #2: Await the vendor
Status: blocked

A **zebra** crossed. {HOSTILE} {LONG}
"""
# The lowest contrast of any text with what lies behind it, by the formula of WCAG 2.
CONTRAST = """() => {
  const light = (colour) => {
    const [red, green, blue] = colour.match(/[\\d.]+/g).map((part) => part / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const shown = [...document.querySelectorAll("body *")].filter((one) => one.offsetParent && one.innerText);
  const ratios = shown.map((one) => light(getComputedStyle(one).color) / light(behind(one)));
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Run 1 is held, and 300 later ones bury it."""
    with Model() as model:
        project = Project(tmp_path_factory.mktemp("site"), model)
        bend = edit("tests/test_calc.py", "== 6", f"== 9  # {LONG}")
        project.evolve(SPOIL & bend & finish("feature", summary=HOSTILE))
    later = [record(run, "rejected" if run % 2 else "landed") for run in range(2, 302)]
    project.put(stored([*project.records, *later]) | {"scripts/issues.md": project["scripts/issues.md"] + ISSUES})
    return Built(project).folder


@pytest.fixture(scope="module")
def address(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("google-chrome") or shutil.which("chromium")
    assert program, "These tests need Chromium or Chrome on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(params=SCREENS)
def visit(request, browser, address):
    """Opens a page. No script may fail, and nothing may be loaded from elsewhere."""
    contexts = []
    faults = []

    def visit(path="", **options):
        contexts.append(browser.new_context(viewport=SCREENS[request.param], base_url=address, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith((address, "file:")) or faults.append(sent.url))
        page.goto(path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def expect(subject):
    from playwright import sync_api  # slow to load, and the everyday suite collects this file

    sync_api.expect.set_options(timeout=30_000)
    return sync_api.expect(subject)


def runs(page):
    return page.locator("article:visible")


def test_a_buried_held_run_leads_the_first_screen_and_its_page_says_what_to_do(visit):
    page = visit()
    expect(page.locator("#run-1")).to_be_hidden()
    expect(page.locator("#needs").get_by_text("ratchet accept 1")).to_be_in_viewport(ratio=1)
    page.locator("#needs a").first.click()
    expect(page.locator("#needs")).to_contain_text("test_double")
    expect(page.locator("#needs")).to_contain_text("ratchet accept 1")
    expect(page.locator("ins").first).to_have_text("+    return n * 3")


@pytest.mark.parametrize("way_back", ["button", "link", "reload"])
def test_the_filter_outlasts_a_visit_to_a_run(visit, way_back):
    page = visit()
    page.get_by_role("searchbox").fill("WORK w17")
    page.get_by_role("combobox").select_option("rejected")
    runs(page).first.get_by_role("link").first.click()
    expect(page.locator("h1")).to_have_text("Run 179: Work w179x")
    if way_back == "link":
        page.locator("#back").click()
    else:
        page.go_back()
    if way_back == "reload":
        page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("WORK w17")
    expect(page.get_by_role("combobox")).to_have_value("rejected")
    expect(runs(page)).to_have_count(6)


def test_show_more_is_remembered_also_in_a_site_opened_from_disk(visit, folder):
    page = visit((folder / "index.html").as_uri())
    expect(runs(page)).to_have_count(20)
    page.get_by_role("button", name="Show more").click()
    page.reload()
    expect(runs(page)).to_have_count(120)


def test_search_finds_an_issue_by_its_body(visit):
    page = visit("?q=zebra")
    expect(page.get_by_role("status")).to_have_text("Found 0 of 301 runs, 1 of 2 issues and 0 of 1 roadmap item.")
    page.locator("#issues summary:visible").click()
    expect(page.locator("#issue-2 strong")).to_be_visible()


def test_a_run_and_its_issue_lead_to_each_other(visit):
    page = visit("runs/1.html")
    page.get_by_role("link", name="Issue #1").click()
    expect(page.locator("#issue-1")).to_be_in_viewport()
    page.locator("#issue-1").get_by_role("link", name="Run 1:").click()
    expect(page.locator("h1")).to_contain_text("Run 1:")


def test_without_javascript_every_run_can_be_reached(visit):
    page = visit(java_script_enabled=False)
    expect(page.get_by_role("searchbox")).to_be_hidden()
    page.get_by_text("281 older runs").click()
    expect(runs(page)).to_have_count(301)


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("path", ["#issue-2", "runs/1.html"])
def test_pages_fit_the_screen_and_can_be_read(visit, scheme, path):
    page = visit(path, color_scheme=scheme)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert page.evaluate(CONTRAST) >= 4.5
    assert page.title() != "hacked"
