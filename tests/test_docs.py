"""The manual's code runs, its commands exist, and its links lead somewhere."""

import itertools
import math
import re
import shlex
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import typer
from scenes import FIVE, scene

import radargest
from radargest.cli import app
from radargest.devices import Sensor
from radargest.formats import write_points
from radargest.formats.dataset import DatasetWriter
from radargest.simulation.sensors import as_point_sensor

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text(encoding="utf-8"), re.M | re.S)


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("radargest ")]


@pytest.fixture
def files(tmp_path, monkeypatch):
    """A folder with what the examples name."""
    monkeypatch.chdir(tmp_path)
    session = scene()
    np.save("take.npy", session.recording.samples[:])
    write_points("points.csv", as_point_sensor(session.recording, np.random.default_rng(1)))
    with DatasetWriter("my-gestures") as writer:
        writer.add("first", "me", session.recording, session.labels)
    shutil.copytree("my-gestures", "recordings")
    Path("examples").mkdir()
    Path("examples/slides.toml").write_text("max_age_s = 0.5\n")  # keys are pressed in tests/outputs


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python_blocks_run(page, files, monkeypatch):
    monkeypatch.setattr(radargest, "connect", partial(radargest.connect, speed=math.inf))
    monkeypatch.setattr(Sensor, "__iter__", lambda sensor: itertools.islice(iter(sensor.__next__, None), 1000))
    namespace = {}
    for block in blocks(page, "python"):
        exec(block, namespace)
    assert len(namespace) > 2


@pytest.mark.parametrize(
    "words",
    [words for page in ("README.md", "recognising.md") for words in commands(page) if words[0] != "listen"],
    ids=" ".join,
)
def test_first_commands_run(words, files, run):
    if words[0] == "record":
        words = [*words, "--speed", "inf"]
    else:
        shutil.copy("take.npy", "demo.npy")
    status, out, _ = run(*words)
    assert (status, bool(out)) == (0, True)
    assert words[0] != "detect" or FIVE[1] in out


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_every_command_has_the_options_shown(page):
    for name, *words in commands(page):
        with typer.main.get_command(app).commands[name].make_context(name, words) as context:
            assert not context.args


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text(encoding="utf-8")):
        target = PAGES[page].parent / (file or page)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings}
