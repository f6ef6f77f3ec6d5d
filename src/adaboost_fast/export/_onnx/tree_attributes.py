"""Converts node arrays to the attributes of the ONNX TreeEnsemble operator.

The operator stores internal nodes and leaves in separate arrays.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._model.additive_trees import AdditiveTreeModel
from ..._model.tree_ensemble import TreeEnsemble
from ..._typing import FloatArray, IndexArray

# Category codes in membership splits, where missing is one more category. onnxruntime
# folds sets of small codes into bit masks, and then wrongly merges splits that differ
# only in their leaves' targets or in the direction of missing values. Codes this large
# are not folded.
_UNUSED_CODE, MISSING_CODE, FIRST_CATEGORY_CODE = 100, 101, 102
_BRANCH_LEQ, _BRANCH_MEMBER = 0, 6  # values of nodes_modes


def build_tree_attributes(
    model: AdditiveTreeModel, column_indices: IndexArray
) -> dict[str, Any]:
    """`column_indices` maps each feature to its column in the operator's input."""
    trees = model.trees
    target_indices, leaf_weights = model.compute_leaf_updates()
    nodes, node_roots = trees.nodes, trees.tree_offsets[trees.tree_indices]
    is_leaf = nodes["feature"] < 0
    # A single-leaf tree becomes an internal node with two copies of the leaf, because
    # the reference evaluator mishandles a node whose children are the same leaf.
    is_root_leaf = is_leaf & (np.arange(len(nodes)) == node_roots)
    # Some runtimes read membership_values in preorder and others in storage order, so
    # the nodes are stored in preorder.
    preorder = _traverse_preorder(trees)
    internal_nodes = preorder[(~is_leaf | is_root_leaf)[preorder]]
    leaves = np.append(np.flatnonzero(is_leaf), np.flatnonzero(is_root_leaf))

    # The index of each node in the operator's arrays.
    internal_indices = np.zeros(len(nodes), np.int64)
    internal_indices[internal_nodes] = np.arange(len(internal_nodes))
    left_leaf_indices = np.cumsum(is_leaf) - 1
    right_leaf_indices = np.where(
        is_root_leaf, is_leaf.sum() + np.cumsum(is_root_leaf) - 1, left_leaf_indices
    )

    # An ONNX leaf has one target, so the trees are copied once per output of a leaf.
    copy_count = target_indices.shape[1]
    copy_indices = np.arange(copy_count)[:, np.newaxis]
    internal_indices = internal_indices + copy_indices * len(internal_nodes)

    def tile_copies(values: ArrayLike) -> NDArray[Any]:
        return np.tile(values, copy_count)

    splits = nodes[internal_nodes]
    is_categorical = splits["bitset_offset"] >= 0
    modes = np.where(is_categorical, _BRANCH_MEMBER, _BRANCH_LEQ).astype(np.uint8)
    attributes = {
        "n_targets": model.output_count,
        "tree_roots": _to_int_list(internal_indices[:, trees.tree_offsets[:-1]]),
        "nodes_featureids": _to_int_list(
            tile_copies(column_indices[splits["feature"].clip(0)])
        ),
        "nodes_modes": tile_copies(modes),
        "nodes_splits": tile_copies(np.where(is_categorical, 0.0, splits["threshold"])),
        "nodes_missing_value_tracks_true": _to_int_list(
            tile_copies(splits["missing_go_to_left"] & ~is_categorical)
        ),
        "leaf_targetids": _to_int_list(target_indices[leaves].T),
        "leaf_weights": leaf_weights[leaves].T.ravel(),
    }
    for branch, child_field, leaf_indices in [
        ("true", "left", left_leaf_indices),
        ("false", "right", right_leaf_indices),
    ]:
        children = node_roots[internal_nodes] + splits[child_field].clip(0)
        child_indices = np.where(
            is_leaf[children],
            leaf_indices[children] + copy_indices * len(leaves),
            internal_indices[:, children],
        )
        attributes[f"nodes_{branch}leafs"] = _to_int_list(
            tile_copies(is_leaf[children])
        )
        attributes[f"nodes_{branch}nodeids"] = _to_int_list(child_indices)
    if is_categorical.any():
        member_sets = [
            _list_left_codes(trees, node) for node in internal_nodes[is_categorical]
        ]
        attributes["membership_values"] = tile_copies(np.concatenate(member_sets))
    return attributes


def _to_int_list(values: ArrayLike) -> list[int]:
    return np.ravel(values).astype(np.int64).tolist()


def _traverse_preorder(trees: TreeEnsemble) -> IndexArray:
    node_roots = trees.tree_offsets[trees.tree_indices]
    is_internal = (trees.nodes["feature"] >= 0).tolist()
    left_children = (node_roots + trees.nodes["left"]).tolist()
    right_children = (node_roots + trees.nodes["right"]).tolist()
    preorder, stack = [], trees.tree_offsets[-2::-1].tolist()
    while stack:
        preorder.append(node := stack.pop())
        if is_internal[node]:
            stack += right_children[node], left_children[node]
    return np.array(preorder)


def _list_left_codes(trees: TreeEnsemble, node: int) -> FloatArray:
    """Return the NaN-terminated set of category codes that go to the left child."""
    missing_goes_left = trees.nodes["missing_go_to_left"][node]
    goes_left = np.append(missing_goes_left, trees.unpack_left_categories(node))
    codes = np.flatnonzero(goes_left) + MISSING_CODE
    # onnxruntime rejects an empty set.
    return np.append(codes if len(codes) else _UNUSED_CODE, np.nan)
