"""A person in a place, and the tracks that their movements are written to."""

import numpy as np

from radargest.points import Floats
from radargest.simulation.motion import Track, unit
from radargest.simulation.people import Person, facing_axes


class Hand:
    """One hand's tracks. `position_m` is the palm's, before the torso carries it along."""

    def __init__(self, side: int, shoulder_m: Floats, rest_m: Floats):
        self.side, self.shoulder_m, self.rest_m = side, shoulder_m, rest_m
        self.now_s = 0.0
        """When this hand is next free."""
        self.position_m = Track(rest_m)
        self.palm = Track(self.relaxed)
        """The way the palm faces."""
        self.bend = Track([0, 0, 0])
        """Added to the forearm's direction to give the fingers'."""
        self.fingers = Track([0, 0, 0])
        """How far the fingers are curled to point, pinched, and waving."""

    @property
    def relaxed(self) -> Floats:
        return np.array([-0.7 * self.side, 0, -0.7])

    def go(self, goal_m: Floats, duration_s: float, detour_m: Floats | float = 0, overlap: float = 0) -> None:
        """Move when next free. What comes after may begin `overlap` of the duration before this ends."""
        self.position_m.move(goal_m, self.now_s, duration_s, detour_m)
        self.now_s += duration_s * (1 - overlap)

    def pose(self, palm: Floats, bend: Floats | float, curl: float, duration_s: float) -> None:
        """Turn and shape the hand during the next move."""
        self.palm.move(palm, self.now_s, duration_s)
        self.bend.move(bend, self.now_s, duration_s)
        self.fingers.move([curl, 0, 0], self.now_s, duration_s)


class Actor:
    """A person placed at the sensor for one session."""

    def __init__(self, person: Person, rng: np.random.Generator):
        self.person, self.rng = person, rng
        self.sensor_axes = facing_axes(person.pitch_rad, *rng.normal(0, 0.08, 2))
        """As the person takes them to be."""
        aside = rng.uniform(-1, 1, 2) * (0.3, 0.75) * (rng.random() < 0.25 and person.stance != "over")
        self.board_axes = (
            facing_axes(person.pitch_rad + aside[0], aside[1]) @ facing_axes(person.pitch_rad).T @ self.sensor_axes
        )
        """As they are: someone who stands to one side still turns to the sensor."""
        self.aim_rad = rng.normal(0, 0.06 + 0.14 * person.sloppiness, 2)
        """How far right of and above the boresight this person gestures."""
        self.slant_rad = rng.normal(0, 0.04 + 0.1 * person.sloppiness)
        self.spot_m = person.distance_m * unit(np.array([*self.aim_rad, 1]) @ self.sensor_axes)

        reach_m = person.size * (rng.uniform(0.48, 0.7) if person.stance == "standing" else rng.uniform(0.4, 0.64))
        if person.stance == "over":
            drop_m = np.clip(rng.uniform(0.35, 0.65) - person.distance_m, -0.12, 0.7 * reach_m)
        else:
            drop_m = rng.uniform(0, 0.6) * reach_m
        across_m = person.side * rng.uniform(-0.05, 0.2)
        shoulder_m = self.spot_m + np.array([across_m, -np.sqrt(reach_m**2 - drop_m**2), drop_m])
        self.neck_m = shoulder_m - [person.side * 0.18 * person.size, 0, 0]
        self.torso_m = Track([0, 0, 0])
        self.hand, self.other_hand = (self._hand(side) for side in (person.side, -person.side))

    def _hand(self, side: int) -> Hand:
        size, rng = self.person.size, self.rng
        shoulder_m = self.neck_m + np.array([side * 0.18 * size, 0, 0])
        hanging, lap, waist, chest = (0.05, 0.05, -0.6), (-0.03, 0.25, -0.45), (-0.06, 0.2, -0.32), (-0.06, 0.2, -0.12)
        choices = (hanging, hanging, waist, chest) if self.person.stance == "standing" else (hanging, lap, lap, waist)
        rest_m = shoulder_m + size * np.array(choices[rng.integers(4)]) * [side, 1, 1] + rng.normal(0, 0.03, 3)
        return Hand(side, shoulder_m, self.clear_of_sensor(rest_m))

    def clear_of_sensor(self, place_m: Floats) -> Floats:
        """Hands do not rest, and things are not kept, in the air right before the sensor: move such a place aside."""
        right_m, up_m, beyond_m = self.sensor_axes @ (place_m - self.spot_m)
        clear_m = 0.25 + 0.25 * self.person.distance_m
        if np.hypot(right_m, up_m) > clear_m or (beyond_m > 0.2 and self.person.stance != "over"):
            return place_m
        moved_m: Floats = place_m - (up_m + np.sqrt(clear_m**2 - right_m**2)) * self.sensor_axes[1]
        return moved_m

    def vary(self, habit: float, low: float = 0, high: float = 1) -> float:
        """This performance's value between `low` and `high`, near the person's habit."""
        share = habit + self.rng.normal(0, 0.08 + 0.17 * self.person.sloppiness)
        return low + (high - low) * min(1.0, max(0.0, share))

    def scatter(self, size_m: float) -> Floats:
        return self.rng.normal(0, size_m, 3)
