"""The demo's serial stream."""

import numpy as np
import pytest
import ti_bytes
from hypothesis import given, settings
from hypothesis import strategies as st

from radargest.errors import RadargestError
from radargest.formats.ti_cfg import parse_cfg
from radargest.formats.ti_packets import PacketParser

CONFIG = parse_cfg(ti_bytes.cfg())
STEP = CONFIG.doppler_step_m_s
STATISTICS = ti_bytes.tlv(6, bytes(range(24)))
WRITERS = {
    "SDK 3": ti_bytes.sdk3,
    "xWR1443": lambda number, cloud, **options: ti_bytes.sdk2(number, cloud, STEP, platform=0xA1443, **options),
    "xWRL6432": ti_bytes.xwrl6432,
}


def cloud(number):
    rng, count = np.random.default_rng(number), number * 7 % 10
    return np.column_stack(
        [rng.uniform(-1, 1, (count, 3)), rng.integers(-8, 8, count) * STEP, rng.uniform(35, 60, count)]
    )


def parse(stream, piece=10**6):
    parser = PacketParser(CONFIG)
    return [p for at in range(0, len(stream), piece) for p in parser.feed(stream[at : at + piece])] + parser.finish()


def numbers(packets):
    """Of packets that must hold their own points."""
    for packet in packets:
        assert packet.cloud.dtype == np.float32
        np.testing.assert_allclose(packet.cloud[:, :4], cloud(packet.frame_number)[:, :4], atol=2e-3)
        np.testing.assert_allclose(packet.cloud[:, 4], cloud(packet.frame_number)[:, 4], atol=0.13)
    return [packet.frame_number for packet in packets]


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("piece", [1, 37, 10**6])
@pytest.mark.parametrize("padding", [b"\0", b"\2", ti_bytes.MAGIC])
def test_points_come_back_however_the_stream_is_cut(kind, piece, padding):
    stream = b"".join(WRITERS[kind](n, cloud(n), extra=[STATISTICS] * (n % 2), padding=padding) for n in range(12))
    assert numbers(parse(stream, piece)) == list(range(12))


def test_a_packet_is_given_without_waiting_for_the_next():
    assert numbers(PacketParser().feed(ti_bytes.sdk3(3, cloud(3)))) == [3]


def test_a_real_sdk_2_point():
    points = ti_bytes.tlv(1, bytes.fromhex("0100 0900 0200 0000 6F02 EBFF 2400 0000"))
    [packet] = parse(ti_bytes.packet(1, 1, [points], version=(2, 0), platform=0xA1642))
    assert packet.cloud[0] == pytest.approx([-0.041016, 0.070313, 0, 0, 20 * np.log10(623)], abs=1e-5)
    assert not packet.has_elevation


def test_sdk_1_0_has_a_short_header_and_unsigned_speeds():
    [packet] = parse(ti_bytes.sdk2(1, [[0, 1, 0, 15 * STEP, 20]], STEP, version=(1, 0), subframe=None))
    assert packet.cloud[0, 3] == pytest.approx(-STEP)


def test_sdk_2_needs_its_settings():
    with pytest.raises(RadargestError, match=r"\.cfg"):
        PacketParser().feed(ti_bytes.sdk2(1, cloud(1), STEP))


def test_points_with_no_snr():
    [packet] = parse(ti_bytes.sdk3(1, cloud(1), snr=False))
    np.testing.assert_allclose(packet.cloud, cloud(1) * [1, 1, 1, 1, 0], atol=1e-6)
    assert packet.has_elevation


@settings(max_examples=150)
@given(st.sampled_from(list(WRITERS)), st.sampled_from([1, 50, 10**6]), st.data())
def test_a_broken_stream_gives_every_whole_frame_and_nothing_else(kind, piece, data):
    """It starts and ends in mid-packet, and a packet in the middle has lost bytes."""
    packets = [WRITERS[kind](n, cloud(n)) for n in range(1, 10)]
    packets[0] = packets[0][data.draw(st.integers(1, len(packets[0]))) :]
    packets[-1] = packets[-1][: data.draw(st.integers(0, len(packets[-1]) - 1))]
    first = data.draw(st.integers(3, len(packets[4]) - 1))
    packets[4] = packets[4][:first] + packets[4][data.draw(st.integers(first + 1, len(packets[4]))) :]
    assert numbers(parse(b"".join(packets), piece)) == [2, 3, 4, 6, 7, 8]


@given(st.sampled_from(list(WRITERS)), st.integers(1, 120), st.integers(1, 60))
def test_a_loss_across_two_packets_splices_no_points(kind, tail, head):
    packets = [WRITERS[kind](n, cloud(n)) for n in (3, 4, 5, 6)]
    stream = packets[0] + packets[1][:-tail] + packets[2][head:] + packets[3]
    if tail + head != len(packets[2]):  # which nothing in the bytes could show
        assert numbers(parse(stream)) == [3, 6]


def test_text_between_packets_loses_none():
    assert numbers(parse(b"Done\r\nmmwDemo:/>".join(ti_bytes.xwrl6432(n, cloud(n)) for n in range(4)))) == [0, 1, 2, 3]


@given(st.lists(st.tuples(st.integers(0, 400), st.binary(max_size=4)), max_size=6))
def test_damage_never_holds_up_what_follows(changes):
    stream = bytearray(b"".join(write(1, cloud(1)) for write in WRITERS.values()))
    for at, junk in changes:
        stream[at : at + 2] = junk
    packets = PacketParser(CONFIG).feed(stream + b"".join(ti_bytes.sdk3(n, cloud(n)) for n in (7, 8)))
    assert numbers(packets[-2:]) == [7, 8]
