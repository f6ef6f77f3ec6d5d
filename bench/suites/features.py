"""Run time of the features that scikit-learn's AdaBoost does not have."""

from collections import deque
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.model_selection import GridSearchCV, train_test_split

from adaboost_fast import AdaBoostClassifier, AdaBoostClassifierCV, DecisionStump
lazy from adaboost_fast import inspection

from ..baselines import compare_with_baselines
from ..baselines.scikit_learn import EXTRAPOLATED_NOTE
from ..datasets import LARGE_CLASSIFICATION, ParquetSource
from ..harness.measurement import (
    Benchmark,
    Measurement,
    Timing,
    join_notes,
    make_speedup_measurement,
    make_time_ratio_measurement,
    make_unpaired_measurement,
)
from ..harness.timing import time_function, time_interleaved, time_workload
from ..harness.workload import (
    DEPTH_3,
    MEDIUM_STUMPS,
    REGRESSOR,
    STUMPS,
    Operation,
    Workload,
)
from ..settings import Settings


def measure_samme_r(settings: Settings) -> Iterator[Measurement]:
    workload = replace(STUMPS, extra_params={"algorithm": "SAMME.R"})
    description = "200 stumps, SAMME.R against scikit-learn's SAMME"
    return compare_with_baselines(description, workload, settings, 250)


def measure_split_criteria(settings: Settings) -> Iterator[Measurement]:
    def time_criterion(criterion: Literal["gini", "entropy", "error"]) -> Timing:
        params = {"estimator": DecisionStump(criterion=criterion)}
        return time_workload(replace(STUMPS, extra_params=params), settings)

    gini = time_criterion("gini")
    for criterion in "entropy", "error":
        description = f"200 stumps, criterion={criterion}"
        timing = time_criterion(criterion)
        yield make_time_ratio_measurement(description, timing, "gini", gini, 2)


def measure_early_stopping(settings: Settings) -> Iterator[Measurement]:
    multiclass = Workload(replace(LARGE_CLASSIFICATION, class_count=5))
    cases: list[tuple[str, Workload, dict[str, Any], float | None]] = [
        ("200 stumps", STUMPS, {}, 1.3),
        (
            "200 stumps, stopped early",
            STUMPS,
            {"n_iter_no_change": 10, "tol": 3e-3},
            1.3,
        ),
        ("200 stumps, 5 classes", multiclass, {}, 1.3),
        ("200 stumps, 10,000 x 20", MEDIUM_STUMPS, {}, 1.3),
        ("200 stumps, letter", Workload(ParquetSource("letter")), {}, 1.3),
        ("100 trees of depth 3", DEPTH_3, {}, 1.3),
        ("default regressor", REGRESSOR, {}, 1.3),
        ("200 stumps, accuracy", STUMPS, {"scoring": "accuracy"}, 1.3),
        ("200 stumps, ROC AUC", STUMPS, {"scoring": "roc_auc"}, None),
        (
            "200 stumps, average precision",
            STUMPS,
            {"scoring": "average_precision"},
            None,
        ),
    ]
    for description, workload, params, max_ratio in cases:
        timing, baseline = time_early_stopping(workload, params, settings)
        yield make_time_ratio_measurement(
            description, timing, "no early stopping", baseline, max_ratio
        )


def time_early_stopping(
    workload: Workload, params: dict[str, Any], settings: Settings
) -> tuple[Timing, Timing]:
    """Time fits with and without early stopping, on the same rows and rounds."""
    dataset = workload.source.load(settings)
    X, X_val, y, y_val = train_test_split(
        dataset.X, dataset.y, test_size=0.1, random_state=0
    )
    model = workload.make_model(dataset, settings)
    model.set_params(early_stopping=True, **params)
    fit = partial(model.fit, X, y, X_val=X_val, y_val=y_val)
    round_count = len(fit().validation_score_) - 1
    baseline = workload.make_model(dataset, settings).set_params(
        n_estimators=round_count
    )
    functions = fit, partial(baseline.fit, X, y)
    repetitions = [
        [
            time_function(function, settings.budget_seconds / 4).seconds
            for function in functions
        ]
        for _ in range(4)
    ]
    seconds, baseline_seconds = map(min, zip(*repetitions, strict=True))
    note = join_notes(f"{round_count} rounds", dataset.note)
    return Timing(seconds, note), Timing(baseline_seconds)


def measure_string_parsing(settings: Settings) -> Iterator[Measurement]:
    """Fit one stump on one column, so that parsing dominates the time."""
    row_count = settings.scale_row_count(1_000_000)
    ranks = pd.Series(np.random.default_rng(0).permutation(row_count))
    times = pd.Timestamp("2000") + pd.to_timedelta(ranks * 701, "s")
    for name, strings in {
        "amounts like $1,234.50": (ranks * 1.25).map("${:,.2f}".format),
        "ISO 8601 times": times.astype(str),
        "times like May 20, 87 5:30:00 PM": times.dt.strftime("%b %d, %y %I:%M:%S %p"),
        "durations": (times - times.min()).astype(str),
    }.items():
        model = AdaBoostClassifier(n_estimators=1)
        fit = partial(model.fit, strings.to_frame("x"), ranks < row_count / 2)
        timing = time_function(fit, settings.budget_seconds)
        yield make_unpaired_measurement(f"fit on 1,000,000 distinct {name}", timing)


def measure_warm_start(settings: Settings) -> Iterator[Measurement]:
    dataset = STUMPS.source.load(settings)
    X, y = dataset.X, dataset.y
    model = STUMPS.make_model(dataset, settings)
    round_count = model.n_estimators
    model.set_params(n_estimators=round_count // 2, warm_start=True).fit(X, y)
    model.set_params(n_estimators=round_count)
    timing = time_function(lambda: copy(model).fit(X, y), settings.budget_seconds)
    yield make_time_ratio_measurement(
        "last 100 of 200 stumps", timing, "full fit", time_workload(STUMPS, settings), 1
    )


def measure_class_weight(settings: Settings) -> Iterator[Measurement]:
    baseline = time_workload(STUMPS, settings)
    workload = replace(STUMPS, extra_params={"class_weight": "balanced"})
    yield make_time_ratio_measurement(
        "200 stumps, class_weight=balanced",
        time_workload(workload, settings),
        "class_weight=None",
        baseline,
    )


def measure_verbose(settings: Settings) -> Iterator[Measurement]:
    """Time the progress bar on a fit of at least `settings.scale` seconds."""
    workload = STUMPS
    while (timing := time_workload(workload, settings)).seconds < settings.scale:
        if timing.note:  # The fit stopped early, so more rounds would add no time.
            break
        workload = replace(workload, round_count=2 * workload.round_count)
    timing, baseline = time_interleaved(
        [replace(workload, extra_params={"verbose": 1}), workload], settings
    )
    description = f"{workload.round_count:,} stumps, verbose=1"
    yield make_time_ratio_measurement(description, timing, "verbose=0", baseline, 1.1)


def measure_cross_validation(settings: Settings) -> Iterator[Measurement]:
    workload = Workload(ParquetSource("magic"), max_depth=None)
    dataset = workload.source.load(settings)
    learning_rates, max_depths = (0.1, 0.5, 1.0), (1, 3, 6)
    round_counts = [settings.scale_round_count(count) for count in (50, 100, 200)]

    def time_fit(model: Any) -> Timing:
        fit = partial(model.fit, dataset.X, dataset.y)
        return replace(time_function(fit, settings.budget_seconds), note=dataset.note)

    make_cv_model = partial(AdaBoostClassifierCV, cv=5, random_state=0)
    description = "AdaBoostClassifierCV, 3 learning rates x 3 depths, magic"
    timing = time_fit(
        make_cv_model(
            n_estimators=max(round_counts),
            learning_rates=learning_rates,
            max_depths=max_depths,
        )
    )
    if settings.skip_baselines:
        yield make_unpaired_measurement(description, timing)
    else:
        grid = {"learning_rate": learning_rates, "estimator__max_depth": max_depths}
        estimator = workload.make_adaboost(ensemble, dataset, round_count=2)
        search = GridSearchCV(estimator, grid, cv=5, refit=False)
        baseline = Timing(
            time_fit(search).seconds * sum(round_counts) / 2,
            f"{EXTRAPOLATED_NOTE} 2 rounds to a grid of {round_counts}",
        )
        yield make_speedup_measurement(
            description, timing, "GridSearchCV", baseline, 200
        )
    yield make_unpaired_measurement(
        "AdaBoostClassifierCV, default grid, magic", time_fit(make_cv_model())
    )


def measure_inspection(settings: Settings) -> Iterator[Measurement]:
    fit_timing = time_workload(STUMPS, settings)
    operations: dict[str, Operation] = {
        "margins": inspection.margins,
        "label_suspicion": inspection.label_suspicion,
        "staged_sample_weights": lambda model, X, y: deque(
            inspection.staged_sample_weights(model, X, y), maxlen=0
        ),
        "training_error_bound": inspection.training_error_bound,
        "shape_functions": lambda model, X, y: inspection.shape_functions(model, X),
    }
    for name, operation in operations.items():
        timing = time_workload(replace(STUMPS, operation=operation), settings)
        yield make_time_ratio_measurement(
            f"{name}, 200 stumps", timing, "fit", fit_timing
        )


BENCHMARKS: dict[str, Benchmark] = {
    "samme-r": measure_samme_r,
    "split-criteria": measure_split_criteria,
    "early-stopping": measure_early_stopping,
    "string-parsing": measure_string_parsing,
    "warm-start": measure_warm_start,
    "class-weight": measure_class_weight,
    "verbose": measure_verbose,
    "cross-validation": measure_cross_validation,
    "inspection": measure_inspection,
}
