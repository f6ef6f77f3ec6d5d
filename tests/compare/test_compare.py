import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from rich.table import Table
from scipy import sparse
from sklearn import ensemble
from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from adaboost_fast import compare
from adaboost_fast._compare import comparison, demo, timing
from adaboost_fast._compare.baseline_pipeline import make_baseline_preprocessor
from adaboost_fast._compare.comparison import Comparison, LibraryResult
from adaboost_fast._compare.formatting import render_plain_text
from adaboost_fast._input import is_continuous_target
from helpers.datasets import make_classification_data

IRIS = load_iris(return_X_y=True)


@pytest.fixture(autouse=True)
def disable_repeated_timing(monkeypatch):
    monkeypatch.setattr(comparison, "_TIMING_BUDGET_SECONDS", 0)


@pytest.fixture
def mixed_dataframe():
    rng = np.random.default_rng(0)
    color = rng.choice(["red", "green", "blue", None], 200)
    days = rng.integers(300, size=200)
    frame = pd.DataFrame(
        {
            "color": color,
            "size": pd.Categorical(rng.choice(["small", "large", None], 200)),
            "count": pd.array(rng.choice([1, 2, None], 200), dtype="Int64"),
            "flag": pd.array(rng.choice([True, False, None], 200), dtype="boolean"),
            "day": datetime.datetime(2024, 1, 1) + pd.to_timedelta(days, "D"),
            "duration": pd.to_timedelta(days, "s"),
        }
    )
    frame.loc[3, ["day", "duration"]] = pd.NaT
    return frame, np.where(color == "red", "yes", "no")


def test_both_scores_equal_the_held_out_score_of_scikit_learn():
    X, y = load_breast_cancer(return_X_y=True)
    result = compare(X, y, n_estimators=10, random_state=3)
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=3)
    reference = ensemble.AdaBoostClassifier(n_estimators=10, random_state=3)
    expected = reference.fit(X_train, y_train).score(X_test, y_test)
    assert result.ours.score == result.scikit_learn.score == expected
    assert result.ours.rounds == result.scikit_learn.rounds == 10
    assert (result.shape, result.agreement, result.encoded) == (X_train.shape, 1, False)


@pytest.mark.parametrize("random_state", [0, None, np.random.RandomState(0)])
def test_both_regressors_get_the_same_seed(random_state):
    x = np.linspace(0, 3, 400)
    result = compare(x[:, None], np.exp(x), n_estimators=3, random_state=random_state)
    assert (result.task, result.agreement) == ("regression", 1)


@pytest.mark.parametrize(
    ("params", "task"),
    [
        ({}, "classification"),
        ({"loss": "square"}, "regression"),
        ({"estimator": DecisionTreeRegressor(max_depth=2)}, "regression"),
        ({"task": "regression"}, "regression"),
    ],
)
def test_task_is_inferred_from_parameters(params, task):
    assert compare(*IRIS, n_estimators=2, **params).task == task


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        (load_diabetes().target, True),
        ([0.5, 1.5] * 10, True),
        (np.arange(20), True),
        ([0.0, 1.0] * 10, False),
        (np.arange(1000) % 26, False),
        (list("abcdef"), False),
    ],
)
def test_regression_target_is_detected(y, expected):
    assert is_continuous_target(y) is expected


def test_nested_parameters_apply_to_both_models_without_modifying_the_argument():
    tree = DecisionTreeClassifier(max_depth=1)
    result = compare(*IRIS, estimator=tree, estimator__max_depth=None, n_jobs=1)
    assert result.ours.rounds == result.scikit_learn.rounds == 1
    assert tree.max_depth == 1


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"algorithm": "SAMME.R"}, "does not support algorithm='SAMME.R'"),
        ({"rounds": 3}, "Invalid parameter 'rounds'"),
        ({"task": "ranking"}, "task must be"),
    ],
)
def test_error_message_names_the_invalid_parameter(params, message):
    with pytest.raises(ValueError, match=message):
        compare(*IRIS, **params)


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table])
def test_mixed_dataframe_is_preprocessed_for_scikit_learn(mixed_dataframe, convert):
    X, y = mixed_dataframe
    result = compare(convert(X), y, n_estimators=2)
    assert result.scikit_learn.score == result.ours.score == 1
    assert "one-hot encoder" in str(result)


@pytest.mark.parametrize(
    "convert",
    [
        lambda X: X.assign(day=X["day"].dt.date, time=X["day"].dt.time),
        lambda X: X.assign(day=X["day"].dt.to_period("M")),
        lambda X: X.assign(mixed=["a", 1] * 100),
        lambda X: pl.from_pandas(X).rename({"count": ""}),
        lambda X: X.to_numpy(),
    ],
    ids=["objects", "periods", "mixed", "empty name", "array"],
)
def test_input_without_a_standard_transformer_is_supported(mixed_dataframe, convert):
    X, y = mixed_dataframe
    result = compare(convert(X), y, n_estimators=2)
    assert (result.scikit_learn.score, result.ours.score) == (1, 1)
    assert result.encoded


def test_lazy_frame_raises_an_error_that_names_its_type(mixed_dataframe):
    X, y = mixed_dataframe
    with pytest.raises(ValueError, match=r"X is a lazy frame \(LazyFrame\)"):
        compare(pl.from_pandas(X).lazy(), y)


@pytest.mark.parametrize(
    "convert", [np.array, np.ndarray.tolist, sparse.csr_array, pd.DataFrame]
)
def test_numeric_input_is_imputed_only_if_values_are_missing(convert):
    X = IRIS[0].copy()
    assert make_baseline_preprocessor(convert(X)) is None
    X[0, 0] = np.nan
    imputed = make_baseline_preprocessor(convert(X)).fit_transform(convert(X))
    assert imputed[0, 0] == pytest.approx(X[1:, 0].mean())


def test_result_prints_as_a_table_in_any_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("FORCE_COLOR", "1")
    ours = LibraryResult(0.02, 5e-5, 0.9, 200)
    baseline = LibraryResult(30, 0.01, 0.9, 200)
    result = Comparison("classification", (1000, 5), ours, baseline, 0.99999, False)
    assert str(result).splitlines() == [
        "classification on 1,000 rows x 5 features",
        "                   scikit-learn  adaboost_fast  speed-up",
        "fit                      30.0 s        20.0 ms    1,500x",
        "predict                 10.0 ms        50.0 us      200x",
        "held-out accuracy        0.9000         0.9000",
        "rounds                      200            200",
        "same prediction on 99.99% of held-out rows",
    ]


def test_table_cells_are_rendered_literally():
    table = Table(box=None, show_header=False, pad_edge=False)
    table.add_row("[red]a[/red] :smile:")
    assert render_plain_text(table) == "[red]a[/red] :smile:"


@pytest.mark.parametrize("progress", [True, False])
def test_progress_bar_is_written_to_stderr_only_if_enabled(
    progress, monkeypatch, capsys
):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    compare(*IRIS, n_estimators=7, progress=progress)
    output = capsys.readouterr()
    assert (output.out, "7/7" in output.err) == ("", progress)


def test_measure_best_time_returns_the_shortest_duration(monkeypatch):
    clock = iter([0, 0, 4, 4, 5, 5, 11])
    monkeypatch.setattr(timing.time, "perf_counter", lambda: next(clock, 99))
    assert timing.measure_best_time(lambda: "result", 10) == (1, "result")


def test_demo_reports_full_agreement_on_each_dataset(capsys):
    demo.main(["--rows", "500", "--rounds", "10"])
    assert capsys.readouterr().out.count("same prediction on 100% of") == 3


def test_duplicate_column_names_are_supported():
    X, y = make_classification_data(300)
    frame = pd.DataFrame(X[:, :3], columns=list("aab"))
    assert compare(frame, y, n_estimators=3, progress=False).agreement == 1
