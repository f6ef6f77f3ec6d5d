"""Update the JSON record, and regenerate the files that are derived from it."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from ..harness.measurement import Measurement
from ..suites import SUITES
from .headline import draw_chart, format_headline_table
from .record import (
    BenchmarkRecord,
    Records,
    describe_environment,
    load_records,
    save_records,
)
from .tables import HEADERS, format_markdown_table, format_measurement

PROJECT_DIRECTORY = Path(__file__).resolve().parents[2]
RECORD_PATH = Path("bench/results/results.json")
RESULTS_PAGE_PATH = Path("bench/results/README.md")
MANUAL_PAGE_PATH = Path("docs/performance.md")
CHART_PATH = Path("docs/speed.svg")

SECTIONS = {name: list(suite) for name, suite in SUITES.items()} | {"sweep": ["sweep"]}


def write_results(
    results: dict[str, list[Measurement]],
    budget_seconds: float,
    project_directory: Path = PROJECT_DIRECTORY,
) -> None:
    """Replace the records of the benchmarks in `results`, and keep the others."""
    records = load_records(project_directory / RECORD_PATH)
    environment = describe_environment()
    for name, measurements in results.items():
        records[name] = BenchmarkRecord(environment, budget_seconds, measurements)
    save_records(records, project_directory / RECORD_PATH)

    blocks = {
        section: _format_section(_select_records(records, names))
        for section, names in SECTIONS.items()
    }
    blocks["missed"] = _format_missed_targets(records)
    _replace_blocks(project_directory / RESULTS_PAGE_PATH, blocks)
    headline = format_headline_table(records)
    _replace_blocks(project_directory / MANUAL_PAGE_PATH, {"headline": headline})
    if results.keys() & SECTIONS["speed"]:
        speed_records = _select_records(records, SECTIONS["speed"])
        draw_chart(speed_records, project_directory / CHART_PATH)


def _select_records(records: Records, names: Iterable[str]) -> Records:
    return {name: records[name] for name in names if name in records}


def _format_section(records: Records) -> str:
    """Format one table of `records`, and one line per distinct environment."""
    rows, names_by_method = [], defaultdict(list)
    for name, record in records.items():
        for index, measurement in enumerate(record.measurements):
            rows.append(["" if index else name, *format_measurement(measurement)])
        names_by_method[record.budget_seconds, record.environment].append(f"`{name}`")
    paragraphs = [
        f"{', '.join(names)}: a budget of {seconds:g} s per timing, on {environment}."
        for (seconds, environment), names in names_by_method.items()
    ]
    table = format_markdown_table(["benchmark", *HEADERS], rows)
    return "\n\n".join([table, *paragraphs])


def _format_missed_targets(records: Records) -> str:
    lines = []
    for name, record in records.items():
        measurements = record.measurements
        target_count = sum(measurement.has_target for measurement in measurements)
        missed_count = sum(measurement.misses_target for measurement in measurements)
        if missed_count:
            lines.append(f"- `{name}` misses {missed_count} of {target_count} targets.")
    return "\n".join(lines) or "Every target is met."


def _replace_blocks(path: Path, blocks: dict[str, str]) -> None:
    """Replace the text between `<!-- name: start -->` and `<!-- name: end -->`."""
    text = path.read_text(encoding="utf-8")
    for name, block in blocks.items():
        start_marker, end_marker = f"<!-- {name}: start -->", f"<!-- {name}: end -->"
        start, end = text.index(start_marker), text.index(end_marker)
        text = f"{text[:start]}{start_marker}\n\n{block}\n\n{text[end:]}"
    path.write_text(text, encoding="utf-8")
