import pickle
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from radargest.errors import RadargestError
from radargest.formats.dataset import DatasetWriter, open_dataset
from radargest.formats.settings import write_radar
from radargest.radar import PRESETS, Mounting, PointRadar
from radargest.recording import Label, PointRecording, RawRecording

HEADER = "file,person,gesture,start_s,end_s\n"
GESTURE = PRESETS["infineon-gesture"]
POINTS = PointRecording(PointRadar(frame_period_s=0.1), np.arange(2) / 10, np.arange(3), np.ones((2, 5), np.float32))


@pytest.fixture
def folder(tmp_path):
    for name in ("a.npy", "more/b.npy", "take/RadarIfxAvian_00/radar.npy", "take/RadarIfxAvian_00/temperature.npy"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        np.save(tmp_path / name, np.zeros((2, *GESTURE.shape), np.uint16))
    (tmp_path / "c.csv").write_text("time_s,x_m,y_m,velocity_m_s\n0,1,1,1\n")
    (tmp_path / "notes.csv").write_text("who,when\n")
    (tmp_path / "._a.npy").touch()
    return tmp_path


def labelled(folder, text, **options):
    (folder / "labels.csv").write_text(text, encoding="utf-8")
    return open_dataset(folder, **options)


@pytest.mark.parametrize("spreadsheet", [False, True])
def test_rows_become_clips(folder, spreadsheet):
    text = HEADER + "a.npy,ada,pull,0.5,0.75\n./a.npy,,push,0,0.25\n\ntake,007,push,0,0.5\nmore\\b.npy,bo,,,\n"
    if spreadsheet:
        text = "\ufeffMy labels\n" + text.replace(",", ";").replace("0.", "0,").replace("file", "File")
    clips = labelled(folder, text)
    assert [(clip.name, clip.person, clip.labels, len(clip.load())) for clip in clips] == [
        ("a.npy", "ada", (("push", 0, 0.25), ("pull", 0.5, 0.75)), 2),
        ("c.csv", "", (), 1),
        ("more/b.npy", "bo", (), 2),
        ("take", "007", (("push", 0, 0.5),), 2),
    ]
    assert open_dataset(folder / "labels.csv") == clips


def test_times_with_no_gesture_are_questioned(folder, caplog):
    assert labelled(folder, HEADER + "c.csv,bo,,,\na.npy,ada,,0,1\n")[0].labels == ()
    assert "line 3 has times but no gesture" in caplog.text


def test_a_dataset_inside_another_is_not_background(folder):
    (folder / "more/labels.csv").write_text(HEADER + "b.npy,bo,push,0,1\n")
    assert "more/b.npy" not in [clip.name for clip in labelled(folder, HEADER)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("absent.npy,ada,push,0,1", "absent.npy: no such file"),
        ("a.npy,ada,push,2,1", "before start_s"),
        ("a.npy,ada,push,2,", "lacks"),
        ("a.npy,ada,push,0:02,0:03", "not a number"),
        ("../a.npy,ada,push,0,1", "outside"),
        ("a.npy,bo,push,0,1", "one person"),
        (",ada,push,0,1", "no file"),
    ],
)
def test_a_wrong_row_is_named_by_its_line(folder, row, message):
    with pytest.raises(RadargestError, match=rf"labels\.csv: line 4.*{message}"):
        labelled(folder, f"{HEADER}a.npy,ada,push,0,1\n\n{row}\n")


@given(st.lists(st.sampled_from(["a.npy,", "take,", "ada,push,", "1,", "2\n", "nan", *',"\n\0/.']), max_size=12))
def test_any_labels_are_refused_or_sound(folder, pieces):
    with suppress(RadargestError):
        clips = labelled(folder, HEADER + "".join(pieces))
        assert len(clips) == 4
        assert all(label.start_s <= label.end_s for clip in clips for label in clip.labels)


def test_a_notice_is_given_once_for_the_dataset(folder, caplog):
    for clip in labelled(folder, HEADER + "a.npy,ada,push,50,51\n"):
        pickle.loads(pickle.dumps(clip)).load()  # as a worker process gets it
    assert caplog.text.count("taken as infineon-gesture") == 1
    assert "label at 50.00 s" in caplog.text


def test_the_fingerprint_follows_the_file_and_its_settings(folder):
    def fingerprint(**options):
        return labelled(folder, HEADER, **options)[0].fingerprint

    seen = [fingerprint(), fingerprint(rotate=90), fingerprint(mirror=True), fingerprint(radar="stadelmayer2021")]
    assert fingerprint() == seen[0]
    for period_s in (0.04, 0.05):
        write_radar(folder / "config.json", replace(GESTURE, frame_period_s=period_s))
        seen.append(fingerprint())
    (folder / "a_timestamp.csv").write_text("1\n2\n")
    seen.append(fingerprint())
    np.save(folder / "a.npy", np.zeros((3, *GESTURE.shape), np.uint16))
    assert len({*seen, fingerprint()}) == len(seen) + 1


@pytest.mark.parametrize(("preset", "dtype", "start_s"), [("dreamhat", "u2", 0), ("sun2020", "c8", 1.7e9)])
def test_written_frames_read_back(tmp_path, preset, dtype, start_s):
    radar = replace(PRESETS[preset], mounting=Mounting(90))
    samples = np.random.default_rng(0).integers(0, 4096, (50, *radar.shape)).astype(dtype)
    times_s, label = start_s + np.arange(50) * radar.frame_period_s, Label("push", start_s + 0.1, start_s + 1 / 3)
    with DatasetWriter(tmp_path / "new") as writer:
        path = writer.add("one", "ada", RawRecording(radar, times_s, samples), [label])
        writer.add("quiet", "bo", POINTS, [])
    one, quiet = open_dataset(tmp_path / "new")
    assert (one.labels, one.load().radar, quiet.person, quiet.labels) == ((label,), radar, "bo", ())
    assert np.array_equal(one.load().times_s, times_s)
    np.testing.assert_array_equal(np.load(path), samples, strict=True)


texts = st.text(st.sampled_from("ab1é=+-@'\",;./\\:%#\n "), min_size=1, max_size=8).map(str.strip).filter(bool)


@given(texts, texts, texts)
@example("labels", "=1+1", "'=x")
@example("../up", "@ada", "-")
@example("a_timestamp", "None", "nan")
def test_text_stays_text(tmp_path_factory, name, person, gesture):
    folder = tmp_path_factory.mktemp("text")
    with DatasetWriter(folder) as writer:
        path = writer.add(name, person, POINTS, [Label(gesture, 0, 0.1)])
    (clip,) = open_dataset(folder)
    assert (unquote(clip.name), clip.person, clip.labels[0].gesture) == (name + ".csv", person, gesture)
    assert path.parent == folder
    assert not {"=1+1", "@ada", "-"} & set((folder / "labels.csv").read_text(encoding="utf-8").split(","))


def test_the_writer_overwrites_nothing(tmp_path):
    with DatasetWriter(tmp_path) as writer:
        writer.add("a", "ada", POINTS, [])
        with pytest.raises(RadargestError, match="taken"):
            writer.add("A", "ada", POINTS, [])
    with pytest.raises(RadargestError, match="not empty"):
        DatasetWriter(tmp_path)


def test_an_interrupted_recording_is_not_left_as_background(tmp_path):
    class Interrupted:
        def __getitem__(self, frames):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), DatasetWriter(tmp_path) as writer:
        writer.add("a", "ada", POINTS, [])
        writer.add("b", "ada", RawRecording(GESTURE, np.zeros(1), Interrupted()), [])
    assert [clip.name for clip in open_dataset(tmp_path)] == ["a.csv"]


def test_letter_case_makes_no_new_person_or_gesture(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("time_s,x_m,y_m,velocity_m_s\n0,0,1,1\n")
    rows = [
        "file,person,gesture,start_s,end_s",
        ",,,s,s",
        "a.csv,Ada,Swipe Left,0,1",
        "a.csv,Ada,Wave,2,3",
        "b.csv,ada,wave,0,1",
    ]
    (tmp_path / "labels.csv").write_text("\n".join(["```csv", *rows, "```"]))
    found = [(clip.person, label.gesture) for clip in open_dataset(tmp_path) for label in clip.labels]
    assert found == [("Ada", "swipe_left"), ("Ada", "Wave"), ("Ada", "Wave")]
