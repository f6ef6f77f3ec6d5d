"""Boosting of trees that the compiled core grows."""

from typing import Any

import numpy as np
from sklearn.tree import BaseDecisionTree

from .._core.data._matrix_view import MatrixView
from .._core.runtime._executor import ParallelExecutor
from .._core.samples._bootstrap import BootstrapSampler
from .._core.samples._weights import SampleWeights
from .._core.tree._tree_learner import TreeLearner
from .._input import Schema, encode_training_data, is_from_dtype, take_rows
from .._model.base_trees import UNLIMITED
from .._model.nodes import SparseClassProbabilities
from .._model.tree_ensemble import TreeEnsemble
from .._typing import FloatArray, IndexArray
from .learners import EncodedData, Learner, LearnerFactory
from .parameters import BoostingParameters
from .samples import TrainingSamples
from .seeds import SeedStream
from .target_encoding import SplitConverter, TargetEncoder

# The gain of a categorical split is discounted for overfitting, unless the feature has
# this few categories: their best subset overfits no more than a threshold does. A large
# row count is no exception, because boosting concentrates the weight on few rows.
MAX_UNDISCOUNTED_CATEGORY_COUNT = 16
# Categories of this size gain nothing from the shrinkage of a target encoding.
MIN_UNENCODED_ROWS_PER_CATEGORY = 500

# A batch of rounds between validation passes processes about this many values of X.
_VALUES_PER_BATCH = 100_000_000
_MAX_BATCH_SIZE = 128


class NativeLearnerFactory(LearnerFactory):
    ensemble_type = TreeEnsemble

    @property
    def n_jobs(self) -> int | None:
        return self.parameters.n_jobs

    def fit_encode(
        self, X: Any, all_samples: TrainingSamples, training_samples: TrainingSamples
    ) -> EncodedData:
        categorical_features = self.parameters.categorical_features
        if _declares_categorical_features(tree := self.parameters.base_estimator):
            if not is_from_dtype(categorical_features):
                raise ValueError(
                    f"categorical_features is set on both {self.estimator_name} and "
                    "its estimator. Set it on one of them."
                )
            categorical_features = tree.categorical_features
        category_rows = (
            None if training_samples is all_samples else training_samples.rows
        )
        schema, matrix = encode_training_data(
            X, categorical_features, all_samples.rows, category_rows
        )
        return EncodedData(schema, matrix)

    def encode(self, X: Any, schema: Schema) -> EncodedData:
        return EncodedData(schema, schema.encode(X, self.estimator_name))

    def select_rows(
        self, encoded: EncodedData, rows: IndexArray | None = None
    ) -> MatrixView:
        matrix = encoded.matrix
        if rows is not None and isinstance(matrix, list):
            matrix = [column[rows] for column in matrix]
        elif rows is not None:
            matrix = take_rows(matrix, rows)
        return MatrixView(matrix, "csr", encoded.schema.feature_names)

    def compute_batch_size(self, samples: TrainingSamples, n_features: int) -> int:
        assert self.parameters.tree_parameters is not None
        max_depth = self.parameters.tree_parameters.max_depth or UNLIMITED
        depth = min(max_depth, len(samples).bit_length())
        values_per_round = len(samples) * max(n_features, 32) * depth**2
        return max(1, min(_VALUES_PER_BATCH // values_per_round, _MAX_BATCH_SIZE))

    def create_learner(
        self,
        encoded: EncodedData,
        samples: TrainingSamples,
        weights: SampleWeights,
        row_sampler: BootstrapSampler | None,
        executor: ParallelExecutor,
        max_round_count: int,
    ) -> NativeLearner:
        return NativeLearner(
            self.parameters,
            encoded,
            samples,
            weights,
            row_sampler,
            executor,
            max_round_count,
        )


class NativeLearner(Learner):
    """Wraps the core's `TreeLearner`, and adds target encodings as features."""

    seeds_per_round = 1

    def __init__(
        self,
        parameters: BoostingParameters,
        encoded: EncodedData,
        samples: TrainingSamples,
        weights: SampleWeights,
        row_sampler: BootstrapSampler | None,
        executor: ParallelExecutor,
        max_round_count: int,
    ) -> None:
        assert parameters.tree_parameters is not None
        schema, matrix = encoded.schema, encoded.matrix
        self._algorithm = algorithm = parameters.algorithm
        self._value_count = samples.active_class_count
        self._category_counts = category_counts = schema.category_counts
        self._seed_stream = SeedStream(
            parameters.random_state, is_shared=not parameters.owns_random_state
        )

        discounted_features = _list_discounted_features(
            schema, parameters.base_estimator
        )
        encoded_features = [
            feature
            for feature in discounted_features
            if len(samples) < MIN_UNENCODED_ROWS_PER_CATEGORY * category_counts[feature]
        ]
        encoder = TargetEncoder(matrix, category_counts, samples)
        self._split_converter = None
        if encodings := encoder.select_encodings(encoded_features):
            matrix = matrix + [encoding.row_values for encoding in encodings]
            category_counts = np.pad(category_counts, (0, len(encodings)))
            self._split_converter = SplitConverter(encodings, schema.n_features)

        self._tree_learner = TreeLearner(
            MatrixView(matrix, "csc", schema.feature_names),
            samples.rows,
            category_counts,
            samples.targets,
            weights,
            parameters.tree_parameters.resolve(samples, len(category_counts)),
            executor=executor,
            sampler=row_sampler,
            draw_seeds=self._seed_stream.draw_batch,
            round_count=max_round_count,
            smoothing=samples.probability_smoothing * algorithm.uses_probabilities,
            discounted_features=discounted_features,
        )

    def get_core_learner(self) -> TreeLearner:
        return self._tree_learner

    def finish_rounds(self, start: int, final_fit_count: int | None) -> None:
        if final_fit_count is not None:
            self._seed_stream.rewind_to(final_fit_count)
        if self._split_converter:
            writer = self._tree_learner.writer
            self._split_converter.convert_splits(
                writer.nodes.get_view(),
                writer.roots.get_view()[start:],
                writer.category_bitsets,
            )

    def build_ensemble(
        self, estimator_weights: FloatArray, estimator_errors: FloatArray
    ) -> TreeEnsemble:
        writer = self._tree_learner.writer
        values: Any = writer.values.get_view()
        if writer.value_starts is not None:
            values = SparseClassProbabilities(
                writer.value_starts.get_view(), writer.value_classes.get_view(), values
            )
        return TreeEnsemble(
            algorithm=self._algorithm,
            value_count=self._value_count,
            estimator_weights=estimator_weights,
            estimator_errors=estimator_errors,
            nodes=writer.nodes.get_view(),
            stored_values=values,
            tree_offsets=writer.roots.get_view(),
            category_bitsets=writer.category_bitsets.get_view(),
            category_counts=self._category_counts,
            seeds=self._tree_learner.seeds.get_view()[: len(estimator_weights)],
        )


def _declares_categorical_features(tree: Any) -> bool:
    categorical_features = getattr(tree, "categorical_features", None)
    return categorical_features is not None and not is_from_dtype(categorical_features)


def _list_discounted_features(schema: Schema, tree: Any) -> list[int]:
    """Features declared on a scikit-learn tree keep its undiscounted splits."""
    if isinstance(tree, BaseDecisionTree) and _declares_categorical_features(tree):
        return []
    is_discounted = schema.category_counts > MAX_UNDISCOUNTED_CATEGORY_COUNT
    return np.flatnonzero(is_discounted).tolist()
