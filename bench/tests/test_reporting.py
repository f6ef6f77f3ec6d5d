import html
import shutil
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from bench.harness.measurement import (
    Measurement,
    Timing,
    make_speedup_measurement,
    make_time_ratio_measurement,
)
from bench.reporting import pages
from bench.reporting.tables import format_markdown_table, format_measurement

TEXT_PATHS = pages.RECORD_PATH, pages.RESULTS_PAGE_PATH, pages.MANUAL_PAGE_PATH


@pytest.fixture
def project_copy(tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "describe_environment", lambda: "test machine")
    for path in TEXT_PATHS:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(pages.PROJECT_DIRECTORY / path, tmp_path / path)
    return tmp_path


def test_missed_targets_are_marked():
    fast, slow = Timing(1), Timing(10)
    for expected, measurement in {
        "at least 10": make_speedup_measurement("", fast, "", slow, 10),
        "at least 11 (missed)": make_speedup_measurement("", fast, "", slow, 11),
        "at most 10": make_time_ratio_measurement("", slow, "", fast, 10),
        "at most 9 (missed)": make_time_ratio_measurement("", slow, "", fast, 9),
    }.items():
        assert expected in format_measurement(measurement)


@pytest.mark.parametrize(
    "text", ["$a_b$ | <c>", "_a_ __b__ *c*", "[red]a[/red](b) :smile:", "`a` \\ &lt;"]
)
def test_markdown_cells_are_rendered_literally(text):
    table = format_markdown_table(["header"], [[text]])
    assert f"<td>{html.escape(text)}</td>" in MarkdownIt().enable("table").render(table)


def test_committed_pages_match_the_record(project_copy):
    pages.write_results({}, 1, project_copy)
    for path in TEXT_PATHS:
        expected = (project_copy / path).read_bytes()
        assert (pages.PROJECT_DIRECTORY / path).read_bytes() == expected


def test_write_updates_pages_and_chart_and_keeps_other_records(project_copy):
    pytest.importorskip("matplotlib")

    def write_result(name, description, value):
        measurement = Measurement(
            description, "1 s", "scikit-learn", "", value, min_value=20_000
        )
        pages.write_results({name: [measurement]}, 1, project_copy)

    def read_page(path):
        return " ".join((project_copy / path).read_text(encoding="utf-8").split())

    original = read_page(pages.RESULTS_PAGE_PATH)
    write_result("fit-stumps-large", "outdated", 7)
    write_result("fit-stumps-medium", "$a_b$ | <c>", 12_345)
    write_result("fit-stumps-large", "current", 54_321)

    page = read_page(pages.RESULTS_PAGE_PATH)
    assert "outdated" not in page
    assert (
        "| fit-stumps-large | current | 1 s | scikit-learn | | 54,321x faster |" in page
    )
    assert "| fit-stumps-medium | &#36;a_b&#36; &#124; &#60;c&#62; |" in page
    assert "`fit-stumps-medium` misses 1 of 1 targets" in page
    assert "`fit-stumps-medium`: a budget of 1 s per timing, on test machine." in page
    assert page.endswith(original[original.index("<!-- speed: end -->") :])
    assert "| current | 1 s | | 54,321x |" in read_page(pages.MANUAL_PAGE_PATH)
    labels = set(
        ElementTree.parse(project_copy / pages.CHART_PATH).getroot().itertext()
    )
    assert {"$a_b$ | <c>", "12,345x", "current", "54,321x"} <= labels
