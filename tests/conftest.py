"""Hypothesis profiles and fixtures for all tests."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from helpers.paths import REAL_DATA_DIRECTORY

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
# To search for new failing examples: pytest --hypothesis-profile=thorough
settings.register_profile(
    "thorough", settings.get_profile("seeded"), derandomize=False, max_examples=1000
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def seed_global_random_state():
    """An estimator with `random_state=None` draws from NumPy's global stream."""
    np.random.seed(0)  # noqa: NPY002


@pytest.fixture(scope="session")
def real_data():
    """A function that reads a public data set as `(X, y)`, or skips if it is absent."""

    def read_dataset(name):
        path = REAL_DATA_DIRECTORY / f"{name}.parquet"
        if not path.exists():
            pytest.skip(f"{path} does not exist")
        frame = pd.read_parquet(path)
        return frame.drop(columns="target"), frame["target"]

    return read_dataset
