"""The inputs of the graph, and the nodes that encode their categories."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..._input import Schema, format_column_name
from ..._model.tree_ensemble import TreeEnsemble
from ..._typing import FloatArray, IndexArray
from .._encoding import decode_categories
from .graph_builder import GraphBuilder, reserve_name
from .tree_attributes import FIRST_CATEGORY_CODE, MISSING_CODE

_NUMERIC_INPUT_NAME = "X"


class InputSpec:
    """Assigns each feature to the numeric input or to a string input of its own."""

    def __init__(
        self, schema: Schema, trees: TreeEnsemble, dtype: DTypeLike | None
    ) -> None:
        self._schema = schema
        used_features = set(trees.nodes["feature"].tolist())
        # The features that the graph encodes. String categories have dtype object.
        self._categories = {
            feature: _convert_categories(schema, feature)
            for feature, column in sorted(schema.columns.items())
            if column.is_categorical
            and (feature in used_features or column.has_string_categories)
        }
        self._is_numeric = np.ones(schema.n_features, bool)
        float64_features = trees.find_float64_features()
        for feature, categories in self._categories.items():
            if categories.dtype == object:
                self._is_numeric[feature] = False
            elif (categories.astype(np.float32) != categories).any():
                float64_features.append(feature)
        self._dtype = _resolve_dtype(dtype, float64_features, schema)

    def add_to_graph(self, builder: GraphBuilder) -> tuple[str, IndexArray]:
        """Return the input matrix of the trees, and each feature's column index in it.

        The matrix is always float64, because TreeEnsemble accumulates in its input
        type. Sums of leaf scores are exact in float64, so ties break as in `predict`.
        """
        column_indices = np.cumsum(self._is_numeric) - 1
        numeric_count = int(self._is_numeric.sum())
        tensors = []
        if numeric_count:
            X = builder.add_input(_NUMERIC_INPUT_NAME, self._dtype, numeric_count)
            tensors.append(builder.add_cast(X, np.float64))
        for index, feature in enumerate(self._categories, start=numeric_count):
            if self._is_numeric[feature]:
                values = builder.add_node(
                    "Gather", tensors[0], column_indices[feature], axis=1
                )
            else:
                values = builder.add_input(self._get_input_name(feature), object)
            tensors.append(self._add_category_encoder(builder, values, feature))
            column_indices[feature] = index
        if not self._categories:
            return tensors[0], column_indices
        return builder.add_node("Concat", *tensors, axis=1), column_indices

    def build_feed(
        self, X_encoded: FloatArray, output_names: Iterable[str]
    ) -> dict[str, NDArray[Any]]:
        """Return the value of each input, by name. Overwrites `X_encoded`."""
        inputs = []
        for feature, categories in self._categories.items():
            codes = X_encoded[:, feature]
            if self._is_numeric[feature]:
                codes[:] = decode_categories(codes, categories, np.nan)
            else:
                strings = decode_categories(codes, categories, "")
                inputs.append((self._get_input_name(feature), strings))
        if self._is_numeric.any():
            with np.errstate(over="ignore"):  # Only unused features can overflow.
                X = X_encoded[:, self._is_numeric].astype(self._dtype, "C")
            inputs.insert(0, (_NUMERIC_INPUT_NAME, X))
        # Resolve name collisions in the same order as GraphBuilder.
        used_names = set(output_names)
        return {reserve_name(name, used_names): values for name, values in inputs}

    def _get_input_name(self, feature: int) -> str:
        names = self._schema.feature_names
        return (names and names[feature]) or f"x{feature}"

    def _add_category_encoder(
        self, builder: GraphBuilder, values: str, feature: int
    ) -> str:
        categories = self._categories[feature]
        # Ordered categories are split by threshold, and unordered ones by membership.
        is_ordered = self._schema.category_counts[feature] == 0
        first_code, default_code = (
            (0, np.nan) if is_ordered else (FIRST_CATEGORY_CODE, MISSING_CODE)
        )
        codes = builder.add_node(
            "LabelEncoder",
            values,
            keys_tensor=categories,
            values_tensor=np.arange(len(categories), dtype=np.float64) + first_code,
            default_tensor=np.array([default_code], np.float64),
        )
        return builder.add_node("Unsqueeze", codes, [1])


def _convert_categories(schema: Schema, feature: int) -> NDArray[Any]:
    column = schema.get_column(feature)
    if column.has_string_categories:
        return np.array(column.categories or [""], object)
    if column.has_numeric_categories:
        return np.array(column.categories, np.float64)
    name = format_column_name(schema.feature_names, feature)
    raise ValueError(
        f"Cannot export column {name} to ONNX: its categories must be all strings, or "
        "all numbers that are exactly representable in float64."
    )


def _resolve_dtype(
    dtype: DTypeLike | None, float64_features: list[int], schema: Schema
) -> DTypeLike:
    if dtype is None:
        return np.float64 if float64_features else np.float32
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise ValueError(f"dtype must be float32 or float64; got {dtype!r}.")
    if float64_features and np.dtype(dtype) == np.float32:
        name = format_column_name(schema.feature_names, float64_features[0])
        raise ValueError(
            f"dtype=float32 has insufficient precision for column {name}. Use "
            "dtype=float64."
        )
    return dtype
