"""The training loop."""

import math
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from radargest.dsp.features import IS_RAW
from radargest.files import write_whole
from radargest.learning.network import Logits, State
from radargest.learning.progress import Progress
from radargest.learning.splicing import UNCHANGED, Splicer
from radargest.learning.takes import to_npz

_CHUNKS = 8
"""A block of streams is this many updates long. The network's state, but no gradient, carries from one to the next."""
_ECHO = 8
"""Making a block costs as much as training on it twice, so it is used again after this many others."""


@dataclass(frozen=True, kw_only=True)
class Schedule:
    updates: int
    rate: float
    streams: int = 32
    steps: int = 128
    decay: float = 0.02
    stretch: tuple[float, float] = (0, 1)
    """Which part of the rate's rise and fall these updates cover, when training goes in rounds."""
    cloud_lean: float = 0
    """Log-odds by which the network is to favour gestures over background on a point sensor."""

    def rate_at(self, done: float) -> float:
        first, last = self.stretch
        return self.rate * min(done / 0.03, 1) * min(1, (1 - first - done * (last - first)) / 0.7)


def fit(
    network: nn.Module,
    splicer: Splicer,
    schedule: Schedule,
    *,
    seed: int,
    progress: Progress,
    checkpoint: Path | None = None,
) -> list[float]:
    """Train in place, and give each block's mean loss. With a `checkpoint`, carry on from where that run stopped."""
    device, halved = choose_device()
    network.to(device)
    optimisers = _optimisers(network, schedule)
    losses = restore(checkpoint, network, optimisers) if checkpoint and checkpoint.exists() else []
    blocks = math.ceil(schedule.updates / _CHUNKS)
    threads = torch.get_num_threads()
    torch.set_num_threads(max(1, min(threads - 1, 4)))  # one core makes the data, and more add nothing at this size
    try:
        made = _blocks(splicer, schedule, seed, range(len(losses), blocks), torch.bfloat16 if halved else torch.float32)
        for chunks in progress(made, blocks - len(losses), "Training"):
            state: State | None = None
            total = torch.zeros((), device=device)  # a copy to or from a GPU waits for it, so make few
            moved = [[tensor.to(device) for tensor in tensors] for tensors in chunks]
            for chunk, (of_points, of_frames, *targets) in enumerate(moved):
                with torch.autocast("cpu", torch.bfloat16, enabled=halved):
                    logits, state = network(of_points, of_frames, state)
                assert state is not None
                if schedule.cloud_lean:  # it learns to make up for this handicap, which it will run without
                    handicap = schedule.cloud_lean * (1 - of_frames[..., IS_RAW, None].float())
                    ended = logits.ended + nn.functional.pad(handicap, (0, logits.ended.shape[-1] - 1))
                    logits = logits._replace(ended=ended)
                loss = _loss(logits, *targets)
                loss.backward()  # type: ignore[no-untyped-call]
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                done = (len(losses) * _CHUNKS + chunk + 0.5) / (blocks * _CHUNKS)
                for optimiser in optimisers:
                    optimiser.param_groups[0]["lr"] = schedule.rate_at(done)
                    optimiser.step()
                network.zero_grad()
                state, total = (state[0].detach(), state[1].detach()), total + loss.detach()
            losses.append(total.item() / _CHUNKS)
            if checkpoint and (len(losses) % 20 == 0 or len(losses) == blocks):
                save(checkpoint, network, optimisers, losses)
    finally:
        torch.set_num_threads(threads)
    network.cpu()
    return losses


def choose_device() -> tuple[torch.device, bool]:
    """Where to train, and whether in bfloat16: twice as fast on a CPU that has it, and slower elsewhere."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    return device, device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def _optimisers(network: nn.Module, schedule: Schedule) -> list[torch.optim.Optimizer]:
    """Muon for the inner matrices, where it needs far fewer updates than Adam."""
    free = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    inner = [p for name, p in free.items() if p.ndim == 2 and not name.startswith(("ended", "under_way"))]
    rest = [p for p in free.values() if not any(p is other for other in inner)]
    return [
        torch.optim.Muon(inner, weight_decay=schedule.decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, weight_decay=0, betas=(0.9, 0.98), fused=True),
    ]


def _blocks(
    splicer: Splicer, schedule: Schedule, seed: int, numbers: range, dtype: torch.dtype
) -> Iterator[list[list[Tensor]]]:
    """Each block's chunks in the network's layout, made ahead on another thread. Each is used twice."""

    first = round(1e9 * schedule.stretch[0])  # each round has streams of its own

    def make(number: int) -> list[list[Tensor]]:
        block = splicer.block(schedule.streams, _CHUNKS * schedule.steps, np.random.default_rng([seed, first + number]))
        of_points, of_frames, *targets = map(torch.from_numpy, block)
        tensors = [
            of_points.to(dtype).permute(2, 1, 0, 3),
            of_frames.to(dtype).transpose(0, 1),
            *(t.T for t in targets),
        ]
        parts = [tensor.chunk(_CHUNKS, dim=int(tensor.ndim == 4)) for tensor in tensors]
        return [[part.contiguous() for part in chunk] for chunk in zip(*parts, strict=True)]

    seen: deque[list[list[Tensor]]] = deque(maxlen=_ECHO)
    fresh = [number for index, number in enumerate(numbers) if index < _ECHO or index % 2]
    with ThreadPoolExecutor(1) as pool:
        made = (pool.submit(make, number) for number in fresh)
        ahead = next(made, None)
        for index in range(len(numbers)):
            if ahead and (index < _ECHO or index % 2):
                coming, ahead = ahead, next(made, None)
                seen.append(coming.result())
                yield seen[-1]
            else:
                yield seen[0]


def _loss(logits: Logits, target: Tensor, tolerated: Tensor, doing: Tensor) -> Tensor:
    logs = logits.ended.float().log_softmax(-1)
    first, second = (logs.gather(-1, index.clamp(min=0)[..., None])[..., 0] for index in (target, tolerated))
    loss = -torch.where(target == tolerated, first, torch.logaddexp(first, second))
    loss = loss - 0.2 * logits.under_way.float().log_softmax(-1).gather(-1, doing[..., None])[..., 0]
    if logits.before is not None:
        known = logits.before.float().log_softmax(-1)
        drift = (known.exp() * (known - logs[..., : known.shape[-1]])).sum(-1)
        eagerness = 1 - known[..., 0].exp()  # the few steps where the teacher sees a swipe inside a letter
        loss = torch.where(target == UNCHANGED, 3 * drift, (1 + 4 * eagerness) * loss)
    return loss.mean()


def save(path: Path, network: nn.Module, optimisers: list[torch.optim.Optimizer], losses: list[Any]) -> None:
    arrays = {name: value.cpu().numpy() for name, value in network.state_dict().items()} | {"losses": np.array(losses)}
    for number, optimiser in enumerate(optimisers):
        for index, entries in optimiser.state_dict()["state"].items():
            arrays |= {f"{number}/{index}/{name}": value.cpu().numpy() for name, value in entries.items()}
    write_whole(path, to_npz(arrays))


def restore(path: Path, network: nn.Module, optimisers: list[torch.optim.Optimizer]) -> list[Any]:
    arrays = dict(np.load(path))
    network.load_state_dict({name: torch.tensor(arrays[name]) for name in network.state_dict()})
    saved = [optimiser.state_dict() for optimiser in optimisers]
    for key in (key for key in arrays if "/" in key):
        number, index, name = key.split("/")
        saved[int(number)]["state"].setdefault(int(index), {})[name] = torch.tensor(arrays[key])
    for optimiser, state in zip(optimisers, saved, strict=True):
        optimiser.load_state_dict(state)
    return list(arrays["losses"])
