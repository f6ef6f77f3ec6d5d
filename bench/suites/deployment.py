"""Saving and loading compared with LightGBM, and prediction with onnxruntime."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import adaboost_fast

from ..baselines import lightgbm, onnxruntime
from ..datasets import SyntheticSource
from ..harness.measurement import (
    Benchmark,
    Measurement,
    Timing,
    make_speedup_measurement,
    make_unpaired_measurement,
)
from ..harness.timing import time_function
from ..harness.workload import MODEL_TYPES, Workload
from ..settings import Settings


def time_save_and_load(
    save: Callable[[Path], object], load: Callable[[Path], object], settings: Settings
) -> dict[str, Timing]:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "model")
        return {
            f"{name} 500 trees of depth 8": time_function(
                partial(function, path), settings.budget_seconds
            )
            for name, function in {"save": save, "load": load}.items()
        }


def measure_model_files(settings: Settings) -> Iterator[Measurement]:
    workload = Workload(SyntheticSource(50_000, 20), round_count=500, max_depth=8)
    dataset = workload.source.load(settings)
    model = workload.make_model(dataset, settings).fit(dataset.X, dataset.y)
    timings = time_save_and_load(model.save, adaboost_fast.load, settings)
    if settings.skip_baselines:
        yield from (make_unpaired_measurement(*item) for item in timings.items())
        return
    baseline = lightgbm.make_equivalent_model(workload, dataset, len(model))
    booster = baseline.fit(dataset.X, dataset.y).booster_
    baselines = time_save_and_load(booster.save_model, lightgbm.load_model, settings)
    for description, timing in timings.items():
        yield make_speedup_measurement(
            description, timing, lightgbm.NAME, baselines[description], 1
        )


def measure_onnx(settings: Settings) -> Iterator[Measurement]:
    for model_type, workload in MODEL_TYPES.items():
        dataset = workload.source.load(settings)
        X = dataset.X.astype(np.float32)
        model = workload.make_model(dataset, settings).fit(X, dataset.y)
        for batch in X[:1], X:
            description = f"predict {len(batch):,} x 50 in float32, {model_type}"
            timing = time_function(
                partial(model.predict, batch), settings.budget_seconds
            )
            if settings.skip_baselines or not settings.onnx_python:
                timing = replace(timing, note="onnxruntime not run")
                yield make_unpaired_measurement(description, timing)
            else:
                baseline = onnxruntime.time_prediction(model, batch, settings)
                yield make_speedup_measurement(
                    description, timing, onnxruntime.NAME, baseline, 1
                )


BENCHMARKS: dict[str, Benchmark] = {
    "model-files": measure_model_files,
    "onnx": measure_onnx,
}
