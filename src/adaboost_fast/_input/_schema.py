"""The encoding of all features. Pickles refer to `Schema` by this module path."""

import reprlib
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from ._column import NUMERIC_COLUMN, Column
from ._column_values import ColumnValues, is_all_nan, to_dictionary_array
from ._feature_names import (
    FeatureNames,
    check_feature_names,
    create_column_error,
    format_column_name,
)
from ._messages import warn_caller
from ._scalars import to_category
from ._schema_codec import decode_schema, encode_schema
from .readers import Matrix, create_reader, is_core_array

_MIN_WARNING_ROW_COUNT = 50


@dataclass(frozen=True)
class Schema:
    """The names and types of the features in the training data.

    Attributes
    ----------
    n_features : int
        The number of columns.
    feature_names : tuple of str or None
        The column names, if they were all strings.
    columns : frozendict of int to Column
        The features that are not plain numbers, by index.
    empty_feature_indices : tuple of int
        The numeric features that were all NaN. They accept any type at prediction.
    """

    # Pickles store the fields by position: add new ones at the end, with a default.
    n_features: int
    feature_names: FeatureNames = None
    columns: frozendict[int, Column] = frozendict()
    empty_feature_indices: tuple[int, ...] = ()

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    def get_column(self, index: int) -> Column:
        return self.columns.get(index, NUMERIC_COLUMN)

    @cached_property
    def category_counts(self) -> np.ndarray:
        """The category count of each feature; 0 if split by threshold (read-only)."""
        counts = np.zeros(self.n_features, np.int32)
        for index, column in self.columns.items():
            if column.kind == "levels":
                counts[index] = len(column.categories)
        counts.setflags(write=False)
        return counts

    @property
    def categorical_mask(self) -> np.ndarray:
        """Whether each feature is categorical, ordered or not."""
        mask = np.zeros(self.n_features, bool)
        for index, column in self.columns.items():
            mask[index] = column.is_categorical
        return mask

    def encode(
        self,
        X: Any,
        estimator_name: str,
        is_feature_used: Callable[[int], bool] | None = None,
    ) -> Matrix:
        """Validate X against the schema and encode it like the training data.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            Never modified. The result may share its memory.
        estimator_name : str
            The class name to use in error messages.
        is_feature_used : callable, default=None
            Returns whether the model splits on a feature index. If given, a used
            feature that contains only unknown categories causes a warning.
        """
        if is_core_array(X) and not self.columns:
            self.check_features(None, X.shape[1], estimator_name)
            return X
        reader = create_reader(X)
        n_rows, n_features = reader.shape
        self.check_features(reader.feature_names, n_features, estimator_name)
        if not self.columns and (matrix := reader.read_numeric_matrix()) is not None:
            return matrix
        arrays = []
        for index, native_column in enumerate(reader.get_columns()):
            column = self.get_column(index)
            try:
                values = reader.read_column(native_column, column.is_categorical)
                if (
                    not isinstance(values, np.ndarray)
                    and index in self.empty_feature_indices
                ):
                    values = np.full(n_rows, np.nan)
                arrays.append(column.encode(values))
            except (ValueError, TypeError, OverflowError) as error:
                raise create_column_error(error, self.feature_names, index) from error
            if (
                column.is_categorical
                and is_feature_used
                and n_rows >= _MIN_WARNING_ROW_COUNT
            ):
                self._warn_if_all_unknown(index, values, arrays[-1], is_feature_used)
        return arrays

    def encode_dense(self, X: Any, estimator_name: str) -> np.ndarray:
        """Like `encode`, but return a new 2-D float64 array."""
        matrix = self.encode(X, estimator_name)
        if isinstance(matrix, list):
            return np.stack(matrix, axis=1, dtype=np.float64)
        dense = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
        return np.array(dense, np.float64)

    def _warn_if_all_unknown(
        self,
        index: int,
        values: ColumnValues,
        codes: np.ndarray,
        is_feature_used: Callable[[int], bool],
    ) -> None:
        column = self.get_column(index)
        # Unknown categories are expected if most training rows had a rare one.
        if not is_all_nan(codes) or (column.pooled_fraction or 0) > 0.5:
            return
        dictionary = to_dictionary_array(values)
        used_values = dictionary.mask_unused_values(dictionary.count_values()).values
        categories = map(to_category, used_values)
        example = next((value for value in categories if value is not None), None)
        if example is not None and is_feature_used(index):
            name = format_column_name(self.feature_names, index)
            warn_caller(
                f"No value in column {name} of X was a category at fit, so all "
                f"{len(codes):,} rows are treated as missing. Got "
                f"{reprlib.repr(example)}; expected one of "
                f"{reprlib.repr(column.categories)}."
            )

    def check_features(
        self, feature_names: FeatureNames, n_features: int, estimator_name: str
    ) -> None:
        check_feature_names(self.feature_names, feature_names, estimator_name)
        if n_features != self.n_features:
            raise ValueError(
                f"X has {n_features} features, but {estimator_name} is expecting "
                f"{self.n_features} features as input."
            )

    def to_state(self) -> dict[str, Any]:
        """Return the schema as data that is serializable to strict JSON."""
        return encode_schema(
            self.n_features,
            self.feature_names,
            self.columns,
            self.empty_feature_indices,
        )

    @classmethod
    def from_state(cls, state: Any) -> Self:
        """Invert `to_state`. Raise ValueError if `state` is malformed."""
        return cls(*decode_schema(state))
