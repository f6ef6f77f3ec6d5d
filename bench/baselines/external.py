"""Adapter for oneDAL and CatBoost, which run in `settings.peer_python`."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from ..datasets import Dataset
from ..harness.measurement import Timing
from ..harness.workload import Workload
from ..settings import Settings

NAMES = "oneDAL", "CatBoost"


def time_tasks(
    name: str,
    workload: Workload,
    dataset: Dataset,
    inputs: dict[str, np.ndarray],
    settings: Settings,
) -> dict[str, Timing]:
    """Time a binary classifier's "fit", and its prediction on each of `inputs`."""
    assert settings.peer_python is not None
    round_count = settings.scale_round_count(workload.round_count)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "data.npz")
        np.savez(path, allow_pickle=False, X=dataset.X, y=dataset.y, **inputs)
        arguments = name, path, workload.max_depth, round_count, settings.budget_seconds
        worker_path = Path(__file__).with_name("external_worker.py")
        output = subprocess.check_output(
            [settings.peer_python, "-P", worker_path, *map(str, arguments)]
        )
    result = json.loads(output)
    return {
        task: Timing(seconds, f"version {result['version']}")
        for task, seconds in result["seconds"].items()
    }
