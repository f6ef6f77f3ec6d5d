"""Conversion between `TreeEnsemble` and scikit-learn's fitted trees.

scikit-learn's node record changes between releases, so it is accessed by field name.
"""

from copy import copy
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.tree import BaseDecisionTree, _tree

from .._core.runtime._stored_node import NODE_DTYPE
from .._input import Category, Schema, format_column_name, to_category
from .._model.base_trees import create_default_tree, resolve_max_features
from .._model.fitted_model import FittedModel
from .._model.nodes import pack_categories
from .._model.tree_ensemble import TreeEnsemble, compute_float64_thresholds
from .._sklearn_trees import SchemaEncoder

_MAX_CATEGORY_COUNT = 32 * _tree.NODE_DTYPE["left_cat_bitset"].shape[0]
_LEAF, _THRESHOLD_SPLIT, _BITSET_SPLIT = -1, 0, 1  # values of `split_kind`

# scikit-learn's name and NODE_DTYPE's name, for the fields that have the same meaning.
_COMMON_FIELDS = {
    "left_child": "left",
    "right_child": "right",
    "missing_go_to_left": "missing_go_to_left",
    "impurity": "impurity",
    "n_node_samples": "sample_count",
    "weighted_n_node_samples": "weight",
}


class InexpressibleSplitError(ValueError, AttributeError):
    """Also an AttributeError, so that `hasattr` and `inspect` skip `estimators_`."""


def build_sklearn_trees(model: FittedModel, encoder: Any) -> list[Any]:
    """`encoder` replaces the ColumnTransformer that encodes a tree's categories."""
    assert model.additive_trees is not None
    trees, link = model.additive_trees.trees, model.additive_trees.link
    _check_splits_are_supported(trees, model.schema)
    template = _create_tree_template(model, encoder)
    nodes = _convert_nodes_to_sklearn(trees)
    values = trees.values if link is None else link.expand_classes(trees.values)
    n_classes = np.array(values.shape[1:], np.intp)
    category_counts = trees.category_counts.astype(np.intp)
    category_counts[category_counts == 0] = -1

    estimators = []
    node_ranges = pairwise(trees.tree_offsets)
    for seed, (start, stop) in zip(trees.seeds, node_ranges, strict=True):
        tree = _tree.Tree(len(category_counts), n_classes, 1, category_counts)
        tree.__setstate__(
            {
                "max_depth": 0,
                "node_count": stop - start,
                "nodes": nodes[start:stop],
                "values": np.array(values[start:stop, np.newaxis]),
            }
        )
        tree.max_depth = tree.compute_node_depths().max() - 1
        estimator = copy(template)
        estimator.tree_, estimator.random_state = tree, int(seed)
        estimators.append(estimator)
    return estimators


def _check_splits_are_supported(trees: TreeEnsemble, schema: Schema) -> None:
    reasons = dict.fromkeys(
        trees.find_float64_features(), "requires more precision than float32"
    )
    features = trees.nodes["feature"]
    for feature in np.unique(features[features >= 0]).tolist():
        column = schema.get_column(feature)
        if trees.category_counts[feature] > _MAX_CATEGORY_COUNT:
            reasons[feature] = (
                f"has {len(column.categories)} categories; their limit is "
                f"{_MAX_CATEGORY_COUNT}"
            )
        elif column.format_name:
            reasons[feature] = f"contains strings in the format {column.format_name}"
        elif column.kind != "number" and not column.is_categorical:
            reasons[feature] = f"contains {column.kind} values"
    if reasons:
        feature = min(reasons)
        raise InexpressibleSplitError(
            "scikit-learn's trees cannot represent this model: it splits on column "
            f"{format_column_name(schema.feature_names, feature)}, which "
            f"{reasons[feature]}. The model's own methods are not affected."
        )


def _create_tree_template(model: FittedModel, encoder: Any) -> Any:
    """Return a tree with the parameters and attributes that all rounds share."""
    schema, base_estimator = model.schema, model.base_estimator
    if isinstance(base_estimator, BaseDecisionTree):
        tree = clone(base_estimator)
    else:  # None or a DecisionStump
        tree = create_default_tree(is_regression=model.classes is None)
        if getattr(base_estimator, "criterion", None) == "entropy":
            tree.criterion = "entropy"
    tree.n_features_in_, tree.n_outputs_ = schema.n_features, 1
    tree.max_features_ = resolve_max_features(tree.max_features, schema.n_features)
    if model.classes is not None:
        tree.classes_, tree.n_classes_ = model.classes, np.intp(len(model.classes))
    tree.is_categorical_ = tree._preprocessor = None
    if schema.columns:
        tree.is_categorical_, tree._preprocessor = schema.categorical_mask, encoder
        tree.categorical_features = np.flatnonzero(tree.is_categorical_).tolist()
        if schema.feature_names and isinstance(encoder, SchemaEncoder):
            tree.feature_names_in_ = np.array(schema.feature_names, dtype=object)
    return tree


def _convert_nodes_to_sklearn(trees: TreeEnsemble) -> NDArray[np.void]:
    nodes = trees.nodes
    is_leaf, is_categorical = nodes["feature"] < 0, nodes["bitset_offset"] >= 0
    converted = np.zeros(len(nodes), _tree.NODE_DTYPE)
    for sklearn_name, name in _COMMON_FIELDS.items():
        converted[sklearn_name] = nodes[name]
    converted["feature"] = np.where(is_leaf, _tree.TREE_UNDEFINED, nodes["feature"])
    converted["threshold"] = np.select(
        [is_leaf, is_categorical], [_tree.TREE_UNDEFINED, -np.inf], nodes["midpoint"]
    )
    converted["split_kind"] = np.select(
        [is_leaf, is_categorical], [_LEAF, _BITSET_SPLIT], _THRESHOLD_SPLIT
    )
    category_counts = trees.category_counts[nodes["feature"]] * is_categorical
    is_used_word = (
        np.arange(0, _MAX_CATEGORY_COUNT, 32) < category_counts[:, np.newaxis]
    )
    node_indices, word_indices = is_used_word.nonzero()
    words = trees.category_bitsets[nodes["bitset_offset"][node_indices] + word_indices]
    converted["left_cat_bitset"][node_indices, word_indices] = words
    return converted


def get_tree_categories(tree: Any) -> dict[int, list[Category | None]]:
    """Return the categories of each categorical feature, in the order of its codes."""
    if tree.is_categorical_ is None or not tree.is_categorical_.any():
        return {}
    encoder = tree._preprocessor.named_transformers_["categorical"]
    features = np.flatnonzero(tree.is_categorical_).tolist()
    return {
        feature: list(map(to_category, categories))
        for feature, categories in zip(features, encoder.categories_, strict=True)
    }


def convert_nodes_from_sklearn(
    tree: Any, schema: Schema, category_bitsets: list[int]
) -> NDArray[np.void]:
    """Return the nodes of `tree`, and append their bitsets to `category_bitsets`."""
    source = tree.tree_.__getstate__()["nodes"]
    if not np.isin(
        source["split_kind"], [_LEAF, _THRESHOLD_SPLIT, _BITSET_SPLIT]
    ).all():
        raise ValueError(
            "Cannot convert trees that split categories by a hash, as those with "
            "splitter='random' do."
        )
    nodes = np.zeros(len(source), NODE_DTYPE)
    for sklearn_name, name in _COMMON_FIELDS.items():
        nodes[name] = source[sklearn_name]
    is_split = nodes["left"] >= 0
    nodes["feature"], nodes["bitset_offset"] = (
        np.where(is_split, source["feature"], -1),
        -1,
    )
    nodes["midpoint"] = np.where(is_split, source["threshold"], 0)
    thresholds = compute_float64_thresholds(nodes["midpoint"])
    nodes["threshold"] = np.where(is_split, thresholds, 0)
    impurities = nodes["weight"] * nodes["impurity"]
    decreases = impurities - impurities[nodes["left"]] - impurities[nodes["right"]]
    nodes["impurity_decrease"] = np.where(is_split, decreases, 0)

    for feature, tree_categories in get_tree_categories(tree).items():
        tree_codes = {category: code for code, category in enumerate(tree_categories)}
        # The tree treats a category that it did not see as missing.
        categories = schema.get_column(feature).categories
        codes = np.array([tree_codes.get(category, -1) for category in categories])
        for node_index in np.flatnonzero(nodes["feature"] == feature):
            split = source[node_index]
            if split["split_kind"] == _BITSET_SPLIT:
                goes_left = split["left_cat_bitset"][codes // 32] >> codes % 32 & 1
            else:
                goes_left = codes <= split["threshold"]
            goes_left = np.where(codes < 0, split["missing_go_to_left"], goes_left)
            nodes["bitset_offset"][node_index] = len(category_bitsets)
            nodes["midpoint"][node_index] = nodes["threshold"][node_index] = 0
            category_bitsets.extend(pack_categories(goes_left))
    return nodes
