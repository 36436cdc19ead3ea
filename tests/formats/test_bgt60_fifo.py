import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radargest.errors import RadargestError
from radargest.formats.bgt60_fifo import unpack_frames


@given(st.integers(0, 3), st.integers(1, 3), st.integers(1, 4), st.sampled_from([2, 6, 64]))
def test_codes_come_back_on_their_antennas(frames, rx, chirps, samples):
    codes = np.random.default_rng(0).integers(0, 4096, (frames, rx, chirps, samples))
    digits = "".join(f"{codes[f, a, c, s]:03x}" for f, c, s, a in np.ndindex(frames, chirps, samples, rx))
    unpacked = unpack_frames(bytes.fromhex(digits), (rx, chirps, samples))
    assert unpacked.dtype == np.uint16
    assert np.array_equal(unpacked, codes)


def test_part_of_a_frame_is_refused():
    with pytest.raises(RadargestError, match=r"9,000 bytes.*9,216"):
        unpack_frames(bytes(9000), (3, 32, 64))
