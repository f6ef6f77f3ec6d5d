"""Validation of the invariants that the compiled predictor assumes."""

import numpy as np

from .._input import check_condition
from .._model.ensemble import Ensemble
from .._model.tree_ensemble import TreeEnsemble

# Categorical stumps are merged into a table of [output, category] scores.
_MAX_CATEGORY_SCORE_COUNT = 2**31
# Nodes are checked in batches that stay in the CPU cache across all the checks.
_BATCH_NODE_COUNT = 8192


def check_ensemble(ensemble: Ensemble) -> None:
    """Raise ValueError unless `ensemble` is safe to predict with."""
    _check_estimator_weights(ensemble)
    node_values = None
    if isinstance(ensemble, TreeEnsemble):
        _check_trees(ensemble)
        node_values = ensemble.values
    ensemble.algorithm.check_model(ensemble.estimator_weights, node_values)


def _check_estimator_weights(ensemble: Ensemble) -> None:
    weights, errors = ensemble.estimator_weights, ensemble.estimator_errors
    check_condition(
        len(weights) == len(errors) > 0,
        f"it has {len(weights)} estimator weights and {len(errors)} estimator errors",
    )
    check_condition(np.isfinite(errors).all(), "an estimator error is not finite")
    check_condition((weights > 0).all(), "an estimator weight is not positive")
    with np.errstate(all="ignore"):
        max_score = ensemble.estimator_weight_sum * ensemble.score_limit
    check_condition(
        np.isfinite(max_score * ensemble.value_count),
        "the estimator weights are too large or too small to sum",
    )


def _check_trees(trees: TreeEnsemble) -> None:
    node_count, offsets = len(trees.nodes), trees.tree_offsets
    check_condition(
        len(offsets) - 1 == len(trees.seeds) == len(trees),
        "it does not have one tree and one seed per estimator weight",
    )
    check_condition(
        offsets[0] == 0
        and offsets[-1] == node_count
        and (offsets[1:] > offsets[:-1]).all(),
        "the roots do not partition the nodes into trees",
    )
    expected_shape = node_count, trees.value_count
    check_condition(
        trees.values.shape == expected_shape,
        f"the node values have shape {trees.values.shape}, not {expected_shape}",
    )
    check_condition(np.isfinite(trees.values).all(), "a node value is not finite")
    batch_size = max(1, _BATCH_NODE_COUNT * len(trees) // node_count)
    for start in range(0, len(trees), batch_size):
        batch = trees.slice_rounds(start, start + batch_size)
        _check_node_fields(batch)
        _check_tree_structure(batch)
    _check_category_bitsets(trees)


def _check_node_fields(trees: TreeEnsemble) -> None:
    nodes = trees.nodes
    features = nodes["feature"].copy()
    check_condition(
        features.min() >= -1 and features.max() < len(trees.category_counts),
        "a split's feature is out of range",
    )
    is_categorical = (features >= 0) & (trees.category_counts.take(features) > 0)
    check_condition(
        ((nodes["bitset_offset"] != -1) == is_categorical).all(),
        "a node must have a category bitset if and only if its split is categorical",
    )
    check_condition(
        not (nodes["missing_go_to_left"] >> 1).any(), "missing_go_to_left is not 0 or 1"
    )
    for name in "threshold", "midpoint", "weight", "impurity":
        check_condition(not np.isnan(nodes[name]).any(), f"a node's {name} is NaN")
    check_condition(
        np.isfinite(nodes["impurity_decrease"]).all(), "a node's decrease is not finite"
    )


def _check_tree_structure(trees: TreeEnsemble) -> None:
    nodes, offsets = trees.nodes, trees.tree_offsets
    is_split = nodes["feature"] >= 0
    split_indices, tree_sizes = np.flatnonzero(is_split), np.diff(offsets)
    tree_starts = offsets[:-1].repeat(tree_sizes).take(split_indices)
    tree_stops = offsets[1:].repeat(tree_sizes).take(split_indices)
    is_reached = np.zeros(len(nodes), bool)
    is_reached[offsets[:-1]] = True
    for side in "left", "right":
        check_condition(
            ((nodes[side] != -1) == is_split).all(),
            "a node must have children if and only if it is a split",
        )
        child_indices = tree_starts + nodes[side].take(split_indices)
        check_condition(
            ((split_indices < child_indices) & (child_indices < tree_stops)).all(),
            "a child is not after its parent in the same tree",
        )
        is_reached[child_indices] = True
    check_condition(
        is_reached.all() and len(nodes) == 2 * len(split_indices) + len(trees),
        "a node is not reached exactly once",
    )


def _check_category_bitsets(trees: TreeEnsemble) -> None:
    if not trees.category_counts.any():
        return
    is_categorical = trees.nodes["bitset_offset"] != -1
    splits = trees.nodes[is_categorical]
    category_counts = trees.category_counts[splits["feature"]].astype(np.int64)
    word_counts, offsets = (category_counts + 31) // 32, splits["bitset_offset"]
    check_condition(
        (offsets >= 0).all()
        and (offsets + word_counts <= len(trees.category_bitsets)).all(),
        "a category bitset is out of range",
    )
    # Prediction unpacks the bitset of each stump, so sharing would amplify memory use.
    is_stump = trees.is_stump[trees.tree_indices[is_categorical]]
    check_condition(
        word_counts[is_stump].sum() <= len(trees.category_bitsets),
        "stumps share a category bitset",
    )
    check_condition(
        category_counts.max(initial=0) * trees.value_count <= _MAX_CATEGORY_SCORE_COUNT,
        "the class count times the category count is too large",
    )
