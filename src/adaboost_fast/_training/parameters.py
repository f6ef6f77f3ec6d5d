"""The validated parameters of a fit."""

from dataclasses import dataclass
from math import ceil
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.class_weight import compute_class_weight

from .._model.algorithms import Algorithm
from .._model.base_trees import UNLIMITED, resolve_max_features
from .._typing import FloatArray
from .samples import TrainingSamples


@dataclass(frozen=True)
class TreeParameters:
    """The scikit-learn parameters of a tree that the compiled core grows."""

    criterion: str
    max_depth: int | None
    max_leaf_nodes: int | None = None
    max_features: float | str | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    min_impurity_decrease: float = 0.0
    class_weight: Any = None

    def resolve(
        self, samples: TrainingSamples, n_features: int
    ) -> ResolvedTreeParameters:
        min_samples_leaf = _resolve_row_count(self.min_samples_leaf, len(samples))
        min_samples_split = _resolve_row_count(self.min_samples_split, len(samples))
        return ResolvedTreeParameters(
            criterion="entropy" if self.criterion == "log_loss" else self.criterion,
            max_depth=min(self.max_depth or UNLIMITED, UNLIMITED),
            max_leaf_nodes=min(self.max_leaf_nodes or 0, UNLIMITED),
            max_features=resolve_max_features(self.max_features, n_features),
            min_samples_split=max(min_samples_split, 2 * min_samples_leaf),
            min_samples_leaf=min_samples_leaf,
            min_weight_fraction_leaf=self.min_weight_fraction_leaf,
            min_impurity_decrease=self.min_impurity_decrease,
            class_weight=_resolve_class_weight(self.class_weight, samples),
        )


class ResolvedTreeParameters(NamedTuple):
    """`TreeParameters` as the compiled core takes them, with counts for fractions."""

    criterion: str
    max_depth: int
    max_leaf_nodes: int  # 0 for no limit, and depth-first growth
    max_features: int
    min_samples_split: int
    min_samples_leaf: int
    min_weight_fraction_leaf: float
    min_impurity_decrease: float
    class_weight: FloatArray | None  # per active class


def _resolve_row_count(value: float, n_rows: int) -> int:
    count = value if isinstance(value, (int, Integral)) else ceil(value * n_rows)
    return min(int(count), UNLIMITED)


def _resolve_class_weight(
    class_weight: Any, samples: TrainingSamples
) -> FloatArray | None:
    if class_weight is None:
        return None
    weights = compute_class_weight(
        class_weight, classes=samples.active_class_labels, y=samples.decode_targets()
    )
    return np.asarray(weights, np.float64)


@dataclass(frozen=True)
class BoostingParameters:
    algorithm: Algorithm
    base_estimator: Any  # None for the default tree
    # None if the compiled core cannot grow `base_estimator`.
    tree_parameters: TreeParameters | None
    round_count: int
    learning_rate: float
    resample: bool
    random_state: np.random.RandomState
    n_jobs: int | None
    categorical_features: Any = "from_dtype"
    loss: str = "linear"
    # True if `random_state` was created from a seed, and is not shared with the caller.
    owns_random_state: bool = False
    # Keep a first estimator that is no better than chance, whatever the algorithm.
    keep_first_estimator: bool = False
