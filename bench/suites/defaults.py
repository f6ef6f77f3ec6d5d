"""Held-out scores on raw DataFrames, compared with preprocessing and with LightGBM."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from adaboost_fast import (
    AdaBoostClassifier,
    AdaBoostClassifierCV,
    AdaBoostRegressor,
    AdaBoostRegressorCV,
)

from ..baselines import lightgbm
from ..datasets import (
    Dataset,
    ParquetSource,
    cast_strings_to_categories,
    make_categorical_dataset,
)
from ..harness.evaluation import HoldoutEvaluator
from ..harness.measurement import Benchmark, Measurement, join_notes
from ..settings import Settings

# Targets for the score minus the baseline's score.
MIN_DIFFERENCE, MIN_EARLY_STOPPING_DIFFERENCE = -0.01, -0.015
MAX_CV_ROW_COUNT, MAX_CV_VALUE_COUNT = 20_000, 1_000_000


def make_score_measurement(
    evaluator: HoldoutEvaluator,
    description: str,
    score: float,
    baseline_name: str,
    baseline_score: float,
    min_difference: float | None = None,
) -> Measurement:
    return Measurement(
        description,
        f"{score:.4f}",
        baseline_name,
        f"{baseline_score:.4f}",
        value=score - baseline_score,
        unit=" difference",
        min_value=min_difference,
        note=join_notes(evaluator.metric, evaluator.dataset.note),
    )


def compute_lightgbm_score(
    evaluator: HoldoutEvaluator, X: pd.DataFrame, **params: Any
) -> float:
    model = lightgbm.make_model(evaluator.dataset, **params)
    return evaluator.compute_score(model, cast_strings_to_categories(X))


def add_noise_column(X: pd.DataFrame) -> pd.DataFrame:
    """Add a random string column with about ten rows per category."""
    codes = np.random.default_rng(0).integers(max(30, len(X) // 10), size=len(X))
    noise = pd.Series(codes, X.index, name="noise").map("merchant {}".format)
    return pd.concat([X, noise], axis=1)


def make_model(dataset: Dataset, use_cv: bool = False, **params: Any) -> Any:
    model_class: type
    if use_cv:
        model_class = (
            AdaBoostRegressorCV if dataset.is_regression else AdaBoostClassifierCV
        )
    else:
        model_class = AdaBoostRegressor if dataset.is_regression else AdaBoostClassifier
    return model_class(random_state=0, **params)


def make_subsample_evaluator(dataset: Dataset, settings: Settings) -> HoldoutEvaluator:
    """Limit the rows and splits, because the CV estimators run many fits."""
    n_rows, n_features = dataset.X.shape
    max_row_count = min(MAX_CV_ROW_COUNT, MAX_CV_VALUE_COUNT // n_features)
    indices = np.random.default_rng(0).permutation(n_rows)[:max_row_count]
    note = f"{max_row_count:,} rows" if max_row_count < n_rows else ""
    subsample = replace(
        dataset,
        X=dataset.X.iloc[indices],
        y=dataset.y[indices],
        note=join_notes(dataset.note, note),
    )
    split_count = int(np.clip(250_000 // subsample.X.size, 1, 3))
    return HoldoutEvaluator(subsample, settings.scale_round_count(split_count))


def measure_raw_table(
    name: str, dataset: Dataset, settings: Settings
) -> Iterator[Measurement]:
    """Compare five variants on raw input with a reference model on cleaned input."""
    split_count = int(np.clip(50_000 // len(dataset.y), 2, 20))
    full = HoldoutEvaluator(dataset, settings.scale_round_count(split_count))
    subsample = make_subsample_evaluator(dataset, settings)

    default_model, cv_model = make_model(dataset), make_model(dataset, use_cv=True)
    cv_model.set_params(n_estimators=settings.scale_round_count(cv_model.n_estimators))
    long_model = make_model(dataset, n_estimators=settings.scale_round_count(500))
    stopping_model = clone(long_model).set_params(early_stopping=True)
    cleaned_scores: dict[Any, float] = {}
    for variant, evaluator, model, reference, has_noise in [
        ("defaults", full, default_model, default_model, False),
        ("noise column", full, default_model, default_model, True),
        ("early stopping", full, stopping_model, long_model, False),
        ("CV estimator", subsample, cv_model, cv_model, False),
        ("CV estimator, noise column", subsample, cv_model, cv_model, True),
    ]:
        X = add_noise_column(evaluator.dataset.X) if has_noise else evaluator.dataset.X
        if reference not in cleaned_scores:
            cleaned_scores[reference] = evaluator.compute_cleaned_score(reference)
        description, score = f"{name}, {variant}", evaluator.compute_score(model, X)
        yield make_score_measurement(
            evaluator,
            description,
            score,
            "cleaned table",
            cleaned_scores[reference],
            MIN_EARLY_STOPPING_DIFFERENCE
            if model is stopping_model
            else MIN_DIFFERENCE,
        )
        if not settings.skip_baselines:
            baseline = compute_lightgbm_score(evaluator, X)
            yield make_score_measurement(
                evaluator, description, score, lightgbm.NAME, baseline
            )


def measure_raw_tables(settings: Settings) -> Iterator[Measurement]:
    for name in settings.find_dataset_names() or ["adult", "flights"]:
        dataset = ParquetSource(name, "pandas").load(settings)
        yield from measure_raw_table(name, dataset, settings)


def measure_categorical_dataset(
    name: str,
    dataset: Dataset,
    max_depth: int,
    settings: Settings,
    X_effects: pd.DataFrame | None = None,
) -> Iterator[Measurement]:
    """Compare with TargetEncoder and LightGBM, all with 50 trees of `max_depth`.

    `X_effects` has the true effects of the categories, which no encoding can exceed.
    """
    tree_class = (
        DecisionTreeRegressor if dataset.is_regression else DecisionTreeClassifier
    )
    model = make_model(dataset, estimator=tree_class(max_depth=max_depth))
    evaluator = HoldoutEvaluator(dataset, split_count=2)
    description, score = f"{name}, depth {max_depth}", evaluator.compute_score(model)
    baselines = {"TargetEncoder": evaluator.compute_cleaned_score(model)}
    if not settings.skip_baselines:
        baselines[lightgbm.NAME] = compute_lightgbm_score(
            evaluator, dataset.X, max_depth=max_depth, n_estimators=50
        )
    for baseline_name, baseline in baselines.items():
        yield make_score_measurement(
            evaluator, description, score, baseline_name, baseline, MIN_DIFFERENCE
        )
    if X_effects is not None:
        limit = evaluator.compute_score(model, X_effects)
        yield make_score_measurement(
            evaluator, description, score, "true effects", limit
        )


def measure_categorical_features(settings: Settings) -> Iterator[Measurement]:
    sizes = (30, 20_000), (1000, 30_000), (60_000, 400_000)
    for class_count, task in (2, "2 classes"), (5, "5 classes"), (None, "regression"):
        for category_count, row_count in sizes:
            make_dataset = partial(
                make_categorical_dataset,
                settings.scale_row_count(row_count),
                settings.scale_row_count(category_count),
                class_count,
            )
            dataset, X_effects = make_dataset(), make_dataset(reveal_effects=True).X
            name = f"{task}, {category_count:,} categories"
            for depth in (1, 4) if class_count else (3, 8):
                yield from measure_categorical_dataset(
                    name, dataset, depth, settings, X_effects
                )
    if "flights" in settings.find_dataset_names():
        flights = ParquetSource("flights", "pandas").load(settings)
        X = flights.X.drop(columns=["dep_delay", "dep_time"])
        X["flight"] = X["carrier"] + X["flight"].astype(str)
        name, dataset = "late flights", Dataset(X, flights.y > 15)
        for depth in 1, 4:
            yield from measure_categorical_dataset(name, dataset, depth, settings)


BENCHMARKS: dict[str, Benchmark] = {
    "raw-tables": measure_raw_tables,
    "categorical-features": measure_categorical_features,
}
