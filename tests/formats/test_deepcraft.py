"""Sessions of DEEPCRAFT Studio."""

import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from infineon_files import deepcraft, fifo_order
from physics import noise, target

from radargest.errors import RadargestError
from radargest.formats import read
from radargest.formats.dataset import open_dataset
from radargest.radar import PRESETS

RADAR = PRESETS["infineon-gesture"]
CODES = np.rint(2000 + noise(RADAR, [4]) + target(RADAR, 0.3, -0.7, 0.2)).astype(int)
TIMES_S = [12.5, 12.53, 12.56, 12.59]
TEXT = deepcraft(CODES, TIMES_S)
LABELS = "Time(Seconds),Length(Seconds),Label(string),Confidence(double),Comment(string)\n"
SESSION = """<ImagimobStudio><Timeline><Tracks>
<Track type="datacsv"><PayloadFile>.\\RADAR-Data.data</PayloadFile><Offset>0.5</Offset></Track>
<Track type="labelcsv"><PayloadFile>mine.label</PayloadFile><Offset>2</Offset></Track>
</Tracks></Timeline></ImagimobStudio>"""


@pytest.fixture
def opened(tmp_path):
    def opened(text, **options):
        (tmp_path / "a.DATA").write_text(text, encoding="utf-8", newline="")
        return read(tmp_path / "a.DATA", **options)

    return opened


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.removeprefix("# ").replace("\n", "\r\n\r\n"),
        lambda text: "Timed takes, day 1\n" + text.replace(",", ";").replace(".", ",").strip(),
        lambda text: re.sub(r"(?m)^(12\.\d+)", r"\1,0.03", text.replace("(seconds),", "(seconds),Duration (seconds),")),
    ],
)
def test_frames_come_back_on_their_own_clock(opened, change):
    recording = opened(change(TEXT))
    assert np.array_equal([frame.data for frame in recording], CODES)
    assert (recording.radar, recording.times_s.tolist()) == (RADAR, TIMES_S)


@pytest.mark.parametrize("order", [fifo_order, np.ravel])
@pytest.mark.parametrize("velocity_m_s", [0, -0.7, 3])
def test_either_order_of_values_is_recognised(opened, order, velocity_m_s):
    codes = np.rint(2000 + noise(RADAR, [1]) + target(RADAR, 0.45, velocity_m_s, 0.3, -0.4)).astype(int)
    assert np.array_equal(opened(deepcraft(codes, [0], order)).samples[:], codes)


def test_a_file_cut_short_gives_its_whole_frames(opened, caplog):
    assert np.array_equal(opened(TEXT[:-5000]).samples[:], CODES[:3])
    assert "3 whole frames" in caplog.text


@pytest.mark.parametrize(
    ("text", "radar", "message"),
    [
        ("", None, "no header"),
        ("Time,x\n", None, "no frames"),
        ("Time,x,y\n0,1,2\n", None, "2 values.*6,144"),
        (TEXT, "dreamhat", "6,144 values.*24,576 values"),
        (TEXT.replace("12.530000,", ""), None, "line 3 has 6,144 cells"),
        (TEXT.replace("12.560000,", "12.56,x"), None, "line 4 has a sample that is no number"),
        (TEXT.replace("12.560000", "2.56"), None, "frame 2.*goes back"),
        (TEXT.replace("12.590000", "1e6"), None, "limit"),
    ],
    ids=range(8),
)
def test_a_fault_is_named(opened, text, radar, message):
    with pytest.raises(RadargestError, match=rf"a\.DATA: .*{message}"):
        list(opened(text, radar=radar))


@given(st.integers(0, len(TEXT)), st.text(',;\n"#e.-n\0é', max_size=3))
def test_damage_is_refused_or_gives_whole_frames(opened, at, junk):
    with suppress(RadargestError):
        assert {frame.data.shape for frame in opened(TEXT[:at] + junk + TEXT[at + 1 :])} == {RADAR.shape}


def test_sessions_are_a_dataset(tmp_path):
    files = {
        "one/Radar-Data.data": TEXT,
        "one/Live-Labeling.label": LABELS + "12.5,0.25,SwipeLeft,1,\n12.75,1,unlabelled,1,\n",
        "one/Microphone.data": "Time,a\n0,1\n",
        "more/two/Radar-Data.data": TEXT,
        "more/two/mine.label": LABELS + "11,0.5,Wave hello,1,\n",
        "more/two/predicted.label": LABELS + "1,1,Push,0.6,\n",
        "more/two/two.imsession": SESSION,
        "more/quiet/take.data": TEXT,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    expected = [(), (("Wave hello", 12.5, 13),), (("swipe_left", 12.5, 12.75),)]
    assert [clip.labels for clip in open_dataset(tmp_path)] == expected
    for path in "one", "more/two/two.imsession":
        [clip] = open_dataset(tmp_path / path)
        assert np.array_equal(clip.load().samples[:], CODES)
        assert len(read(tmp_path / path)) == 4

    (tmp_path / "Labels.CSV").write_text("file,person,gesture,start_s,end_s\none,ada,,,\n")
    assert [(clip.person, clip.labels) for clip in open_dataset(tmp_path)] == list(
        zip(["", "", "ada"], expected, strict=True)
    )
