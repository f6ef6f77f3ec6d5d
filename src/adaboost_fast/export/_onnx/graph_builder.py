"""A minimal builder of ONNX graphs."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
lazy import onnx

_ML_DOMAIN = "ai.onnx.ml"
_ML_OPERATORS = {"TreeEnsemble", "LabelEncoder"}
# TreeEnsemble requires ai.onnx.ml opset 5 (ONNX 1.16).
_OPSET_VERSIONS = {"": 21, _ML_DOMAIN: 5}


def reserve_name(name: str, used_names: set[str]) -> str:
    """Append underscores to `name` until it is unique, and add it to `used_names`."""
    while name in used_names:
        name += "_"
    used_names.add(name)
    return name


class GraphBuilder:
    """Accumulates the nodes of a graph. Methods take and return tensor names.

    The first dimension of every input and output is the batch; `sample_shape` gives
    the remaining dimensions.
    """

    def __init__(self, output_names: Iterable[str]) -> None:
        self._used_names = set(output_names)
        self._nodes: list[onnx.NodeProto] = []
        self._initializers: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def add_input(self, name: str, dtype: DTypeLike, *sample_shape: int) -> str:
        name = reserve_name(name, self._used_names)
        self._inputs.append(_make_value_info(name, dtype, sample_shape))
        return name

    def add_output(
        self, name: str, tensor: str, dtype: DTypeLike, *sample_shape: int
    ) -> None:
        """Expose `tensor` as `name`, which must be one of `output_names`."""
        self._nodes.append(onnx.helper.make_node("Identity", [tensor], [name]))
        self._outputs.append(_make_value_info(name, dtype, sample_shape))

    def add_node(self, op_type: str, *inputs: Any, **attributes: Any) -> str:
        """Add an operator with one output. Inputs other than strings are constants."""
        return self.add_multi_output_node(1, op_type, *inputs, **attributes)[0]

    def add_multi_output_node(
        self, output_count: int, op_type: str, *inputs: Any, **attributes: Any
    ) -> list[str]:
        output_names = [self._generate_name(op_type) for _ in range(output_count)]
        input_names = [
            value if isinstance(value, str) else self._add_constant(value)
            for value in inputs
        ]
        for key, value in attributes.items():
            if isinstance(value, np.ndarray):
                attributes[key] = onnx.numpy_helper.from_array(value)
        domain = _ML_DOMAIN if op_type in _ML_OPERATORS else ""
        self._nodes.append(
            onnx.helper.make_node(
                op_type, input_names, output_names, domain=domain, **attributes
            )
        )
        return output_names

    def add_cast(self, tensor: str, dtype: DTypeLike) -> str:
        return self.add_node("Cast", tensor, to=_get_element_type(dtype))

    def build_model(self, graph_name: str) -> onnx.ModelProto:
        graph = onnx.helper.make_graph(
            self._nodes, graph_name, self._inputs, self._outputs, self._initializers
        )
        return onnx.helper.make_model_gen_version(
            graph,
            producer_name="adaboost_fast",
            opset_imports=[
                onnx.helper.make_opsetid(domain, version)
                for domain, version in _OPSET_VERSIONS.items()
            ],
        )

    def _add_constant(self, value: Any) -> str:
        name = self._generate_name("constant")
        self._initializers.append(onnx.numpy_helper.from_array(np.asarray(value), name))
        return name

    def _generate_name(self, prefix: str) -> str:
        return reserve_name(f"/{prefix}_{len(self._used_names)}", self._used_names)


def _get_element_type(dtype: DTypeLike) -> int:
    return onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def _make_value_info(
    name: str, dtype: DTypeLike, sample_shape: tuple[int, ...]
) -> onnx.ValueInfoProto:
    return onnx.helper.make_tensor_value_info(
        name, _get_element_type(dtype), ["rows", *sample_shape]
    )
