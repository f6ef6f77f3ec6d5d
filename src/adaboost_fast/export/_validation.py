"""The precondition that the ONNX and SHAP exporters share."""

from .._model.additive_trees import AdditiveTreeModel
from .._model.fitted_model import FittedModel


def get_additive_trees(model: FittedModel, format_name: str) -> AdditiveTreeModel:
    """Return `model.additive_trees`, or raise ValueError for generic estimators."""
    if model.additive_trees is None:
        raise ValueError(
            f"Export to {format_name} requires trees built by adaboost_fast; got the "
            f"base estimator {model.base_estimator!r}, which uses its own fit method. "
            "If it is a scikit-learn tree, export from_sklearn(to_sklearn(model))."
        )
    return model.additive_trees
