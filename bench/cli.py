"""The commands `python -m bench` and `python -m bench sweep`."""

import argparse
import sys
import traceback
import warnings
from dataclasses import fields
from pathlib import Path

from rich.console import Console
from rich.progress import track

from .harness.measurement import Benchmark, Measurement
from .reporting.pages import write_results
from .reporting.tables import print_measurements
from .settings import Settings
from .suites import BENCHMARKS, SUITES, sweep


def main(arguments: list[str] | None = None) -> int:
    """Return 1 if a benchmark raised an exception. A missed target is not an error."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] == ["sweep"]:
        return _run_sweep(arguments[1:])
    return _run_suites(arguments)


def _run_suites(arguments: list[str]) -> int:
    groups = SUITES | {"all": BENCHMARKS}
    parser = _create_parser(
        "python -m bench",
        "Compare adaboost_fast with its baselines and targets. "
        "See also: python -m bench sweep --help",
        default_budget=0.75,
    )
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        choices=[*groups, *BENCHMARKS],
        help="a benchmark, a suite or 'all' (default: speed)",
    )
    parser.add_argument(
        "--data",
        dest="data_directory",
        type=Path,
        metavar="DIR",
        help="directory of Parquet files that have a column named 'target'",
    )
    parser.add_argument(
        "--onnx-python",
        type=Path,
        metavar="PATH",
        help="Python interpreter that has onnxruntime installed",
    )
    parser.add_argument(
        "--peer-python",
        type=Path,
        metavar="PATH",
        help="Python interpreter that has scikit-learn-intelex and catboost installed",
    )
    options = parser.parse_args(arguments)
    settings = _validate_settings(parser, options)
    if options.list:
        for suite_name, suite in SUITES.items():
            print(f"{suite_name}:", *suite)
        return 0

    names = dict.fromkeys(
        name
        for group in options.names or ["speed"]
        for name in groups.get(group, [group])
    )
    results, failed = {}, []
    for name in names:
        measurements = _run_benchmark(BENCHMARKS[name], settings)
        if measurements is None:
            failed.append(name)
        else:
            results[name] = measurements
            print_measurements(name, measurements)
    missed = [
        name
        for name, measurements in results.items()
        if any(measurement.misses_target for measurement in measurements)
    ]
    print("Benchmarks that miss a target:", ", ".join(missed) or "none")
    if options.write:
        write_results(results, settings.budget_seconds)
    if failed:
        print("Benchmarks that failed:", ", ".join(failed))
    return int(bool(failed))


def _run_sweep(arguments: list[str]) -> int:
    parser = _create_parser("python -m bench sweep", sweep.__doc__, default_budget=0.3)
    parser.add_argument(
        "substrings",
        nargs="*",
        metavar="SUBSTRING",
        help="run the cases whose name contains any of these (default: all)",
    )
    parser.add_argument("--giant", action="store_true", help="add the largest shapes")
    options = parser.parse_args(arguments)
    settings = _validate_settings(parser, options)
    if options.write and options.substrings:
        parser.error("--write records the whole sweep and accepts no SUBSTRING")
    names = sweep.select_cases(options.substrings, options.giant)
    if not names:
        parser.error(f"no case name contains any of {options.substrings}; see --list")
    if options.list:
        print(*names, sep="\n")
        return 0

    warnings.filterwarnings("ignore", "learning_rate=2 ")
    results, failed = [], []
    # auto_refresh would start a thread that competes with the timed code.
    for name in track(
        names, "Sweep", auto_refresh=False, console=Console(stderr=True), transient=True
    ):
        measurements = _run_benchmark(sweep.CASES[name], settings)
        if measurements is None:
            failed.append(name)
        else:
            results += measurements
    results.sort(key=lambda result: (not result.has_target, result.value or 0))
    print_measurements("Sweep, lowest speedup first", results)
    missed_count = sum(result.misses_target for result in results)
    print(f"{missed_count} of {len(results)} cases miss their target")
    if failed:
        print("Cases that failed:", "; ".join(failed))
    elif options.write:
        write_results({"sweep": results}, settings.budget_seconds)
    return int(bool(failed))


def _run_benchmark(
    benchmark: Benchmark, settings: Settings
) -> list[Measurement] | None:
    """On an exception, print it and return None, so that the other benchmarks run."""
    try:
        return list(benchmark(settings))
    except Exception:  # noqa: BLE001
        traceback.print_exc()
        return None


def _create_parser(
    command: str, description: str | None, default_budget: float
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(command, description=description)
    parser.add_argument("--list", action="store_true", help="print the names and exit")
    parser.add_argument(
        "--ours",
        dest="skip_baselines",
        action="store_true",
        help="skip the other libraries",
    )
    parser.add_argument(
        "--write",
        action="store_true",
        help="update bench/results, docs/performance.md and docs/speed.svg",
    )
    parser.add_argument(
        "--budget",
        dest="budget_seconds",
        type=float,
        default=default_budget,
        metavar="SECONDS",
        help="time spent repeating each call (default: %(default)s)",
    )
    parser.add_argument(
        "--scale",
        type=float,
        default=1.0,
        metavar="FACTOR",
        help="multiplier for the numbers of rows and rounds",
    )
    return parser


def _validate_settings(
    parser: argparse.ArgumentParser, options: argparse.Namespace
) -> Settings:
    names = {field.name for field in fields(Settings)} & vars(options).keys()
    settings = Settings(**{name: getattr(options, name) for name in names})
    if not settings.scale > 0:
        parser.error(f"--scale must be positive; got {settings.scale}")
    if not settings.budget_seconds >= 0:
        parser.error(f"--budget must be non-negative; got {settings.budget_seconds}")
    if options.write and (settings.skip_baselines or settings.scale != 1):
        parser.error("--write records full comparisons; omit --ours and --scale")
    if settings.data_directory and not settings.find_dataset_names():
        parser.error(f"no Parquet files in {settings.data_directory}")
    return settings
