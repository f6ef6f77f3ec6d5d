"""Benchmark datasets, generated or read from Parquet files."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, Protocol

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse
from sklearn.datasets import load_iris, make_classification, make_friedman1
from sklearn.feature_extraction.text import TfidfVectorizer

from adaboost_fast._compare.baseline_pipeline import make_baseline_preprocessor
from adaboost_fast._input import is_continuous_target

from .settings import Settings

SUBSTITUTE_NOTE = "synthetic substitute"


@dataclass(frozen=True)
class Dataset:
    X: Any
    y: np.ndarray
    is_regression: bool = False
    sample_weight: np.ndarray | None = None
    note: str = ""


class DataSource(Protocol):
    def load(self, settings: Settings) -> Dataset: ...


@dataclass(frozen=True)
class IrisSource:
    feature_count: int = 4

    def load(self, settings: Settings) -> Dataset:
        X, y = load_iris(return_X_y=True)
        return Dataset(X[:, : self.feature_count], y)


@dataclass(frozen=True)
class SyntheticSource:
    """`make_classification`, or `make_friedman1` if `class_count` is None.

    Sample weights are log-uniform between 1 and `10**max_log10_weight`.
    """

    row_count: int = 20_000
    feature_count: int = 20
    class_count: int | None = 2
    transform: Callable[[np.ndarray], Any] = np.asarray
    minority_fraction: float | None = None
    max_log10_weight: int = 0

    def load(self, settings: Settings) -> Dataset:
        row_count = settings.scale_row_count(self.row_count)
        X, y = _generate_arrays(
            row_count, self.feature_count, self.class_count, self.minority_fraction
        )
        sample_weight = None
        if self.max_log10_weight:
            rng = np.random.default_rng(0)
            sample_weight = 10 ** rng.uniform(0, self.max_log10_weight, row_count)
        return Dataset(self.transform(X), y, self.class_count is None, sample_weight)


@lru_cache(maxsize=2)
def _generate_arrays(
    row_count: int,
    feature_count: int,
    class_count: int | None,
    minority_fraction: float | None,
) -> tuple[np.ndarray, np.ndarray]:
    if class_count is None:
        return make_friedman1(row_count, feature_count, noise=1, random_state=0)
    informative_count = min(20, max(feature_count // 2, 1))
    X, y = make_classification(
        row_count,
        feature_count,
        n_informative=informative_count,
        n_redundant=informative_count // 4,
        n_classes=class_count,
        n_clusters_per_class=1 if informative_count == 1 else 2,
        weights=[1 - minority_fraction] if minority_fraction else None,
        flip_y=minority_fraction or 0.01,
        random_state=0,
    )
    return np.ascontiguousarray(X), y


@dataclass(frozen=True)
class SparseSource:
    """A random CSR matrix of 20,000 rows, with random binary labels."""

    feature_count: int
    nonzeros_per_row: int

    def load(self, settings: Settings) -> Dataset:
        row_count, rng = settings.scale_row_count(20_000), np.random.default_rng(0)
        shape = row_count, self.feature_count
        density = self.nonzeros_per_row / self.feature_count
        X = sparse.random_array(shape, density=density, rng=rng)
        return Dataset(X.tocsr(), rng.integers(2, size=row_count))


def quantize_to_16_values(X: np.ndarray) -> np.ndarray:
    return X.round().clip(-8, 7)


def threshold_to_csr(X: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array(np.where(X > 2.7, X, 0))


def add_missing_values(X: np.ndarray) -> np.ndarray:
    return np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)


def convert_to_pandas(X: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(X).add_prefix("x")


def make_mixed_dataframe(X: np.ndarray, category_count: int = 16) -> pd.DataFrame:
    """Add missing values, and bin every second column into string categories."""
    frame = convert_to_pandas(add_missing_values(X))
    for name in frame.columns[::2]:
        codes = pd.qcut(frame[name], category_count, labels=False, duplicates="drop")
        frame[name] = codes.map("level {:.0f}".format, na_action="ignore")
    return frame


def cast_strings_to_categories(X: Any) -> Any:
    """Convert a frame to pandas with categorical columns, for LightGBM and XGBoost."""
    if isinstance(X, pl.DataFrame):
        X = X.to_pandas()
    if isinstance(X, pd.DataFrame):
        X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    return X


def make_categorical_dataset(
    row_count: int,
    category_count: int,
    class_count: int | None,
    effect_size: float = 1.0,
    seed: int = 0,
    reveal_effects: bool = False,
) -> Dataset:
    """Generate five normal features and the string column "merchant".

    Each category has a normal effect with standard deviation `effect_size`. With
    `reveal_effects`, numeric columns of those effects replace the string column.
    """
    rng = np.random.default_rng(seed)
    output_count = class_count if class_count and class_count > 2 else 1
    codes = rng.integers(category_count, size=row_count)
    X = rng.normal(size=(row_count, 5))
    signal = X[:, :3] @ rng.choice([-0.6, 0.6], (3, output_count))
    effects = effect_size * rng.normal(size=(category_count, output_count))[codes]
    signal += effects
    y: Any
    if class_count is None:
        y = signal[:, 0] + rng.normal(size=row_count)
    elif class_count == 2:
        y = (signal[:, 0] > rng.logistic(size=row_count)).astype(int)
    else:
        y = np.argmax(signal + rng.gumbel(size=signal.shape), axis=1)
    if reveal_effects:
        frame = convert_to_pandas(np.hstack([X, effects]))
    else:
        frame = convert_to_pandas(X).assign(merchant=[f"m{code}" for code in codes])
    return Dataset(frame, y, is_regression=class_count is None)


SYNTHETIC_SUBSTITUTES = {
    "letter": SyntheticSource(20_000, 16, 26, quantize_to_16_values),
    "satimage": SyntheticSource(6_435, 36, 6, lambda X: (10 * X).round()),
    "spambase": SyntheticSource(4_601, 57, 2, lambda X: X.clip(min=1)),
    "magic": SyntheticSource(19_020, 10),
    "adult": SyntheticSource(48_842, 14, 2, make_mixed_dataframe),
    "fashion_mnist_15k": SyntheticSource(15_000, 784, 10, lambda X: (30 * X).round()),
    "sms_spam": SyntheticSource(5_574, 4_000, 2, threshold_to_csr),
    "flights": SyntheticSource(327_346, 14, None, make_mixed_dataframe),
}
DEFAULT_DATASET_NAMES = list(SYNTHETIC_SUBSTITUTES)[:6]


@dataclass(frozen=True)
class ParquetSource:
    """`<name>.parquet` in the data directory, or else its synthetic substitute."""

    name: str
    input_format: Literal["numeric", "pandas", "polars", "tf-idf"] = "numeric"

    def load(self, settings: Settings) -> Dataset:
        if self.name in settings.find_dataset_names():
            dataset = self._read_file(settings)
        else:
            dataset = SYNTHETIC_SUBSTITUTES[self.name].load(settings)
            dataset = replace(dataset, note=SUBSTITUTE_NOTE)
        return replace(dataset, X=self._convert_features(dataset.X))

    def _read_file(self, settings: Settings) -> Dataset:
        assert settings.data_directory is not None
        path = settings.data_directory / f"{self.name}.parquet"
        frame = pd.read_parquet(path)
        if "target" not in frame:
            raise ValueError(f"{path} has no column named 'target'")
        if (row_count := settings.scale_row_count(len(frame))) < len(frame):
            frame = frame.sample(row_count, random_state=0)
        y = frame.pop("target").to_numpy()
        if is_continuous_target(y):
            return Dataset(frame, y.astype(float), is_regression=True)
        # XGBoost accepts only class indices as labels.
        return Dataset(frame, np.unique(y, return_inverse=True)[1])

    def _convert_features(self, X: Any) -> Any:
        if self.input_format == "pandas" or not isinstance(X, pd.DataFrame):
            return X
        if self.input_format == "polars":
            return pl.from_pandas(X)
        if self.input_format == "tf-idf":
            return TfidfVectorizer().fit_transform(X.iloc[:, 0])
        if preprocessor := make_baseline_preprocessor(X):
            X = preprocessor.fit_transform(X)
        return np.ascontiguousarray(X.toarray() if sparse.issparse(X) else X, float)


def select_real_sources(settings: Settings) -> list[ParquetSource]:
    """Return the default datasets, or every file if the data directory lacks any."""
    names = settings.find_dataset_names()
    if not names or set(DEFAULT_DATASET_NAMES) <= set(names):
        names = DEFAULT_DATASET_NAMES
    return [ParquetSource(name) for name in names]


LARGE_CLASSIFICATION = SyntheticSource(100_000, 50)
LARGE_REGRESSION = SyntheticSource(100_000, 50, class_count=None)
