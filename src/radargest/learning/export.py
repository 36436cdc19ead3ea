"""A model as one plain ONNX graph, for programs that do not have radargest.

The graph takes a frame's cloud, so it repeats `dsp.clouds` and `dsp.features` in ONNX's operators. That is several
times slower than the compiled kernels, which is why recognition does not use it. A test holds the two equal.
"""

import json
import math

import numpy as np
import onnx

from radargest.dsp.features import MAX_STEP_S, MIN_STEP_S, RECENT_S
from radargest.points import MAX_SPEED_M_S, MIN_RANGE_M, NEAR_M
from radargest.recognition import stream, trigger
from radargest.recognition.model import Model

_FRONT = """
<ir_version: 9, opset_import: ["": 17]>
front (float[points, 5] cloud, float[1] step_s, float[2] sees, float[2, 7] memory)
    => (float[1, {slots}, 16] of_points, float[1, 25] of_frames, float[2, 7] next_memory) {{
    padded = Concat<axis = 0>(cloud, padding)
    x, y, z, v, snr = Split<axis = 1>(padded)
    xyz = Concat<axis = 1>(x, y, z)
    r = ReduceL2<axes = [1]>(xyz)
    not_near = GreaterOrEqual(r, min_range)
    not_far = LessOrEqual(r, max_range)
    speed = Abs(v)
    not_fast = LessOrEqual(speed, max_speed)
    in_range = And(not_near, not_far)
    valid = And(in_range, not_fast)
    r_floor = Max(r, near)
    log_r = Log(r_floor)
    penalty = Mul(log_r, near_bias)
    prominence = Sub(snr, penalty)
    ranked = Where(valid, prominence, lowest)
    scores, order = TopK<axis = 0>(ranked, slots)
    xz = Concat<axis = 1>(x, z)
    xz_seen = Mul(xz, sees)
    sines = Div(xz_seen, r)
    polar = Concat<axis = 1>(r, v, sines, snr)
    cleaned = Where(valid, polar, zero)
    filled_flags = Greater(scores, lowest)
    filled = Cast<to = 1>(filled_flags)
    count = ReduceSum<keepdims = 0>(filled)
    present = Min(count, one)
    cycle = Max(count, one)
    repeat_float = Mod<fmod = 1>(slot_numbers, cycle)
    repeat = Cast<to = 7>(repeat_float)
    chosen = Gather(order, repeat)
    points = GatherND(cleaned, chosen)
    rs, vs, uw, snrs = Split<axis = 1>(points, point_columns)
    level = ReduceMax(snrs)

    sharpened = Mul(scores, sharpness)
    speeds = Abs(vs)
    capped = Min(speeds, brisk)
    briskness = Add(capped, slow)
    log_briskness = Log(briskness)
    log_weights = Sum(sharpened, log_briskness, log_briskness)
    weights = Softmax<axis = 0>(log_weights)
    phases = Mul(uw, pi)
    cosines = Cos(phases)
    phase_sines = Sin(phases)
    terms = Concat<axis = 1>(rs, vs, cosines, phase_sines)
    means = Gemm<transA = 1>(weights, terms)
    mean_r, mean_v, phasors = Split<axis = 1>(means, mean_columns)
    centre = Concat<axis = 1>(unit, mean_r, level, phasors)

    rates = Div(step_s, time_constants)
    fades = Exp(rates)
    past = Mul(memory, fades)
    bounded = Clip(level, min_level, max_level)
    exponents = Mul(bounded, level_gains)
    frame_weights = Exp(exponents)
    weighted = Mul(centre, frame_weights)
    added = Mul(weighted, present)
    next_memory = Add(past, added)
    trace = Mul(weighted, trace_share)
    anchored = Add(past, trace)
    sums = Concat<axis = 0>(anchored, centre)
    total, linear_sums, cos_sums, sin_sums = Split<axis = 1>(sums, sum_columns)
    linears = Div(linear_sums, total)
    cos_squares = Mul(cos_sums, cos_sums)
    sin_squares = Mul(sin_sums, sin_sums)
    squares = Add(cos_squares, sin_squares)
    lengths = Sqrt(squares)
    slopes = Div(sin_sums, cos_sums)
    turns = Atan(slopes)
    behind = Less(cos_sums, zero)
    turned = Add(turns, pi)
    angles = Where(behind, turned, turns)
    unwrapped = Div(angles, pi)
    {directions}
    anchors = Concat<axis = 1>(linears, directions)
    recent, lately, now = Split<axis = 0>(anchors)
    recent_r, recent_level, recent_uw = Split<axis = 1>(recent, anchor_columns)
    lately_r, lately_level, lately_uw = Split<axis = 1>(lately, anchor_columns)
    now_r, now_level, now_uw = Split<axis = 1>(now, anchor_columns)

    middle = Concat<axis = 1>(mean_r, mean_v, now_uw, level)
    rows = Concat<axis = 0>(points, middle)
    row_r, row_v, row_uw, row_snr = Split<axis = 1>(rows, point_columns)
    from_usual = Sub(row_r, usual_range)
    down = Sub(row_snr, level)
    recent_turn = Sub(row_uw, recent_uw)
    {recent_duw}
    recent_dr = Sub(row_r, recent_r)
    lately_turn = Sub(row_uw, lately_uw)
    {lately_duw}
    lately_dr = Sub(row_r, lately_r)
    across = Mul(lately_duw, row_r)
    depth = Sub(row_r, mean_r)
    plain = Concat<axis = 1>(ones, from_usual, row_v, row_v, down, row_uw, recent_duw, recent_dr, lately_duw, lately_dr,
                             across, depth)
    {described}
    shown = Mul(described, present)
    point_rows, centre_row = Split<axis = 0>(shown, row_counts)
    of_points = Unsqueeze(point_rows, first_axis)

    old_levels = Concat<axis = 1>(recent_level, lately_level)
    level_changes = Sub(level, old_levels)
    {changes}
    recent_lengths, lately_lengths, coherence = Split<axis = 0>(lengths)
    half_spread = Sub(one, coherence)
    spread = Mul(half_spread, two)
    fullness = Div(count, slot_count)
    extras = Concat<axis = 1>(fullness, changes, spread)
    shown_extras = Mul(extras, present)
    scaled_step = Mul(step_s, step_gain)
    step_feature = Sub(scaled_step, one)
    sensor = Concat<axis = 0>(step_feature, sees, not_raw)
    sensor_row = Unsqueeze(sensor, first_axis)
    of_frames = Concat<axis = 1>(centre_row, sensor_row, shown_extras)
}}
"""


def _wrap(out: str, sine: str) -> str:
    return (
        f"{out}_a = Div({sine}, two) {out}_b = Round({out}_a) {out}_c = Mul({out}_b, two) {out} = Sub({sine}, {out}_c)"
    )


def _squash(out: str, value: str) -> str:
    """gain x value / (softness x |value| + knee), with constants named after `out`."""
    return (
        f"{out}_a = Abs({value}) {out}_b = Mul({out}_a, {out}_softness) {out}_c = Add({out}_b, {out}_knees) "
        f"{out}_d = Div({value}, {out}_c) {out} = Mul({out}_d, {out}_gains)"
    )


def to_plain_onnx(model: Model) -> bytes:
    model.require_stream("export")
    view, slots = model.view, model.view.slots
    knees = np.array([0, 0.5, 1.5, 0.2, 15, 0, 0, 0.3, 0.3, 0.15, 0, 0, 0.3, 0.25, 0.25, 0.15])
    floats = {
        **{
            "zero": 0,
            "not_raw": [0],
            "one": 1,
            "two": 2,
            "pi": math.pi,
            "unit": [[1]],
            "ones": np.ones((slots + 1, 1)),
            "lowest": -1e30,
        },
        **{"min_range": MIN_RANGE_M, "max_range": view.max_range_m, "max_speed": MAX_SPEED_M_S, "near": NEAR_M},
        **{
            "near_bias": view.near_bias_db / math.log(10),
            "sharpness": 0.2,
            "brisk": 1.2,
            "slow": 0.2,
            "usual_range": 0.4,
            "step_gain": 20,
        },
        **{"padding": np.zeros((slots, 5)), "slot_numbers": np.arange(slots), "slot_count": [[slots]]},
        **{"time_constants": [[-RECENT_S], [-view.memory_s]], "level_gains": [[0], [0.05]], "trace_share": 1e-3},
        **{"min_level": -300, "max_level": 300, "changes_softness": 1, "changes_knees": [10, 15], "changes_gains": 2},
        "described_softness": knees > 0,
        "described_knees": np.where(knees > 0, knees, 1),
        "described_gains": [1, 2, 2, 1, 2, 1.5, 1.5, *[2] * 9],
    }
    integers = {
        **{"slots": [slots], "first_axis": [0], "row_counts": [slots, 1], "point_columns": [1, 1, 2, 1]},
        **{"mean_columns": [1, 1, 4], "sum_columns": [1, 2, 2, 2], "anchor_columns": [1, 1, 2]},
    }
    front = onnx.parser.parse_model(
        _FRONT.format(
            slots=slots,
            directions=_wrap("directions", "unwrapped"),
            recent_duw=_wrap("recent_duw", "recent_turn"),
            lately_duw=_wrap("lately_duw", "lately_turn"),
            described=_squash("described", "plain"),
            changes=_squash("changes", "level_changes"),
        )
    )
    for constants, dtype in (floats, np.float32), (integers, np.int64):
        front.graph.initializer.extend(
            onnx.numpy_helper.from_array(np.array(v, dtype), k) for k, v in constants.items()
        )
    network = onnx.load_from_string(model.network)
    network = onnx.compose.add_prefix(network, "network_", rename_inputs=False, rename_outputs=False)
    whole = onnx.compose.merge_models(
        front, network, [("of_points",) * 2, ("of_frames",) * 2], producer_name="radargest"
    )
    timing = {"min_step_s": MIN_STEP_S, "max_step_s": MAX_STEP_S, "silence_s": stream.SILENCE_S}
    firing = {"evidence_s": trigger.EVIDENCE_S, "release": trigger.RELEASE, "quiet_s": trigger.QUIET_S}
    onnx.helper.set_model_props(whole, {"radargest": json.dumps(model.describe() | timing | firing)})
    return bytes(whole.SerializeToString())
