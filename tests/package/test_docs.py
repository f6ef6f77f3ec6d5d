"""Run the `python` code blocks of the README and the manual."""

import re
from textwrap import dedent

import matplotlib.pyplot as plt
import pytest

from helpers.paths import PROJECT_DIRECTORY

PAGES = [
    page
    for pattern in ("*.md", "docs/**/*.md", "bench/results/*.md")
    for page in sorted(PROJECT_DIRECTORY.glob(pattern))
]
SNIPPET_PATTERN = re.compile(
    r"^(?P<indent> *)```python\b[^\n]*\n(?P<code>.*?)^(?P=indent)```",
    re.MULTILINE | re.DOTALL,
)


def run_snippets(page):
    """Execute the snippets of `page` in order, in one namespace."""
    text, namespace = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for snippet in SNIPPET_PATTERN.finditer(text):
        # Leading newlines make traceback line numbers match those of the page.
        line_offset = text.count("\n", 0, snippet.start("code"))
        code = "\n" * line_offset + dedent(snippet["code"])
        exec(compile(code, page, "exec"), namespace)  # noqa: S102


@pytest.mark.parametrize(
    "page", PAGES, ids=lambda page: str(page.relative_to(PROJECT_DIRECTORY))
)
def test_snippets_run_without_error(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plt, "show", lambda: None)
    plt.switch_backend("agg")
    request.addfinalizer(lambda: plt.close("all"))
    run_snippets(page)


def test_traceback_reports_the_line_number_in_the_page(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```python\nx = 0\n```\n- Then:\n  ```python\n  1 / x\n  ```\n")
    with pytest.raises(ZeroDivisionError) as exception_info:
        run_snippets(page)
    assert exception_info.traceback[-1].lineno + 1 == 6
