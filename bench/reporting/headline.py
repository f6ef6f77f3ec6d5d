"""The summary of the speed suite in the manual: one table and one chart."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

lazy import matplotlib
lazy from matplotlib.figure import Figure

from adaboost_fast._compare.formatting import format_number

from ..baselines import scikit_learn
from ..datasets import SUBSTITUTE_NOTE
from ..harness.measurement import Measurement
from .record import BenchmarkRecord, Records
from .tables import escape_markdown, format_markdown_table

TABLE_BENCHMARKS = [
    "fit-stumps-large",
    "fit-stumps-real",
    "fit-depth-8",
    "fit-depth-20",
    "fit-regressor",
    "dataframe-flights",
    "predict-stumps",
    "predict-one-row",
]
TABLE_HEADERS = [
    "task",
    "adaboost_fast",
    "scikit-learn",
    "speedup",
    "speedup over GBDT",
]
CHART_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.color": "#1f2328",
    "svg.fonttype": "none",
    "svg.hashsalt": "speed",
}
# Horizontal positions, as fractions of the axes' width.
TIME_COLUMN_ENDS = 0.485, 0.585
BAR_START, BAR_END = 0.61, 0.92
GROUP_SPACING = 1.4  # in lines


def format_headline_table(records: Records) -> str:
    """Format `TABLE_BENCHMARKS`, followed by the environments that they ran in."""
    rows, labels_by_environment = [], defaultdict(list)
    for name in filter(records.__contains__, TABLE_BENCHMARKS):
        summary, *gbdt = _select_summaries(records[name])
        label, baseline_time, time = _format_label_and_times(summary)
        gbdt_speedup = _format_speedup(gbdt[0]) if gbdt else "not measured"
        rows.append(
            [label, time, baseline_time, _format_speedup(summary), gbdt_speedup]
        )
        labels_by_environment[records[name].environment].append(label)
    sentences = [
        f'For "{escape_markdown("; ".join(labels))}": {environment}.'
        if index
        else f"Measured on {environment}."
        for index, (environment, labels) in enumerate(labels_by_environment.items())
    ]
    return "\n".join([format_markdown_table(TABLE_HEADERS, rows), "", *sentences])


def draw_chart(records: Records, path: Path) -> None:
    """Draw the speedup over scikit-learn, with one bar per benchmark."""
    summaries = [_select_summaries(record)[0] for record in records.values()]
    summaries.sort(key=lambda summary: summary.value or 0, reverse=True)
    groups: dict[str, list[Measurement]] = {"fit": [], "predict": []}
    for summary in summaries:
        is_prediction = summary.description.startswith("predict")
        groups["predict" if is_prediction else "fit"].append(summary)
    max_speedup = max((summary.value or 0 for summary in summaries), default=1)
    line_count = len(summaries) + GROUP_SPACING * len(groups) + 2.6

    with matplotlib.rc_context(CHART_STYLE):
        # The opaque background keeps the text legible in dark themes.
        figure = Figure(
            figsize=(9, 0.27 * line_count), edgecolor="#d1d9e0", linewidth=1
        )
        axes = figure.add_axes((0.025, 0, 0.95, 1), xlim=(0, 1), ylim=(line_count, 0))
        axes.set_axis_off()
        draw_text = partial(axes.text, va="center")

        def draw_row(y: float, label: str, *times: str, **style: Any) -> None:
            draw_text(0, y, label, **style)
            for x, time in zip(TIME_COLUMN_ENDS, times, strict=True):
                draw_text(x, y, time, ha="right", **style)

        y = 1.0
        for task, group in groups.items():
            draw_row(y, task.title(), scikit_learn.NAME, "ours", weight="bold")
            draw_text(BAR_START, y, "times faster", weight="bold")
            for summary in group:
                y += 1
                label, *times = _format_label_and_times(summary)
                draw_row(y, label.removeprefix(f"{task} "), *times)
                width = (BAR_END - BAR_START) * (summary.value or 0) / max_speedup
                axes.barh(y, width, height=0.68, left=BAR_START, color="#2a78b5")
                draw_text(BAR_START + width + 0.008, y, _format_speedup(summary))
            y += GROUP_SPACING
        footnote = "≈ extrapolated from fewer rounds"
        draw_text(0, y + 0.4, footnote, color="#59636e", size=9)
        figure.savefig(path, metadata={"Date": None})


def _select_summaries(record: BenchmarkRecord) -> list[Measurement]:
    """Return the means, or else the first case: against scikit-learn, then a GBDT."""
    measurements = record.measurements
    means = [measurement for measurement in measurements if not measurement.result]
    return means or [
        measurement
        for measurement in measurements
        if measurement.description == measurements[0].description
    ]


def _format_label_and_times(measurement: Measurement) -> tuple[str, str, str]:
    label, baseline_time = measurement.description, measurement.baseline_result
    if SUBSTITUTE_NOTE in measurement.note:
        label += " (synthetic)"
    if scikit_learn.EXTRAPOLATED_NOTE in measurement.note:
        baseline_time = f"≈ {baseline_time}"
    return label, baseline_time, measurement.result


def _format_speedup(measurement: Measurement) -> str:
    return f"{format_number(measurement.value or 0)}x"
