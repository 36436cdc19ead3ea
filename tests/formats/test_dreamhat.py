"""Recordings of the DreamHAT+."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from infineon_files import dreamhat, packed

from radargest.errors import RadargestError
from radargest.formats import read

CODES = np.random.default_rng(0).integers(0, 4096, (6, 3, 32, 64), dtype=np.uint16)
RECORDS = dreamhat(CODES)
PERIOD_S = 0.0300446


@pytest.fixture
def opened(tmp_path):
    def opened(records, radar="infineon-gesture"):
        (tmp_path / "take_20250101_120000_000.bin").write_bytes(b"".join(records))
        return read(tmp_path / "take_20250101_120000_000.bin", radar=radar)

    return opened


def test_frames_come_back_with_the_settings_beside_them(opened, tmp_path, single_shape, caplog):
    (tmp_path / "BGT60TR13C_settings_20250101-110000.json").write_text(json.dumps(single_shape))
    recording = opened(RECORDS, None)
    assert np.array_equal([frame.data for frame in recording], CODES)
    assert not caplog.text


def test_lost_frames_leave_a_gap_and_a_restart_none(opened):
    assert opened(dreamhat(CODES, [5, 6, 9, 10, 0, 1])).times_s == pytest.approx(
        np.array([0, 1, 4, 5, 6, 7]) * PERIOD_S
    )


@given(st.integers(12, 9227), st.integers(1, 9000), st.integers(1, 9227))
def test_lost_bytes_cost_only_their_frame(opened, caplog, at, lost, tail):
    recording = opened([*RECORDS[:2], RECORDS[2][:at] + RECORDS[2][at + lost :], *RECORDS[3:5], RECORDS[5][:tail]])
    assert np.array_equal(recording.samples[:], CODES[[0, 1, 3, 4]])
    assert recording.times_s == pytest.approx(np.array([0, 1, 3, 4]) * PERIOD_S)
    assert "4 whole frames" in caplog.text


def test_zeros_at_the_end_are_no_frames(opened):
    assert np.array_equal(opened([*RECORDS, bytes(30_000)]).samples[:], CODES)


def test_frames_with_no_headers(opened):
    assert np.array_equal(opened(map(packed, CODES)).samples[:], CODES)


@pytest.mark.parametrize(
    ("records", "radar", "message"),
    [
        (RECORDS, None, "9,216 bytes.*--radar, or infineon-gesture"),
        (RECORDS, "dreamhat", "9,216 bytes.*36,864 bytes"),
        ([RECORDS[0][:5000]], "infineon-gesture", "9,228 bytes.*5,000"),
        ([], "dreamhat", "0 bytes.*36,864 bytes"),
    ],
    ids=range(4),
)
def test_a_size_that_does_not_fit_is_refused_with_both(opened, records, radar, message):
    with pytest.raises(RadargestError, match=rf"000\.bin: .*{message}"):
        opened(records, radar)
