"""Adapter for scikit-learn's AdaBoost."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.pipeline import make_pipeline

from adaboost_fast._compare.baseline_pipeline import make_baseline_preprocessor
from adaboost_fast._compare.timing import measure_best_time

from ..datasets import Dataset
from ..harness.measurement import Timing, join_notes
from ..harness.timing import time_operation
from ..harness.workload import Workload
from ..settings import Settings

NAME = "scikit-learn"
EXTRAPOLATED_NOTE = "extrapolated from"
SUBSAMPLE_ROW_COUNT = 2_000


def time_baseline(
    workload: Workload, dataset: Dataset, round_count: int, settings: Settings
) -> Timing:
    X, preprocessing_seconds, note = dataset.X, 0.0, ""
    if preprocessor := make_baseline_preprocessor(X):
        preprocess = partial(preprocessor.fit_transform, X)
        preprocessing_seconds, X = measure_best_time(
            preprocess, settings.budget_seconds
        )
        note = "with imputer and one-hot encoder"
    if not workload.operation:
        fit = _estimate_fit_time(workload, replace(dataset, X=X), round_count, settings)
        return Timing(preprocessing_seconds + fit.seconds, join_notes(note, fit.note))

    # Shallow trees have the same size on a subsample. Deep trees need every row.
    is_shallow = workload.max_depth is not None and workload.max_depth < 8
    indices = np.random.default_rng(0).permutation(len(dataset.y))
    indices = indices[:SUBSAMPLE_ROW_COUNT] if is_shallow else indices
    X = X.iloc[indices] if isinstance(X, pd.DataFrame) else X[indices]
    model = workload.make_adaboost(ensemble, dataset, round_count)
    model.fit(X, dataset.y[indices])
    pipeline = make_pipeline(preprocessor, model) if preprocessor else model
    seconds = time_operation(workload, pipeline, dataset, settings).seconds
    # The time of a model with fewer rounds is not extrapolated.
    if len(model) < round_count:
        note = join_notes(note, f"baseline has only {len(model)} rounds")
    return Timing(seconds, note)


def _estimate_fit_time(
    workload: Workload, dataset: Dataset, round_count: int, settings: Settings
) -> Timing:
    """Fit as many rounds as two budgets allow, and extrapolate to `round_count`."""

    def time_fit(n_estimators: int, budget_seconds: float) -> tuple[float, int]:
        model = workload.make_adaboost(ensemble, dataset, n_estimators)
        fit = partial(workload.fit_model, model, dataset)
        return measure_best_time(fit, budget_seconds)[0], len(model)

    if not workload.extrapolate_baseline:
        return Timing(time_fit(round_count, settings.budget_seconds)[0])
    seconds, completed_count = time_fit(1, settings.budget_seconds / 10)
    requested_count = min(round_count, int(2 * settings.budget_seconds / seconds))
    if requested_count > 1:
        seconds, completed_count = time_fit(
            requested_count, 2 * settings.budget_seconds
        )
        if completed_count < requested_count:
            return Timing(seconds, f"baseline stops after round {completed_count}")
    if completed_count == round_count:
        return Timing(seconds)
    return Timing(
        seconds * round_count / completed_count,
        f"{EXTRAPOLATED_NOTE} {completed_count} of {round_count} rounds",
    )
