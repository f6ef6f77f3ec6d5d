"""Convert models to ONNX and SHAP, and to and from scikit-learn.

Conversions are exact. If the target cannot represent a model, they raise ValueError.
"""

from ._encoding import encode
from ._from_sklearn import from_sklearn
from ._onnx import make_onnx_inputs, to_onnx
from ._shap import to_shap
from ._to_sklearn import to_sklearn

__all__ = [
    "encode",
    "from_sklearn",
    "make_onnx_inputs",
    "to_onnx",
    "to_shap",
    "to_sklearn",
]
