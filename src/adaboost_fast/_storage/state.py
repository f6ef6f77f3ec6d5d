"""Conversion between a `FittedModel` and its state, a versioned dict of plain data."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._core.runtime._stored_node import NODE_DTYPE
from .._input import Schema, check_condition
from .._model.algorithms import ALGORITHMS, Algorithm, ClassificationAlgorithm
from .._model.ensemble import Ensemble
from .._model.fitted_model import FittedModel
from .._model.generic_ensemble import GenericEnsemble
from .._model.limits import MAX_CLASS_COUNT, MAX_FEATURE_COUNT
from .._model.tree_ensemble import TreeEnsemble
from .checks import check_ensemble
from .migrations import migrate_schema

FORMAT_VERSION = 3

# The layout of NODE_DTYPE, under the field names that pickled arrays contain.
SAVED_NODE_DTYPE = np.dtype(
    [
        (name, np.int32)
        for name in ("feature", "left", "right", "missing_left", "level_set", "n_rows")
    ]
    + [
        (name, np.float64)
        for name in ("threshold", "midpoint", "weight", "impurity", "decrease")
    ]
)


class _Field(NamedTuple):
    """The attribute that a key stores. An array has `ndim`, and maybe a fixed dtype."""

    attribute: str
    ndim: int | None = None
    dtype: DTypeLike | None = None
    is_optional: bool = False


# The keys and their order are part of the format. Only the attributes may be renamed.
_ROUND_FIELDS = {
    "votes": _Field("estimator_weights", 1, np.float64),
    "errors": _Field("estimator_errors", 1, np.float64),
}
_TREE_FIELDS = _ROUND_FIELDS | {
    "nodes": _Field("nodes", 1, SAVED_NODE_DTYPE),
    "values": _Field("values", 2, np.float64),
    "roots": _Field("tree_offsets", 1, np.int64),
    "level_sets": _Field("category_bitsets", 1, np.uint32),
    "seeds": _Field("seeds", 1, np.int64),
}
_GENERIC_FIELDS = _ROUND_FIELDS | {
    "estimators": _Field("estimators"),
    "smoothing": _Field("smoothing"),
}
_MODEL_FIELDS = {
    "learner": _Field("base_estimator"),
    "n_planned": _Field("requested_round_count"),
    "stop_reason": _Field("stop_reason"),
    "classes": _Field("classes", 1, is_optional=True),
    "live_classes": _Field("active_class_indices", 1, np.int64, is_optional=True),
    "temperature": _Field("temperature"),
    "validation_score": _Field("validation_scores", 1, np.float64, is_optional=True),
}
# The dict under "selection" is `cv_results`, plus `validation_seed` under this key.
_VALIDATION_SEED_KEY = "split_seed"


def check_version(version: Any) -> None:
    check_condition(type(version) is int and version > 0, "it has no format version")
    if version > FORMAT_VERSION:
        raise ValueError(
            f"The model was saved in format {version}, but this adaboost_fast reads "
            f"formats up to {FORMAT_VERSION}. Upgrade adaboost_fast."
        )


def to_state(model: FittedModel) -> dict[str, Any]:
    ensemble = model.ensemble
    if isinstance(ensemble, TreeEnsemble):
        ensemble_state = _write_fields(ensemble, _TREE_FIELDS)
        ensemble_state["nodes"] = ensemble.nodes.view(SAVED_NODE_DTYPE)
    else:
        ensemble_state = _write_fields(ensemble, _GENERIC_FIELDS)
    selection = dict(model.cv_results or {})
    if model.validation_seed is not None:
        selection[_VALIDATION_SEED_KEY] = model.validation_seed
    return {
        "version": FORMAT_VERSION,
        "schema": model.schema.to_state(),
        "algorithm": ensemble.algorithm.name,
        **ensemble_state,
        **_write_fields(model, _MODEL_FIELDS),
        "selection": selection or None,
    }


# Pickles of formats 1 and 2 name this function and its module. Do not rename them.
def from_state(state: Any) -> FittedModel:
    """Raise ValueError unless `state` is a model that is safe to predict with."""
    check_condition(type(state) is dict, "its state is not a dict")
    check_version(state.get("version"))
    schema = Schema.from_state(migrate_schema(state.get("schema"), state["version"]))
    check_condition(schema.n_features <= MAX_FEATURE_COUNT, "it has too many features")
    name = state.get("algorithm")
    check_condition(
        type(name) is str and name in ALGORITHMS, "its algorithm is unknown"
    )
    algorithm = ALGORITHMS[name]

    attributes = _read_fields(state, _MODEL_FIELDS)
    active_class_labels = _select_active_labels(
        algorithm, attributes["classes"], attributes["active_class_indices"]
    )
    ensemble = _read_ensemble(state, algorithm, schema, active_class_labels)
    check_ensemble(ensemble)
    selection = state.get("selection")
    check_condition(isinstance(selection, dict | None), "selection is not a dict")
    cv_results = dict(selection or {})
    validation_seed = cv_results.pop(_VALIDATION_SEED_KEY, None)
    model = FittedModel(
        schema,
        ensemble,
        **attributes,
        validation_seed=validation_seed,
        cv_results=cv_results or None,
    )
    _check_scalar_attributes(model)
    return model


def _write_fields(source: object, fields: dict[str, _Field]) -> dict[str, Any]:
    return {key: getattr(source, field.attribute) for key, field in fields.items()}


def _read_fields(state: dict[str, Any], fields: dict[str, _Field]) -> dict[str, Any]:
    """Return the values by attribute. Arrays may be read-only or memory-mapped."""
    attributes = {}
    for key, (attribute, ndim, dtype, is_optional) in fields.items():
        value: Any = state.get(key)
        if ndim is not None and not (is_optional and value is None):
            check_condition(
                isinstance(value, np.ndarray)
                and value.ndim == ndim
                and (dtype is None or np.can_cast(value.dtype, dtype, "equiv")),
                f"{key} is missing or has the wrong type or shape",
            )
            value = np.require(value, dtype, ["C_CONTIGUOUS", "ALIGNED", "ENSUREARRAY"])
        attributes[attribute] = value
    return attributes


def _select_active_labels(
    algorithm: Algorithm, classes: Any, indices: Any
) -> NDArray[Any] | None:
    if not isinstance(algorithm, ClassificationAlgorithm):
        check_condition(classes is indices is None, "it is a regressor with classes")
        return None
    check_condition(
        classes is not None and indices is not None,
        "it is a classifier without classes",
    )
    check_condition(len(classes) <= MAX_CLASS_COUNT, "it has too many classes")
    check_condition(
        len(indices)
        and indices[0] >= 0
        and indices[-1] < len(classes)
        and (indices[1:] > indices[:-1]).all(),
        "live_classes are not increasing indices in classes",
    )
    return classes[indices]


def _read_ensemble(
    state: dict[str, Any],
    algorithm: Algorithm,
    schema: Schema,
    active_class_labels: NDArray[Any] | None,
) -> Ensemble:
    value_count = 1 if active_class_labels is None else len(active_class_labels)
    if "estimators" not in state:
        attributes = _read_fields(state, _TREE_FIELDS)
        attributes["nodes"] = attributes["nodes"].view(NODE_DTYPE)
        attributes["stored_values"] = attributes.pop("values")
        return TreeEnsemble(
            algorithm, value_count, **attributes, category_counts=schema.category_counts
        )
    attributes = _read_fields(state, _GENERIC_FIELDS)
    ensemble = GenericEnsemble(
        algorithm, value_count, **attributes, active_class_labels=active_class_labels
    )
    check_condition(
        type(ensemble.estimators) is tuple
        and len(ensemble.estimators) == len(ensemble),
        "it does not have one estimator per estimator weight",
    )
    check_condition(isinstance(ensemble.smoothing, float), "smoothing is not a float")
    return ensemble


def _check_scalar_attributes(model: FittedModel) -> None:
    round_count, temperature = model.requested_round_count, model.temperature
    check_condition(
        isinstance(round_count, int | np.integer)
        and round_count >= len(model.ensemble),
        "it has more rounds than n_planned",
    )
    check_condition(
        isinstance(temperature, int | float) and 1e-100 < temperature < 1e100,
        "its temperature is out of range",
    )
    check_condition(
        isinstance(model.stop_reason, str | None), "stop_reason is not a string"
    )
