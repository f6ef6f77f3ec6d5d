"""The type and format that `fit` inferred for each feature."""

from typing import Any

lazy from rich.console import Console
lazy from rich.table import Table

from .._estimators import get_fitted_model
from .._input import FORMAT_DESCRIPTIONS, Schema
from ._columns import get_feature_name

_TYPE_NAMES = {"levels": "categorical", "ordered levels": "ordered categorical"}


class FeatureDescriptions(list[dict[str, Any]]):
    """The result of `describe_features`: a list of dicts that prints as a table."""

    def __repr__(self) -> str:
        table = Table(*(self[0] if self else ()), box=None, pad_edge=False)
        for record in self:
            table.add_row(*map(_format_table_cell, record.values()))
        console = Console(width=10_000, color_system=None, markup=False, emoji=False)
        return "\n".join(
            "".join(segment.text for segment in line).rstrip()
            for line in console.render_lines(table, pad=False)
        )


def _format_table_cell(value: str | float | None) -> str:
    if value is None:
        return ""
    if isinstance(value, str):  # Escape newlines and terminal control sequences.
        return value if value.isprintable() else repr(value)
    return f"{value:,.3f}" if isinstance(value, float) else f"{value:,}"


def describe_features(model: Any) -> FeatureDescriptions:
    """Report the type and the format that `fit` inferred for each feature.

    Parameters
    ----------
    model : estimator
        A fitted classifier or regressor of this package.

    Returns
    -------
    records : list of dict
        One per feature, in order. The list prints as a table, and `pandas.DataFrame`
        accepts it. A value that does not apply is None. The keys are:

        - ``name``: the column name, or "x0", "x1" and so on.
        - ``type``: "number", "datetime", "duration", "time of day", "categorical",
          "ordered categorical", or "ignored" if the feature had no usable value.
        - ``format``: the format of its strings, such as "1.234,5 €" or "day first".
          None for Python's number syntax and ISO 8601.
        - ``category_count``: the number of categories that were kept.
        - ``pooled_fraction``: the fraction of the non-missing training values whose
          category was too rare to keep, and is treated as missing.

    Examples
    --------
    >>> from adaboost_fast import AdaBoostClassifier
    >>> from adaboost_fast.inspection import describe_features
    >>> X = [["74 bhp", "red"], ["90 bhp", "blue"]]
    >>> describe_features(AdaBoostClassifier().fit(X, [0, 1]))
    name  type         format       category_count  pooled_fraction
    x0    number       1,234.5 bhp
    x1    categorical               2               0.000
    """
    schema = get_fitted_model(model).schema
    empty_features = set(schema.empty_feature_indices)
    return FeatureDescriptions(
        _describe_feature(schema, feature, feature in empty_features)
        for feature in range(schema.n_features)
    )


def _describe_feature(schema: Schema, feature: int, is_empty: bool) -> dict[str, Any]:
    column = schema.get_column(feature)
    is_ignored = is_empty or (column.is_categorical and not column.categories)
    description = FORMAT_DESCRIPTIONS.get(column.format_name)
    return {
        "name": get_feature_name(schema, feature),
        "type": "ignored" if is_ignored else _TYPE_NAMES.get(column.kind, column.kind),
        "format": description and f"{description} {column.unit or ''}".rstrip(),
        "category_count": len(column.categories) if column.is_categorical else None,
        "pooled_fraction": column.pooled_fraction,
    }
