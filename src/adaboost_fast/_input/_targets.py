"""Validate and encode class labels, regression targets and sample weights."""

from numbers import Number
from typing import Any

import numpy as np
lazy from scipy.sparse import issparse
lazy from sklearn.exceptions import DataConversionWarning

from ._column import NUMERIC_COLUMN
from ._column_values import (
    ColumnValues,
    DictionaryArray,
    factorize_numbers,
    factorize_objects,
)
from ._messages import (
    COMPLEX_DATA_MESSAGE,
    check_finite,
    raise_missing_value_error,
    warn_caller,
)
from ._scalars import is_missing
from ._target_type import check_discrete_labels
from .parsing import infer_format
from .readers import (
    check_not_empty,
    create_frame_reader,
    get_series_reader,
    read_array,
    to_array,
)


def encode_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes, in their original type, and int32 class indices."""
    vector = _to_target_vector(y, n_rows)
    read_series = get_series_reader(vector)
    try:
        values = read_series(vector, True) if read_series else None
        if isinstance(values, DictionaryArray):
            classes, class_indices = _encode_label_dictionary(values)
        else:
            is_list = isinstance(y, list | tuple)
            classes, class_indices = _encode_label_array(to_array(vector), is_list)
    except TypeError as error:
        raise ValueError(f"Unknown label type: {error}.") from None
    check_discrete_labels(classes, n_rows)
    return classes, class_indices


def find_class_indices(labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return the index of each label in the sorted `classes`, or -1 if it is absent."""
    if labels.dtype.kind == classes.dtype.kind != "O":
        indices = classes[:-1].searchsorted(labels)
        indices[classes[indices] != labels] = -1
        return indices
    # Values of different types can be tested for equality, but may have no order.
    class_indices = {label: index for index, label in enumerate(classes)}
    return np.array([class_indices.get(label, -1) for label in labels], np.intp)


def _encode_label_array(
    labels: np.ndarray, is_list: bool
) -> tuple[np.ndarray, np.ndarray]:
    if np.ma.is_masked(labels):
        raise_missing_value_error("y")
    labels = np.asarray(labels)
    dtype = labels.dtype
    if dtype.kind in "biuf":
        return factorize_numbers(labels)
    if dtype.kind in "mM":
        if np.isnat(labels).any():
            raise_missing_value_error("y")
        classes, class_indices = np.unique(labels, return_inverse=True)
        return classes, class_indices.astype(np.int32)
    dictionary = factorize_objects(labels.tolist())
    has_strings = any(isinstance(label, str) for label in dictionary.values)
    if is_list and has_strings and not any(map(is_missing, dictionary.values)):
        # As in scikit-learn, one string in a list converts all labels to strings.
        strings = np.array(dictionary.values)
        dictionary.values, dtype = strings.tolist(), strings.dtype
    classes, class_indices = _encode_label_dictionary(dictionary)
    return classes if dtype.kind == "O" else classes.astype(dtype), class_indices


def _encode_label_dictionary(
    dictionary: DictionaryArray,
) -> tuple[np.ndarray, np.ndarray]:
    """Sort only the distinct labels, which is much faster than sorting all rows."""
    counts = dictionary.count_values()
    used_codes = np.flatnonzero(counts).tolist()
    labels = [dictionary.values[code] for code in used_codes]
    row_codes = dictionary.get_row_codes()
    if counts.sum() < len(row_codes) or any(map(is_missing, labels)):
        raise_missing_value_error("y")
    if any(isinstance(label, complex) for label in labels):
        raise ValueError(COMPLEX_DATA_MESSAGE)
    try:
        sorted_labels = sorted(set(labels))
    except TypeError:
        types = " and ".join(sorted({type(label).__name__ for label in labels}))
        raise TypeError(f"y contains {types}, which cannot be sorted") from None
    indices_by_label = {label: index for index, label in enumerate(sorted_labels)}
    indices_by_code = np.zeros(len(dictionary.values), np.int32)
    indices_by_code[used_codes] = [indices_by_label[label] for label in labels]
    classes = np.fromiter(sorted_labels, object, len(sorted_labels))
    if isinstance(sorted_labels[0], Number | np.bool_):
        # scikit-learn's metrics raise on numbers in an object array.
        numeric_classes = np.array(sorted_labels)
        if numeric_classes.tolist() == sorted_labels:
            classes = numeric_classes
    return classes, indices_by_code.take(row_codes)


def validate_targets(y: Any, n_rows: int) -> np.ndarray:
    """Return a regression target as a new array of finite float64 values."""
    return _to_finite_floats(_to_target_vector(y, n_rows), "y")


def validate_sample_weight(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    """Return `sample_weight` as a new float64 array, or None if it is None."""
    if sample_weight is None:
        return None
    vector, shape = _to_series_or_array(sample_weight)
    if not shape:
        vector = np.full(n_rows, vector)
    elif len(shape) > 1:
        raise ValueError(
            f"Sample weights must be 1D array or scalar, got {len(shape)}D array."
        )
    elif shape != (n_rows,):
        raise ValueError(f"sample_weight.shape == {shape}, expected {(n_rows,)}!")
    weights = _to_finite_floats(vector, "sample_weight")
    if weights.min() < 0:
        raise ValueError("Negative values in data passed to `sample_weight`.")
    if not weights.any():
        raise ValueError("Sample weights must contain at least one non-zero number.")
    return weights


def _to_series_or_array(data: Any) -> tuple[Any, tuple[int, ...]]:
    """Return a series unchanged and anything else as an array, with its shape."""
    if get_series_reader(data):
        return data, (len(data),)
    array = to_array(data)
    return array, array.shape


def _to_target_vector(y: Any, n_rows: int) -> Any:
    """Return y as a series or a 1-D array of length `n_rows`."""
    if y is None:
        raise ValueError(
            "This estimator requires y to be passed, but the target y is None."
        )
    if issparse(y):
        raise TypeError("Sparse data was passed for y, but dense data is required.")
    reader = create_frame_reader(y)
    vector, shape = (None, reader.shape) if reader else _to_series_or_array(y)
    if len(shape) == 2 and shape[1] == 1:
        warn_caller(
            "A column-vector y was passed when a 1d array was expected. Pass it with "
            "the shape (n_samples,).",
            DataConversionWarning,
        )
        vector = next(iter(reader.get_columns())) if reader else to_array(vector)[:, 0]
    elif len(shape) != 1:
        raise ValueError(
            f"y should be a 1d array, got an array of shape {shape} instead."
        )
    if shape[0] != n_rows:
        raise ValueError(
            "Found input variables with inconsistent numbers of samples: "
            f"{[n_rows, shape[0]]}"
        )
    check_not_empty(shape)
    return vector


def _to_finite_floats(vector: Any, input_name: str) -> np.ndarray:
    try:
        values = (get_series_reader(vector) or read_array)(vector, False)
        numbers = np.array(_parse_numbers(values), np.float64)
    except (ValueError, TypeError, OverflowError) as error:
        raise ValueError(f"Cannot read {input_name}: {error}.") from error
    check_finite(numbers, input_name)
    return numbers


def _parse_numbers(values: ColumnValues) -> np.ndarray:
    """Infer the format of strings, as for a column of X at fit."""
    if isinstance(values, DictionaryArray):
        counts = values.count_values()
        used_values = values.mask_unused_values(counts).values
        if inferred := infer_format(used_values, counts, detect_codes=False):
            text_format, numbers = inferred
            if text_format.kind == "number":
                return values.expand_to_rows(numbers, np.float64)
    return NUMERIC_COLUMN.encode(values)
