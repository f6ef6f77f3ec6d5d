"""Builds the graph: category encoding, one TreeEnsemble node, the output transform."""

from typing import Any

from numpy.typing import DTypeLike, NDArray
lazy import onnx

from ..._estimators import get_fitted_model
from ..._model.algorithms import Aggregation
from .._validation import get_additive_trees
from .graph_builder import GraphBuilder
from .inputs import InputSpec
from .outputs import OUTPUT_NAMES, add_classifier_outputs, add_median_output
from .tree_attributes import build_tree_attributes


def to_onnx(model: Any, *, dtype: DTypeLike | None = None) -> onnx.ModelProto:
    """Convert a tree ensemble to ONNX. Requires the ``onnx`` package.

    Each feature with string categories is a separate input, named after its column,
    with "" for missing values. The input ``X`` holds the other features in order, with
    NaN for missing values and times in seconds. `make_onnx_inputs` builds the inputs.

    Parameters
    ----------
    model : estimator
        A fitted classifier or regressor of this package.
    dtype : {numpy.float32, numpy.float64}, default=None
        The dtype of the input ``X``. If None, float32 unless a feature requires
        float64.

    Returns
    -------
    graph : onnx.ModelProto
        Its outputs are ``predict`` and, for a classifier, ``predict_proba`` and
        ``decision_function``, with the shapes and values of those methods.

    Raises
    ------
    ValueError
        If ONNX cannot represent the model, or `dtype` has too little precision.
    """
    fitted_model = get_fitted_model(model)
    additive_model = get_additive_trees(fitted_model, "ONNX")
    builder = GraphBuilder(OUTPUT_NAMES)
    input_spec = InputSpec(fitted_model.schema, additive_model.trees, dtype)
    matrix, column_indices = input_spec.add_to_graph(builder)
    raw_predictions = builder.add_node(
        "TreeEnsemble", matrix, **build_tree_attributes(additive_model, column_indices)
    )
    if additive_model.aggregation is Aggregation.WEIGHTED_MEDIAN:
        add_median_output(builder, raw_predictions, additive_model.trees)
    else:
        add_classifier_outputs(builder, raw_predictions, additive_model)
    return builder.build_model(type(model).__name__)


def make_onnx_inputs(
    model: Any, X: Any, *, dtype: DTypeLike | None = None
) -> dict[str, NDArray[Any]]:
    """Parse X as `predict` does, and return the inputs of ``to_onnx(model)``.

    The graph does not parse strings: dates must be in seconds, and categories must
    match those seen in `fit` exactly. onnxruntime would also convert None to "None".

    Parameters
    ----------
    model : estimator
        A fitted classifier or regressor of this package.
    X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
        The input samples, with the same features as in `fit`.
    dtype : {numpy.float32, numpy.float64}, default=None
        The `dtype` passed to `to_onnx`.

    Returns
    -------
    inputs : dict of str to ndarray
        The second argument of ``onnxruntime.InferenceSession.run``.
    """
    fitted_model = get_fitted_model(model)
    schema, trees = fitted_model.schema, get_additive_trees(fitted_model, "ONNX").trees
    input_spec = InputSpec(schema, trees, dtype)
    X_encoded = schema.encode_dense(X, type(model).__name__)
    return input_spec.build_feed(X_encoded, OUTPUT_NAMES)
