"""Diagnostics and plots of a fitted model: margins, sample weights, shape functions."""

from ._error_bound import training_error_bound
from ._features import describe_features
from ._margins import margins
from ._shapes import ShapeFunction, Shapes, shape_functions
from ._weights import label_suspicion, staged_sample_weights
lazy from ._plots.errors import ErrorCurveDisplay
lazy from ._plots.margins import MarginDisplay
lazy from ._plots.shapes import ShapeFunctionDisplay
lazy from ._plots.weights import SampleWeightDisplay

__all__ = [
    "ErrorCurveDisplay",
    "MarginDisplay",
    "SampleWeightDisplay",
    "ShapeFunction",
    "ShapeFunctionDisplay",
    "Shapes",
    "describe_features",
    "label_suspicion",
    "margins",
    "shape_functions",
    "staged_sample_weights",
    "training_error_bound",
]
