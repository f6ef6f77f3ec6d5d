"""Extract and check feature names.

scikit-learn's `validate_data(skip_check_array=True)` makes the same checks, but takes
at least as long as a whole one-row prediction. The messages begin like scikit-learn's
because its estimator checks and users' warning filters match them.
"""

from typing import Any

from ._messages import warn_caller

type FeatureNames = tuple[str, ...] | None

_MAX_LISTED_NAME_COUNT = 5


def to_feature_names(column_labels: list[Any]) -> FeatureNames:
    """Return the labels if all are strings, or None if none is. Raise on a mixture."""
    types = set(map(type, column_labels))
    is_string = [issubclass(cls, str) for cls in types]
    if all(is_string):
        return tuple(column_labels if types == {str} else map(str, column_labels))
    if any(is_string):
        type_names = sorted(cls.__qualname__ for cls in types)
        raise TypeError(
            "Feature names are only supported if all input features have string "
            f"names, but the column names have the types {type_names}. Convert them "
            "with X.columns = X.columns.astype(str)."
        )
    return None


def check_feature_names(
    expected: FeatureNames, actual: FeatureNames, estimator_name: str
) -> None:
    """Warn if either `expected` or `actual` is None. Raise if they differ otherwise."""
    if expected == actual:
        return
    if expected is None:
        warn_caller(
            f"X has feature names, but {estimator_name} was fitted without feature "
            "names"
        )
    elif actual is None:
        warn_caller(
            f"X does not have valid feature names, but {estimator_name} was fitted "
            "with feature names"
        )
    else:
        unseen, missing = set(actual) - set(expected), set(expected) - set(actual)
        details = _format_name_list("unseen at fit time", unseen)
        details += _format_name_list("seen at fit time, yet now missing", missing)
        raise ValueError(
            "The feature names should match those that were passed during fit.\n"
            + (
                details
                or "Feature names must be in the same order as they were in fit.\n"
            )
        )


def _format_name_list(heading: str, names: set[str]) -> str:
    if not names:
        return ""
    items = sorted(names)
    if len(items) > _MAX_LISTED_NAME_COUNT:
        items[_MAX_LISTED_NAME_COUNT:] = ["..."]
    return f"Feature names {heading}:\n" + "".join(f"- {item}\n" for item in items)


def format_column_name(feature_names: FeatureNames, index: int) -> str:
    """Return a column's quoted name, or its index if there are no names."""
    return repr(feature_names[index]) if feature_names else str(index)


def create_column_error(
    error: Exception, feature_names: FeatureNames, index: int
) -> Exception:
    """Return a TypeError or ValueError that adds the column's name to `error`."""
    error_type = TypeError if isinstance(error, TypeError) else ValueError
    name = format_column_name(feature_names, index)
    return error_type(f"Cannot read column {name} of X: {error}.")
