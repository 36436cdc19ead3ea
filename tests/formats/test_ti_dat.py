"""Recordings of TI's visualiser."""

import numpy as np
import pytest
import ti_bytes

from radargest.errors import RadargestError
from radargest.formats import read, ti_dat

CLOUD = np.array([[0.1, 0.4, -0.2, -0.5, 21.5], [0.2, 0.5, 0.1, 0.25, 14]], np.float32)


@pytest.fixture
def opened(tmp_path):
    def opened(packets, name="a.DAT"):
        (tmp_path / "profile.cfg").write_text(ti_bytes.cfg(board=""))
        (tmp_path / name).write_bytes(b"".join(packets))
        return read(tmp_path / name)

    return opened


@pytest.mark.parametrize("name", ["a.DAT", "a.bin"])
@pytest.mark.parametrize("block", [50, 2**20])
def test_a_broken_stream_gives_its_whole_frames_at_their_times(opened, monkeypatch, caplog, name, block):
    monkeypatch.setattr(ti_dat, "_BLOCK_BYTES", block)
    packets = [ti_bytes.sdk3(700 + n, CLOUD[: n % 3]) for n in range(8)]
    packets[0], packets[4], packets[7] = packets[0][20:], packets[4][:50] + packets[4][55:], packets[7][:-9]
    recording = opened(packets, name)
    assert recording.times_s == pytest.approx(np.array([0, 1, 2, 4, 5]) * 0.05)
    assert [frame.data.tolist() for frame in recording] == [CLOUD[: n % 3].tolist() for n in (1, 2, 3, 5, 6)]
    assert recording.radar.sees == (True, True)
    assert "left out 1 packets" in caplog.text
    assert "cut short" in caplog.text


@pytest.mark.parametrize("numbers", [(2**32 - 2, 2**32 - 1, 0, 1), (7, 8, 1, 2), (1, 2 + 2**30, 3, 4)])
def test_a_counter_that_wraps_restarts_or_has_a_wrong_bit_runs_on(opened, numbers):
    assert opened(ti_bytes.sdk3(n, CLOUD) for n in numbers).times_s == pytest.approx([0, 0.05, 0.1, 0.15])


def test_a_gap_past_the_limit_is_refused(opened):
    with pytest.raises(RadargestError, match="limit of 86,400 s"):
        opened(ti_bytes.sdk3(n, CLOUD) for n in (1, 10**9))


def test_an_xwr1642_sees_no_elevation(opened):
    assert opened([ti_bytes.sdk2(1, CLOUD, 0.25)]).radar.sees == (True, False)


def test_without_a_cfg_only_sdk_3_can_be_read(tmp_path, caplog):
    (tmp_path / "a.dat").write_bytes(ti_bytes.sdk3(1, CLOUD))
    assert read(tmp_path / "a.dat").radar.frame_period_s == 0.1
    assert "taken as 10 frames/s" in caplog.text
    (tmp_path / "a.dat").write_bytes(ti_bytes.sdk2(1, CLOUD, 0.25))
    with pytest.raises(RadargestError, match=r"a\.dat: .*\.cfg"):
        read(tmp_path / "a.dat")


def test_other_firmware_is_refused(opened):
    tracker = [ti_bytes.packet(n, 2, [ti_bytes.tlv(1020, bytes(36))], version=(3, 5), platform=0xA6843) for n in (1, 2)]
    with pytest.raises(RadargestError, match=r"2 packets.*other firmware"):
        opened(tracker)
