"""What a capture's samples say about their own layout. The file has no header, so a wrong `.cfg` shows nowhere else."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

PROBE_SAMPLES = 2**15
_ORDER = 6
_BREAKS = 32
_LENGTHS = np.arange(16, 1025, 4)


def other_chirp_length(stream: NDArray[Any], samples: int, channels: int) -> int | None:
    """The samples a chirp really has, if it is clear that they are not `samples`.

    `stream` is chirps end to end, each of `channels` receivers in turn. Within a chirp, a few tones make each sample
    predictable from those before it; where the next begins, the prediction breaks down.
    """
    stream = stream[:PROBE_SAMPLES].astype(np.complex128)
    if len(stream) < _BREAKS * _LENGTHS[0]:
        return None
    windows = sliding_window_view(stream - stream.mean(), _ORDER + 1)
    products = windows.conj().T @ windows
    weights = np.linalg.lstsq(products[:-1, :-1], products[:-1, -1])[0]
    surprise = np.append(np.zeros(_ORDER), np.abs(windows[:, -1] - windows[:, :-1] @ weights) ** 2)
    # A break is far above the usual error, and more than rounding in a signal with no noise.
    broken = surprise > max(12 * np.median(surprise), 1e-3 * stream.var())

    places = _LENGTHS[:, None] * np.arange(1, _BREAKS + 1)
    unexpected = (places % samples >= _ORDER) & (places < len(stream))
    hits = (broken[places * unexpected] & unexpected).sum(axis=1)
    fits = (hits > 0.7 * unexpected.sum(axis=1)) & (hits >= 8)
    if fits.any():
        return int(_LENGTHS[fits.argmax()])
    # Longer chirps break only where they are expected to, but not everywhere.
    ends = broken[samples::samples]
    if (
        channels == 4
        and len(ends) >= _BREAKS
        and not ends[::2].any()
        and min(ends[1::4].mean(), ends[3::4].mean()) > 0.7
    ):
        return 2 * samples
    return None


def is_mirrored(frames: NDArray[Any]) -> bool:
    """Whether complex `[frame, rx, chirp, sample]` have I and Q exchanged, which puts near echoes in the last bins.

    Something far away may be all that moves, but then the transmitter's leakage is still in the first bins.
    """
    samples = frames.shape[-1]
    if samples < 16:
        return False
    spectrum = np.fft.fft((frames - frames.mean(axis=-1, keepdims=True)) * np.hanning(samples))
    powers = [(np.abs(part) ** 2).sum(axis=(0, 1, 2)) for part in (spectrum, np.diff(spectrum, axis=2))]
    (near, far), (near_moving, far_moving) = ((p[1 : samples // 4].sum(), p[1 - samples // 4 :].sum()) for p in powers)
    return bool(far > 4 * near and far_moving > 0.9 * near_moving)
