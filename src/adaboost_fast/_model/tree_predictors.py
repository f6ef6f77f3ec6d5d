"""Predictors of tree ensembles, which run in the compiled core."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.data._matrix_view import MatrixView
from .._core.predict._output_transform import OutputTransform
from .._core.predict._predictor import Predictor
from .._core.predict._predictor_nodes import MERGED_STUMP_DTYPE
from .._core.predict._staged_predictor import StagedPredictor
from .._typing import FloatArray, IndexArray
from .additive_trees import (
    AdditiveTreeModel,
    merge_categorical_stumps,
    merge_threshold_stumps,
    sum_missing_increments,
)
from .ensemble import BATCH_ELEMENT_COUNT
from .predictor_layout import PredictorLayout
from .predictors import MedianPredictor, RoundUpdates, SumPredictor
from .tree_ensemble import TreeEnsemble


class TreeSumPredictor(SumPredictor):
    def __init__(self, model: AdditiveTreeModel) -> None:
        self._model, self._trees = model, model.trees

    @cached_property
    def _merged_predictor(self) -> Predictor:
        layout = _build_sum_layout(self._model)
        _merge_stumps(layout, self._model)
        return Predictor(layout)

    @cached_property
    def _staged_predictor(self) -> StagedPredictor:
        return StagedPredictor(_build_sum_layout(self._model))

    def predict_batches(
        self, data: MatrixView, output_transform: OutputTransform, n_jobs: int | None
    ) -> Iterator[NDArray[Any]]:
        weight_sum = self._trees.estimator_weight_sum
        batch_size = max(1, BATCH_ELEMENT_COUNT // output_transform.column_count)
        for start in range(0, data.row_count, batch_size):
            stop = min(start + batch_size, data.row_count)
            yield self._merged_predictor.predict(
                data, start, stop, output_transform, weight_sum, n_jobs
            )

    def staged_predict(
        self, data: MatrixView, output_transform: OutputTransform, n_jobs: int | None
    ) -> Iterator[NDArray[Any]]:
        round_count = len(self._trees)
        raw_predictions = np.zeros((self._trees.output_count, data.row_count))
        stage_size = data.row_count * output_transform.column_count
        batch_size = max(1, 4 * BATCH_ELEMENT_COUNT // stage_size)
        for start in range(0, round_count, batch_size):
            stop = min(start + batch_size, round_count)
            yield from self._staged_predictor.predict_stages(
                data, start, stop, output_transform, raw_predictions, n_jobs
            )

    def iterate_updates(
        self, data: MatrixView, n_jobs: int | None
    ) -> Iterator[RoundUpdates]:
        for batch, leaf_indices in self._trees.iterate_leaf_batches(data, n_jobs):
            updates = AdditiveTreeModel(batch, self._model.link).compute_leaf_updates()
            yield RoundUpdates(leaf_indices, batch.tree_offsets, *updates)

    def compute_staged_correct_weight(
        self,
        data: MatrixView,
        raw_predictions: FloatArray,
        labels: IndexArray,
        weights: FloatArray,
        n_jobs: int | None,
    ) -> FloatArray:
        return self._staged_predictor.sum_correct_weights(
            data, raw_predictions, labels, weights, n_jobs
        )


class TreeMedianPredictor(MedianPredictor):
    def __init__(self, model: AdditiveTreeModel) -> None:
        self._round_count = len(model.trees)
        self._predictor = StagedPredictor(_build_median_layout(model.trees))

    def predict(self, data: MatrixView, n_jobs: int | None) -> FloatArray:
        return self._predictor.predict_medians(data, n_jobs)

    def staged_predict(
        self, data: MatrixView, n_jobs: int | None, start: int = 0
    ) -> Iterator[FloatArray]:
        # Each call sorts the predictions of every row, so it should cover many rounds.
        batch_size = max(16, 32 * BATCH_ELEMENT_COUNT // data.row_count)
        for batch_start in range(start, self._round_count, batch_size):
            stop = min(batch_start + batch_size, self._round_count)
            yield from self._predictor.predict_staged_medians(
                data, batch_start, stop, n_jobs
            )


def _build_median_layout(trees: TreeEnsemble) -> PredictorLayout:
    """The payload of a leaf is the rank of its value."""
    leaf_values = np.unique(trees.values[trees.nodes["feature"] < 0, 0])
    return trees.build_layout(leaf_values.searchsorted(trees.values[:, 0]), leaf_values)


def _build_sum_layout(model: AdditiveTreeModel) -> PredictorLayout:
    """The payload of a leaf is its only score, its class, or its row in a table."""
    trees = model.trees
    if trees.output_count == 1:
        return trees.build_layout(model.compute_leaf_scores()[:, 0])
    if trees.has_one_hot_scores:
        return trees.build_layout(trees.compute_predicted_classes())
    is_leaf = trees.nodes["feature"] < 0
    leaf_scores = model.compute_leaf_scores(np.flatnonzero(is_leaf))
    return trees.build_layout(np.cumsum(is_leaf) - 1, leaf_scores)


def _merge_stumps(layout: PredictorLayout, model: AdditiveTreeModel) -> None:
    """Replace the stumps in `layout` with one step per distinct split.

    Long fits repeat their splits, so there are far fewer steps than stumps.
    """
    trees = model.trees
    if not (is_stump := trees.is_stump).any():
        return
    roots, is_kept = layout.root_indices[is_stump], ~is_stump
    layout.root_indices = layout.root_indices[is_kept]
    layout.split_counts = layout.split_counts[is_kept]
    layout.estimator_weights = layout.estimator_weights[is_kept]

    splits = trees.nodes[roots]
    left_scores = model.compute_leaf_scores(roots + splits["left"])
    increments = model.compute_leaf_scores(roots + splits["right"]) - left_scores
    layout.baseline_scores = left_scores.sum(axis=0)
    is_categorical = splits["bitset_offset"] >= 0
    for feature in np.unique(splits["feature"][is_categorical]):
        mask = splits["feature"] == feature
        _add_category_steps(layout, trees, roots[mask], increments[mask])
    increments[is_categorical] = 0
    _add_threshold_steps(layout, splits, increments)


def _add_category_steps(
    layout: PredictorLayout,
    trees: TreeEnsemble,
    roots: IndexArray,
    increments: FloatArray,
) -> None:
    splits = trees.nodes[roots]
    tile_column = int(layout.tile_columns[splits["feature"][0]])
    missing_scores = sum_missing_increments(splits, increments)
    category_scores = merge_categorical_stumps(trees, roots, increments)
    for output, scores in enumerate(np.vstack([missing_scores, category_scores]).T):
        if scores.any():
            offset = len(layout.category_scores)
            layout.category_steps.append((tile_column, output, offset, len(scores) - 1))
            layout.category_scores.extend(scores)


def _add_threshold_steps(
    layout: PredictorLayout, splits: NDArray[np.void], increments: FloatArray
) -> None:
    stumps, outputs = increments.nonzero()
    fields = (
        splits[name][stumps] for name in ("threshold", "missing_go_to_left", "feature")
    )
    keys, sums = merge_threshold_stumps(
        np.array([*fields, outputs], np.float64), increments[stumps, outputs]
    )
    thresholds, missing_go_to_left, features, step_outputs = keys
    layout.steps = steps = np.empty(len(sums), MERGED_STUMP_DTYPE)
    steps["threshold"], steps["increment"] = thresholds, sums
    steps["tile_column"] = layout.tile_columns[features.astype(np.intp)]
    steps["missing_go_to_left"] = missing_go_to_left
    layout.step_offsets = step_outputs.searchsorted(np.arange(increments.shape[1] + 1))
