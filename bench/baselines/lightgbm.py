"""Adapter for LightGBM."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib
lazy import lightgbm

from ..datasets import Dataset, cast_strings_to_categories
from ..harness.measurement import Timing
from ..harness.timing import time_estimator
from ..harness.workload import Workload
from ..settings import Settings

NAME = "LightGBM"


def make_model(dataset: Dataset, **params: Any) -> Any:
    is_regression = dataset.is_regression
    model_class = lightgbm.LGBMRegressor if is_regression else lightgbm.LGBMClassifier
    return model_class(random_state=0, verbose=-1, **params)


def make_equivalent_model(
    workload: Workload, dataset: Dataset, round_count: int
) -> Any:
    """Create a model with the depth, rounds and threads of adaboost_fast's."""
    assert workload.max_depth is not None
    return make_model(
        dataset,
        n_estimators=round_count,
        max_depth=workload.max_depth,
        num_leaves=2**workload.max_depth,
        n_jobs=joblib.cpu_count(),
    )


def load_model(path: Path) -> Any:
    return lightgbm.Booster(model_file=path)


def time_baseline(
    workload: Workload, dataset: Dataset, round_count: int, settings: Settings
) -> Timing:
    model = make_equivalent_model(workload, dataset, round_count)
    dataset = replace(dataset, X=cast_strings_to_categories(dataset.X))
    workload = workload.replace_prediction(
        lambda model, X, y: model.booster_.predict(X, raw_score=True)
    )
    return time_estimator(workload, model, dataset, settings)
