import csv
import shutil
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radargest.errors import RadargestError
from radargest.formats.dataset import open_dataset

TI_HEADER = "frame,x,y,range_idx,peak_value,doppler_idx,xyz_q_format\n"
TI = TI_HEADER + "0,256,512,9,10,65534,10\n1,None, None, None, None, None\n2,65280,512,9,100,1,10\n"
MHOMEGES_HEADER = "Frame #,# Obj,X,Y,Z,Doppler,Intensity\r\n"
CIRCLE = "longGes_1.2m/800/point_800_1.2m_circcle.csv"
DAILY = "dailyRandom/point_801_tiny.csv"


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def bursts(starts, frames=5):
    rows = [f"{start + frame},4,0.1,1.2,0.3,-0.356,10\r\n" * 4 for start in starts for frame in range(frames)]
    return "".join(rows)


@pytest.fixture
def ti_hand(tmp_path):
    for name in ("swipe_down/sample_1.csv", "swipe_left/sample_10.csv"):
        put(tmp_path / "download/repo-master/mmwave/data" / name, TI)
    return tmp_path / "download"


@pytest.mark.parametrize("packing", [None, "zip", "gztar", "bztar"])
def test_ti_hand(tmp_path, ti_hand, packing):
    path = shutil.make_archive(tmp_path / "packed", packing, ti_hand) if packing else ti_hand
    push, left = open_dataset(path)
    assert (push.name, push.split, push.labels) == ("swipe_down/sample_1.csv", "test", (("push", 0, 0.11),))
    assert (left.split, left.labels[0].gesture) == ("train", "swipe_left")
    recording = left.load()
    assert (recording.radar.sees, recording.offsets.tolist()) == ((True, False), [0, 1, 1, 2])
    assert recording.cloud == pytest.approx(np.array([[-0.25, 0.5, 0, -0.588, 20], [0.25, 0.5, 0, 0.294, 40]]))


def test_options_and_content_reach_the_fingerprint(ti_hand):
    plain, mirrored = open_dataset(ti_hand)[0], open_dataset(ti_hand, mirror=True)[0]
    assert mirrored.load().radar.mounting.mirror
    put(next(ti_hand.rglob("sample_1.csv")), TI.replace("256", "257"))
    assert len({plain.fingerprint, mirrored.fingerprint, open_dataset(ti_hand)[0].fingerprint}) == 3


def test_mhomeges(tmp_path, caplog):
    starts = [100, 115, 145, 175, 205, 235, 250]
    put(tmp_path / "files" / CIRCLE, MHOMEGES_HEADER + bursts(starts))
    put(tmp_path / "files" / CIRCLE.replace("circcle", "push"), MHOMEGES_HEADER + bursts(starts[:6]))
    put(tmp_path / "files" / CIRCLE.replace("circcle", "zh_z"), MHOMEGES_HEADER + bursts(starts + starts))
    put(tmp_path / "files" / DAILY, MHOMEGES_HEADER + "1,1,0,0,0,0,0\n" + bursts([2, 1], frames=2))
    shutil.make_archive(tmp_path / "packed/test", "bztar", tmp_path / "files")
    daily, circle = open_dataset(tmp_path / "packed")

    assert "cannot be marked: 2" in caplog.text
    assert (circle.name, circle.person, circle.split) == (CIRCLE, "800", "test")
    assert list(circle.labels) == [("circle", start * 0.1, (start + 4) * 0.1) for start in starts[1:-1]]
    recording = circle.load()
    assert recording.times_s == pytest.approx(np.arange(105, 250) / 10)
    assert recording.cloud == pytest.approx(np.tile([0.1, 1.2, 0.3, -0.356, 20], (5 * 20, 1)))
    assert (daily.person, daily.labels) == ("801", ())
    assert np.diff(daily.load().offsets).tolist() == [0, 4, 4, 4, 4]
    assert open_dataset(tmp_path / "files")[0].split is None


@pytest.mark.parametrize("packing", ["zip", "bztar"])
def test_a_download_that_was_cut_short(tmp_path, ti_hand, packing):
    path = tmp_path / shutil.make_archive(tmp_path / "packed", packing, ti_hand)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(RadargestError, match="download it again"):
        open_dataset(path)


def test_a_folder_must_hold_exactly_one_set(tmp_path, ti_hand):
    put(ti_hand / DAILY, MHOMEGES_HEADER + bursts([1]))
    (tmp_path / "empty").mkdir()
    for name, message in (("download", "holds both"), ("empty", r"labels\.csv"), ("absent", "no such")):
        with pytest.raises(RadargestError, match=f"{name}: .*{message}"):
            open_dataset(tmp_path / name)


cells = st.sampled_from(["0", "1", "3", "40", "-1", "0.5", "65535", "4000000000", "1e300", "nan", ""])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "header"), [("a/sample_2.csv", TI_HEADER), (DAILY, MHOMEGES_HEADER)], ids=str.lower)
@given(st.lists(st.lists(cells, min_size=7, max_size=7).map(",".join), max_size=6))
def test_corrupt_rows_are_refused_or_dropped(tmp_path, name, header, rows):
    put(tmp_path / name, header + "\n".join(rows))
    with suppress(RadargestError):
        recording = open_dataset(tmp_path)[0].load()
        assert np.isfinite(recording.cloud).all()
        assert (np.diff(recording.times_s) > 0).all()


def test_the_real_ti_hand(shared):
    clips = open_dataset(shared / "data/ti-hand")
    assert len(clips) == 2573
    pushes = [clip.load() for clip in clips if clip.split == "train" and clip.labels[0].gesture == "push"]
    assert np.concatenate([recording.cloud[:, 3] for recording in pushes]).mean() < 0


def test_the_real_mhomeges_repetitions_are_found(shared):
    with (shared / "data/mhomeges/repetitions.csv").open() as file:
        expected = sorted(row for row in csv.reader(file) if row[2] == "test")
    found = [
        [clip.name, clip.person, clip.split, gesture, f"{start_s * 10:.0f}", f"{end_s * 10:.0f}"]
        for clip in open_dataset(shared / "data/mhomeges/test.tar.bz2")
        for gesture, start_s, end_s in clip.labels
    ]
    assert sorted(found) == expected
