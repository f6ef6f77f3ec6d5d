"""ONNX export."""

from .convert import make_onnx_inputs, to_onnx

__all__ = ["make_onnx_inputs", "to_onnx"]
