"""Support for skops files of formats 1 and 2, which stored objects instead of a state.

They name four classes in modules that no longer exist. skops creates each instance
without calling `__init__`, and fills its `__dict__`.
"""

import sys
from types import SimpleNamespace
from typing import Any

from .._model.nodes import SparseClassProbabilities
from .state import FORMAT_VERSION


class Fitted(SimpleNamespace): ...


class TreeEnsemble(SimpleNamespace): ...


class OutsideEnsemble(SimpleNamespace): ...


class PackedShares(SimpleNamespace): ...


for _name in "fitted", "trees", "outside", "shares":
    sys.modules[f"adaboost_fast._model.{_name}"] = sys.modules[__name__]


def convert_to_state(model: Fitted) -> dict[str, Any]:
    """Apart from `outputs`, the attributes have the names of the state's keys."""
    state = vars(model.ensemble) | vars(model)
    values = state.get("outputs")
    if isinstance(values, PackedShares):
        sparse = SparseClassProbabilities(values.starts, values.classes, values.shares)
        values = sparse.to_dense(state["width"])
    # The schema was loaded as a current `Schema`, so its state needs no migration.
    schema_state = model.schema.to_state()
    return state | {"version": FORMAT_VERSION, "schema": schema_state, "values": values}
