import numpy as np
import pytest
import torch
from test_window_encoders import ENCODERS, REAL, frame

from radargest import PRESETS
from radargest.learning.windows.design import design
from radargest.learning.windows.examples import change
from radargest.learning.windows.graph import to_onnx
from radargest.learning.windows.networks import build, operations
from radargest.learning.windows.training import Course
from radargest.recognition.methods import WINDOW_METHODS
from radargest.recognition.runtime import open_session

SUN = PRESETS["sun2020"]


@pytest.mark.parametrize(
    ("method", "shape", "gflops"),
    [
        ("cube", (5, 40, 25), 0.26),
        ("cnn3d-lstm-aoa", (3, 40, 32, 32), 2.89),
        ("shallow3d-lstm-aoa", (3, 40, 32, 32), 0.34),
    ],
)
def test_the_networks_have_the_inputs_and_operations_of_table_3(method, shape, gflops):
    assert design(method, "hand", SUN).shape == shape
    assert operations(build(method, shape, 12), shape) / 1e9 == pytest.approx(gflops, rel=0.13)


def test_the_cube_has_the_papers_size_and_schedule():
    megabytes = 4e-6 * sum(weight.numel() for weight in build("cube", (5, 40, 25), 12).parameters())
    assert megabytes == pytest.approx(4.18, rel=0.05)
    course = Course.of("cube", None)
    assert (course.updates, course.batch) == (15_000, 128)
    assert [course.rate_at(n) for n in (4999, 5000, 8000, 11_000)] == pytest.approx([1e-4, 1e-5, 1e-6, 1e-7])


@pytest.mark.parametrize("method", WINDOW_METHODS)
def test_onnx_gives_what_pytorch_does(method):
    channels, _, *rest = design(method, "hand", SUN).shape
    assert (channels == 1) == (method in ("cnn2d-lstm", "cnn3d-lstm"))
    shape = channels, 11, *(min(size, 9) for size in rest)  # odd sizes, where pooling rounds up
    torch.manual_seed(0)
    network, windows = build(method, shape, 4).eval(), 3 * torch.randn(2, *shape) + 1
    network[0].calibrate(windows)
    [found] = open_session(to_onnx(network, shape, 4)).run(None, {"windows": windows.numpy()})
    assert found == pytest.approx(network(windows).softmax(1).detach().numpy(), abs=1e-5)


@pytest.mark.parametrize(("encoding", "kind"), list(zip(["series", "spectrograms", "images"], ENCODERS, strict=True)))
def test_augmented_features_are_those_of_a_faster_target_elsewhere(encoding, kind):
    changed, wanted = kind(REAL)(frame(REAL, 10, 4, 0, 0.25)[None]), kind(REAL)(frame(REAL, 10, 6, 0.5, -0.25))
    change(encoding, changed, 1.5, np.array([0.5, -0.5]))
    if encoding == "series":
        assert changed[0, :3] == pytest.approx(wanted[:3], abs=0.05)
    elif encoding == "spectrograms":
        assert changed[0].argmax(axis=1).tolist() == wanted.argmax(axis=1).tolist()
    else:
        assert changed[0, :, 10, 22] == pytest.approx(wanted[:, 10, 22], abs=0.02, rel=0.1)
