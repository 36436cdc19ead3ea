from dataclasses import replace

import numpy as np
import pytest
from scenes import FIVE, INFINEON, careful, names, scene

import radargest
from radargest import RadargestError, load_model
from radargest.formats.dataset import Clip
from radargest.learning import curriculum
from radargest.learning.augment import Variation
from radargest.learning.evaluation import evaluate, hold_out
from radargest.learning.splicing import Source, Splicer
from radargest.learning.takes import Take, cached, encode
from radargest.learning.teaching import teach
from radargest.learning.training import Run, train, train_hand
from radargest.recording import Label
from radargest.simulation.gestures import GESTURES, Gesture

VIEW = load_model().view
KNOCK = ((0, 0, 1), (0, 0, 0)), ((0, 0, 0), (0, 0, 1))
KNOWN = GESTURES | {"knock": Gesture(KNOCK * 3, (0.12, 0.16), (1.2, 1.5), "place"), "next": GESTURES["swipe_right"]}


def clip(script, seed, person=None, split=None):
    session = radargest.simulate(script, person=careful(person or seed), seed=seed, everyday=0.1, known=KNOWN)
    return Clip(
        f"clip{seed}", f"p{person or seed}", session.labels, lambda: session.recording, repr((script, seed)), split
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


def test_training_from_the_bundled_weights_learns_a_datasets_gestures(folder):
    clips = [clip(["knock", "next"] * 5, seed) for seed in range(1, 6)]
    training, tested = hold_out(clips)
    model = train(training, load_model(), Run(folder=folder, updates=240))
    assert model.names == ("knock", "next")
    assert evaluate(tested, model).f1 >= 0.85


def test_training_from_simulation_alone_is_seeded(tmp_path):
    first, again = (train_hand(Run(folder=tmp_path / name, updates=8)) for name in "ab")
    assert first.names == tuple(GESTURES)
    assert first.network == again.network != load_model().network


def test_an_interrupted_run_resumes(tmp_path, caplog):
    clips, totals = [clip(["push"] * 3, 1)], []

    def progress(items, total, title):
        totals.extend([total] * (title == "Training"))
        for done, item in enumerate(items):
            if done == 21 and len(totals) == 1:
                raise KeyboardInterrupt
            yield item

    run = Run(folder=tmp_path, updates=8 * 23, progress=progress)
    with pytest.raises(KeyboardInterrupt):
        train(clips, load_model(), run)
    assert evaluate(clips, train(clips, load_model(), run)).recall == 1
    assert totals == [23, 3]
    assert "resuming" in caplog.text


def test_teaching_adds_a_gesture_keeps_the_rest_and_survives_more_teaching(folder, caplog):
    run = Run(folder=folder, updates=400)
    model, [outlook] = teach([clip(["knock"] * 5, 1)], load_model(), run)
    assert (outlook.gesture, outlook.examples) == ("knock", 5)
    assert outlook.recognised > 0.5
    tested = [clip([*FIVE, "knock", "knock", "knock"], seed, person=1) for seed in (2, 3)]
    assert evaluate(tested, model).f1 > 0.85

    again, [outlook] = teach([clip(["next"] * 5, 4)], model, replace(run, updates=100))
    assert outlook.too_close_to == "swipe_right"
    assert "next is too close to swipe_right" in caplog.text
    assert evaluate(tested, again, ["knock"]).recall > 0.8


def test_teaching_a_known_name_adapts_and_reports_it(folder):
    model, _ = teach([clip(["circle_cw"] * 2, 1)], load_model(), Run(folder=folder, updates=32))
    assert model.names == load_model().names
    assert names(scene(["circle_cw", "push"]).recording, model=model) == ["circle_cw", "push"]


@pytest.mark.parametrize(
    ("labels", "message"),
    [((), "labels 0 gestures"), ((Label("push", 900, 901),), "nothing moves"), ((Label("all", 1, 2),), "'all'")],
)
def test_a_dataset_that_cannot_be_learnt_says_why(folder, labels, message):
    with pytest.raises(RadargestError, match=message):
        train([replace(clip(["push"], 1), labels=labels)], load_model(), Run(folder=folder, updates=8))


def named(name, person, gestures="a", split=None):
    return Clip(name, person, tuple(Label(gesture, 0, 1) for gesture in gestures), None, "", split)


def test_people_are_never_on_both_sides_of_a_split():
    clips = [named(f"{person}{index}", person, "a" * index) for person in "pqrst" for index in range(4)]
    training, tested = hold_out(clips)
    assert (len(training), len(tested), len({c.person for c in tested})) == (16, 4, 1)
    assert hold_out(clips, "none") == (clips, [])


def test_one_person_is_split_by_file_unless_a_gesture_would_be_lost(caplog):
    assert len(hold_out([named(str(index), "p") for index in range(5)])[1]) == 1
    assert "only one person" in caplog.text
    assert hold_out([named("1", "p", "a"), named("2", "p", "b")])[1] == []


def test_a_datasets_own_split_is_kept():
    clips = [named("1", "p", split="train"), named("2", "q", split="test"), named("3", "r", split="test")]
    assert hold_out(clips) == (clips[:1], clips[1:])


def test_the_cache_encodes_once_and_maps_from_disk(tmp_path):
    session, calls = scene(["push"]), []

    def make():
        calls.append(1)
        return [encode(session.recording, session.labels, "p", VIEW)]

    [first], [again] = (cached([("key", make)], tmp_path, lambda items, *_: items, "") for _ in range(2))
    assert len(calls) == 1
    assert not again.points.flags.writeable
    assert again.labels == first.labels
    assert again.labels[0].end_s == pytest.approx(session.labels[0].end_s + INFINEON.frame_period_s, abs=1e-3)


def test_spliced_targets_follow_the_end_of_the_stroke():
    points = np.zeros((60, VIEW.slots, 5), np.float16)
    points[20:30, :4] = [0.3, 1, 0, 0, 20]
    take = Take(points, np.full(60, 0.05, np.float32), (True, True), True, "", (Label("a", 1.05, 1.5),))
    source = Source([take], 1, Variation(thinning=0, fading=0), span_s=(30, 30), pause=0)
    block = Splicer([source], ["a"], VIEW).block(4, 600, np.random.default_rng(0))
    moving = block.of_frames[..., 0] > 0
    stops = np.argwhere(moving[:, :-1] & ~moving[:, 1:])
    stops = stops[stops[:, 1] < 570]
    assert len(stops) > 30
    assert all(block.target[stream, step + 3] == 1 for stream, step in stops)
    assert all(block.tolerated[stream, step + 19] == 0 for stream, step in stops)


@pytest.mark.parametrize("lesson", [curriculum.hand_life, curriculum.room_life])
def test_every_kind_of_simulated_take_is_finite(lesson):
    [(_, make)] = curriculum.jobs(lesson, 25, 0, replace(VIEW, max_range_m=4.5))
    takes = make()
    assert all(np.isfinite(take.points).all() and (take.steps_s > 0).all() for take in takes)
    seen = [take.seen(label) >= 2 for take in takes for label in take.labels]
    assert np.mean(seen) > 0.8
