"""What `radargest listen` costs while it replays a raw file at its own pace. Linux only.

Options that this script does not know go to listen, as in: python benchmarks/listen.py --mqtt 127.0.0.1:1883
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import report

# isort: split
import numpy as np

import radargest

RADAR = "infineon-gesture"
FIVE = ["push", "swipe_left", "swipe_right", "swipe_up", "swipe_down"]


def usage(pid):
    """CPU seconds of all the process's threads, and its resident megabytes."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    user, system, pages = int(fields[11]), int(fields[12]), int(fields[21])
    return (user + system) / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--seconds", type=float, default=60)
    arguments, options = parser.parse_known_args()
    radar = radargest.PRESETS[RADAR]
    scene = radargest.simulate(FIVE, radar=radar).recording.samples[:]
    frames = round((arguments.seconds + 10) / radar.frame_period_s)

    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "scene.npy"), np.resize(scene, (frames, *radar.shape)))
        command = [sys.executable, "-m", "radargest", "listen", path, "--radar", RADAR, *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as listen:
            while not (line := listen.stderr.readline()).startswith("Listening"):
                if not line:
                    sys.exit("listen did not start")
                print(line, end="", file=sys.stderr)
            start_s, (ready_s, _) = time.monotonic(), usage(listen.pid)
            time.sleep(arguments.seconds)
            wall_s, (total_s, megabytes) = time.monotonic() - start_s, usage(listen.pid)
            listen.terminate()
            events, notices = listen.communicate()

    print(notices, end="", file=sys.stderr)
    share = f"{100 * (total_s - ready_s) / wall_s:.2f} % of one core ({len(events.splitlines())} events)"
    report(f"listen, {1 / radar.frame_period_s:.0f} frames/s for {wall_s:.0f} s", share, "under 2 %")
    report("start-up", f"{ready_s:.2f} s of CPU")
    report("resident memory, with the mapped file", f"{megabytes:.0f} MB")


if __name__ == "__main__":
    main()
