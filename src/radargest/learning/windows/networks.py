"""The papers' classifiers. Each takes `[window, channel, time, ...]` and gives logits, of background first."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn


class Standardise(nn.Module):
    """Scales each channel to the training data."""

    mean: Tensor
    scale: Tensor

    def __init__(self, shape: Sequence[int]):
        super().__init__()
        for name, value in ("mean", 0.0), ("scale", 1.0):
            self.register_buffer(name, torch.full((shape[0], *[1] * (len(shape) - 1)), value))

    def calibrate(self, windows: Tensor) -> None:
        spread, mean = torch.std_mean(windows.transpose(0, 1).flatten(1), dim=1)
        self.mean.copy_(mean.view_as(self.mean))
        self.scale.copy_(torch.where(spread > 1e-6, 1 / spread, 0).view_as(self.scale))

    def forward(self, windows: Tensor) -> Tensor:
        scaled = (windows - self.mean) * self.scale
        layouts = {4: torch.channels_last, 5: torch.channels_last_3d}  # which convolve twice as fast on a CPU
        return scaled.clone(memory_format=layouts.get(scaled.ndim, torch.contiguous_format))


class EachStep(nn.Module):
    """From `[window, channel, time, ...]` to `[time, window, feature]`."""

    def forward(self, maps: Tensor) -> Tensor:
        return maps.permute(2, 0, 3, 4, 1).flatten(2)


class LastState(nn.LSTM):
    """An LSTM's output after the last step."""

    def forward(self, steps: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(steps)[0][-1]


def build(method: str, shape: Sequence[int], classes: int) -> nn.Sequential:
    """A method's network with random weights, for windows of this shape."""
    layers: list[nn.Module] = [Standardise(shape)]

    def width() -> int:
        with torch.no_grad():
            return int(nn.Sequential(*layers)(torch.zeros(1, *shape)).shape[-1])

    def convolve(channels: int, size: tuple[int, ...], pool: tuple[int, ...] = ()) -> None:
        before = next((layer.out_channels for layer in layers[::-1] if isinstance(layer, CONVOLUTIONS)), shape[0])
        convolution = CONVOLUTIONS[len(size) - 1](before, channels, size, padding=[n // 2 for n in size])  # type: ignore[arg-type]
        # Pooling before the ReLU gives the same as after it, on fewer values.
        pooling = [POOLS[len(pool) - 1](pool, ceil_mode=True)] if pool else []
        layers.extend([convolution, *pooling, nn.ReLU()])

    def connect(*sizes: int, dropout: float = 0) -> None:
        for size in sizes:
            layers.extend([nn.Linear(width(), size), nn.ReLU(), *([nn.Dropout(dropout)] if dropout else [])])

    if method == "cube":
        for pool in (), (), (), (4, min(5, shape[2])):
            convolve(64, (3, 3), pool)
        layers.append(nn.Flatten())
        connect(256, 256, dropout=0.3)
    elif method in ("series", "spectrogram"):
        for channels in 32, 64, 64:
            convolve(channels, *(((9,), (4,)) if method == "series" else ((3, 3), (2, 2))))
        layers.append(nn.Flatten())
        connect(128, dropout=0.3)
    else:
        shallow = method == "shallow3d-lstm-aoa"
        pools = [(2, 2, 2)] * 3 if shallow else [(), (1, 2, 2), (1, 2, 2)]
        for channels, pooled in zip((16, 32, 64), pools, strict=True):
            convolve(channels, (1 if method == "cnn2d-lstm" else 3, 3, 3), pooled)
        layers.append(EachStep())
        connect(*((64,) if shallow else (512, 512)))
        layers.append(LastState(width(), 32 if shallow else 512))
    for layer in layers:
        if isinstance(layer, (*CONVOLUTIONS, nn.Linear)):
            nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
    return nn.Sequential(*layers, nn.Linear(width(), classes))


CONVOLUTIONS = nn.Conv1d, nn.Conv2d, nn.Conv3d
POOLS = nn.MaxPool1d, nn.MaxPool2d, nn.MaxPool3d


def operations(network: nn.Sequential, shape: Sequence[int]) -> int:
    """Twice the multiply-adds of the weights for one window, as TensorFlow's profiler counts."""
    total, values = 0, torch.zeros(1, *shape)
    with torch.no_grad():
        for layer in network:
            before, values = values, layer(values)
            if isinstance(layer, (*CONVOLUTIONS, nn.Linear)):
                total += values.numel() * math.prod(layer.weight.shape[1:])
            elif isinstance(layer, LastState):
                total += len(before) * sum(weight.numel() for weight in layer.parameters() if weight.ndim == 2)
    return 2 * total
