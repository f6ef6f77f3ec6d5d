"""The nodes that transform raw predictions into the outputs of the graph."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._model.additive_trees import AdditiveTreeModel
from ..._model.tree_ensemble import TreeEnsemble
from .graph_builder import GraphBuilder

OUTPUT_NAMES = "predict", "predict_proba", "decision_function"


def add_median_output(
    builder: GraphBuilder, tree_predictions: str, trees: TreeEnsemble
) -> None:
    """Add `predict` of a regressor: the weighted median of `tree_predictions`.

    This is the smallest prediction whose cumulative estimator weight is at least half
    of the total.
    """
    sorted_predictions, order = builder.add_multi_output_node(
        2, "TopK", tree_predictions, [len(trees)], largest=0
    )
    sorted_weights = builder.add_node(
        "Gather", trees.quantized_estimator_weights, order
    )
    cumulative_weights = builder.add_node("CumSum", sorted_weights, 1)
    is_below_half = builder.add_node(
        "Less", cumulative_weights, trees.estimator_weight_sum / 2
    )
    index = builder.add_node(
        "ReduceSum", builder.add_cast(is_below_half, np.int64), [1]
    )
    median = builder.add_node("GatherElements", sorted_predictions, index, axis=1)
    builder.add_output("predict", builder.add_node("Squeeze", median, [1]), np.float64)


def add_classifier_outputs(
    builder: GraphBuilder, raw_predictions: str, model: AdditiveTreeModel
) -> None:
    """Add `predict`, `predict_proba` and `decision_function`."""
    link = model.link
    assert link is not None
    class_count = len(link.classes)
    labels = _convert_labels(link.active_class_labels)
    if model.output_count > 1:
        indices = builder.add_node("ArgMax", raw_predictions, axis=1, keepdims=0)
    else:
        scores = builder.add_node("Squeeze", raw_predictions, [1])
        indices = builder.add_cast(builder.add_node("Greater", scores, 0.0), np.int64)
    predictions = builder.add_node("Gather", labels, indices)
    builder.add_output("predict", predictions, labels.dtype)

    source, scale, intercept = model.compute_decision_map()
    scores = builder.add_node("Gather", raw_predictions, source, axis=1)
    # With two classes there is one score, and the logit of the first class is 0.
    class_scale = scale * [0, 1] if class_count == 2 else scale
    # Two divisions: dividing by link.logit_divisor would round differently.
    logit_scale = class_scale / max(1, link.active_class_count - 1) / link.temperature
    logits = builder.add_node("Mul", scores, logit_scale)
    if link.has_inactive_classes:
        mask = link.expand_classes(np.zeros((1, link.active_class_count)), -np.inf)[0]
        logits = builder.add_node("Add", logits, mask)
    probabilities = builder.add_node("Softmax", logits)
    builder.add_output("predict_proba", probabilities, np.float64, class_count)

    scaled_scores = builder.add_node("Mul", scores, scale)
    decisions = builder.add_node("Add", scaled_scores, intercept)
    if class_count == 2:
        decisions = builder.add_node("Squeeze", decisions, [1])
        builder.add_output("decision_function", decisions, np.float64)
    else:
        builder.add_output("decision_function", decisions, np.float64, class_count)


def _convert_labels(labels: NDArray[Any]) -> NDArray[Any]:
    if labels.dtype.kind in "biuf":
        return labels
    if all(isinstance(label, str) for label in labels):
        return labels.astype(object)
    raise ValueError(
        "ONNX supports only numeric and string class labels; got "
        f"{type(labels[0]).__name__}."
    )
