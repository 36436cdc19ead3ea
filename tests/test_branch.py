import torch

from radargest.dsp.features import FRAME_FEATURES, POINT_FEATURES
from radargest.learning.branch import Branched
from radargest.learning.network import Network, Widths


def network_and_input():
    torch.manual_seed(0)
    network = Branched(Network(Widths(8, 12, 16, 10), 3), 5)
    return network, torch.randn(4, 20, 2, POINT_FEATURES), torch.randn(20, 2, FRAME_FEATURES)


def test_a_fresh_branch_changes_no_answer():
    network, *features = network_and_input()
    before, after = (one(*features)[0].ended.softmax(-1) for one in (network.trunk, network))
    torch.testing.assert_close(after[..., :3], before, atol=0.015, rtol=0)


def test_the_merged_network_answers_as_trunk_and_branch_do_in_pieces():
    network, of_points, of_frames = network_and_input()
    torch.nn.init.normal_(network.ended.weight)
    first, state = network(of_points[:, :7], of_frames[:7])
    rest, _ = network(of_points[:, 7:], of_frames[7:], state)
    whole, _ = network.merged()(of_points, of_frames)
    torch.testing.assert_close(whole.ended, torch.cat([first.ended, rest.ended]), atol=1e-5, rtol=0)
