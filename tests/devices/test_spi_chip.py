import sys
from contextlib import suppress

import numpy as np
import pytest
from fake_chip import CHIRP_S, FRAME_S, REGISTERS, Chip, Clock, as_header, as_text
from gpiozero import Device
from gpiozero.pins.mock import MockFactory
from hypothesis import given
from hypothesis import strategies as st
from live import SWIPES, codes, gestures_in, steps, take

from radargest import RadargestError, connect
from radargest.devices import spi
from radargest.devices.registers import load_registers, parse_registers

BURSTS_A_FRAME = 3


@pytest.fixture
def wire(monkeypatch, tmp_path):
    """Gives a chip on bus 0, and the sensor that drives it."""
    (path := tmp_path / "registers.txt").write_text(as_text())
    monkeypatch.setattr(Device, "pin_factory", MockFactory())

    def wire(*arguments, device="spi", **options):
        chip = Chip(*arguments, clock=Clock(), **options)
        monkeypatch.setitem(sys.modules, "spidev", chip.module)
        monkeypatch.setattr(spi, "time", chip.clock)
        return chip, connect(device, radar=path, queue_s=60)

    return wire


def test_swipes_come_out_as_events(wire):
    chip, sensor = wire(codes())
    with sensor:
        assert [change.state for change in Device.pin_factory.pin(12).states][-3:] == [True, False, True]
        frames = take(sensor, len(codes()))
    assert np.array_equal(frames, codes())
    assert gestures_in(frames, sensor.radar) == SWIPES
    assert not (chip.running or chip.is_open)


@pytest.mark.parametrize("fault", ["clock", "stall"])
@pytest.mark.parametrize("burst", range(1, BURSTS_A_FRAME + 1))
def test_a_fault_in_mid_frame_restarts_with_the_antennas_in_order(wire, fault, burst):
    _, sensor = wire(codes()[:40], {4 * BURSTS_A_FRAME + burst: fault})
    with sensor:
        frames = take(sensor, 20)
    known = {samples.tobytes(): number for number, samples in enumerate(codes()[:40])}
    numbers = [known.get(frame.data.tobytes()) for frame in frames]
    assert numbers == [*range(4), *range(numbers[4], numbers[4] + 16)]
    assert np.flatnonzero(steps(frames, sensor.radar) != 1).tolist() == [3]


def test_a_fifo_that_stays_empty_gives_advice(wire):
    chip, sensor = wire()
    with pytest.raises(RadargestError, match=r"spi:0\.0: the chip answers, but no frame came.*power supply"), sensor:
        take(sensor, 1)
    assert chip.clock.now_s < 5
    assert not (chip.running or chip.is_open)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"chip_id": 0}, "no chip answers"),
        ({"chip_id": 0x000606}, "0x000606"),
        ({"device": "spi:1.0"}, r"/dev/spidev1\.0.*raspi-config"),
        ({"device": "spi:0.0,99"}, "GPIO 99"),
        ({"device": "spi:zero"}, "as in spi:0.0,12"),
    ],
)
def test_wiring_mistakes(wire, options, message):
    with pytest.raises(RadargestError, match=message):
        wire(**options)
    wire()[1].close()  # the pin was let go


def test_the_radar_follows_from_the_registers():
    radar = parse_registers(as_text()).radar
    slope_hz_s = 2334 * 640e6 / 2**20 / 12.5e-9
    assert radar.shape == (3, 32, 64)
    assert (radar.chirp_period_s, radar.frame_period_s) == pytest.approx((CHIRP_S, FRAME_S))
    assert radar.bandwidth_hz == pytest.approx(slope_hz_s * 32e-6)
    assert radar.center_frequency_hz == pytest.approx(60.5e9, rel=1e-3)
    assert parse_registers(as_text(REGISTERS | {0x11: 5 << 20})).radar.sees == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        as_header(),
        '/* {"made from": 0x1} */\n' + as_header().replace("UL", "u").replace("\n", " // note\r\n"),
        "\ufeffExported registers\r\n\r\n" + as_text().upper().replace(" ", "\t").replace("\n", "\r\n\r\n"),
        as_text().replace("reg ", "").replace(" ", ","),
    ],
)
def test_every_form_gives_the_same(text):
    assert parse_registers(text) == parse_registers(as_text())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "register 0x33 is missing"),
        (as_text() + "reg 0x0033\n", "line 14"),
        (as_text() + "reg 0x33 0x1000000\n", "no register 0x33 that takes"),
        (as_header() * 2, "2 register lists"),
        (as_text(REGISTERS | {0x3F: 0x110}), "single shape"),
        (as_text(REGISTERS | {0x31: 2**24 - 5}), "no rising chirp"),
    ],
)
def test_bad_register_files(text, message):
    with pytest.raises(RadargestError, match=message):
        parse_registers(text)


def test_a_boards_settings_folder(tmp_path):
    (tmp_path / "BGT60TR13C_export_registers_20250101-120000.txt").write_text(as_text())
    (tmp_path / "notes.txt").write_text("three metres")
    (tmp_path / "settings.json").write_text("{}")
    assert load_registers(tmp_path).values == REGISTERS
    with pytest.raises(RadargestError, match=r"settings\.json: not a register file"):
        load_registers(tmp_path / "settings.json")


@given(
    st.dictionaries(st.sampled_from(list(REGISTERS)), st.integers(0, 2**24 - 1), max_size=3),
    st.sampled_from([as_text, as_header]),
    st.integers(0, 400),
    st.text(max_size=3),
)
def test_a_damaged_file_gives_a_radar_or_a_clear_error(changes, write, at, noise):
    text = write(REGISTERS | changes)
    with suppress(RadargestError):
        radar = parse_registers(text[:at] + noise + text[at:]).radar
        assert radar.frame_period_s > (radar.chirps - 1) * radar.chirp_period_s
