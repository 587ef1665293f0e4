"""Snippets print what is shown, links lead somewhere, and no generated page is stale."""

import re
import runpy
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
SNIPPET = re.compile(
    r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL
)
DIVIDER = "-- next snippet --"


@pytest.mark.parametrize("page", ["getting-started.md", "integrating.md", "slack.md"])
def test_snippets_print_what_the_page_shows(run, server, page):
    snippets = SNIPPET.findall((DOCS / page).read_text())
    program = f"print({DIVIDER!r})\n".join(code for code, _ in snippets)

    output = run(
        sys.executable, "-c", program.replace("http://127.0.0.1:8080", server.serving["web"])
    )

    for (code, shown), printed in zip(snippets, output.split(f"{DIVIDER}\n"), strict=True):
        if "recall_over_mcp" in code:  # It prints an id, which differs each time.
            assert '"prefers concise answers"' in printed
        else:
            assert printed == shown


def test_generated_pages_are_fresh():
    pages = runpy.run_path(DOCS / "generate.py")["pages"]()

    stale = [page.name for page, text in pages.items() if page.read_text() != text]

    assert not stale, "Run `make docs`."


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for path, anchor in set(re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
