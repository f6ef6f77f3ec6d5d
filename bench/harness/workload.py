"""Library-independent descriptions of the fits and calls that benchmarks time."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from types import ModuleType
from typing import Any, Self

from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import adaboost_fast

from ..datasets import (
    LARGE_CLASSIFICATION,
    LARGE_REGRESSION,
    Dataset,
    DataSource,
    SyntheticSource,
)
from ..settings import Settings

type Operation = Callable[[Any, Any, Any], object]


def call_predict(model: Any, X: Any, y: Any) -> object:
    return model.predict(X)


@dataclass(frozen=True)
class Workload:
    """A fit or, if `operation` is given, `operation(model, X, y)` after a fit.

    `shared_params` apply to both AdaBoost implementations, and `extra_params` to
    adaboost_fast only. The fit includes reading `fitted_attribute`, which may be lazy.
    `operation` receives the first `operation_row_count` rows, by default all.
    """

    source: DataSource
    round_count: int = 200
    max_depth: int | None = 1
    tree_params: dict[str, Any] = field(default_factory=dict)
    shared_params: dict[str, Any] = field(default_factory=dict)
    extra_params: dict[str, Any] = field(default_factory=dict)
    fitted_attribute: str = "n_features_in_"
    operation: Operation | None = None
    operation_row_count: int | None = None
    extrapolate_baseline: bool = True  # from scikit-learn's first rounds

    def with_prediction(self, row_count: int | None = None) -> Self:
        return replace(
            self,
            operation=call_predict,
            operation_row_count=row_count,
        )

    def replace_prediction(self, operation: Operation) -> Self:
        """Substitute a library's fastest interface for its `predict` method."""
        is_prediction = self.operation is call_predict
        return replace(self, operation=operation) if is_prediction else self

    def make_adaboost(
        self, library: ModuleType, dataset: Dataset, round_count: int
    ) -> Any:
        """Create the estimator of `library`: `adaboost_fast` or `sklearn.ensemble`."""
        if dataset.is_regression:
            model_class, tree_class = library.AdaBoostRegressor, DecisionTreeRegressor
        else:
            model_class, tree_class = library.AdaBoostClassifier, DecisionTreeClassifier
        tree = None
        if self.tree_params or self.max_depth != (3 if dataset.is_regression else 1):
            tree = tree_class(max_depth=self.max_depth, **self.tree_params)
        params = {"estimator": tree, **self.shared_params}
        return model_class(n_estimators=round_count, random_state=0, **params)

    def make_model(self, dataset: Dataset, settings: Settings) -> Any:
        """Create the adaboost_fast estimator, with `extra_params` and scaled rounds."""
        round_count = settings.scale_round_count(self.round_count)
        model = self.make_adaboost(adaboost_fast, dataset, round_count)
        return clone(model.set_params(**self.extra_params))

    def fit_model(self, model: Any, dataset: Dataset) -> Any:
        model.fit(dataset.X, dataset.y, sample_weight=dataset.sample_weight)
        getattr(model, self.fitted_attribute)
        return model


# The workloads that several suites use.
STUMPS = Workload(LARGE_CLASSIFICATION)
MEDIUM_STUMPS = Workload(SyntheticSource(10_000, 20))
DEPTH_3 = Workload(LARGE_CLASSIFICATION, round_count=100, max_depth=3)
DEPTH_8 = Workload(LARGE_CLASSIFICATION, round_count=100, max_depth=8)
REGRESSOR = Workload(LARGE_REGRESSION, round_count=50, max_depth=3)
MODEL_TYPES = {"stumps": STUMPS, "depth 3": DEPTH_3, "regressor": REGRESSOR}
