"""Warnings about training data that is valid but probably unintended."""

from typing import Any

from ._feature_names import format_column_name
from ._messages import warn_caller
from ._scalars import get_caseless_key
from ._schema import Schema

_MAX_POOLED_FRACTION = 0.98


def warn_about_ignored_columns(schema: Schema) -> None:
    """Warn once about all columns in which nearly every row has a rare category."""
    names = [
        format_column_name(schema.feature_names, index)
        for index, column in schema.columns.items()
        if (column.pooled_fraction or 0) > _MAX_POOLED_FRACTION
    ]
    if names:
        warn_caller(
            f"The values of column{'s' * (len(names) > 1)} {', '.join(names)} of X "
            "are ignored: nearly all are too rare to be categories, which is typical "
            "of names, IDs and free text. Drop such a column, or extract features "
            "from it."
        )


def warn_about_similar_labels(classes: list[Any]) -> None:
    """Warn about the first two labels that differ only in case or outer whitespace."""
    labels_by_key: dict[object, str] = {}
    for label in classes:
        if isinstance(label, str):
            first_label = labels_by_key.setdefault(get_caseless_key(label), label)
            if first_label != label:
                warn_caller(
                    f"y contains the labels {first_label!r} and {label!r}, which "
                    "differ only in case or whitespace. They are fitted as separate "
                    "classes."
                )
                return
