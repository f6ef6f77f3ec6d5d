"""Tables for the terminal and for Markdown."""

import re

from rich import box
from rich.console import Console
from rich.table import Table

from adaboost_fast._compare.formatting import format_number, render_plain_text

from ..harness.measurement import Measurement

HEADERS = [
    "case",
    "adaboost_fast",
    "baseline",
    "baseline result",
    "comparison",
    "target",
    "notes",
]
# An underscore between two alphanumeric characters is never markup.
_MARKUP_PATTERN = re.compile(r"[\\`*|<>\[\]&$~\n]|(?<![^\W_])_|_(?![^\W_])")


def format_measurement(measurement: Measurement) -> list[str]:
    """Return one cell for each of `HEADERS`."""
    comparison = target = ""
    if measurement.value is not None:
        comparison = format_number(measurement.value) + measurement.unit
    if measurement.min_value is not None:
        target = f"at least {measurement.min_value:,g}"
    elif measurement.max_value is not None:
        target = f"at most {measurement.max_value:,g}"
    if measurement.misses_target:
        target += " (missed)"
    return [
        measurement.description,
        measurement.result,
        measurement.baseline_name,
        measurement.baseline_result,
        comparison,
        target,
        measurement.note,
    ]


def print_measurements(title: str, measurements: list[Measurement]) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    table = Table(*HEADERS, title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for measurement in measurements:
        style = "red" if measurement.misses_target else None
        table.add_row(*format_measurement(measurement), style=style)
    console.print(table)


def format_markdown_table(headers: list[str], rows: list[list[str]]) -> str:
    table = Table(*headers, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*map(escape_markdown, row))
    return render_plain_text(table).strip()


def escape_markdown(text: str) -> str:
    """Prevent `text`, such as a file name, from being parsed as Markdown or HTML."""
    return _MARKUP_PATTERN.sub(lambda match: f"&#{ord(match[0])};", text)
