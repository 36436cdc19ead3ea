"""The streaming network: a shared MLP on each point, pooled over the frame, into an LSTM."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from radargest.dsp.features import FRAME_FEATURES, POINT_FEATURES

State = tuple[Tensor, Tensor]


class Widths(NamedTuple):
    point: int
    frame: int
    memory: int
    hidden: int


class Logits(NamedTuple):
    """Each `[step, stream, class]`."""

    ended: Tensor
    """That this gesture has just ended."""
    under_way: Tensor
    """That it is being made. A training aid only."""
    before: Tensor | None = None
    """While teaching, `ended` as it was."""


class Network(nn.Module):
    def __init__(self, widths: Widths, classes: int):
        super().__init__()
        self.widths = widths
        self.point_1 = nn.Linear(POINT_FEATURES, widths.point)
        self.point_2 = nn.Linear(widths.point, widths.point)
        self.frame = nn.Linear(2 * widths.point + FRAME_FEATURES, widths.frame)
        self.lstm = nn.LSTM(widths.frame, widths.memory)
        self.hidden = nn.Linear(widths.memory, widths.hidden)
        self.ended = nn.Linear(widths.hidden, classes)
        self.under_way = nn.Linear(widths.memory, classes)
        with torch.no_grad():
            for layer in self.point_1, self.point_2, self.frame, self.hidden:
                nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
            self.get_parameter("lstm.bias_hh_l0")[widths.memory : 2 * widths.memory] += 1  # start by remembering
            self.ended.bias[0] += 3

    def forward(self, of_points: Tensor, of_frames: Tensor, state: State | None = None) -> tuple[Logits, State]:
        """From `[slot, step, stream, feature]` and `[step, stream, feature]`."""
        memory, next_state = self.lstm(self.embed(of_points, of_frames), state)
        return Logits(self.ended(self.hidden(memory).relu()), self.under_way(memory)), next_state

    def embed(self, of_points: Tensor, of_frames: Tensor) -> Tensor:
        """Each frame on its own, as `[step, stream, width]`."""
        rows = of_points.flatten(0, 2)  # autograd copies a whole tensor when a view of it is changed in place
        each = self.point_2(self.point_1(rows).relu_()).relu_().unflatten(0, of_points.shape[:3])
        pooled = torch.cat([_Strongest.apply(each), each.sum(0) / len(each), of_frames], dim=-1)  # type: ignore[no-untyped-call]
        return torch.relu(self.frame(pooled))

    def weights(self) -> dict[str, NDArray[Any]]:
        return {name: value.detach().cpu().numpy() for name, value in self.state_dict().items()}

    @classmethod
    def from_weights(cls, weights: Mapping[str, NDArray[Any]], rows: list[int | None] | None = None) -> "Network":
        """Rebuild a network. `rows` gives each new class the old class that it starts from, or None."""
        hidden, memory = weights["hidden.weight"].shape
        widths = Widths(len(weights["point_1.bias"]), len(weights["frame.bias"]), memory, hidden)
        rows = list(range(len(weights["ended.bias"]))) if rows is None else rows
        network = cls(widths, len(rows))
        with torch.no_grad():
            for name, value in network.state_dict().items():
                old = torch.tensor(weights[name])
                if not name.startswith(("ended.", "under_way.")):
                    value.copy_(old)
                    continue
                for new, row in enumerate(rows):
                    value[new] = old[1:].mean(0) if row is None else old[row]
        return network


class _Strongest(torch.autograd.Function):
    """The maximum over axis 0, with a gradient several times cheaper on a CPU than `amax`'s."""

    @staticmethod
    def forward(context: Any, values: Tensor) -> Tensor:
        top = values.amax(0)
        context.save_for_backward(values, top)
        return top

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        values, top = context.saved_tensors
        winners = torch.eq(values, top, out=torch.empty_like(values))
        return winners.mul_(gradient / winners.sum(0))


_GRAPH = """
<ir_version: 9, opset_import: ["": 17]>
stream (float[steps, {slots}, {point}] of_points, float[steps, {frame}] of_frames,
        float[1, 1, {memory}] h, float[1, 1, {memory}] c)
    => (float[steps, {classes}] probabilities, float[1, 1, {memory}] next_h, float[1, 1, {memory}] next_c) {{
    rows = Flatten<axis = 2>(of_points)
    a = Gemm<transB = 1>(rows, point_1_weight, point_1_bias)
    a_on = Relu(a)
    b = Gemm<transB = 1>(a_on, point_2_weight, point_2_bias)
    b_on = Relu(b)
    each = Reshape(b_on, each_shape)
    top = ReduceMax<axes = [1], keepdims = 0>(each)
    mean = ReduceMean<axes = [1], keepdims = 0>(each)
    pooled = Concat<axis = 1>(top, mean, of_frames)
    d = Gemm<transB = 1>(pooled, frame_weight, frame_bias)
    d_on = Relu(d)
    sequence = Unsqueeze(d_on, stream_axis)
    outputs, next_h, next_c = LSTM<hidden_size = {memory}>(sequence, lstm_w, lstm_r, lstm_b, , h, c)
    flat = Flatten<axis = 1>(outputs)
    e = Gemm<transB = 1>(flat, hidden_weight, hidden_bias)
    e_on = Relu(e)
    logits = Gemm<transB = 1>(e_on, ended_weight, ended_bias)
    probabilities = Softmax(logits)
}}
"""


def to_onnx(network: Network, slots: int) -> onnx.ModelProto:
    """The network for one stream. Written out, not traced, because each extra node costs a live frame a microsecond."""
    weights = network.weights()
    memory = network.lstm.hidden_size

    def gates(name: str) -> NDArray[Any]:
        i, f, g, o = np.split(weights.pop(f"lstm.{name}_l0"), 4)
        return np.concatenate([i, o, f, g])[None]

    constants = {
        "lstm_w": gates("weight_ih"),
        "lstm_r": gates("weight_hh"),
        "lstm_b": np.hstack([gates("bias_ih"), gates("bias_hh")]),
        "each_shape": np.array([-1, slots, network.point_2.out_features], np.int64),
        "stream_axis": np.array([1], np.int64),
    }
    constants |= {name.replace(".", "_"): value for name, value in weights.items() if "under_way" not in name}
    sizes = {"point": POINT_FEATURES, "frame": FRAME_FEATURES, "classes": network.ended.out_features}
    model = onnx.parser.parse_model(_GRAPH.format(slots=slots, memory=memory, **sizes))
    model.graph.initializer.extend(onnx.numpy_helper.from_array(value, name) for name, value in constants.items())
    return model
