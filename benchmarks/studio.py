"""The studio in headless Chromium: frame to screen, a frozen tab, and an hour-long recording.

Needs Linux, Chromium on PATH, and 1.5 GB in the temporary folder.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import report  # isort: skip
import numpy as np
from playwright.sync_api import sync_playwright

import radargest
from radargest.formats.dataset import DatasetWriter
from radargest.recording import Label, RawRecording
from radargest.simulation.gestures import DEFAULT_GESTURES

WATCH_S = 12
SCREEN = {"width": 1360, "height": 860}

# The page asks for more once it has drawn. What it drew is on the screen when the next animation frame begins.
PROBE = """
window.seen = [];
window.WebSocket = class extends WebSocket {
  waiting = [];
  constructor(url) {
    super(url);
    this.addEventListener("message", ({ data }) => {
      const { ticks, came_s } = JSON.parse(data);
      this.waiting.push(...ticks.map(({ step }) => came_s - (ticks.at(-1).step[0] - step[0])));
    });
  }
  send(text) {
    super.send(text);
    const drawn = this.waiting.splice(0);
    if (drawn.length) requestAnimationFrame(() => seen.push(drawn.map((came_s) => Date.now() - 1000 * came_s)));
  }
};
"""

OPEN = """async () => {
  const start = performance.now();
  const after = async (done) => {
    while (!done()) await new Promise(requestAnimationFrame);
    return (performance.now() - start) / 1000;
  };
  const fetched = (part) => performance.getEntriesByType("resource").some(({ name }) => name.includes(part));
  performance.setResourceTimingBufferSize(10000);
  location.hash = "review/hour.npy";
  return [
    await after(() => fetched("review/image") && fetched("review/track") && document.querySelector(".label")),
    await after(() => document.querySelector("#score dl")),
  ];
}"""

SCRUB = """async ([from, to]) => {
  performance.clearResourceTimings();
  const [scrub, start] = [document.getElementById("scrub"), performance.now()];
  let moves = 0;
  for (let share = 0; share < 1; share = (performance.now() - start) / 4000, moves++) {
    scrub.value = from + share * (to - from);
    scrub.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
  }
  const maps = performance.getEntriesByType("resource").filter(({ name }) => name.includes("review/image"));
  return [moves / 4, maps.map(({ duration }) => duration)];
}"""


class Repeated:
    def __init__(self, samples):
        self._samples = samples

    def __getitem__(self, frames):
        return self._samples[np.arange(frames.start, frames.stop) % len(self._samples)]


def write_hour(folder):
    """One simulated stretch over and over, with its labels."""
    session = radargest.simulate(DEFAULT_GESTURES * 2, seed=1)
    radar, span_s = session.recording.radar, session.recording.duration_s
    times_s = np.arange(round(3600 / radar.frame_period_s)) * radar.frame_period_s
    shifts_s = np.arange(0, 3600 - span_s, span_s)
    labels = [Label(name, start + shift, end + shift) for shift in shifts_s for name, start, end in session.labels]
    DatasetWriter(folder).add(
        "hour", "sim", RawRecording(radar, times_s, Repeated(session.recording.samples[:])), labels
    )
    return f"{len(times_s):,} frames, {len(labels):,} labels"


def cpu_s(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def open_tab(browser, url):
    page = browser.new_page(viewport=SCREEN)
    page.add_init_script(PROBE)
    page.goto(url)
    page.locator("#events li").first.wait_for(timeout=120_000)
    return page


def watch(page, server, title):
    page.evaluate("seen.length = 0")
    start_s, used_s = time.monotonic(), cpu_s(server)
    time.sleep(WATCH_S)
    draws = page.evaluate("seen")
    span_s, delays_ms = time.monotonic() - start_s, np.concatenate(draws)
    median, most = np.percentile(delays_ms, [50, 95])
    report(f"{title}: drawn", f"{len(delays_ms) / span_s:.1f} frames/s in {len(draws) / span_s:.1f} redraws/s", "33")
    report(f"{title}: frame to screen", f"median {median:.0f} ms, 95 % within {most:.0f} ms", "100 ms")
    share = (cpu_s(server) - used_s) / span_s
    report(f"{title}: server", f"{100 * share:.0f} % of a core; {page.inner_text('#health')}")


def measure(browser, server, url):
    page = open_tab(browser, url)
    watch(page, server, "One tab")

    frozen = open_tab(browser, url)
    debugger = frozen.context.new_cdp_session(frozen)
    debugger.send("Debugger.enable")
    debugger.send("Debugger.pause")
    watch(page, server, "Beside a frozen tab")
    frozen.close()

    used_s = cpu_s(server)
    shown_s, scored_s = page.evaluate(OPEN)
    report("An hour: labels, map and track shown", f"{shown_s:.2f} s", "3 s")
    report("An hour: events and score shown", f"{scored_s:.2f} s; {cpu_s(server) - used_s:.2f} s of the server's CPU")
    for title, span_s in ("10 s", [1800, 1810]), ("the hour", [0, 3600]):
        moves, delays_ms = page.evaluate(SCRUB, span_s)
        maps = f"{len(delays_ms) / 4:.0f} maps/s, each in a median {np.median(delays_ms):.0f} ms"
        report(f"Scrubbing across {title} in 4 s", f"{moves:.0f} redraws/s, {maps}")


def main():
    command = [sys.executable, "-m", "radargest", "studio", "--port", "0", "--no-browser"]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report("The recording", write_hour(folder))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().split()[-1]
                report("Start-up, until the link is printed", f"{cpu_s(server):.1f} s of CPU")
                measure(browser, server, url)
            finally:
                server.terminate()
    report("Load average", f"{os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
