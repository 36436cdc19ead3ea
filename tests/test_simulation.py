from dataclasses import replace

import numpy as np
import pytest
from scenes import INFINEON, careful, scene

import radargest
from radargest.dsp.encoder import PointEncoder
from radargest.simulation.actor import Actor
from radargest.simulation.body import Body, Reflectors
from radargest.simulation.echo import Echo
from radargest.simulation.everyday import ACTIVITIES
from radargest.simulation.gestures import GESTURES
from radargest.simulation.motion import Track
from radargest.simulation.people import STANCES, facing_axes, random_person
from radargest.simulation.performance import perform
from radargest.simulation.sensors import as_point_sensor, random_radar


def ball(start_m, velocity_m_s):
    """A mover whose first three reflectors, which would echo twice, are dark."""

    def mover(times_s):
        position_m = np.array(start_m) + times_s[:, None, None] * np.array(velocity_m_s)
        return Reflectors(position_m.repeat(4, axis=1), np.tile([0, 0, 0, 5.0], (len(times_s), 1)))

    return mover


def best_points(radar, mover, times_s, seed=0):
    echo = Echo(radar, np.array(times_s), [mover], facing_axes(0), np.random.default_rng(seed))
    return PointEncoder(radar, 1)(echo[:])[:, 0]


@pytest.mark.parametrize("seed", range(8))
def test_a_reflector_lands_in_its_cell_on_any_radar(seed):
    radar = random_radar(np.random.default_rng(seed))
    [point] = best_points(radar, ball([0, -0.5, 0], [0, 0.9, 0]), [0.0], seed)
    assert point[0] == pytest.approx(0.515, abs=0.025 + radar.range_bin_m / 2)  # boards have a bias in range
    assert point[1] == pytest.approx(-0.9, abs=radar.velocity_bin_m_s * 0.6)


def test_the_performers_right_is_minus_x_and_up_is_up():
    before, after = best_points(INFINEON, ball([-0.2, -0.7, -0.1], [0.4, 0.3, 0.2]), [0.0, 1.0])
    assert after[2] - before[2] < -0.4
    assert after[3] - before[3] > 0.15


def test_fast_motion_aliases():
    radar = replace(INFINEON, chirp_period_s=1e-3)
    [point] = best_points(radar, ball([0, -0.5, 0], [0, 1.8, 0]), [0.0])
    assert point[1] == pytest.approx(2 * radar.max_speed_m_s - 1.8, abs=radar.velocity_bin_m_s)


def test_a_move_has_the_minimum_jerk_peak_speed():
    track = Track([0.0])
    track.move([0.4], 1, 0.5)
    times_s = np.arange(0, 2, 0.005)
    assert track(times_s)[[0, -1], 0] == pytest.approx([0, 0.4])
    assert np.diff(track(times_s)[:, 0]).max() / 0.005 == pytest.approx(1.875 * 0.4 / 0.5, rel=0.01)


@pytest.mark.parametrize("stance", STANCES)
@pytest.mark.parametrize(
    ("name", "axis", "sign"),
    [
        ("swipe_right", 0, 1),
        ("swipe_left", 0, -1),
        ("swipe_up", 1, 1),
        ("swipe_down", 1, -1),
        ("push", 2, -1),
        ("pull", 2, 1),
    ],
)
def test_a_label_spans_a_stroke_that_goes_its_way(stance, name, axis, sign):
    moves_m = []
    for seed in range(9):
        actor = Actor(careful(seed, stance=stance), np.random.default_rng(seed))
        _, start_s, end_s = perform(actor, name)
        start_m, end_m = actor.hand.position_m(np.array([start_s, end_s]))
        moves_m.append(actor.sensor_axes @ (end_m - start_m))
    typical_m = np.median(moves_m, axis=0)
    assert np.abs(typical_m).argmax() == axis
    assert sign * typical_m[axis] > 0.15


@pytest.mark.parametrize("seed", range(6))
def test_no_part_of_the_body_jumps(seed):
    rng = np.random.default_rng(seed)
    actor = Actor(random_person(rng), rng)
    for activity in ACTIVITIES:
        activity(actor, actor.hand)
    for name in GESTURES:
        perform(actor, name)
    position_m = Body(actor, rng)(np.arange(0, actor.hand.now_s, 0.01)).position_m
    assert np.linalg.norm(np.diff(position_m, axis=0), axis=-1).max() / 0.01 < 9


def test_a_seed_gives_the_same_frames_however_they_are_sliced():
    first, again, other = (radargest.simulate(["push"], seed=seed).recording.samples for seed in (1, 1, 2))
    assert np.abs(first[:40][30:].astype(int) - again[30:40]).max() <= 1
    assert np.abs(first[:5].astype(int) - other[:5]).max() > 100
    assert first[:5].dtype == np.uint16


def test_a_close_strong_echo_clips_at_twelve_bits():
    def plate(times_s):
        position_m, amplitude = ball([0, -0.1, 0], [0, 0, 0])(times_s)
        return Reflectors(position_m, 100 * amplitude)

    samples = Echo(INFINEON, np.zeros(1), [plate], facing_axes(0), np.random.default_rng(0))[:]
    assert (samples.min(), samples.max()) == (0, 4095)


def test_levels_match_the_real_push(shared):
    """The hand's strength on its way in, over many simulated boards and people."""

    def strength_db(samples):
        best = PointEncoder(INFINEON, 1)(samples)[:, 0]
        return best[(best[:, 1] < -0.5) & (best[:, 0] < 0.4), 4]

    real_db = np.median(strength_db(np.load(shared / "data/infineon-push/Push_e1_u1_s1.npy")))
    pushes = [scene(["push"], seed=seed, distance_m=0.13).recording.samples[:] for seed in range(60)]
    low_db, high_db = np.percentile([np.median(seen) for push in pushes if len(seen := strength_db(push))], [25, 75])
    assert low_db < real_db < high_db


def test_point_sensors():
    raw = scene().recording
    tracked = as_point_sensor(raw, np.random.default_rng(0), tracker=True)
    flat = as_point_sensor(raw, np.random.default_rng(0), has_z=False)
    assert np.diff(tracked.offsets).max() == 1
    assert np.diff(flat.offsets).max() > 3
    assert not flat.cloud[:, 2].any()
    assert flat.radar.sees == (True, False)


def test_an_unknown_gesture_is_named():
    with pytest.raises(radargest.RadargestError, match=r"'wave'.*swipe_left"):
        radargest.simulate(["wave"])


def test_transmitters_that_take_turns_and_reversed_antennas_give_the_same_direction():
    turns = replace(INFINEON, antenna_delays_s=(0, 150e-6, 0), antenna_signs=(-1, 1, 1))
    plain, other = (best_points(radar, ball([0.1, -0.5, 0.1], [0, 2, 0]), [0.0]) for radar in (INFINEON, turns))
    np.testing.assert_allclose(other[:, :4], plain[:, :4], atol=0.04)
