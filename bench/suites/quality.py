"""Held-out error rate and log loss of `AdaBoostClassifierCV`."""

from collections.abc import Iterator
from typing import Any

from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss, zero_one_loss
from sklearn.model_selection import train_test_split

import adaboost_fast

from ..baselines import lightgbm
from ..datasets import ParquetSource, select_real_sources
from ..harness.measurement import Benchmark, Measurement, join_notes
from ..harness.workload import Workload
from ..settings import Settings


def measure_tuned_accuracy(settings: Settings) -> Iterator[Measurement]:
    for source in select_real_sources(settings):
        yield from measure_held_out_losses(source, settings)


def measure_held_out_losses(
    source: ParquetSource, settings: Settings
) -> Iterator[Measurement]:
    dataset = source.load(settings)
    if dataset.is_regression:
        return
    X_train, X_test, y_train, y_test = train_test_split(
        dataset.X, dataset.y, stratify=dataset.y, random_state=0
    )

    def compute_losses(model: Any) -> dict[str, float]:
        probabilities = model.fit(X_train, y_train).predict_proba(X_test)
        return {
            "error rate": zero_one_loss(y_test, model.predict(X_test)),
            "log loss": log_loss(y_test, probabilities, labels=model.classes_),
        }

    model = adaboost_fast.AdaBoostClassifierCV(random_state=0)
    model.set_params(n_estimators=settings.scale_round_count(model.n_estimators))
    losses = compute_losses(model)
    params = model.best_params_
    uncalibrated = Workload(
        source,
        max_depth=params["max_depth"],
        shared_params={"learning_rate": params["learning_rate"]},
    ).make_adaboost(adaboost_fast, dataset, params["n_estimators"])
    lightgbm_losses = compute_losses(lightgbm.make_model(dataset))
    calibrated_losses = compute_losses(CalibratedClassifierCV(uncalibrated))
    note = "depth {max_depth}, learning rate {learning_rate}, {n_estimators} rounds"
    for metric, baseline_name, baseline_losses, max_ratio in [
        ("error rate", "default LightGBM", lightgbm_losses, 1),
        ("log loss", "default LightGBM", lightgbm_losses, 1),
        ("log loss", "CalibratedClassifierCV", calibrated_losses, 1.05),
    ]:
        loss, baseline_loss = losses[metric], baseline_losses[metric]
        yield Measurement(
            f"{source.name}, held-out {metric}",
            f"{loss:.4f}",
            baseline_name,
            f"{baseline_loss:.4f}",
            value=loss / baseline_loss if baseline_loss else None,
            unit="x the loss",
            max_value=max_ratio,
            note=join_notes(dataset.note, note.format(**params)),
        )


BENCHMARKS: dict[str, Benchmark] = {"tuned-accuracy": measure_tuned_accuracy}
