"""Fit, time and score this package's AdaBoost and scikit-learn's on the same data."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal

import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.utils import check_random_state
lazy from rich.console import Console
lazy from rich.live import Live
lazy from rich.progress_bar import ProgressBar
lazy from rich.spinner import Spinner
lazy from rich.table import Column, Table
lazy from sklearn import ensemble
lazy from sklearn.metrics import accuracy_score, r2_score
lazy from sklearn.model_selection import train_test_split

from .._estimators import AdaBoostClassifier, AdaBoostRegressor
from .._input import count_rows, is_continuous_target, take_rows
from .formatting import format_number, format_seconds, render_plain_text
from .timing import measure_best_time
lazy from .baseline_pipeline import make_baseline_preprocessor

type Task = Literal["classification", "regression"]

# These do not affect the fitted model, so scikit-learn need not support them.
_RUNTIME_PARAMETERS = {"n_jobs", "verbose", "warm_start"}
_TIMING_BUDGET_SECONDS = 0.25


@dataclass(frozen=True)
class LibraryResult:
    """The times and score of one library's model.

    Attributes
    ----------
    fit_seconds, predict_seconds : float
        Shortest time to fit the training samples and to predict the held-out samples.
    score : float
        Accuracy or R2 on the held-out samples.
    rounds : int
        Number of boosting rounds; less than `n_estimators` if the fit stopped early.
    """

    fit_seconds: float
    predict_seconds: float
    score: float
    rounds: int


@dataclass(frozen=True, repr=False)
class Comparison:
    """The result of `compare`, which prints as a table.

    Attributes
    ----------
    task : {"classification", "regression"}
        Whether classifiers or regressors were compared.
    shape : tuple of int
        Number of samples and features in the training data.
    ours, scikit_learn : LibraryResult
        Times and held-out score of each library.
    agreement : float
        Fraction of held-out samples with the same prediction, up to rounding error.
    encoded : bool
        Whether scikit-learn's input went through an imputer and a one-hot encoder.
    """

    task: Task
    shape: tuple[int, int]
    ours: LibraryResult
    scikit_learn: LibraryResult
    agreement: float
    encoded: bool

    @property
    def fit_speed_up(self) -> float:
        """scikit-learn's fit time divided by this package's."""
        return self.scikit_learn.fit_seconds / self.ours.fit_seconds

    @property
    def predict_speed_up(self) -> float:
        """scikit-learn's prediction time divided by this package's."""
        return self.scikit_learn.predict_seconds / self.ours.predict_seconds

    def __repr__(self) -> str:
        n_rows, n_features = self.shape
        # Rounded down, so that 100% means every row.
        percent = math.floor(self.agreement * 10_000) / 100
        lines = [
            f"{self.task} on {n_rows:,} rows x {n_features:,} features",
            render_plain_text(self._build_table()),
            f"same prediction on {percent:g}% of held-out rows",
        ]
        if self.encoded:
            lines += [
                "scikit-learn ran in a pipeline with an imputer and a one-hot encoder,",
                "which its times include and which change its model",
            ]
        return "\n".join(lines)

    def _build_table(self) -> Table:
        headers = "scikit-learn", "adaboost_fast", "speed-up"
        columns = [Column(header, justify="right") for header in headers]
        table = Table("", *columns, box=None, pad_edge=False)
        results = self.scikit_learn, self.ours
        table.add_row(
            "fit",
            *(format_seconds(result.fit_seconds) for result in results),
            f"{format_number(self.fit_speed_up)}x",
        )
        table.add_row(
            "predict",
            *(format_seconds(result.predict_seconds) for result in results),
            f"{format_number(self.predict_speed_up)}x",
        )
        table.add_row(
            "held-out R2" if self.task == "regression" else "held-out accuracy",
            *(f"{result.score:.4f}" for result in results),
        )
        table.add_row("rounds", *(f"{result.rounds:,}" for result in results))
        return table


def compare(
    X: Any,
    y: Any,
    *,
    task: Task | None = None,
    test_size: float = 0.25,
    random_state: int | np.random.RandomState | None = 0,
    progress: bool = True,
    **params: Any,
) -> Comparison:
    """Compare the times and scores of this package's AdaBoost and scikit-learn's.

    Both run all rounds on the same training samples and predict the same held-out
    samples. A call that takes less than 0.25 seconds is repeated, and its shortest
    time is reported.

    Parameters
    ----------
    X : array-like, sparse matrix or DataFrame of shape (n_samples, n_features)
        The input samples. If X has missing values, strings or dates, scikit-learn's
        estimator runs in a pipeline with an imputer and a one-hot encoder.
    y : array-like of shape (n_samples,)
        The target values.
    task : {"classification", "regression"}, default=None
        If None, it is inferred from `estimator` or `loss`, if given. Otherwise a
        numeric `y` means regression if it has non-integer values, more than 100
        distinct values, or more than `n_samples / 2` distinct values.
    test_size : float, default=0.25
        Fraction of the samples to hold out.
    random_state : int, RandomState or None, default=0
        Determines one seed, which the train-test split and both models use.
    progress : bool, default=True
        Whether to show the progress of scikit-learn's fit on the terminal.
    **params
        Parameters of the estimator, such as `n_estimators`. A parameter that changes
        the model and that scikit-learn does not support raises ValueError.

    Returns
    -------
    Comparison
        Times, scores and agreement. Print it for a table.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from adaboost_fast import compare
    >>> compare(*load_breast_cancer(return_X_y=True), n_estimators=10).agreement
    1.0
    """
    if task is None:
        task = _infer_task(y, params)
    if not isinstance(random_state, Integral):
        random_state = check_random_state(random_state).randint(2**31 - 1)
    model, baseline = _make_estimators(task, {**params, "random_state": random_state})
    baseline_preprocessor = make_baseline_preprocessor(X)
    # Split indices, because scikit-learn cannot index a frame with duplicate names.
    train_indices, test_indices, y_train, y_test = train_test_split(
        np.arange(count_rows(X)), y, test_size=test_size, random_state=random_state
    )
    X_train, X_test = take_rows(X, train_indices), take_rows(X, test_indices)
    metric = r2_score if task == "regression" else accuracy_score

    def evaluate_estimator(
        estimator: Any, preprocessor: Any = None
    ) -> tuple[LibraryResult, np.ndarray]:
        def fit() -> None:
            X = preprocessor.fit_transform(X_train) if preprocessor else X_train
            estimator.fit(X, y_train)

        def predict() -> np.ndarray:
            X = preprocessor.transform(X_test) if preprocessor else X_test
            return estimator.predict(X)

        fit_seconds, _ = measure_best_time(fit, _TIMING_BUDGET_SECONDS)
        predict_seconds, y_pred = measure_best_time(predict, _TIMING_BUDGET_SECONDS)
        score = float(metric(y_test, y_pred))
        result = LibraryResult(fit_seconds, predict_seconds, score, len(estimator))
        return result, y_pred

    # This order reports invalid input before the slow fit, and keeps the thread of the
    # progress bar out of the shorter timings.
    result, y_pred = evaluate_estimator(model)
    with _create_progress_bar(baseline, visible=progress):
        baseline_result, y_pred_baseline = evaluate_estimator(
            baseline, baseline_preprocessor
        )
    return Comparison(
        task=task,
        shape=(len(y_train), model.n_features_in_),
        ours=result,
        scikit_learn=baseline_result,
        agreement=_compute_agreement(task, y_pred, y_pred_baseline),
        encoded=baseline_preprocessor is not None,
    )


def _infer_task(y: Any, params: dict[str, Any]) -> Task:
    if params.get("estimator") is not None:
        is_regression = is_regressor(params["estimator"])
    else:
        is_regression = "loss" in params or is_continuous_target(y)
    return "regression" if is_regression else "classification"


def _make_estimators(task: Task, params: dict[str, Any]) -> tuple[Any, Any]:
    """Return this package's estimator and its scikit-learn equivalent."""
    model: Any
    if task == "classification":
        model, baseline = AdaBoostClassifier(), ensemble.AdaBoostClassifier()
    elif task == "regression":
        model, baseline = AdaBoostRegressor(), ensemble.AdaBoostRegressor()
    else:
        raise ValueError(
            f"task must be 'classification' or 'regression'; got {task!r}."
        )
    defaults, baseline_params = model.get_params(), baseline.get_params()
    # Without the clone, `estimator__max_depth` would modify the caller's estimator.
    model.set_params(**clone(params, safe=False))
    for name, value in model.get_params(deep=False).items():
        if name in baseline_params:
            baseline.set_params(**{name: value})
        elif name not in _RUNTIME_PARAMETERS and not np.array_equal(
            value, defaults[name]
        ):
            raise ValueError(
                f"scikit-learn's AdaBoost does not support {name}={value!r}, so the "
                f"two models would differ. Omit {name} to compare them."
            )
    # With warm_start=True, a repeated fit would run no rounds.
    return model.set_params(warm_start=False), baseline


def _compute_agreement(
    task: Task, y_pred: np.ndarray, y_pred_baseline: np.ndarray
) -> float:
    if task == "classification":
        return float(np.mean(y_pred == y_pred_baseline))
    tolerance = 1e-9 * np.ptp(y_pred_baseline)
    return float(np.isclose(y_pred, y_pred_baseline, rtol=1e-12, atol=tolerance).mean())


def _create_progress_bar(baseline: Any, *, visible: bool) -> Live:
    """Poll `baseline.estimators_` from a thread, so that the fit needs no callback."""
    spinner = Spinner("dots", "scikit-learn")

    def render_progress() -> Table:
        completed = len(getattr(baseline, "estimators_", ()))
        total = baseline.n_estimators
        grid = Table.grid(padding=(0, 1))
        bar = ProgressBar(total, completed, width=30)
        grid.add_row(spinner, bar, f"{completed}/{total}")
        return grid

    return Live(
        get_renderable=render_progress,
        console=Console(stderr=True, quiet=not visible),
        auto_refresh=visible,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
