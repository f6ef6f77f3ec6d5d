"""The arrays that the compiled predictor reads."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from .._core.predict._predictor_nodes import MERGED_STUMP_DTYPE, build_predictor_nodes
from .._typing import FloatArray, IndexArray


@dataclass
class PredictorLayout:
    """Trees in breadth-first order, and optionally stumps merged into steps.

    The predictor copies the used features of a batch of rows into a *tile*. Each leaf
    stores one number, its *payload*: a score, a class index or an index in a table.
    """

    used_features: IndexArray  # by tile column
    tile_columns: IndexArray  # by feature; -1 if unused
    has_categorical_splits: bool
    category_bitsets: NDArray[np.uint32]
    packed_nodes: NDArray[np.uint8]
    # Per tree that is not merged:
    root_indices: IndexArray
    split_counts: IndexArray
    estimator_weights: FloatArray
    payload_table: FloatArray | None
    # Per output:
    baseline_scores: FloatArray
    step_offsets: IndexArray  # Output k has steps[step_offsets[k]:step_offsets[k + 1]].
    steps: NDArray[np.void] = field(
        default_factory=lambda: np.empty(0, MERGED_STUMP_DTYPE)
    )
    # (tile column, output, offset in `category_scores`, category count). The scores at
    # the offset are that of a missing value and then one per category.
    category_steps: list[tuple[int, int, int, int]] = field(default_factory=list)
    category_scores: list[float] = field(default_factory=list)

    @classmethod
    def from_trees(
        cls,
        nodes: NDArray[np.void],
        tree_offsets: IndexArray,
        category_counts: IndexArray,
        category_bitsets: NDArray[np.uint32],
        estimator_weights: FloatArray,
        output_count: int,
        payloads: FloatArray | IndexArray,
        payload_table: FloatArray | None,
    ) -> Self:
        packed_nodes, used_features = build_predictor_nodes(
            nodes, tree_offsets, payloads, category_counts
        )
        tile_columns = np.full(len(category_counts), -1, np.int32)
        tile_columns[used_features] = np.arange(len(used_features))
        return cls(
            used_features=used_features,
            tile_columns=tile_columns,
            has_categorical_splits=bool(category_counts[used_features].any()),
            category_bitsets=category_bitsets,
            packed_nodes=packed_nodes,
            root_indices=tree_offsets[:-1],
            split_counts=np.diff(tree_offsets) // 2,
            estimator_weights=estimator_weights,
            payload_table=payload_table,
            baseline_scores=np.zeros(output_count),
            step_offsets=np.zeros(output_count + 1, np.int64),
        )
