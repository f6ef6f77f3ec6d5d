"""Export to the tree format of shap.TreeExplainer."""

from .convert import to_shap

__all__ = ["to_shap"]
