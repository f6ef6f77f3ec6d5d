"""Rewrites trees with threshold splits only, since shap has no categorical split.

A split partitions the values of its feature into intervals, each of which leads to one
child. A threshold split has two intervals. A categorical split can have many, and
becomes a balanced binary search over them. A child with several intervals is copied,
and its cover is divided among the copies. This preserves the expected value of every
feature coalition, and therefore the Shapley values.
"""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from ..._input import Column, Schema
from ..._model.tree_ensemble import TreeEnsemble
from ..._typing import FloatArray, IndexArray

MAX_NODE_COUNT = 2**15 - 1  # With background data, shap uses int16 node indices.
# Above this count, consecutive integer categories get adjacent intervals.
_MAX_SEPARATED_CATEGORY_COUNT = 16


class _ShapNode(NamedTuple):
    """The field names are the keys of shap's tree dictionary."""

    children_left: int
    children_right: int
    children_default: int
    features: int
    thresholds: float
    values: FloatArray
    node_sample_weight: float


class _Branch(NamedTuple):
    """Values of `feature` in (`lower_bound`, the next branch's] lead to `node`."""

    node: int
    cover_fraction: float
    feature: int = -1
    lower_bound: float = -np.inf
    includes_missing: bool = False


class _CategoryIntervals(NamedTuple):
    """Values of `encode` in (`lower_bounds[i]`, `lower_bounds[i + 1]`] are the category
    `codes[i]`. Code -1 is an unknown category, and the first interval always has it."""

    lower_bounds: FloatArray
    codes: IndexArray


class ThresholdTreeBuilder:
    def __init__(
        self,
        trees: TreeEnsemble,
        schema: Schema,
        node_values: FloatArray,
        cover: FloatArray,
    ) -> None:
        self._trees = trees
        self._node_values = node_values
        self._cover = cover
        self._category_intervals = {
            feature: _compute_category_intervals(column)
            for feature, column in schema.columns.items()
            if column.kind == "levels" or column.has_numeric_categories
        }

    def build_tree(self, tree_index: int) -> dict[str, Any]:
        root, end = self._trees.tree_offsets[tree_index : tree_index + 2]
        is_internal = self._trees.nodes["feature"][root:end] >= 0
        shap_nodes = []
        # Breadth-first: queue[i] holds the branches below output node i.
        queue = [[_Branch(root, 1.0)]]
        for branches in queue:
            cover = sum(
                branch.cover_fraction * self._cover[branch.node] for branch in branches
            )
            # A loop, because a target-encoded split can have a single branch.
            while len(branches) == 1 and is_internal[branches[0].node - root]:
                node = branches[0].node
                branches = self._list_branches(root, node, cover / self._cover[node])
            values = self._node_values[branches[0].node]
            if len(branches) == 1:
                shap_nodes.append(_ShapNode(-1, -1, -1, -1, 0.0, values, cover))
                continue
            middle, left_child = len(branches) // 2, len(queue)
            queue += branches[:middle], branches[middle:]
            missing_goes_right = any(
                branch.includes_missing for branch in branches[middle:]
            )
            shap_nodes.append(
                _ShapNode(
                    children_left=left_child,
                    children_right=left_child + 1,
                    children_default=left_child + missing_goes_right,
                    features=branches[middle].feature,
                    thresholds=branches[middle].lower_bound,
                    values=values,
                    node_sample_weight=cover,
                )
            )
            if len(queue) > max(end - root, MAX_NODE_COUNT):
                raise ValueError(
                    "shap does not support categorical splits, and rewriting those of "
                    f"tree {tree_index} as threshold splits requires more than "
                    f"{MAX_NODE_COUNT:,} nodes. Reduce max_depth, or use a "
                    "model-agnostic explainer."
                )
        arrays = map(np.array, zip(*shap_nodes, strict=True))
        return dict(zip(_ShapNode._fields, arrays, strict=True))

    def _list_branches(
        self, root: int, node: int, cover_fraction: float
    ) -> list[_Branch]:
        """Return one branch per maximal interval that leads to one child of `node`."""
        split = self._trees.nodes[node]
        if split["feature"] in self._category_intervals:
            goes_left, lower_bounds = self._merge_category_intervals(node)
            missing_index = 0
        else:
            goes_left, lower_bounds = [True, False], [-np.inf, split["threshold"]]
            missing_index = 1 - split["missing_go_to_left"]
        copy_counts = Counter(goes_left)
        return [
            _Branch(
                root + split["left" if is_left else "right"],
                cover_fraction / copy_counts[is_left],
                split["feature"],
                lower_bounds[index],
                index == missing_index,
            )
            for index, is_left in enumerate(goes_left)
        ]

    def _merge_category_intervals(self, node: int) -> tuple[list[bool], list[float]]:
        """Return the direction and the lower bound of each merged interval."""
        split = self._trees.nodes[node]
        lower_bounds, codes = self._category_intervals[split["feature"]]
        if split["bitset_offset"] >= 0:
            goes_left = self._trees.unpack_left_categories(node)[codes]
        else:
            goes_left = codes <= split["threshold"]
        goes_left = np.where(codes < 0, bool(split["missing_go_to_left"]), goes_left)
        is_first = np.append(True, goes_left[1:] != goes_left[:-1])
        return goes_left[is_first].tolist(), lower_bounds[is_first].tolist()


def _compute_category_intervals(column: Column) -> _CategoryIntervals:
    if not column.has_numeric_categories:
        codes = np.arange(-1, len(column.categories))
        return _CategoryIntervals(codes - 0.5, codes)
    categories = np.array(column.categories, np.float64)
    order = categories.argsort()
    categories = categories[order]
    # With background data shap casts X to float32, so include the rounded value.
    rounded = categories.astype(np.float32)
    lower = np.nextafter(rounded, -np.inf).astype(np.float64)
    upper = np.maximum(categories, rounded)
    if (lower[1:] <= upper[:-1]).any():  # The intervals overlap in float32.
        lower, upper = np.nextafter(categories, -np.inf), categories
    # The interval of each category is followed by one of unknown values.
    lower_bounds = np.append(-np.inf, np.column_stack([lower, upper]))
    codes = np.append(-1, np.column_stack([order, np.full(len(order), -1)]))
    # Those can double the branch count, and hold no integer between consecutive ones.
    is_kept = np.ones(len(codes), bool)
    is_integer = (categories == np.rint(categories)).all()
    if is_integer and len(categories) > _MAX_SEPARATED_CATEGORY_COUNT:
        is_kept[2:-1:2] = np.diff(categories) > 1
    return _CategoryIntervals(lower_bounds[is_kept], codes[is_kept])
