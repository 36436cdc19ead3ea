"""What teaching trains: a second, small memory beside a frozen network, which adds to that network's logits.

It starts by adding nothing, so the frozen network's answers change only where the examples call for it.
"""

import torch
from torch import Tensor, nn

from radargest.learning.network import Logits, Network, State

_MEMORY, _HIDDEN = 48, 32
_UNLIKELY = 5.0
"""A new class starts this far below the background's logit."""


class Branched(nn.Module):
    def __init__(self, trunk: Network, classes: int):
        super().__init__()
        self.trunk = trunk.requires_grad_(False)
        self.lstm = nn.LSTM(trunk.widths.frame + trunk.widths.memory, _MEMORY)
        self.hidden = nn.Linear(trunk.widths.memory + _MEMORY, _HIDDEN)
        self.ended = nn.Linear(_HIDDEN, classes)
        self.under_way = nn.Linear(_MEMORY, classes)
        known = trunk.ended.out_features
        self._rows = [*range(known), *[0] * (classes - known)]
        with torch.no_grad():
            self.get_parameter("lstm.bias_hh_l0")[_MEMORY : 2 * _MEMORY] += 2  # taught gestures can be long
            self.ended.weight.zero_()
            self.ended.bias[:known], self.ended.bias[known:] = 0, -_UNLIKELY

    def forward(self, of_points: Tensor, of_frames: Tensor, state: State | None = None) -> tuple[Logits, State]:
        """As `Network` does. The state is the trunk's and then the branch's."""
        sizes = [self.trunk.widths.memory, _MEMORY]
        frames = self.trunk.embed(of_points, of_frames)
        nothing = frames.new_zeros(1, frames.shape[1], sum(sizes))
        (trunk_h, h), (trunk_c, c) = (part.split(sizes, -1) for part in state or (nothing, nothing))  # type: ignore[no-untyped-call]
        trunk_memory, trunk_state = self.trunk.lstm(frames, (trunk_h.contiguous(), trunk_c.contiguous()))
        # The trunk's memory of the step before, so that the two can run as one LSTM.
        seen = torch.cat([frames, torch.cat([trunk_h, trunk_memory[:-1]])], -1)
        memory, own_state = self.lstm(seen, (h.contiguous(), c.contiguous()))
        before = self.trunk.ended(self.trunk.hidden(trunk_memory).relu())
        ended = before[..., self._rows] + self.ended(self.hidden(torch.cat([trunk_memory, memory], -1)).relu())
        h, c = (torch.cat(pair, -1) for pair in zip(trunk_state, own_state, strict=True))
        return Logits(ended, self.under_way(memory), before), (h, c)

    @torch.no_grad()
    def merged(self) -> Network:
        """An ordinary, wider network that gives the same answers."""
        frame, memory, hidden = self.trunk.widths[1:]
        whole = Network(self.trunk.widths._replace(memory=memory + _MEMORY, hidden=hidden + _HIDDEN), len(self._rows))
        old, new = self.trunk.state_dict(), self.state_dict()

        def by_gate(first: Tensor, second: Tensor) -> Tensor:
            return torch.cat([first.unflatten(0, (4, -1)), second.unflatten(0, (4, -1))], 1).flatten(0, 1)  # type: ignore[no-untyped-call]

        def widened(weight: Tensor) -> Tensor:
            return nn.functional.pad(weight, (0, _MEMORY))

        from_frame, from_trunk = new["lstm.weight_ih_l0"].split([frame, memory], 1)
        weights = old | {
            "lstm.weight_ih_l0": by_gate(old["lstm.weight_ih_l0"], from_frame),
            "lstm.weight_hh_l0": by_gate(
                widened(old["lstm.weight_hh_l0"]), torch.cat([from_trunk, new["lstm.weight_hh_l0"]], 1)
            ),
            **{name: by_gate(old[name], new[name]) for name in ("lstm.bias_ih_l0", "lstm.bias_hh_l0")},
            "hidden.weight": torch.cat([widened(old["hidden.weight"]), new["hidden.weight"]]),
            "hidden.bias": torch.cat([old["hidden.bias"], new["hidden.bias"]]),
            "ended.weight": torch.cat([old["ended.weight"][self._rows], new["ended.weight"]], 1),
            "ended.bias": old["ended.bias"][self._rows] + new["ended.bias"],
            "under_way.weight": widened(old["under_way.weight"][self._rows]),
            "under_way.bias": old["under_way.bias"][self._rows],
        }
        whole.load_state_dict(weights)
        return whole
