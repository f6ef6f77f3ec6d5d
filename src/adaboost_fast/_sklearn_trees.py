"""The input encoder of the trees in `estimators_`.

Their pickles name this module, the class and its attribute. Do not rename them.
"""

from dataclasses import dataclass
from typing import Any

from ._input import Schema
from ._typing import BoolArray, FloatArray


@dataclass(frozen=True)
class SchemaEncoder:
    """Replaces a tree's ColumnTransformer, to encode X as the ensemble does."""

    schema: Schema

    @property
    def output_indices_(self) -> dict[str, BoolArray]:
        is_categorical = self.schema.categorical_mask
        return {"categorical": is_categorical, "numerical": ~is_categorical}

    def transform(self, X: Any) -> FloatArray:
        return self.schema.encode_dense(X, "This tree")
