"""Adapter for onnxruntime, which runs in the interpreter `settings.onnx_python`."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

lazy from adaboost_fast import export

from ..harness.measurement import Timing
from ..settings import Settings

NAME = "onnxruntime"


def time_prediction(model: Any, X: np.ndarray, settings: Settings) -> Timing:
    """Export the fitted adaboost_fast `model` and time its first output on X."""
    assert settings.onnx_python is not None
    worker_path = Path(__file__).with_name("onnxruntime_worker.py")
    with tempfile.TemporaryDirectory() as directory:
        model_path, input_path = Path(directory, "model.onnx"), Path(directory, "X.npy")
        model_path.write_bytes(export.to_onnx(model).SerializeToString())
        np.save(input_path, X)
        budget = str(settings.budget_seconds)
        output = subprocess.check_output(
            # Without -P, the worker would import this module as onnxruntime.
            [settings.onnx_python, "-P", worker_path, model_path, input_path, budget],
            env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"},
        )
    return Timing(float(output))
