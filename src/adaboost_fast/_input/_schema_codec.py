"""The JSON representation of a schema. Decoding treats its input as untrusted."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ._column import MAX_CATEGORY_COUNT, Column
from ._feature_names import FeatureNames
from ._messages import check_condition
from ._scalar_codec import SCALAR_TAGS, decode_scalar, encode_scalar, is_json_scalar
from ._scalars import Category, to_category
from .parsing import FORMAT_DESCRIPTIONS

# These keys and their order belong to the model format, unlike the attribute names.
_SCHEMA_KEYS = ("n_features", "names", "columns", "empty_features")
_COLUMN_ATTRIBUTES_BY_KEY = {
    "kind": "kind",
    "levels": "categories",
    "only_words": "is_text_only",
    "notation": "format_name",
    "unit": "unit",
    "first_year": "first_year",
    "pooled_fraction": "pooled_fraction",
    "is_text": "has_string_values",
}
_KINDS = ("number", "levels", "ordered levels", "datetime", "duration", "time of day")
_MAX_FEATURE_COUNT = 2**31 - 1

_check_schema = partial(check_condition, subject="saved schema")


def encode_schema(
    n_features: int,
    feature_names: FeatureNames,
    columns: Mapping[int, Column],
    empty_feature_indices: tuple[int, ...],
) -> dict[str, Any]:
    values = (
        int(n_features),
        None if feature_names is None else list(feature_names),
        [_encode_column(index, column) for index, column in columns.items()],
        list(empty_feature_indices),
    )
    return dict(zip(_SCHEMA_KEYS, values, strict=True))


def _encode_column(index: int, column: Column) -> dict[str, Any]:
    entry: dict[str, Any] = {"index": index}
    for key, attribute in _COLUMN_ATTRIBUTES_BY_KEY.items():
        entry[key] = getattr(column, attribute)
    entry["levels"] = list(map(_encode_category, column.categories))
    return entry


def _encode_category(category: Category) -> Any:
    if isinstance(category, str) or is_json_scalar(category):
        return category
    return list(encode_scalar(category))


def decode_schema(
    state: Any,
) -> tuple[int, FeatureNames, frozendict[int, Column], tuple[int, ...]]:
    """Validate `state` and return the arguments of `encode_schema`."""
    _check_keys(state, *_SCHEMA_KEYS)
    n_features, names, entries, empty_indices = (state[key] for key in _SCHEMA_KEYS)
    _check_schema(
        type(n_features) is int and 1 <= n_features <= _MAX_FEATURE_COUNT,
        f"n_features must be an integer from 1 to {_MAX_FEATURE_COUNT}",
    )
    if names is not None:
        _check_schema(
            type(names) is list
            and len(names) == n_features
            and set(map(type, names)) == {str},
            "names must be null or a list of one string per feature",
        )
        names = tuple(names)

    def is_feature_index(index: Any) -> bool:
        return type(index) is int and 0 <= index < n_features

    _check_schema(type(entries) is list, "columns must be a list")
    columns: dict[int, Column] = {}
    for entry in entries:
        _check_keys(entry, "index", *_COLUMN_ATTRIBUTES_BY_KEY)
        _check_schema(
            is_feature_index(entry["index"]) and entry["index"] not in columns,
            "a column's index is out of range or duplicated",
        )
        columns[entry["index"]] = _decode_column(entry)
    _check_schema(
        type(empty_indices) is list and all(map(is_feature_index, empty_indices)),
        "empty_features must be a list of feature indices",
    )
    return n_features, names, frozendict(columns), tuple(empty_indices)


def _decode_column(entry: dict[str, Any]) -> Column:
    _check_schema(type(entry["levels"]) is list, "levels must be a list")
    _check_schema(
        entry["kind"] != "levels" or len(entry["levels"]) <= MAX_CATEGORY_COUNT,
        f"levels must have at most {MAX_CATEGORY_COUNT:,} entries",
    )
    entry = entry | {"levels": tuple(map(_decode_category, entry["levels"]))}
    column = Column(
        **{
            attribute: entry[key]
            for key, attribute in _COLUMN_ATTRIBUTES_BY_KEY.items()
        }
    )
    _check_column(column)
    return column


def _check_column(column: Column) -> None:
    _check_schema(column.kind in _KINDS, "a column's kind is unknown")
    _check_schema(
        column.is_categorical or not column.categories,
        "levels must be empty for numbers and times",
    )
    categories = set(column.categories)
    _check_schema(None not in categories, "levels has a null or malformed entry")
    _check_schema(len(categories) == len(column.categories), "levels has a duplicate")
    _check_schema(type(column.is_text_only) is bool, "only_words must be a boolean")
    _check_schema(
        column.format_name in (None, *FORMAT_DESCRIPTIONS),
        "a column's notation is unknown",
    )
    _check_schema(isinstance(column.unit, str | None), "unit must be a string or null")
    _check_schema(
        type(column.first_year) is int and 0 < column.first_year < 9900,
        "first_year must be an integer from 1 to 9899",
    )
    fraction = column.pooled_fraction
    _check_schema(
        fraction is None or (type(fraction) is float and 0 <= fraction <= 1),
        "pooled_fraction must be null or from 0 to 1",
    )
    _check_schema(type(column.has_string_values) is bool, "is_text must be a boolean")


def _decode_category(data: Any) -> Category | None:
    """Return None if `data` is malformed or a missing value."""
    try:
        match data:
            case str() | int() | float():
                return to_category(data)
            case [str(tag), str(text)] if tag in SCALAR_TAGS:
                return to_category(decode_scalar(tag, text))
    except ValueError, ArithmeticError:
        return None
    return None


def _check_keys(data: Any, *keys: str) -> None:
    _check_schema(
        type(data) is dict and data.keys() == set(keys),
        f"expected an object with the keys {', '.join(keys)}",
    )
