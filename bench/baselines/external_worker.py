"""Print, as JSON, the shortest fit and prediction times of oneDAL or CatBoost.

Usage: python -P external_worker.py NAME DATA.npz MAX_DEPTH ROUND_COUNT BUDGET_SECONDS
The environment needs scikit-learn-intelex and catboost. In DATA.npz, X and y are the
training data, and each other array is an input to predict.
"""

import json
import sys
import timeit
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np

type Predict = Callable[[np.ndarray], Any]


def fit_onedal(
    X: np.ndarray, y: np.ndarray, max_depth: int, round_count: int
) -> Predict:
    import daal4py

    training = daal4py.gbt_classification_training(
        nClasses=2, fptype="float", maxIterations=round_count, maxTreeDepth=max_depth
    )
    model = training.compute(X, y.astype(X.dtype)[:, np.newaxis]).model
    return lambda X: daal4py.gbt_classification_prediction(
        nClasses=2, fptype="float"
    ).compute(X, model)


def fit_catboost(
    X: np.ndarray, y: np.ndarray, max_depth: int, round_count: int
) -> Predict:
    import catboost

    model = catboost.CatBoostClassifier(
        iterations=round_count,
        depth=max_depth,
        verbose=False,
        allow_writing_files=False,
    )
    return partial(model.fit(X, y).predict, prediction_type="RawFormulaVal")


def measure_best_time(function: Callable[[], Any], budget_seconds: float) -> float:
    timer = timeit.Timer(function)
    seconds = min(timer.repeat(3, number=1))
    return min(seconds, *timer.repeat(1 + int(budget_seconds / seconds), number=1))


LIBRARIES = {
    "oneDAL": (fit_onedal, "scikit-learn-intelex"),
    "CatBoost": (fit_catboost, "catboost"),
}

if __name__ == "__main__":
    name, path, max_depth, round_count, budget = sys.argv[1:]
    fit_model, distribution = LIBRARIES[name]
    arrays = dict(np.load(path))
    fit = partial(
        fit_model, arrays.pop("X"), arrays.pop("y"), int(max_depth), int(round_count)
    )
    predict = fit()
    tasks = {"fit": fit} | {key: partial(predict, X) for key, X in arrays.items()}
    seconds = {
        key: measure_best_time(task, float(budget)) for key, task in tasks.items()
    }
    print(json.dumps({"version": version(distribution), "seconds": seconds}))
