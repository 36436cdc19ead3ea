"""Size, operations and run time. None depends on the weights, so nothing is trained here."""

import math
import time
import timeit
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from radargest.dsp.activity import ActivityDetector, DetectorSettings
from radargest.dsp.pictures import SpectrogramEncoder
from radargest.dsp.series import SeriesEncoder
from radargest.learning import training
from radargest.learning.network import Network, Widths
from radargest.learning.recipes import RECIPES
from radargest.learning.windows.design import design
from radargest.learning.windows.networks import build, operations
from radargest.learning.windows.training import package
from radargest.radar import PRESETS, Radar
from radargest.recognition.encodings import Rows
from radargest.recognition.frontend import BurstEncoder
from radargest.recognition.methods import STREAM
from radargest.recognition.model import GestureInfo
from radargest.recognition.runtime import Runtime
from radargest.recognition.windows import Classifier
from radargest.simulation.gestures import GESTURES
from radargest.simulation.session import simulate

FRAME_SIZES = ((16, 32), (32, 64), (64, 128), (128, 256), (256, 512))
"""Chirps and samples."""
_GESTURES = [GestureInfo(name) for name in GESTURES]


def measure(methods: Iterable[str]) -> dict[str, Any]:
    return {"methods": {method: _of_method(method) for method in methods}, "front_ends": _front_ends()}


def _microseconds(call: Callable[[], object]) -> float:
    """The least processor time of a call, over several rounds of about 20 ms."""
    call()
    calls = math.ceil(0.02 / max(timeit.timeit(call, number=1), 1e-6))
    return 1e6 * min(timeit.repeat(call, timer=time.thread_time, number=calls, repeat=5)) / calls


def _frame(radar: Radar) -> Any:
    """One with a hand in mid-stroke."""
    session = simulate(["push"], radar=radar, everyday=0)
    index = round((session.labels[0].start_s + session.labels[0].end_s) / 2 / radar.frame_period_s)
    return session.recording.samples[index : index + 1]


def _of_method(method: str) -> dict[str, float | None]:
    """On its own paper's radar. The encoder and detector are timed for a frame, and the network for a decision."""
    radar = PRESETS["stadelmayer2021" if method in ("series", "spectrogram") else "sun2020"]
    frame, detector_us = _frame(radar), None
    if method == STREAM:
        recipe = RECIPES["hand"]
        ours = Network(Widths(*recipe.widths), len(_GESTURES) + 1)
        model = training.package(ours, "hand", recipe.view, _GESTURES, "nothing")
        encode, classify = partial(BurstEncoder(radar, recipe.view).encoder, frame), Runtime(model).step
        matrices = {name: w.numel() for name, w in ours.named_parameters() if w.ndim == 2 and "under_way" not in name}
        count = 2 * sum(size * (recipe.view.slots if "point" in name else 1) for name, size in matrices.items())
    else:
        plan = design(method, "hand", radar)
        network = build(method, plan.shape, len(_GESTURES) + 1)
        model, count = package(network, plan, _GESTURES, DetectorSettings(), "nothing"), operations(network, plan.shape)
        encode = partial(Rows(plan.encoding, radar, plan.view, plan.window).of_frame, frame)
        classify = partial(Classifier(model), encode().repeat(plan.window.frames, axis=0)[None])
        detector_us = _microseconds(partial(ActivityDetector().push, 0.3, 20.0))
    return {
        "parameters": model.parameters,
        "megabytes": 4 * model.parameters / 1e6,
        "gflops": count / 1e9,
        "encoder_us": _microseconds(encode),
        "detector_us": detector_us,
        "network_us": _microseconds(classify),
    }


def _front_ends() -> list[dict[str, float]]:
    """Microseconds a frame, in blocks of eight."""
    rows = []
    for chirps, samples in FRAME_SIZES:
        radar = replace(PRESETS["stadelmayer2021"], chirps=chirps, samples=samples)
        frames = np.random.default_rng(0).integers(4096, size=(8, *radar.shape), dtype=np.uint16)
        encoders = {"series_us": SeriesEncoder(radar), "spectrogram_us": SpectrogramEncoder(radar)}
        times = {name: _microseconds(partial(encoder.rows, frames)) / len(frames) for name, encoder in encoders.items()}
        rows.append({"chirps": chirps, "samples": samples, **times})
    return rows
