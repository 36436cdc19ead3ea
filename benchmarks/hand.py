"""Accuracy of the hand model, on real recordings and on simulated people."""

import common
import scenarios

import radargest
from radargest.learning.scoring import score
from radargest.simulation.gestures import DEFAULT_GESTURES, GESTURES

if __name__ == "__main__":
    options = common.arguments(__doc__)
    model = radargest.load_model(options.model)

    if options.data.is_dir():
        events = radargest.detect(radargest.read(options.data / common.PUSH), model, gestures="all")
        found = ", ".join(f"{event.gesture} {event.confidence:.2f}" for event in events)
        common.report("real: the Infineon push", found, "one push, 0.9")
        real = scenarios.ti_hand_score(options.data, model)
        common.report("real: ti-hand left, right and push, odd files", common.f1(real), "97 %")
        for name, counts in real.per_gesture.items():
            if counts.labels:
                common.report(f"  {name}", common.f1(counts))
    else:
        print(f"no real recordings in {options.data}")

    [trials] = scenarios.simulated([model], [*GESTURES] * 2, 200)
    twelve = score(trials, list(GESTURES))
    common.report("simulated: twelve gestures, 200 people", common.f1(twelve), "97 %")
    for name, counts in [*twelve.per_person.items(), *twelve.per_gesture.items()]:
        common.report(f"  {name}", common.f1(counts))
    for preset in radargest.PRESETS:
        [trials] = scenarios.simulated([model], DEFAULT_GESTURES * 2, 200, preset=preset)
        five = score(trials, DEFAULT_GESTURES)
        common.report(f"simulated: default gestures, {preset}", common.f1(five), "95 %")
        delay = f"median {1000 * five.delay_median_s:.0f} ms, 90 % by {1000 * five.delay_p90_s:.0f} ms"
        common.report("  end of stroke to event", delay, "median 75 ms")
    common.report("simulated: everyday motion", common.false_events(*scenarios.everyday([model], 20)), "under 0.5")
