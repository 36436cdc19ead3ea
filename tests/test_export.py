import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from scenes import FIVE, scene

from radargest import load_model
from radargest.formats import write_points
from radargest.learning.export import to_plain_onnx
from radargest.learning.network import Network
from radargest.recognition.frontend import all_steps
from radargest.recognition.runtime import Runtime
from radargest.recognition.stream import Stream
from radargest.simulation.sensors import as_point_sensor


@pytest.mark.parametrize(("name", "has_z"), [("hand", True), ("hand", False), ("arm", True)])
def test_the_plain_graph_gives_the_recognisers_probabilities(name, has_z):
    model, recording = load_model(name), as_point_sensor(scene().recording, np.random.default_rng(1), has_z=has_z)
    recording.cloud[:, 4] += np.random.default_rng(0).random(len(recording.cloud))  # ties may be broken either way
    period_s = recording.radar.frame_period_s
    stream = Stream(model, (True, has_z, False), period_s, ())
    stream.feed(all_steps(recording, model.view))

    onnx.checker.check_model(content := to_plain_onnx(model), full_check=True)
    session = onnxruntime.InferenceSession(content)
    inputs = {i.name: np.zeros(i.shape, np.float32) for i in session.get_inputs()[1:]} | {
        "sees": np.float32([1, has_z])
    }
    found = []
    for cloud in [recording.cloud[:0]] * round(0.7 / period_s) + [frame.data for frame in recording]:
        inputs |= {"cloud": cloud, "step_s": np.float32([period_s])}
        outputs = session.run(["probabilities", "next_memory", "next_h", "next_c"], inputs)
        found.append(outputs[0][0])
        inputs["memory"], inputs["h"], inputs["c"] = outputs[1:]
    np.testing.assert_allclose(found[-len(recording) :], stream.probabilities, atol=2e-3)


def test_the_runtime_gives_pytorchs_probabilities():
    model, rng = load_model(), np.random.default_rng(0)
    of_points, of_frames = (
        rng.normal(size=(20, 16, 16)).astype(np.float32),
        rng.normal(size=(20, 25)).astype(np.float32),
    )
    inputs = torch.tensor(of_points).transpose(0, 1)[:, :, None], torch.tensor(of_frames)[:, None]
    logits = Network.from_weights(model.unpack())(*inputs)[0].ended[:, 0].detach()
    np.testing.assert_allclose(np.log(Runtime(model).run(of_points, of_frames)), logits.log_softmax(-1), atol=2e-3)


def test_the_example_runs_without_radargest(tmp_path):
    (tmp_path / "hand.onnx").write_bytes(to_plain_onnx(load_model()))
    (tmp_path / "radargest.py").write_text("raise ImportError")
    write_points(tmp_path / "points.csv", as_point_sensor(scene().recording, np.random.default_rng(1)))
    example = (Path(__file__).parents[1] / "examples/run_onnx.py").read_text()
    command = [sys.executable, "-c", example, "hand.onnx", "points.csv"]
    lines = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [line.split()[1] for line in lines] == FIVE
