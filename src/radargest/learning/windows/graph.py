"""A window network as ONNX, a layer at a time. PyTorch's exporter would add a dependency and seconds to each run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper
from torch import nn

from radargest.learning.windows.networks import CONVOLUTIONS, POOLS, EachStep, LastState, Standardise


def to_onnx(network: nn.Sequential, shape: Sequence[int], classes: int) -> bytes:
    """From `windows` to `probabilities`, for any number of windows."""
    nodes: list[onnx.NodeProto] = []
    constants: list[onnx.TensorProto] = []

    def add(kind: str, *arrays: Any, **attributes: Any) -> None:
        names = [f"constant_{len(constants) + index}" for index in range(len(arrays))]
        constants.extend(map(onnx.numpy_helper.from_array, map(np.asarray, arrays), names))
        outputs = [""] * (kind == "LSTM") + ["probabilities" if kind == "Softmax" else f"value_{len(nodes)}"]
        nodes.append(
            helper.make_node(kind, [nodes[-1].output[-1] if nodes else "windows", *names], outputs, **attributes)
        )

    for layer in network:
        weights = [value.numpy() for value in layer.state_dict().values()]
        if isinstance(layer, Standardise):
            add("Sub", weights[0])
            add("Mul", weights[1])
        elif isinstance(layer, CONVOLUTIONS):
            add("Conv", *weights, pads=[*layer.padding] * 2)
        elif isinstance(layer, POOLS):
            add("MaxPool", kernel_shape=layer.kernel_size, strides=layer.kernel_size, ceil_mode=1)
        elif isinstance(layer, nn.Linear):
            add("MatMul", weights[0].T)
            add("Add", weights[1])
        elif isinstance(layer, EachStep):
            add("Transpose", perm=[2, 0, 3, 4, 1])
            add("Reshape", np.array([0, 0, -1], np.int64))
        elif isinstance(layer, LastState):
            # PyTorch's gates are input, forget, cell, output, and ONNX's are input, output, forget, cell.
            w, r, *biases = (np.concatenate([np.split(x, 4)[gate] for gate in (0, 3, 1, 2)])[None] for x in weights)
            add("LSTM", w, r, np.hstack(biases), hidden_size=layer.hidden_size)
            add("Squeeze", np.array([0], np.int64))
        elif not isinstance(layer, nn.Dropout):
            add({nn.ReLU: "Relu", nn.Flatten: "Flatten"}[type(layer)])
    add("Softmax")
    inputs, outputs = (
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["count", *axes])]
        for name, axes in (("windows", shape), ("probabilities", [classes]))
    )
    graph = helper.make_graph(nodes, "window", inputs, outputs, constants)
    return bytes(
        helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)]).SerializeToString()
    )
