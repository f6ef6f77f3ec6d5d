"""The targets of the `raw-tables` benchmark, on small generated datasets."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bench.datasets import make_categorical_dataset
from bench.settings import Settings
from bench.suites.defaults import measure_raw_table


@pytest.mark.parametrize("class_count", [2, 4, None])
def test_raw_table_scores_as_well_as_cleaned_table(class_count):
    dataset = make_categorical_dataset(12_000, 300, class_count)
    X = dataset.X.assign(
        x0=dataset.X["x0"].mask(np.arange(12_000) % 9 == 0),
        x1=pd.qcut(dataset.X["x1"], 8).astype(str),
        name=[f"person {index}" for index in range(12_000)],
    )
    settings = Settings(scale=0.04, skip_baselines=True)
    results = list(measure_raw_table("generated", replace(dataset, X=X), settings))
    assert len(results) == 5
    assert [result for result in results if result.misses_target] == []
