"""Decomposition of a stump ensemble into one step function per feature."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from scipy.sparse import coo_array, issparse

from .._input import Schema
from .._model.additive_trees import (
    AdditiveTreeModel,
    merge_categorical_stumps,
    merge_threshold_stumps,
    sum_missing_increments,
)
from .._model.fitted_model import FittedModel
from .._model.nodes import STUMP_NODE_COUNT
from .._model.tree_ensemble import TreeEnsemble
from .._typing import FloatArray, IndexArray
from ._columns import get_feature_name, iterate_columns
from ._validation import get_classifier_model


@dataclass(frozen=True, eq=False)
class ShapeFunction:
    """The contribution of one feature to `decision_function`.

    With more than two classes, `values` and `missing` have a trailing class axis.

    Attributes
    ----------
    name : str
        The column name, or "x0", "x1" and so on.
    kind : str
        "number", "datetime", "duration", "time of day", "levels" (categorical) or
        "ordered levels" (ordered categorical).
    thresholds : ndarray of shape (n_steps - 1,)
        The split thresholds in increasing order; empty for a categorical feature.
        Times are in seconds, and datetimes in seconds since the Unix epoch.
    levels : tuple
        The categories of a categorical feature; otherwise empty.
    values : ndarray of shape (n_steps,) or (n_categories,)
        ``values[i]`` is the contribution for ``thresholds[i - 1] < x <=
        thresholds[i]``, or for the category ``levels[i]``.
    missing : float
        The contribution for a missing value, or for a rare or unknown category.
    """

    name: str
    kind: str
    thresholds: FloatArray
    levels: tuple[Any, ...]
    values: FloatArray
    missing: Any


@dataclass(frozen=True, eq=False)
class Shapes:
    """The result of `shape_functions`.

    ``contributions.sum(axis=1) + intercept`` equals `decision_function`. With more than
    two classes, `contributions` and `intercept` have a trailing class axis.

    Attributes
    ----------
    functions : dict of int to ShapeFunction
        The function of each feature that the model splits on, by feature index.
    contributions : ndarray of shape (n_samples, n_features)
        The value of each function for each sample; 0 for unused features. A
        `scipy.sparse.coo_array` if X is sparse.
    intercept : float
        The contribution of single-leaf trees; 0 if the model has none.
    """

    functions: dict[int, ShapeFunction]
    contributions: Any
    intercept: Any


def shape_functions(model: Any, X: Any) -> Shapes:
    """Decompose a stump classifier into one step function per feature.

    The decomposition is exact: the contributions sum to `decision_function`.

    Parameters
    ----------
    model : estimator
        A fitted classifier whose base estimators are stumps.
    X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
        The samples to explain. The functions do not depend on them.

    Returns
    -------
    shapes : Shapes
        The functions, and the contribution of each feature for each sample.
    """
    fitted_model = get_classifier_model(model, "shape_functions")
    functions, intercept = build_shape_functions(fitted_model)
    schema = fitted_model.schema
    matrix = schema.encode(X, type(model).__name__)
    n_rows = len(matrix[0]) if isinstance(matrix, list) else matrix.shape[0]
    class_shape = np.shape(intercept)
    is_sparse = issparse(matrix)
    # Feature-major, so that the memory pages of unused features are never touched.
    feature_count = len(functions) if is_sparse else schema.n_features
    contributions = np.zeros((feature_count, n_rows, *class_shape))
    columns = iterate_columns(matrix, functions, schema)
    for index, (feature, values) in enumerate(zip(functions, columns, strict=True)):
        contributions[index if is_sparse else feature] = evaluate_shape_function(
            functions[feature], values
        )
    if not is_sparse:
        return Shapes(functions, contributions.swapaxes(0, 1), intercept)
    indices, rows, *classes = np.indices(contributions.shape).reshape(
        contributions.ndim, -1
    )
    features = np.fromiter(functions, np.intp)[indices]
    entries: Any = contributions.ravel(), (rows, features, *classes)
    shape = (n_rows, schema.n_features, *class_shape)
    return Shapes(functions, coo_array(entries, shape=shape), intercept)


def evaluate_shape_function(
    function: ShapeFunction, feature_values: FloatArray
) -> FloatArray:
    """Evaluate `function` on values from `Schema.encode`."""
    lookup_table = np.concatenate([function.values, [function.missing]])
    if function.levels:
        indices = np.where(np.isnan(feature_values), -1, feature_values).astype(np.intp)
    else:  # NaN sorts after infinity.
        indices = np.append(function.thresholds, np.inf).searchsorted(feature_values)
    return lookup_table.take(indices, axis=0)


def build_shape_functions(model: FittedModel) -> tuple[dict[int, ShapeFunction], Any]:
    """Return the functions by feature index, and the intercept."""
    additive_model = model.additive_trees
    if additive_model is None:
        raise TypeError(
            "shape_functions requires stumps built by adaboost_fast; got the base "
            f"estimator {model.base_estimator!r}, which uses its own fit method."
        )
    trees = additive_model.trees
    if np.diff(trees.tree_offsets).max() > STUMP_NODE_COUNT:
        raise ValueError(
            "shape_functions requires a model of stumps (max_depth=1), because deeper "
            "trees have feature interactions. Use scikit-learn's partial_dependence."
        )
    roots = trees.tree_offsets[:-1]
    splits = trees.nodes[roots]
    left, right = (
        _compute_leaf_contributions(additive_model, roots + splits[child].clip(0))
        for child in ("left", "right")
    )
    functions = {}
    for feature in np.unique(splits["feature"][splits["feature"] >= 0]).tolist():
        mask = splits["feature"] == feature
        functions[feature] = _build_shape_function(
            model.schema, trees, roots[mask], left[mask], right[mask]
        )
    return functions, left[splits["feature"] < 0].sum(axis=0)


def _compute_leaf_contributions(
    model: AdditiveTreeModel, leaves: IndexArray
) -> FloatArray:
    """Return what `leaves[i]`, a leaf of tree i, adds to `decision_function`.

    That is the tree's own decision function times its normalized estimator weight.
    """
    assert model.link is not None
    weights = model.trees.quantized_estimator_weights
    scores = model.compute_leaf_scores(leaves) / weights[:, np.newaxis]
    decisions = model.link.decisions(scores, weight_sum=1)
    return (decisions.T * (weights / model.trees.estimator_weight_sum)).T


def _build_shape_function(
    schema: Schema,
    trees: TreeEnsemble,
    roots: IndexArray,
    left: FloatArray,
    right: FloatArray,
) -> ShapeFunction:
    """Sum stumps on one feature, given the values of their left and right leaves."""
    splits = trees.nodes[roots]
    feature = int(splits["feature"][0])
    column = schema.get_column(feature)
    left_sum, increments = left.sum(axis=0), right - left
    missing = left_sum + sum_missing_increments(splits, increments)
    if column.kind == "levels":
        thresholds = np.empty(0)
        values = left_sum + merge_categorical_stumps(trees, roots, increments)
    else:
        # An infinite threshold separates only the missing values.
        is_finite = np.isfinite(splits["threshold"])
        (thresholds,), steps = merge_threshold_stumps(
            splits["threshold"][np.newaxis, is_finite], increments[is_finite]
        )
        values = left_sum + np.cumulative_sum(steps, axis=0, include_initial=True)
    if column.kind == "ordered levels":
        values = values[thresholds.searchsorted(np.arange(len(column.categories)))]
        thresholds = np.empty(0)
    name = get_feature_name(schema, feature)
    return ShapeFunction(
        name, column.kind, thresholds, column.categories, values, missing
    )
