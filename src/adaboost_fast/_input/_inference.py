"""Infer the schema from the training data."""

import reprlib
from collections import Counter
from collections.abc import Container, Iterable
from typing import Any

import numpy as np

from ._column import MAX_CATEGORY_COUNT, NUMERIC_COLUMN, Column
from ._column_values import (
    ColumnValues,
    DictionaryArray,
    TimeArray,
    is_all_nan,
    to_dictionary_array,
)
from ._feature_names import FeatureNames, create_column_error
from ._scalars import (
    Category,
    get_category_sort_key,
    is_number_or_time,
    parse_value,
    to_category,
)
from ._schema import Schema
from .parsing import CONVERSION_HINT, FormatError, infer_format
from .readers import Matrix, TableReader, create_reader, is_core_array

# A feature with at most this many categories keeps all of them, however rare.
_MAX_UNPOOLED_CATEGORY_COUNT = 16
_MIN_CATEGORY_FREQUENCY = 2
_MIN_ID_FREQUENCY = 5


def is_from_dtype(categorical_features: Any) -> bool:
    """Compare with "from_dtype", without broadcasting over an array."""
    return (
        isinstance(categorical_features, str) and categorical_features == "from_dtype"
    )


def encode_training_data(
    X: Any,
    categorical_features: Any = "from_dtype",
    rows: np.ndarray | None = None,
    category_rows: np.ndarray | None = None,
) -> tuple[Schema, Matrix]:
    """Infer the schema of X and encode X.

    Parameters
    ----------
    X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
        Never modified. The result may share its memory.
    categorical_features : "from_dtype", None or array-like of bool, int or str
        The features to split by subsets of categories.
    rows : ndarray of int, default=None
        The rows to infer types and formats from; all by default.
    category_rows : ndarray of int, default=None
        The subset of `rows` to infer categories from; all of `rows` by default.

    Returns
    -------
    schema : Schema
        Applies the same encoding to new data.
    matrix : Matrix
        All rows of X, encoded.
    """
    from_dtype = is_from_dtype(categorical_features)
    if (from_dtype or categorical_features is None) and is_core_array(X):
        return _create_numeric_schema(X, None), X
    reader = create_reader(X)
    listed = (
        () if from_dtype else _resolve_feature_indices(categorical_features, reader)
    )
    if not listed and (matrix := reader.read_numeric_matrix()) is not None:
        return _create_numeric_schema(matrix, reader.feature_names), matrix

    columns, arrays, empty_indices = {}, [], []
    for index, native_column in enumerate(reader.get_columns()):
        is_listed = index in listed
        try:
            values = reader.read_column(native_column, is_listed)
            column, array = _infer_column(
                values, rows, category_rows, is_listed, from_dtype
            )
        except (ValueError, TypeError, OverflowError) as error:
            raise create_column_error(error, reader.feature_names, index) from error
        arrays.append(array)
        if column != NUMERIC_COLUMN:
            columns[index] = column
        if not column.is_categorical and is_all_nan(array):
            empty_indices.append(index)
    schema = Schema(
        reader.shape[1], reader.feature_names, frozendict(columns), tuple(empty_indices)
    )
    return schema, arrays


def _create_numeric_schema(X: Any, feature_names: FeatureNames) -> Schema:
    is_dense = isinstance(X, np.ndarray)
    candidates = np.flatnonzero(np.isnan(X[0])).tolist() if is_dense else []
    empty_indices = tuple(index for index in candidates if is_all_nan(X[:, index]))
    return Schema(X.shape[1], feature_names, empty_feature_indices=empty_indices)


def _resolve_feature_indices(
    categorical_features: Any, reader: TableReader
) -> Container[int]:
    """Convert None, a boolean mask, indices or names to a set of indices."""
    if categorical_features is None:
        return ()
    n_features = reader.shape[1]
    selection = np.asarray(categorical_features)
    if selection.shape == (0,):
        return ()
    if selection.dtype.kind == "O" and selection.ndim == 1:
        selection = np.array(selection.tolist())
    if selection.ndim != 1 or selection.dtype.kind not in "biuUT":
        raise ValueError(
            "categorical_features must be an array-like of bool, int or str, "
            f"'from_dtype' or None, got {reprlib.repr(categorical_features)}."
        )
    if selection.dtype.kind == "b":
        if len(selection) != n_features:
            raise ValueError(
                "categorical_features set as a boolean mask must have shape "
                f"({n_features},), got {selection.shape}."
            )
        return set(np.flatnonzero(selection).tolist())
    requested = set(selection.tolist())
    if selection.dtype.kind in "iu":
        if min(requested) < 0 or max(requested) >= n_features:
            raise ValueError(
                "categorical_features set as integer indices must be in "
                f"[0, {n_features - 1}], got {reprlib.repr(sorted(requested))}."
            )
        return requested
    names = reader.feature_names
    if names is None:
        raise ValueError(
            "categorical_features contains names, but X has no feature names."
        )
    if unknown_names := requested.difference(names):
        raise ValueError(
            f"categorical_features contains {min(unknown_names)!r}, which is not a "
            "column of X."
        )
    return {index for index, name in enumerate(names) if name in requested}


def _infer_column(
    values: ColumnValues,
    rows: np.ndarray | None,
    category_rows: np.ndarray | None,
    is_listed: bool,
    from_dtype: bool,
) -> tuple[Column, np.ndarray]:
    """Return the column's encoding and its encoded values.

    `is_listed` means that `categorical_features` selects this column, and `from_dtype`
    that it is "from_dtype".
    """
    if not is_listed and not isinstance(values, DictionaryArray):
        column = (
            Column(values.value_type)
            if isinstance(values, TimeArray)
            else NUMERIC_COLUMN
        )
        return column, column.encode(values)
    dictionary = to_dictionary_array(values)
    counts = dictionary.count_values(rows)
    used_values = dictionary.mask_unused_values(counts).values
    is_ordered = dictionary.declared_ordering == "ordered" and not is_listed
    format_error = None
    if not is_listed and not (from_dtype and dictionary.declared_ordering):
        try:
            if inferred := infer_format(used_values, counts, detect_codes=from_dtype):
                text_format, numbers = inferred
                column = Column(**vars(text_format))
                return column, dictionary.expand_to_rows(numbers, np.float64)
        except FormatError as error:
            format_error = error
    if is_ordered:
        column = _create_ordered_column(dictionary.values)
        return column, column.encode(dictionary)

    column = _create_unordered_column(used_values, counts)
    # A partly parsable column is accepted as categorical unless most rows are pooled.
    if format_error and (not from_dtype or (column.pooled_fraction or 0) > 0.5):
        raise ValueError(f"{format_error}. {CONVERSION_HINT}")
    if column.pooled_fraction is not None and not (is_listed or from_dtype):
        raise ValueError(
            "it is not numeric, but categorical_features does not include it. Add it, "
            "or pass categorical_features='from_dtype'"
        )
    if category_rows is not None:
        counts = dictionary.count_values(category_rows)
        column = _create_unordered_column(used_values, counts)
    return column, column.encode(dictionary)


def _create_ordered_column(values: list[Any]) -> Column:
    unique_values = dict.fromkeys(map(to_category, values))
    categories = tuple(value for value in unique_values if value is not None)
    return Column(
        "ordered levels", categories, _is_text_only(categories), pooled_fraction=0.0
    )


def _create_unordered_column(values: list[Any], counts: np.ndarray) -> Column:
    frequencies: Counter[Category] = Counter()
    for value, count in zip(values, counts.tolist(), strict=True):
        if count and (category := to_category(value)) is not None:
            frequencies[category] += count
    if not frequencies:
        return Column("levels")
    categories = _select_frequent_categories(frequencies)
    kept_row_count = sum(map(frequencies.__getitem__, categories))
    return Column(
        "levels",
        categories,
        is_text_only=bool(categories) and _is_text_only(frequencies),
        pooled_fraction=1 - kept_row_count / frequencies.total(),
        has_string_values=all(
            type(value) is str for value in categories or frequencies
        ),
    )


def _is_text_only(categories: Iterable[Category]) -> bool:
    return not any(map(is_number_or_time, map(parse_value, categories)))


def _select_frequent_categories(frequencies: Counter[Category]) -> tuple[Category, ...]:
    """Return the sorted categories to keep. The others are pooled with missing."""
    min_frequency = 1
    if len(frequencies) > _MAX_UNPOOLED_CATEGORY_COUNT:
        # Many singletons indicate names or IDs, where a few repeats are uninformative.
        singleton_count = list(frequencies.values()).count(1)
        is_id = 10 * singleton_count > frequencies.total()
        min_frequency = _MIN_ID_FREQUENCY if is_id else _MIN_CATEGORY_FREQUENCY
    categories = [
        category for category, count in frequencies.items() if count >= min_frequency
    ]
    if len(categories) > MAX_CATEGORY_COUNT:
        raise ValueError(
            f"it has {len(categories):,} categories after rare ones are pooled, and "
            f"the limit is {MAX_CATEGORY_COUNT:,}"
        )
    return tuple(sorted(categories, key=get_category_sort_key))
