"""TI's settings, and which board they are for."""

from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ti_bytes import cfg

from radargest.errors import RadargestError
from radargest.formats import load_radar
from radargest.formats.ti_cfg import parse_cfg

ODS_SIGNS = "compRangeBiasAndRxChanPhase 0.0" + " 1 0 -1 0 -1 0 1 0" * 3
ODS_GEOMETRY = "antGeometry0 0 0 -1 -1 -2 -2 -3 -3 -2 -2 -3 -3\nantGeometry1 0 -1 -1 0 0 -1 -1 0 -2 -3 -3 -2\n"


@pytest.fixture
def load(tmp_path):
    def load(text, name="a.cfg"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return load_radar(tmp_path / name)

    return load


def test_the_axes_follow_from_the_chirps(load):
    radar = load(cfg(board="xWR1843BOOST", ghz=77, loops=32).replace(" 77 100 ", " 77 974 "))
    assert (radar.shape, radar.complex_samples) == ((12, 32, 64), True)
    assert (radar.range_bin_m, radar.chirp_period_s) == pytest.approx((0.0468, 3042e-6), rel=1e-3)
    assert (radar.center_frequency_hz, radar.frame_period_s) == pytest.approx((79.3e9, 0.05))


def test_the_doppler_step_of_real_settings(shared):
    config = parse_cfg((shared / "data/ti-hand/profile.cfg").read_text())
    assert (config.doppler_step_m_s, config.frame_period_s) == pytest.approx((0.294, 0.1), abs=5e-4)
    assert (config.tx_order, len(config.commands)) == ((1, 2), 28)


def test_comments_and_spacing_are_not_sent():
    untidy = "\ufeff% Größe\r\n\r\n" + "".join(
        f"  {line.replace(' ', ' ' + chr(9))} % why\r\n" for line in cfg().splitlines()[1:]
    )
    assert parse_cfg(untidy).commands == tuple(filter(None, cfg(board="").splitlines()))


def test_an_xwrl6432_has_points_but_no_raw_samples(load):
    text = (
        "channelCfg 7 3 0\nchirpComnCfg 8 0 0 256 4 28 0\nframeCfg 2 0 200 64 40 0\nfactoryCalibCfg 1 0 40 0 0x1ff000"
    )
    assert (parse_cfg(text).low_power, parse_cfg(text).frame_period_s) == (True, 0.04)
    with pytest.raises(RadargestError, match="xWRL6432"):
        load(text)


@pytest.mark.parametrize(
    ("text", "name", "board", "ghz"),
    [
        ("% Platform:xWR68xx_AOP\n" + cfg(board="", more=ODS_SIGNS), "a.cfg", "IWR6843ISK-ODS", 60),
        ("% Platform:xWR68xx_AOP\n" + cfg(board=""), "a.cfg", "IWR6843AOP", 60),
        (cfg(board=""), "ISK_6m_default.cfg", "IWR6843ISK", 60),
        (cfg(board=""), "iwr6843isk-ods.txt", "IWR6843ISK-ODS", 60),
        (cfg(board="", ghz=77), "a.cfg", "xWR1843BOOST", 77),
    ],
)
def test_a_board_that_is_inferred_is_announced(load, caplog, text, name, board, ghz):
    assert load(text, name) == load(cfg(board=board, ghz=ghz))
    assert f"taken as for the {board}," in caplog.text


@pytest.mark.parametrize(
    "text", ["% Platform:xWR68xx\n" + cfg(board=""), cfg(board="", ghz=77, tx=(1, 2)), cfg(board="IWR6843")]
)
def test_a_board_that_is_in_doubt_is_asked_for(load, text):
    with pytest.raises(RadargestError, match=r"add a line such as '% Board: "):
        load(text, "periods_at_risk.cfg")


@pytest.mark.parametrize(
    "signs", ["antPhaseRot" + " 1 -1 -1 1" * 3, ODS_SIGNS, f"antPhaseRot{' 1 -1 -1 1' * 3}\n{ODS_SIGNS}"]
)
def test_stated_antennas_need_no_board_and_their_signs_count_once(load, signs):
    stated, known = load(cfg(board="", more=ODS_GEOMETRY + signs)), load(cfg(board="ODS"))
    assert replace(stated, antennas_m=known.antennas_m) == known
    assert sum(stated.antennas_m, ()) == pytest.approx(sum(known.antennas_m, ()), rel=0.04)


@pytest.mark.parametrize(
    ("board", "tx", "sees"), [("ISK", [1], (True, False)), ("ISK", [1, 4], (True, False)), ("AOP", [1], (True, True))]
)
def test_elevation_takes_two_rows(load, board, tx, sees):
    assert load(cfg(board=board, tx=tx)).sees == sees


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no frameCfg"),
        (cfg().replace("Mode 1", "Mode 3"), "sub-frames"),
        (cfg().replace(" 7 40 ", " 7 40,5 "), "line 8: profileCfg takes only numbers"),
        (cfg().replace("frameCfg 0 2", "frameCfg 0 3"), "chirp 3"),
        (cfg(tx=(1, 5)), "one transmitter at a time"),
        (cfg(more="bpmCfg -1 1 0 1"), "one transmitter at a time"),
        (cfg(board="xWR1642", ghz=77), "TX3"),
        (cfg(samples=4096, loops=255), "limit"),
        ("%" * 2**21, "limit"),
    ],
    ids=range(9),
)
def test_a_fault_is_named(load, text, message):
    with pytest.raises(RadargestError, match=rf"a\.cfg: .*{message}"):
        load(text)


@settings(max_examples=100)
@given(st.data())
def test_any_one_wrong_word_is_refused_or_gives_a_usable_radar(load, data):
    words = cfg(more=ODS_GEOMETRY + ODS_SIGNS).split(" ")
    junk = st.sampled_from(["", "\n", "0", "-1", "nan", "1e-320", "1e400", "4e9", "0x", "1.5", "x"])
    words[data.draw(st.integers(0, len(words) - 1))] = data.draw(junk)
    with suppress(RadargestError):
        assert load(" ".join(words)).range_bin_m > 0
