"""Validate X, y and sample_weight, and encode them as arrays for the compiled core.

A `TableReader` (in `readers`) wraps a container and returns its columns as
`ColumnValues`. Fit infers one `Column` per feature, which encodes such values as
numbers; `parsing` handles strings that contain numbers or dates. The `Schema` holds the
columns and applies the same encoding at prediction.
"""

from ._column import Column
from ._feature_names import format_column_name
from ._generic import validate_generic_input
from ._inference import encode_training_data, is_from_dtype
from ._messages import check_condition, warn_caller
from ._scalar_codec import (
    SCALAR_TAGS,
    SCALAR_TYPES,
    decode_scalar,
    encode_scalar,
    is_json_scalar,
)
from ._scalars import Category, get_category_sort_key, to_category
from ._schema import Schema
from ._target_type import check_not_regression_target, is_continuous_target
from ._targets import (
    encode_labels,
    find_class_indices,
    validate_sample_weight,
    validate_targets,
)
from ._warnings import warn_about_ignored_columns, warn_about_similar_labels
from .parsing import DEFAULT_FIRST_YEAR, FORMAT_DESCRIPTIONS
from .readers import Matrix, count_rows, take_rows

__all__ = [
    "DEFAULT_FIRST_YEAR",
    "FORMAT_DESCRIPTIONS",
    "SCALAR_TAGS",
    "SCALAR_TYPES",
    "Category",
    "Column",
    "Matrix",
    "Schema",
    "check_condition",
    "check_not_regression_target",
    "count_rows",
    "decode_scalar",
    "encode_labels",
    "encode_scalar",
    "encode_training_data",
    "find_class_indices",
    "format_column_name",
    "get_category_sort_key",
    "is_continuous_target",
    "is_from_dtype",
    "is_json_scalar",
    "take_rows",
    "to_category",
    "validate_generic_input",
    "validate_sample_weight",
    "validate_targets",
    "warn_about_ignored_columns",
    "warn_about_similar_labels",
    "warn_caller",
]
