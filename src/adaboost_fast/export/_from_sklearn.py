"""Conversion from scikit-learn's AdaBoost estimators."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
)
from sklearn.utils.validation import check_is_fitted
lazy from sklearn import ensemble

from .._estimators import AdaBoostClassifier, AdaBoostRegressor, set_fitted_model
from .._input import Category, Column, Schema, get_category_sort_key
from .._model.algorithms import ADABOOST_R2, SAMME
from .._model.fitted_model import FittedModel
from .._model.tree_ensemble import TreeEnsemble
from .._storage.checks import check_ensemble
lazy from .._sklearn_compat.trees import convert_nodes_from_sklearn, get_tree_categories

# Exact types only: a subclass may override predict.
_SUPPORTED_TREE_TYPES = {
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
}


def from_sklearn(model: Any) -> AdaBoostClassifier | AdaBoostRegressor:
    """Convert a fitted scikit-learn AdaBoost tree ensemble, without refitting.

    Parameters
    ----------
    model : sklearn.ensemble.AdaBoostClassifier or AdaBoostRegressor
        A fitted model whose base estimators are decision trees or extra trees.

    Returns
    -------
    converted : AdaBoostClassifier or AdaBoostRegressor
        An independent copy with the same parameters and predictions.
    """
    _check_convertible(model)
    schema = _build_schema(model)
    trees = _build_ensemble(model, schema)
    check_ensemble(trees)

    requested_round_count = len(model.estimator_weights_)
    stop_reason = None
    if len(trees) < requested_round_count:
        last_error = trees.estimator_errors[-1]
        stop_reason = "no_better_than_chance" if last_error else "perfect_fit"
    is_regression = is_regressor(model)
    estimator_type = AdaBoostRegressor if is_regression else AdaBoostClassifier
    converted = estimator_type(**clone(model).get_params(deep=False))
    fitted_model = FittedModel(
        schema,
        trees,
        clone(model.estimator_),
        requested_round_count,
        stop_reason,
        classes=None if is_regression else model.classes_.copy(),
        active_class_indices=None if is_regression else np.arange(trees.value_count),
    )
    set_fitted_model(converted, fitted_model)
    return converted


def _check_convertible(model: Any) -> None:
    if type(model) not in (ensemble.AdaBoostClassifier, ensemble.AdaBoostRegressor):
        raise TypeError(
            "model must be scikit-learn's AdaBoostClassifier or AdaBoostRegressor; got "
            f"{type(model).__module__}.{type(model).__name__}."
        )
    check_is_fitted(model)
    is_regression = is_regressor(model)
    for tree in model.estimators_:
        if (
            type(tree) not in _SUPPORTED_TREE_TYPES
            or is_regressor(tree) != is_regression
        ):
            suffix = "Regressor" if is_regression else "Classifier"
            raise ValueError(
                f"The base estimator must be DecisionTree{suffix} or "
                f"ExtraTree{suffix}; got {type(tree).__name__}."
            )


def _build_schema(model: Any) -> Schema:
    # A regressor fits each tree on a bootstrap sample, so their categories can differ.
    categories: dict[int, set[Category]] = {}
    for tree in model.estimators_:
        for feature, tree_categories in get_tree_categories(tree).items():
            categories.setdefault(feature, set()).update(
                category for category in tree_categories if category is not None
            )
    columns = frozendict(
        (feature, Column("levels", tuple(sorted(values, key=get_category_sort_key))))
        for feature, values in categories.items()
    )
    names = getattr(model, "feature_names_in_", None)
    return Schema(
        model.n_features_in_, None if names is None else tuple(names), columns
    )


def _build_ensemble(model: Any, schema: Schema) -> TreeEnsemble:
    trees = model.estimators_
    category_bitsets: list[int] = []
    nodes = [
        convert_nodes_from_sklearn(tree, schema, category_bitsets) for tree in trees
    ]
    values = np.concatenate([tree.tree_.value[:, 0] for tree in trees])
    estimator_weights = model.estimator_weights_[: len(trees)].copy()
    # A regressor keeps its first tree, with weight 0, even if its error is too high.
    if len(trees) == 1 and not estimator_weights[0]:
        estimator_weights[0] = 1
    return TreeEnsemble(
        algorithm=ADABOOST_R2 if is_regressor(model) else SAMME,
        value_count=values.shape[1],
        estimator_weights=estimator_weights,
        estimator_errors=model.estimator_errors_[: len(trees)].copy(),
        nodes=np.concatenate(nodes),
        stored_values=values,
        tree_offsets=np.cumsum([0, *map(len, nodes)]),
        category_bitsets=np.array(category_bitsets, np.uint32),
        category_counts=schema.category_counts,
        seeds=np.array([tree.random_state for tree in trees], np.int64),
    )
