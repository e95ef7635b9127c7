import shutil
from pathlib import Path

import pytest

from evox_git.journal.event_log import record_event

MARKUP = "</script><img src=x onerror=\"document.title='ran'\"><!-- {{ 7*7 }} &amp;"


@pytest.fixture
def report_path(user):
    """A report page with markup in a gene's summary, a model name and an error."""
    gene_id = user.deposit("yaml", summary=f"PyYAML 模块 {MARKUP.replace('<!--', '')}")["id"]
    user.deposit("shallow", approve=False)
    user.deposit("locked")
    user.run_json("negate", gene_id)
    for model in ("<b>one", "two"):
        user.run_json("hit", gene_id, "--model", model)
    record_event("error", text=f"Error: {MARKUP}")
    user.run_json("report", "--html", "page.html")
    return Path("page.html").absolute()


def test_report_keeps_existing_file_when_it_is_not_a_report(user):
    Path("index.html").write_text("original", encoding="utf-8")
    assert user.run("report", "--html", "index.html").exit_code == 1
    assert Path("index.html").read_text(encoding="utf-8") == "original"


def test_report_replaces_earlier_report(user):
    user.run_json("report", "--html", "page.html")
    assert user.run("report", "--html", "page.html").exit_code == 0


def test_page_escapes_markup_and_references_no_urls(report_path):
    html = report_path.read_text(encoding="utf-8")
    assert html.count("<script") == 2
    assert html.count("</script>") == 2
    for fragment in ("<img", "<!--", "<b>one", "http:", "https:"):
        assert fragment not in html


@pytest.mark.tools
@pytest.mark.parametrize("width", [320, 1280])
def test_page_searches_genes_offline_in_chromium(report_path, width):
    # Imported here because only the `tools` tests need Playwright.
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        request_urls, console_messages = [], []
        page.on("request", lambda request: request_urls.append(request.url))
        page.on("console", lambda message: console_messages.append(message.text))
        page.on("pageerror", lambda error: console_messages.append(error))
        page.goto(report_path.as_uri())

        expected = {"": 3, "UNSHALLOW git": 1, "模块": 1, "</script>": 1, ".*": 0, "git pyyaml": 0}
        for text, expected_count in expected.items():
            page.fill("#search", text)
            assert page.locator(".gene").count() == expected_count, text
        assert page.is_visible("#no-matches")

        page.fill("#search", "")
        page.select_option("#state", "pending")
        assert "shallow clone" in page.inner_text("#genes")

        page.click("#attention a[data-gene]:has-text('PyYAML')")
        assert page.inner_text("#match-count") == "1 of 3"
        assert "</script><img src=x" in page.inner_text("#genes")
        assert "{{ 7*7 }} &amp;" in page.inner_text("#genes")
        assert page.locator("img").count() == 0
        assert page.title().startswith("Your agents")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert request_urls == [report_path.as_uri()]
        assert console_messages == []
