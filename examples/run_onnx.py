"""Recognise gestures in a point CSV with ONNX Runtime alone: no radargest.

radargest export --out hand.onnx
python examples/run_onnx.py hand.onnx points.csv
"""

import json
import sys

import numpy as np
import onnxruntime

session = onnxruntime.InferenceSession(sys.argv[1])
facts = json.loads(session.get_modelmeta().custom_metadata_map["radargest"])

table = np.genfromtxt(sys.argv[2], delimiter=",", names=True)
names = "x_m", "y_m", "z_m", "velocity_m_s", "snr_db"
rows = np.column_stack([table[name] if name in table.dtype.names else 0 * table["y_m"] for name in names])
times_s, firsts = np.unique(table["time_s"], return_index=True)
period_s = np.median(np.diff(times_s))
numbers = np.r_[0, np.round(np.diff(times_s) / period_s).cumsum()].astype(int)
clouds = dict(zip(numbers, np.split(np.nan_to_num(rows).astype(np.float32), firsts[1:]), strict=True))

inputs = {i.name: np.zeros(i.shape, np.float32) for i in session.get_inputs() if i.name in ("memory", "h", "c")}
inputs["sees"] = np.float32([np.nan_to_num(rows[:, axis]).any() for axis in (0, 2)])
silence, nothing = round(facts["silence_s"] / period_s), np.zeros((0, 5), np.float32)
last, step_s, firing = nothing, 0.0, None
for number in range(-silence, numbers[-1] + silence):  # a stream begins and ends with empty frames
    cloud, step_s = clouds.get(number, nothing), step_s + period_s
    if step_s < facts["min_step_s"] or (len(cloud) and step_s < 0.1 and np.array_equal(cloud, last)):
        continue  # too soon, or a logger's repeat
    inputs |= {"cloud": cloud, "step_s": np.float32([min(step_s, facts["max_step_s"])])}
    outputs = session.run(["probabilities", "next_memory", "next_h", "next_c"], inputs)
    probabilities, inputs["memory"], inputs["h"], inputs["c"] = outputs[0][0, 1:], *outputs[1:]
    last, step_s = cloud, 0.0

    best = probabilities.argmax()
    gesture = facts["gestures"][best]
    if firing is not None and probabilities[firing] < facts["release"]:
        firing = None
    if firing != best and probabilities[best] >= 0.9:  # the simplest trigger; docs/recognising.md has radargest's
        firing = best
        if gesture["reported"] and all(inputs["sees"] >= [gesture["needs_azimuth"], gesture["needs_elevation"]]):
            print(f"{times_s[0] + number * period_s:.2f} {gesture['name']} {probabilities[best]:.2f}")
