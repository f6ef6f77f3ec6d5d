"""Smoke tests of the benchmarks, at sizes too small for meaningful times."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from bench import cli
from bench.reporting.pages import PROJECT_DIRECTORY
from bench.settings import Settings
from bench.suites import BENCHMARKS, SUITES, sweep

pytest.importorskip("lightgbm")
pytest.importorskip("xgboost")

TINY_OPTIONS = ["--scale", "0.002", "--budget", "0"]
# These start many processes or fit many full models, at any scale.
SLOW_BENCHMARKS = {"scaling", "memory", "tuned-accuracy", "raw-tables"}


@pytest.mark.filterwarnings("ignore:The values of column.* are ignored")
@pytest.mark.parametrize(
    "name", [name for name in BENCHMARKS if name not in SLOW_BENCHMARKS]
)
def test_benchmark_yields_measurements(name):
    measurements = list(BENCHMARKS[name](Settings(scale=0.002, budget_seconds=0)))
    assert measurements
    assert all(
        measurement.result or measurement.value > 0 for measurement in measurements
    )


@pytest.mark.filterwarnings("ignore:The values of column.* are ignored")
def test_sweep_runs_every_selected_case(capsys):
    names = [name for name in sweep.CASES if name not in {"import", *sweep.GIANT_CASES}]
    assert cli.main(["sweep", *names, *TINY_OPTIONS]) == 0
    assert f"of {len(names)} cases miss" in capsys.readouterr().out


def test_module_entry_point_lists_the_benchmarks():
    command = [sys.executable, "-m", "bench", "--list"]
    output = subprocess.check_output(command, cwd=PROJECT_DIRECTORY, text=True)
    assert set(output.replace(":", "").split()) == {*SUITES, *BENCHMARKS}


def test_ours_option_skips_baselines_and_substitute_data_is_reported(capsys):
    assert cli.main(["fit-depth-20", "--ours", *TINY_OPTIONS]) == 0
    output = capsys.readouterr().out
    assert "synthetic substitute" in output
    assert "scikit-learn" not in output


def test_data_option_accepts_any_parquet_files_with_a_target(tmp_path, capsys):
    x = np.random.default_rng(0).random(300)
    frame = pd.DataFrame({"x": x, "string": ["a", "b", None] * 100})
    frame.assign(target=np.sin(9 * x) > 0).to_parquet(tmp_path / "[red]sine.parquet")
    frame.assign(target=x**2).to_parquet(tmp_path / "prices.parquet")
    options = ["--data", str(tmp_path), *TINY_OPTIONS]
    assert cli.main(["fit-stumps-real", "quality", "raw-tables", *options]) == 0
    output = capsys.readouterr().out
    assert "200 stumps, prices" in output
    assert "[red]sine, held-out log loss" in output
    assert "prices, CV estimator, noise column" in output
    assert "substitute" not in output

    frame.to_parquet(tmp_path / "a.parquet")
    assert cli.main(["fit-stumps-real", *options]) == 1
    assert "a.parquet has no column named 'target'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["unknown"], "invalid choice"),
        (["--data", "nonexistent"], "no Parquet files"),
        (["--write", "--ours"], "full comparisons"),
        (["--scale", "0"], "--scale must be positive"),
        (["sweep", "--budget", "-1"], "--budget must be non-negative"),
        (["sweep", "CSR", "--write"], "the whole sweep"),
        (["sweep", "unknown"], "no case name contains"),
    ],
)
def test_invalid_options_exit_with_a_message(arguments, message, capsys):
    with pytest.raises(SystemExit):
        cli.main(arguments)
    assert message in capsys.readouterr().err
