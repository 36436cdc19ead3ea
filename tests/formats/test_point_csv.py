from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from radargest.errors import RadargestError
from radargest.formats import read, write_points
from radargest.radar import Mounting, PointRadar
from radargest.recording import PointRecording

HEADER = "time_s,x_m,y_m,z_m,velocity_m_s,snr_db\n"
ROWS = ["1.0,0.1,0.5,0.2,-1.5,20\n", "1.0,0.2,0.6,0.1,0,12.5\n", "1.1,0.3,0.4,0,1,9\n", "1.4,-0.1,0.3,0.1,0.5,7\n"]
PLAIN = HEADER + "".join(ROWS)


@pytest.fixture
def parse(tmp_path):
    def parse(text, **options):
        (tmp_path / "a.csv").write_bytes(text.encode())
        return read(tmp_path / "a.csv", **options)

    return parse


def at(times_s):
    return HEADER + "".join(f"{time_s},0.1,0.5,0.2,1,20\n" for time_s in times_s)


def counts(recording):
    return [len(frame.data) for frame in recording]


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        PLAIN.rstrip(),
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        *(PLAIN.replace(",", separator) for separator in (";", "\t", "|", " ", ", ", "   ")),
        PLAIN.replace(",", ";").replace(".", ","),
        "".join('"' + row.replace(",", '","').replace(".", ",") + '"\n' for row in PLAIN.split()),
        PLAIN.upper(),
        PLAIN.replace(HEADER, "# Time (s),X (m),Y (m),Z (m),Velocity (m/s),SNR [dB]\n"),
        "".join(",".join(row.split(",")[::-1]) + "\n" for row in PLAIN.split()),
        "".join(f'"a, b",{row},\n' for row in PLAIN.split()),
        "Kitchen, take 2\n\n" + PLAIN.replace("\n", "\n\n,,,,,\n"),
        HEADER + ROWS[3] + ROWS[0] + HEADER + "# resumed\n" + ROWS[2] + ROWS[1],
        PLAIN + "1.",
    ],
)
def test_spellings_give_the_same_frames(parse, text):
    recording = parse(text)
    assert recording.radar == PointRadar(frame_period_s=0.1)
    assert recording.times_s == pytest.approx([1.0, 1.1, 1.2, 1.3, 1.4])
    assert (counts(recording), recording.dropped) == ([2, 1, 0, 0, 1], 0)
    assert np.array_equal(recording.cloud, np.float32([row.split(",")[1:] for row in ROWS]))


@pytest.mark.parametrize(
    ("text", "sees"),
    [
        ("time_s,x_m,y_m,velocity_m_s\n0,0.5,1,2\n", (True, False)),
        (HEADER + "0,0.5,1,,2,\n", (True, False)),
        (HEADER + "0,0.5,1,nan,2,nan\n", (True, False)),
        (HEADER + "0,0,1,0,2,0\n", (False, False)),
        (HEADER + "0,0,1,0.5,2,0\n", (False, True)),
    ],
)
def test_axes_that_are_never_filled_are_not_seen(parse, text, sees):
    recording = parse(text)
    assert recording.radar.sees == sees
    assert recording.cloud.tolist() == [[0.5 * sees[0], 1, 0.5 * sees[1], 2, 0]]
    assert parse(text, rotate=90).radar.sees == sees[::-1]


@pytest.mark.parametrize("row", ["0,1,0,11392,9", "0,31,0,0,9", "nan,1,0,0,9", "0,1,0,0,inf", "1e99,1,0,0,9", "1,,,,"])
def test_an_impossible_point_is_dropped_and_its_frame_kept(parse, caplog, row):
    recording = parse(f"{PLAIN}1.5,{row}\n")
    assert (counts(recording), recording.dropped) == ([2, 1, 0, 0, 1, 0], 1)
    assert "dropped 1 of 5" in caplog.text


def test_a_point_with_no_time_is_dropped(parse):
    recording = parse(at([0, "", 0.1, "nan"]))
    assert (counts(recording), recording.dropped) == ([1, 1], 2)


@pytest.mark.parametrize("values", [",,,,,", ",0,0,0,0,0", ",None,None", ""])
def test_a_time_alone_is_an_empty_frame(parse, values):
    recording = parse(f"{PLAIN}0.9{values}\n")
    assert (counts(recording), recording.dropped) == ([0, 2, 1, 0, 0, 1], 0)


@pytest.mark.parametrize(("times_s", "expected"), [([], []), ([5, 5], [2])])
def test_too_few_times_for_a_period(parse, times_s, expected):
    assert counts(parse(at(times_s))) == expected


@given(st.sampled_from([10, 18.2, 30, 40]), st.sampled_from([0, 1.7e9]), st.booleans(), st.integers(0, 999))
@example(40, 0, True, 1)
def test_lost_frames_are_found_on_a_rough_clock(parse, rate_hz, start_s, rounded, seed):
    rng = np.random.default_rng(seed)
    present = np.r_[True, rng.random(300) > 0.1, True]
    times_s = start_s + np.flatnonzero(present) / rate_hz
    times_s = times_s.round(2) if rounded else times_s + rng.uniform(-0.2, 0.2, len(times_s)) / rate_hz
    recording = parse(at(times_s))
    assert counts(recording) == present.tolist()
    assert np.array_equal(recording.times_s[present], times_s)
    assert recording.radar.frame_period_s == pytest.approx(1 / rate_hz, rel=0.02)


def test_a_late_stamp_is_not_a_lost_frame(parse):
    assert counts(parse(at([0, 0.1, 0.2, 0.38, 0.4, 0.5, 0.6]))) == [1] * 7


def test_milliseconds_are_questioned(parse, caplog):
    parse(at([0, 50, 100]))
    assert "in seconds?" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "header row"),
        (PLAIN.replace("velocity_m_s", "speed"), "no column velocity_m_s;"),
        (PLAIN.replace("z_m", "x_m"), "more than one x_m"),
        (PLAIN.replace(".", ","), "line 2 has 11 cells for 6 columns"),
        (PLAIN.replace(",", ";") + "1,234;0;1;0;0;0\n", "line 6: '1,234' is ambiguous"),
        (at([0] * 15_000 + ["noon"]), "line 15002: 'noon'"),
        (at([0, 0.1, 1.7e9]), "limit of 86,400 s"),
        (at([0, 0.01, 0.02, 80_000]), "limit of 5,000,000"),
        (at([0, 1e-6, 2e-6]), "same time_s"),
        (at([0] * 100_001), "100,001 points"),
    ],
    ids=lambda value: value[-20:],
)
def test_mistakes_are_named(parse, text, message):
    with pytest.raises(RadargestError, match=rf"a\.csv: .*{message}"):
        parse(text)


def test_other_encodings_are_refused(tmp_path):
    (tmp_path / "a.csv").write_text(PLAIN, encoding="utf-16")
    with pytest.raises(RadargestError, match="save it as UTF-8"):
        read(tmp_path / "a.csv")


@settings(max_examples=100)
@pytest.mark.filterwarnings("error")
@given(st.lists(st.sampled_from([*ROWS, *',;"\n\r\0 #-.0', "nan", "1e308", "-1e308", "2.5"]), max_size=15))
def test_any_text_is_refused_or_gives_sound_frames(parse, pieces):
    with suppress(RadargestError):
        recording = parse(HEADER + "".join(pieces))
        assert (np.diff(recording.times_s) > 0).all()
        assert np.isfinite(recording.cloud).all()
        assert (len(recording.offsets), recording.offsets[-1]) == (len(recording) + 1, len(recording.cloud))


@given(st.lists(st.integers(0, 3), min_size=2, max_size=20), st.sampled_from([0, 1.7e9]), st.booleans())
def test_written_points_read_back_exactly(tmp_path, sizes, start_s, has_z):
    cloud = np.random.default_rng(0).normal(size=(sum(sizes), 5)).astype(np.float32) * np.float32([1, 1, has_z, 1, 1])
    radar = PointRadar(frame_period_s=0.125, has_z=has_z)
    written = PointRecording(radar, start_s + 0.125 * np.arange(len(sizes)), np.cumsum([0, *sizes]), cloud)
    write_points(tmp_path / "a.csv", written)
    recording = read(tmp_path / "a.csv")
    assert (recording.radar, counts(recording)) == (radar, sizes)
    assert np.array_equal(recording.times_s, written.times_s)
    assert np.array_equal(recording.cloud, cloud)
    assert ("z_m" in (tmp_path / "a.csv").read_text()) == has_z


def test_points_are_written_upright(tmp_path, parse):
    turned = PointRadar(frame_period_s=0.1, has_z=False, mounting=Mounting(90))
    write_points(tmp_path / "b.csv", replace(parse(HEADER + "0,0.5,1,0,2,3\n"), radar=turned))
    recording = read(tmp_path / "b.csv")
    assert (recording.radar.sees, recording.cloud.tolist()) == (turned.sees, [[0, 1, 0.5, 2, 3]])


def test_a_row_of_units_is_passed_over_only_if_they_are_ours(tmp_path):
    text = "time_s,x_m,y_m,velocity_m_s\ns,[m],(m),m/s\n1,0.5,1,2\n"
    (tmp_path / "a.csv").write_text(text)
    assert read(tmp_path / "a.csv").cloud.tolist() == [[0.5, 1, 0, 2, 0]]
    (tmp_path / "a.csv").write_text(text.replace("[m]", "mm"))
    with pytest.raises(RadargestError, match="line 2"):
        read(tmp_path / "a.csv")


def test_written_points_have_their_angle_offsets_taken_off(tmp_path):
    (tmp_path / "a.csv").write_text("time_s,x_m,y_m,z_m,velocity_m_s\n0,0.36,0.8,0.48,1\n")
    recording = read(tmp_path / "a.csv")
    radar = replace(recording.radar, mounting=Mounting(boresight=(0.36, 0.48)))
    write_points(tmp_path / "b.csv", replace(recording, radar=radar))
    assert read(tmp_path / "b.csv").cloud[0] == pytest.approx([0, 1, 0, 1, 0], abs=1e-6)
