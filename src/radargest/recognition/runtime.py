"""A model's network under ONNX Runtime, with its state."""

from functools import lru_cache
from typing import Any

import numpy as np
import onnxruntime

from radargest.dsp.features import FRAME_FEATURES, POINT_FEATURES
from radargest.errors import RadargestError
from radargest.points import Floats
from radargest.recognition.model import Model


@lru_cache(maxsize=8)
def open_session(network: bytes) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the network is too small to share out
    try:
        return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors share no base class
        raise RadargestError(f"the model's network cannot be run ({error}); train it again") from error


class Runtime:
    """Steps the network. For a single step, write `of_points` and `of_frames` and call `step`."""

    def __init__(self, model: Model):
        self._session = open_session(model.network)
        shapes = {node.name: node.shape for node in self._session.get_inputs() + self._session.get_outputs()}
        wanted = {"of_points": [model.view.slots, POINT_FEATURES], "probabilities": [len(model.gestures) + 1]}
        if any(shapes.get(name, [])[1:] != shape for name, shape in wanted.items()):
            raise RadargestError("the model's network does not fit its description; train it again")
        width = shapes["h"][2]
        self.of_points = np.zeros((1, model.view.slots, POINT_FEATURES), np.float32)
        self.of_frames = np.zeros((1, FRAME_FEATURES), np.float32)
        self._probabilities = np.zeros((1, len(model.gestures) + 1), np.float32)
        # A step reads one state and writes the other, through buffers bound once: that halves the cost of a call.
        self._states = np.zeros((2, 2, 1, 1, width), np.float32)
        self._bindings = [self._bind(*self._states), self._bind(*self._states[::-1])]
        self._turn = 0

    def _bind(self, state: Floats, next_state: Floats) -> Any:
        binding, share = self._session.io_binding(), onnxruntime.OrtValue.ortvalue_from_numpy
        for name, array in {
            "of_points": self.of_points,
            "of_frames": self.of_frames,
            "h": state[0],
            "c": state[1],
        }.items():
            binding.bind_ortvalue_input(name, share(array))
        for name, array in {
            "probabilities": self._probabilities,
            "next_h": next_state[0],
            "next_c": next_state[1],
        }.items():
            binding.bind_ortvalue_output(name, share(array))
        return binding

    def reset(self) -> None:
        self._states[:] = 0

    def step(self) -> Floats:
        """Probabilities `[1, class]`, valid until the next call."""
        self._session.run_with_iobinding(self._bindings[self._turn])
        self._turn ^= 1
        return self._probabilities

    def run(self, of_points: Floats, of_frames: Floats) -> Floats:
        """Probabilities `[step, class]` for any number of steps."""
        state = self._states[self._turn]
        inputs = {"of_points": of_points, "of_frames": of_frames, "h": state[0], "c": state[1]}
        probabilities, state[0], state[1] = self._session.run(None, inputs)
        return np.asarray(probabilities)
