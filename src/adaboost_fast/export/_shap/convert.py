"""Builds the model dictionary that shap.TreeExplainer accepts."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._estimators import get_fitted_model
from ..._model.algorithms import Aggregation
from .._validation import get_additive_trees
from .cover import compute_cover, get_training_cover
from .threshold_trees import ThresholdTreeBuilder


def to_shap(
    model: Any, X: Any = None, sample_weight: ArrayLike | None = None
) -> dict[str, Any]:
    """Convert a tree ensemble classifier to the input of ``shap.TreeExplainer``.

    The SHAP values and the base value sum to ``decision_function``. Pass
    ``encode(model, X)`` to the explainer, or X itself if it is entirely numeric.

    Parameters
    ----------
    model : estimator
        A fitted classifier of this package.
    X : array-like, sparse matrix or data frame, default=None
        The samples from which node cover is computed, usually the training samples.
        If None, the cover is the training sample count of each node, which requires a
        model fitted without weights or resampling. Boosting weights are never used.
    sample_weight : array-like of shape (n_samples,), default=None
        The weights of the samples in `X`.

    Returns
    -------
    trees : dict
        The first argument of ``shap.TreeExplainer``.

    Raises
    ------
    ValueError
        If `model` is a regressor, or shap's tree format cannot represent it.
    """
    fitted_model = get_fitted_model(model)
    if fitted_model.ensemble.algorithm.aggregation is not Aggregation.SUM:
        raise ValueError(
            "TreeExplainer requires a sum of trees, but the regressor predicts a "
            "weighted median. Use a model-agnostic explainer, such as "
            "shap.PermutationExplainer(model.predict, X)."
        )
    additive_model = get_additive_trees(fitted_model, "SHAP")
    trees = additive_model.trees
    if X is not None:
        data = fitted_model.encode_input(X, "to_shap")
        cover = compute_cover(trees, data, sample_weight)
    elif sample_weight is not None:
        raise ValueError("sample_weight requires X; got X=None.")
    else:
        cover = get_training_cover(trees, getattr(model, "resample", False))
    source, scale, intercept = additive_model.compute_decision_map()
    node_values = additive_model.compute_leaf_scores()[:, source] * scale
    builder = ThresholdTreeBuilder(trees, fitted_model.schema, node_values, cover)
    return {
        "trees": [builder.build_tree(index) for index in range(len(trees))],
        "base_offset": intercept,
        "tree_output": "raw_value",
        "input_dtype": np.float64,
        "internal_dtype": np.float64,
    }
