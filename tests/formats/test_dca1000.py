"""Raw captures of TI's boards, from echoes written out of the radar equations."""

import re
from contextlib import suppress

import numpy as np
import pytest
import ti_bytes
from hypothesis import given
from hypothesis import strategies as st

from radargest.dsp.encoder import PointEncoder
from radargest.errors import RadargestError
from radargest.formats import load_radar, read
from radargest.formats.dataset import DatasetWriter, open_dataset

ROW = [(0, 0), (1, 0), (2, 0), (3, 0)]
# TX and RX as TI lists them (leftwards, downwards), the receivers' signs, the pitch in m, and the band in GHz.
BOARDS = {
    "IWR6843ISK": ([(0, 1), (2, 0), (4, 1)], ROW, [1, 1, 1, 1], 0.0025, 60),
    "IWR6843ISK-ODS": ([(0, 0), (2, 0), (2, 2)], [(0, 0), (0, 1), (1, 1), (1, 0)], [1, -1, -1, 1], 0.002426, 60),
    "IWR6843AOP": ([(0, 0), (2, 2), (0, 2)], [(1, 1), (1, 0), (0, 1), (0, 0)], [1, -1, 1, -1], 0.0025, 60),
    "xWR1843BOOST": ([(0, 1), (2, 0), (4, 1)], ROW, [1, 1, 1, 1], 0.0019, 77),
}
FRAME_BYTES = 16 * 3 * 4 * 64 * 4


def echo(
    board="IWR6843ISK", tx=(1, 4, 2), *, range_m=0.3, speed=-1.45, right=0.0, up=0.0, samples=64, frames=4, leak=300
):
    """`[frame, loop, slot, rx, sample]` for the chirps of `ti_bytes.cfg`."""
    transmitters, receivers, signs, pitch_m, ghz = BOARDS[board]
    left, down = (np.array([transmitters[m.bit_length() - 1] for m in tx])[:, None] + receivers).transpose(
        2, 0, 1
    ) * pitch_m
    time_s = np.arange(frames * 16 * len(tx)).reshape(frames, 16, len(tx), 1) * 140e-6
    path_m = 2 * speed * time_s + left * right + down * up
    beat = 2 * 3.2e9 / 299_792_458 * np.arange(samples) / samples
    signal = 200 * np.exp(2j * np.pi * (path_m[..., None] * (ghz + 2.3) * 1e9 / 299_792_458 + range_m * beat))
    rng = np.random.default_rng(0)
    leakage = leak * np.exp(2j * np.pi * (0.06 * beat + rng.random((len(tx), 4, 1))))
    return signal * np.array(signs)[:, None] + leakage + rng.normal(0, 3, (*signal.shape, 2)) @ [1, 1j]


@pytest.fixture
def opened(tmp_path):
    def opened(data, **settings):
        (tmp_path / "a.cfg").write_text(ti_bytes.cfg(**settings))
        (tmp_path / "a.bin").write_bytes(data)
        return read(tmp_path / "a.bin")

    return opened


def strongest(recording):
    """Range, velocity and the two sines."""
    return PointEncoder(recording.radar, 1)(recording.samples[:1])[0, 0, :4]


def channels(chirps):
    return np.rint(chirps).transpose(0, 2, 3, 1, 4).reshape(len(chirps), -1, 16, chirps.shape[-1])


@pytest.mark.parametrize(("swap", "expected"), [(0, [1 + 3j, 2 + 4j]), (1, [3 + 1j, 4 + 2j])])
def test_the_order_of_words(opened, swap, expected):
    recording = opened(np.array([1, 2, 3, 4], "<i2").tobytes(), tx=[1], rx=1, loops=1, samples=2, swap=swap)
    assert recording.samples[:].ravel().tolist() == expected


@pytest.mark.parametrize("swap", [0, 1])
def test_i_first_and_q_first_give_the_same_range(opened, caplog, swap):
    assert strongest(opened(ti_bytes.capture(echo(), q_first=swap), swap=swap))[0] == pytest.approx(0.3, abs=0.024)
    assert not caplog.text


def test_samples_stored_against_the_cfg_are_not_mirrored(opened, caplog):
    assert strongest(opened(ti_bytes.capture(echo(), q_first=False), swap=1))[0] == pytest.approx(0.3, abs=0.024)
    assert "I stored first" in caplog.text


def test_a_far_target_stays_far(opened):
    assert strongest(opened(ti_bytes.capture(echo(range_m=2.6))))[0] == pytest.approx(2.6, abs=0.024)


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("tx", [(1, 2, 4), (1, 4, 2)])
@pytest.mark.parametrize(("speed", "right", "up"), [(-1.45, 0, 0), (1.7, 0, 0.4), (-1.8, 0.3, -0.2)])
def test_a_moving_target_has_its_direction_on_every_board(opened, board, tx, speed, right, up):
    data = ti_bytes.capture(echo(board, tx, speed=speed, right=right, up=up, frames=1))
    _, velocity, *sines = strongest(opened(data, board=board, tx=tx, ghz=BOARDS[board][-1]))
    assert velocity == pytest.approx(speed, abs=0.18)
    assert sines == pytest.approx([right, up], abs=0.035)


@pytest.mark.parametrize("speed", [-1.8, 1.8])
def test_real_samples_have_their_direction_too(opened, speed):
    data = ti_bytes.capture(echo(speed=speed, right=-0.3, up=0.2).real)
    assert strongest(opened(data, adc="2 0")) == pytest.approx([0.29, speed, -0.3, 0.2], abs=0.03)


@pytest.mark.parametrize("bits", [12, 16])
@pytest.mark.parametrize("is_complex", [False, True])
@pytest.mark.parametrize(("board", "lanes"), [("xWR1843BOOST", 2), ("IWR1443BOOST", 4)])
def test_every_layout_gives_the_samples(opened, caplog, board, lanes, is_complex, bits):
    chirps = echo() if is_complex else echo().real
    sent = chirps * [[1], [0], [1], [0]] if lanes == 4 else chirps[..., ::2, :]
    settings = {
        "board": board,
        "ghz": 77,
        "rx": 5,
        "adc": f"{bits // 2 - 6} {int(is_complex)}",
        "layout": int(lanes == 2),
    }
    recording = opened(ti_bytes.capture(sent, lanes=lanes, bits=bits), **settings)
    assert np.array_equal(recording.samples[:], channels(chirps[..., ::2, :]))
    assert recording.times_s == pytest.approx([0, 0.05, 0.1, 0.15])
    assert not caplog.text


@pytest.mark.parametrize(
    ("size", "sizes"), [(0, r"0 bytes.*49,152 bytes"), (39_014, r"39,014 bytes \(38\.1 chirps.*49,152.*48 chirps")]
)
def test_less_than_a_frame_is_refused_with_both_sizes(opened, size, sizes):
    with pytest.raises(RadargestError, match=rf"a\.bin: .*{sizes}"):
        opened(ti_bytes.capture(echo())[:size])


def test_a_capture_cut_short_gives_its_whole_frames(opened, caplog):
    assert np.array_equal(opened(ti_bytes.capture(echo())[:-999]).samples[:], channels(echo())[:3])
    assert re.search(r"195,609 bytes.*49,152 bytes.*3 whole frames", caplog.text)


@pytest.mark.parametrize("leak", [0, 300])
@pytest.mark.parametrize(("real", "stated"), [(128, 256), (256, 128), (96, 128), (64, 256)])
def test_the_cfg_of_another_chirp_length_is_refused_though_the_size_fits(opened, real, stated, leak):
    with pytest.raises(RadargestError, match=f"have {real} samples, not {stated}"):
        opened(ti_bytes.capture(echo(samples=real, leak=leak)), samples=stated)


@given(
    st.sampled_from(list(BOARDS)),
    st.sampled_from([32, 64, 100]),
    st.integers(4, 64),
    st.sampled_from([0, 0.5, 1]),
    st.sampled_from([0, 300]),
)
def test_the_right_cfg_is_never_refused(opened, board, samples, quarter_bins, right, leak):
    chirps = echo(board, range_m=quarter_bins * 0.04684 / 4, right=right, samples=samples, frames=2, leak=leak)
    recording = opened(ti_bytes.capture(chirps), board=board, samples=samples, ghz=BOARDS[board][-1])
    assert np.array_equal(recording.samples[:], channels(chirps))


def test_parts_are_joined_in_numeric_order(tmp_path):
    data = ti_bytes.capture(echo())
    for number, at in enumerate(range(0, len(data), 17_001)):
        (tmp_path / f"adc_Raw_{number}.BIN").write_bytes(data[at : at + 17_001])
    (tmp_path / "adc.CFG").write_text(ti_bytes.cfg())
    (tmp_path / "labels.csv").write_text("file,person,gesture,start_s,end_s\n")
    [clip] = open_dataset(tmp_path)
    for recording in clip.load(), read(tmp_path / "adc_Raw_10.BIN"):
        assert np.array_equal(recording.samples[:], channels(echo()))
    (tmp_path / "adc_Raw_3.BIN").unlink()
    with pytest.raises(RadargestError, match=r"adc_Raw_3\.BIN is missing"):
        read(tmp_path / "adc_Raw_10.BIN")


def test_packets_are_placed_by_their_headers(opened, caplog):
    packets = ti_bytes.datagrams(ti_bytes.capture(echo()))
    packets[3:5] = packets[4], packets[3]
    del packets[40]
    recording = opened(b"".join(packets))
    assert np.array_equal(recording.samples[:], channels(echo())[[0, 2, 3]])
    assert recording.times_s == pytest.approx([0, 0.1, 0.15])
    assert "left out 1 frames" in caplog.text


@given(st.integers(0, 60), st.integers(0, 13), st.binary(min_size=1, max_size=3))
def test_a_damaged_packet_header_gives_right_frames_or_an_error(opened, number, at, junk):
    packets = ti_bytes.datagrams(ti_bytes.capture(echo()))
    packets[number + 1] = packets[number + 1][:at] + junk[: 14 - at] + packets[number + 1][min(at + len(junk), 14) :]
    with suppress(RadargestError):
        recording = opened(b"".join(packets))
        assert np.array_equal(recording.samples[:], channels(echo())[np.rint(recording.times_s / 0.05).astype(int)])


def test_a_copy_keeps_the_delays_and_signs(opened, tmp_path):
    recording = opened(ti_bytes.capture(echo("IWR6843AOP")), board="IWR6843AOP")
    copy = read(DatasetWriter(tmp_path / "copy").add("a", "ada", recording, []))
    assert copy.radar == recording.radar == load_radar(tmp_path / "a.cfg")
    assert strongest(copy)[2:] == pytest.approx([0, 0], abs=0.03)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"more": "lvdsStreamCfg -1 1 1 0"}, "lvdsStreamCfg"),
        ({"more": "lvdsStreamCfg -1 0 4 0"}, "lvdsStreamCfg"),
        ({"rx": 7}, "1, 2 or 4 receivers"),
        ({"layout": 0}, "interleave"),
    ],
)
def test_other_streams_are_refused(opened, settings, message):
    with pytest.raises(RadargestError, match=rf"a\.cfg: .*{message}"):
        opened(bytes(FRAME_BYTES), **settings)


def test_settings_are_found_only_where_that_is_clear(tmp_path):
    (tmp_path / "a.bin").write_bytes(ti_bytes.capture(echo()))
    (tmp_path / "b.bin").touch()
    (tmp_path / "b.cfg").write_text(ti_bytes.cfg())
    with pytest.raises(RadargestError, match=r"no settings.*\.cfg"):
        read(tmp_path / "a.bin")
    (tmp_path / "profile_2024.cfg").write_text(ti_bytes.cfg())
    assert len(read(tmp_path / "a.bin")) == 4
    (tmp_path / "profile_2025.cfg").touch()
    with pytest.raises(RadargestError, match=r"profile_2024\.cfg or profile_2025\.cfg"):
        read(tmp_path / "a.bin")
    assert len(read(tmp_path / "a.bin", radar=tmp_path / "b.cfg")) == 4
