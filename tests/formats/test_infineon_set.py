"""Infineon's gesture dataset, as small files of its layouts."""

import os
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from infineon_files import archive, npz
from scenes import scene

import radargest
from radargest.errors import RadargestError
from radargest.formats import read, zipped
from radargest.formats.dataset import infineon_set, open_dataset
from radargest.learning.evaluation import evaluate

IDS = {"push": 1, "swipe_left": 2, "swipe_up": 6}
PERIOD_S = 0.0300446
NOISE = np.random.default_rng(0).integers(0, 4096, (24, 2, 3, 32, 64)).astype(np.float32)
QUIET = np.zeros((24, 2), np.int32)


@pytest.fixture(scope="module")
def takes():
    """Inputs, targets whose markers start 8 frames after the stroke, and the true labels."""
    sessions = [scene([gesture], seed=seed) for seed, gesture in enumerate(IDS)]
    inputs = np.array(
        [session.recording.samples[:][np.minimum(range(100), len(session.recording) - 1)] for session in sessions]
    )
    labels, targets = [session.labels[0] for session in sessions], np.zeros((3, 100), np.int32)
    for row, label in zip(targets, labels, strict=True):
        row[round(label.end_s / PERIOD_S) + 8 :][:10] = IDS[label.gesture]
    return inputs.astype(np.float32), targets, labels


@pytest.fixture
def bytes_read(monkeypatch):
    sizes, read_file = [], zipped.Stream.read
    monkeypatch.setattr(zipped.Stream, "read", lambda *args: sizes.append(len(data := read_file(*args))) or data)
    return sizes


def assert_near(clips, labels):
    for clip, truth in zip(clips, labels, strict=True):
        [(gesture, *bounds_s)] = clip.labels
        assert gesture == truth.gesture
        assert bounds_s == pytest.approx(truth[1:], abs=0.3)


def test_the_download_is_labelled_from_its_motion_and_scored(tmp_path, takes):
    inputs, targets, labels = takes
    members = {
        "fulldataset/user2_e1_fast.npz": npz(inputs=inputs[:2], targets=targets[:2]),
        "fulldataset/user3_e1.npz": npz(targets=targets[2:], inputs=inputs[2:]),
        "__MACOSX/fulldataset/._user3_e1.npz": b"",
    }
    clips = open_dataset(archive(tmp_path / "radar_dataset.zip", members))
    assert [clip.name for clip in clips] == ["user2_e1_fast/0000", "user2_e1_fast/0001", "user3_e1/0000"]
    assert [clip.person for clip in clips] == ["user2", "user2", "user3"]
    assert_near(clips, labels)
    assert np.array_equal(pickle.loads(pickle.dumps(clips[1])).load().samples[:], inputs[1])
    assert evaluate(clips, radargest.load_model()).f1 == 1


def test_bare_arrays_are_labelled_by_their_names(tmp_path, takes):
    inputs, _, labels = takes
    names = ["Push_e1_u1_s1.npy", "SwipeLeft_slow_e2_p10_7.npy", "SwipeUp_e1_p2_sample3.NPY"]
    for name, frames in zip(names, inputs, strict=True):
        with (tmp_path / name).open("wb") as file:
            np.save(file, frames)
    clips = open_dataset(tmp_path, rotate=90)
    assert [clip.person for clip in clips] == ["user1", "user10", "user2"]
    assert_near(clips, labels)
    assert clips[0].load().radar.mounting.rotate_deg == 90
    zipped_clips = open_dataset(archive(tmp_path / "a.zip", {"data/" + names[0]: (tmp_path / names[0]).read_bytes()}))
    assert_near(zipped_clips, labels[:1])
    assert np.array_equal(zipped_clips[0].load().samples[:], inputs[0])


def test_the_real_push_spans_the_hands_way_in(shared):
    [clip] = open_dataset(shared / "data/infineon-push")
    [(gesture, *bounds_s)] = clip.labels
    assert (gesture, np.array(bounds_s) / PERIOD_S) == ("push", pytest.approx([14, 26], abs=2.5))


@pytest.mark.parametrize("inner", [np.savez, np.savez_compressed])
def test_a_large_set_is_read_once_to_open_and_about_once_to_load(tmp_path, monkeypatch, bytes_read, inner):
    monkeypatch.setattr(infineon_set, "_SLOW_BYTES", 0)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    path = archive(tmp_path / "a.zip", {"user1_e1.npz": npz(inner, inputs=NOISE, targets=QUIET + 2)})

    def passes():
        count = sum(bytes_read) / path.stat().st_size
        bytes_read.clear()
        return count

    clips = open_dataset(path)
    assert passes() == pytest.approx(1, abs=0.01)
    assert (open_dataset(path), passes()) == (clips, 0)
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(lambda clip: clip.load().samples[:], clips)), NOISE)
    assert passes() < 2.2
    assert np.array_equal([clip.load().samples[:] for clip in clips[::-1]], NOISE[::-1])
    assert passes() < 1.2

    os.utime(path, ns=(0, 0))
    assert open_dataset(path)[0].fingerprint != clips[0].fingerprint
    assert passes() > 0.99


@given(st.lists(st.tuples(st.integers(0, 120_000), st.integers(0, 50_000)), max_size=8))
def test_reads_in_any_order_give_the_right_bytes(tmp_path, reads):
    data = NOISE.tobytes()[:100_000]
    path = archive(tmp_path / "a.zip", {"first": b"x", "second": data})
    seekable = zipped.Seekable(zipped.Stream(path).enter(zipped.entries(path)[1]))
    assert [seekable.read(at, size) for at, size in reads] == [data[at : at + size] for at, size in reads]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_file_reads_as_its_recordings_in_turn_and_cut_short_as_its_whole_frames(tmp_path, caplog, save):
    content = npz(save, inputs=NOISE[:3], targets=QUIET[:3])
    (tmp_path / "a.NPZ").write_bytes(content)
    recording = read(tmp_path / "a.NPZ")
    assert recording.times_s == pytest.approx([0, PERIOD_S, 10, 10 + PERIOD_S, 20, 20 + PERIOD_S])
    assert np.array_equal([frame.data for frame in recording], np.concatenate(NOISE[:3]))
    (tmp_path / "a.NPZ").write_bytes(content[: len(content) * 3 // 5])
    assert np.array_equal(read(tmp_path / "a.NPZ").samples[:], np.concatenate(NOISE)[:3])
    assert "3 whole frames of 6" in caplog.text


def test_a_second_copy_is_left_out(tmp_path, caplog):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/user1_e1.npz").write_bytes(npz(inputs=NOISE[:1], targets=QUIET[:1]))
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    assert len(open_dataset(tmp_path)) == 1
    assert "second copy" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (npz(inputs=NOISE[:1]), "no targets"),
        (npz(frames=NOISE[:1]), "no array named inputs"),
        (npz(inputs=NOISE[:1], targets=QUIET[:1] + 4), "label 4"),
        (npz(inputs=NOISE[:1, :, :2], targets=QUIET[:1]), r"\[2, 32, 64\].*\[3, 32, 64\]"),
        (npz(inputs=np.array([{}])), "type object"),
        (npz(inputs=NOISE[:2], targets=QUIET[:2])[:60_000], "download it again"),
        (npz(inputs=NOISE[:1], targets=QUIET[:1]).replace(NOISE[0, 0, 0, 0].tobytes(), bytes(256)), "damaged"),
    ],
    ids=range(7),
)
def test_a_fault_is_named(tmp_path, content, message):
    (tmp_path / "user1_e1.npz").write_bytes(content)
    with pytest.raises(RadargestError, match=rf"user1_e1\.npz: .*{message}"):
        open_dataset(tmp_path)
