"""An ensemble of trees that the compiled core grew, stored as flat arrays."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .._core.data._matrix_view import MatrixView
from .._core.predict._predictor import Predictor
from .._core.split._split_record import compute_float64_threshold
from .._input import Schema
from .._typing import BoolArray, FloatArray, IndexArray
from .ensemble import BATCH_ELEMENT_COUNT, Ensemble
from .nodes import STUMP_NODE_COUNT, SparseClassProbabilities, unpack_categories
from .predictor_layout import PredictorLayout


@dataclass(frozen=True, eq=False)
class TreeEnsemble(Ensemble):
    nodes: NDArray[np.void]  # of NODE_DTYPE
    stored_values: FloatArray | SparseClassProbabilities  # See `values`.
    tree_offsets: IndexArray  # Tree t is nodes[tree_offsets[t]:tree_offsets[t + 1]].
    category_bitsets: NDArray[np.uint32]  # of the categories that go left
    category_counts: IndexArray  # per feature; 0 if it is split by thresholds
    seeds: IndexArray  # each tree's random_state

    @cached_property
    def values(self) -> FloatArray:
        """[node, value]: the class probabilities, or the mean target."""
        if isinstance(self.stored_values, SparseClassProbabilities):
            return self.stored_values.to_dense(self.value_count)
        return self.stored_values

    @cached_property
    def tree_indices(self) -> IndexArray:
        """The tree of each node."""
        return np.repeat(np.arange(len(self)), np.diff(self.tree_offsets))

    @property
    def is_stump(self) -> BoolArray:
        """Whether each tree has exactly one split."""
        return np.diff(self.tree_offsets) == STUMP_NODE_COUNT

    def compute_predicted_classes(self) -> IndexArray:
        """Return the index of each node's most probable active class."""
        if isinstance(self.stored_values, SparseClassProbabilities):
            return self.stored_values.get_predicted_classes()
        return self.stored_values.argmax(axis=1)

    def is_feature_used(self, feature: int) -> bool:
        return bool((self.nodes["feature"] == feature).any())

    def unpack_left_categories(self, node_index: int) -> BoolArray:
        """Return whether each category goes left at a categorical split."""
        offset = self.nodes["bitset_offset"][node_index]
        category_count = int(self.category_counts[self.nodes["feature"][node_index]])
        return unpack_categories(self.category_bitsets[offset:], category_count)

    def find_float64_features(self) -> list[int]:
        """Return the features with a split that a cast of X to float32 would move."""
        nodes = self.nodes
        splits = nodes[(nodes["feature"] >= 0) & np.isfinite(nodes["threshold"])]
        splits = splits[splits["bitset_offset"] < 0]
        overflows = np.abs(splits["midpoint"]) >= np.finfo(np.float32).max
        differs = compute_float64_thresholds(splits["midpoint"]) != splits["threshold"]
        return np.unique(splits["feature"][overflows | differs]).tolist()

    def build_layout(
        self, payloads: FloatArray | IndexArray, payload_table: FloatArray | None = None
    ) -> PredictorLayout:
        """`payloads` has an entry per node, of which only the leaves' are read."""
        return PredictorLayout.from_trees(
            self.nodes,
            self.tree_offsets,
            self.category_counts,
            self.category_bitsets,
            self.quantized_estimator_weights,
            self.output_count,
            payloads,
            payload_table,
        )

    def encode_input(self, X: Any, schema: Schema, estimator_name: str) -> MatrixView:
        matrix = schema.encode(X, estimator_name, self.is_feature_used)
        return MatrixView(matrix, "csr", schema.feature_names)

    def iterate_leaves(
        self, data: MatrixView, n_jobs: int | None
    ) -> Iterator[tuple[IndexArray, FloatArray]]:
        for batch, leaf_indices in self.iterate_leaf_batches(data, n_jobs):
            for tree_index, (start, stop) in enumerate(pairwise(batch.tree_offsets)):
                yield leaf_indices[tree_index], batch.values[start:stop]

    def iterate_leaf_batches(
        self, data: MatrixView, n_jobs: int | None
    ) -> Iterator[tuple[Self, IndexArray]]:
        """Yield slices of rounds, each with [round, row] indices of leaves.

        They count from each tree's root, and are uint8 if they fit.
        """
        as_bytes = bool(np.diff(self.tree_offsets).max() <= 256)
        # Each batch reads X again, and bytes allow more rounds in the same memory.
        batch_size = max(8, 4 * BATCH_ELEMENT_COUNT // data.row_count)
        batch_size *= 8 if as_bytes else 1
        for start in range(0, len(self), batch_size):
            batch = self.slice_rounds(start, start + batch_size)
            payloads = np.arange(len(batch.nodes))
            payloads -= batch.tree_offsets[batch.tree_indices]
            predictor = Predictor(batch.build_layout(payloads))
            check_finite = start == 0
            yield batch, predictor.predict_leaves(data, n_jobs, check_finite, as_bytes)

    def slice_rounds(self, start: int, stop: int) -> Self:
        offsets = self.tree_offsets[start : stop + 1]
        return replace(
            self,
            estimator_weights=self.estimator_weights[start:stop],
            estimator_errors=self.estimator_errors[start:stop],
            seeds=self.seeds[start:stop],
            nodes=self.nodes[offsets[0] : offsets[-1]],
            stored_values=self.stored_values[offsets[0] : offsets[-1]],
            tree_offsets=offsets - offsets[0],
        )

    def concatenate_rounds(self, other: Self) -> Self:
        node_count, nodes = len(self.nodes), np.concatenate([self.nodes, other.nodes])
        bitset_offsets = nodes["bitset_offset"][node_count:]
        bitset_offsets[bitset_offsets >= 0] += len(self.category_bitsets)
        return replace(
            self,
            estimator_weights=np.append(
                self.estimator_weights, other.estimator_weights
            ),
            estimator_errors=np.append(self.estimator_errors, other.estimator_errors),
            seeds=np.append(self.seeds, other.seeds),
            nodes=nodes,
            stored_values=np.concatenate([self.values, other.values]),
            tree_offsets=np.append(
                self.tree_offsets, other.tree_offsets[1:] + node_count
            ),
            category_bitsets=np.append(self.category_bitsets, other.category_bitsets),
        )

    def compute_feature_importances(self) -> FloatArray:
        decreases, tree_indices = self.nodes["impurity_decrease"], self.tree_indices
        tree_totals = np.bincount(tree_indices, decreases)[tree_indices]
        fractions = np.divide(
            decreases, tree_totals, out=np.zeros(len(decreases)), where=tree_totals > 0
        )
        weights = self.estimator_weights / self.estimator_weights.sum()
        fractions *= weights[tree_indices]
        features = np.maximum(self.nodes["feature"], 0)
        return np.bincount(features, fractions, len(self.category_counts))


def compute_float64_thresholds(midpoints: FloatArray) -> FloatArray:
    """Convert thresholds on `float32(x)` to equivalent thresholds on `x`."""
    return np.array(
        list(map(compute_float64_threshold, midpoints.tolist())), np.float64
    )
