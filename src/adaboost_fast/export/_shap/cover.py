"""Node cover: the total weight of the samples that reach each node."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._input import validate_sample_weight
from ..._model.nodes import is_encoded_split
from ..._model.tree_ensemble import TreeEnsemble
from ..._typing import FloatArray


def get_training_cover(trees: TreeEnsemble, resample: Any) -> FloatArray:
    """Return the stored sample counts, if the fit was unweighted and not resampled."""
    # Only the first tree has the initial sample weights.
    first_tree = trees.nodes[: trees.tree_offsets[1]]
    is_unweighted = np.allclose(
        first_tree["weight"] / first_tree["weight"][0],
        first_tree["sample_count"] / first_tree["sample_count"][0],
        rtol=1e-9,
        atol=0,
    )
    if resample not in (False, "auto") or not is_unweighted:
        raise ValueError(
            "The model was fitted with weights or resampling, so its node sample "
            "counts cannot be used as cover. Call to_shap(model, X, sample_weight) "
            "with the training samples and their weights."
        )
    return trees.nodes["sample_count"].astype(np.float64)


def compute_cover(
    trees: TreeEnsemble, data: Any, sample_weight: ArrayLike | None
) -> FloatArray:
    weights = validate_sample_weight(sample_weight, data.row_count)
    if weights is not None:
        weights /= weights.max()
    cover = np.concatenate(
        [
            np.bincount(leaf_indices, weights, len(node_values))
            for leaf_indices, node_values in trees.iterate_leaves(data, None)
        ],
        dtype=np.float64,
    )
    node_roots = trees.tree_offsets[trees.tree_indices]
    # Target-encoded splits route samples differently in fit and in predict, so even
    # the training samples can leave a leaf of such a tree empty.
    may_be_empty = np.isin(node_roots, node_roots[is_encoded_split(trees.nodes)])
    cover[may_be_empty & (cover == 0)] = 1e-15 * cover.max()
    left_children = node_roots + trees.nodes["left"]
    right_children = node_roots + trees.nodes["right"]
    for node in np.flatnonzero(trees.nodes["feature"] >= 0)[::-1]:
        cover[node] = cover[left_children[node]] + cover[right_children[node]]
    if not cover.all():
        raise ValueError(
            "X must have a sample with positive weight in every leaf. Pass the "
            "training samples."
        )
    return cover
