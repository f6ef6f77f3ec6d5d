"""Adapter for XGBoost."""

from dataclasses import replace

import joblib
lazy import xgboost

from ..datasets import Dataset, cast_strings_to_categories
from ..harness.measurement import Timing
from ..harness.timing import time_estimator
from ..harness.workload import Workload
from ..settings import Settings

NAME = "XGBoost"


def time_baseline(
    workload: Workload, dataset: Dataset, round_count: int, settings: Settings
) -> Timing:
    is_regression = dataset.is_regression
    model_class = xgboost.XGBRegressor if is_regression else xgboost.XGBClassifier
    model = model_class(
        n_estimators=round_count,
        max_depth=workload.max_depth,
        tree_method="hist",
        enable_categorical=True,
        n_jobs=joblib.cpu_count(),
        random_state=0,
    )
    dataset = replace(dataset, X=cast_strings_to_categories(dataset.X))
    workload = workload.replace_prediction(
        lambda model, X, y: model.get_booster().inplace_predict(
            X, validate_features=False
        )
    )
    return time_estimator(workload, model, dataset, settings)
