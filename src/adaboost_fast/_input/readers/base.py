"""The reader interface and the shape checks that readers share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

import numpy as np
lazy from scipy.sparse import csc_array, csr_array

from .._column_values import ColumnValues
from .._feature_names import FeatureNames

type Matrix = np.ndarray | list[np.ndarray] | csr_array | csc_array
"""The input of the compiled core: a 2-D array, a list of columns, or a sparse array.

Dense arrays are aligned, in native byte order and of a dtype in `CORE_DTYPES`. Sparse
arrays have contiguous buffers, float data, and sorted, unique, in-range indices.
"""

# With fewer rows, copying a frame into one array is faster than reading each column.
MIN_ZERO_COPY_ROW_COUNT = 2048


class TableReader(ABC):
    """Uniform access to a two-dimensional container."""

    shape: tuple[int, ...]
    feature_names: FeatureNames = None

    @abstractmethod
    def read_numeric_matrix(self) -> Matrix | None:
        """Return all columns at once, or None if some are not numeric.

        May also return None where reading column by column is faster.
        """

    @abstractmethod
    def get_columns(self) -> Iterable[Any]:
        """Return the columns in the container's native type."""

    @staticmethod
    def read_column(column: Any, as_categories: bool) -> ColumnValues:
        """Convert an item of `get_columns`.

        With `as_categories`, integers are never cast to float, which would merge
        distinct large IDs.
        """
        raise NotImplementedError


def check_two_dimensions(X: Any, ndim: int) -> None:
    """Raise unless `ndim` is 2, with messages that begin like scikit-learn's."""
    if ndim == 0:
        raise ValueError(
            f"Expected 2D array, got scalar array instead: X is a {type(X).__name__}. "
            "Pass an array, a list of rows, a sparse matrix or an eager data frame."
        )
    if ndim == 1:
        raise ValueError(
            "Expected 2D array, got 1D array instead. Reshape your data: to (-1, 1) "
            "if it is one feature, or to (1, -1) if it is one sample."
        )
    if ndim > 2:
        raise ValueError(f"Found array with dim {ndim}, while dim <= 2 is required.")


def check_not_empty(shape: tuple[int, ...]) -> None:
    if 0 in shape:
        axis_name = "feature" if shape[0] else "sample"
        raise ValueError(
            f"Found array with 0 {axis_name}(s) (shape={shape}) while a minimum of 1 "
            "is required."
        )
