"""What the benchmarks share. Import this first: it keeps every library to one thread."""

import argparse
import logging
import os
from pathlib import Path

for _variable in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS":
    os.environ[_variable] = "1"
logging.getLogger("radargest").setLevel(logging.ERROR)

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
PUSH = Path("infineon-push/Push_e1_u1_s1.npy")


def arguments(description, model="hand"):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--model", default=model)
    parser.add_argument("--data", type=Path, default=DATA, help="holds infineon-push, ti-hand and mhomeges")
    return parser.parse_args()


def report(what, measured, target=""):
    print(f"{what:<62} {measured:<52} {target and 'target ' + target}", flush=True)


def f1(score):
    detail = f"P {100 * score.precision:.1f}, R {100 * score.recall:.1f}; {score.labels} gestures"
    return f"F1 {100 * score.f1:.1f} % ({detail})"


def false_events(score):
    return f"{score.false} false in {60 * score.hours:.0f} min, {score.false_per_hour:.2f} an hour"
