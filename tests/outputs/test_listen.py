import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scenes import names, scene
from servers import PATIENCE_S, until

from radargest import Event, Frame, read
from radargest.cli import listen, main
from radargest.outputs.settings import PASSWORD_VARIABLE

THREE = ["swipe_right", "push", "swipe_left"]
UNHURRIED = "--speed", "inf", "--max-age", str(PATIENCE_S)


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    np.save(path := tmp_path_factory.mktemp("scene") / "three.npy", scene(THREE, seed=1).recording.samples[:])
    return str(path)


@pytest.fixture
def run(monkeypatch, capfd, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("radargest.outputs.dispatch.Dispatcher.__exit__", lambda self, *_: self.close(PATIENCE_S))

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["radargest", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capfd.readouterr()

    return run


@contextmanager
def running(*words, stdout=subprocess.DEVNULL):
    command = [sys.executable, "-m", "radargest", "listen", *words]
    with subprocess.Popen(command, stdout=stdout, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("style", [["--json"], []])
def test_it_prints_what_detect_does(run, three, style):
    status, out, _ = run("listen", three, "--speed", "inf", *style)
    assert (status, "swipe_right" in out) == (0, True)
    assert out == run("detect", three, *style)[1]


def test_a_swipe_reaches_every_output(run, three, broker, desktop, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, "s3cret")
    subscriber = broker.start(("radar", "s3cret"), tls=True).subscribe()
    Path("listen.toml").write_text(
        f"""
        mqtt = {{ broker = "mqtts://radar@{broker.address}", ca_file = "{broker.ca_file}", name = "hall" }}
        keys = {{ swipe_right = "a", push = "b" }}
        commands = {{ swipe_left = ["touch", "{{gesture}}"] }}
        """
    )
    options = "--mqtt-name", "desk", "--key", "push=c", "--command", "push=touch 'two words'"
    status, out, err = run("listen", three, "--config", "listen.toml", *options, *UNHURRIED)
    done, keys = names(read(three)), {"swipe_right": "a", "push": "c"}
    assert (status, out.split()[2::4], set(done), "s3cret" in out + err) == (0, done, set(THREE), False)
    pressed = [chr(symbol) for way, symbol in desktop.presses() if way == "down"]
    assert pressed == [keys[name] for name in done if name in keys]
    until(lambda: "offline" in subscriber.on("radargest/desk/status"))
    assert [json.loads(text)["event_type"] for text in subscriber.on("radargest/desk/event")] == done
    until(lambda: Path("swipe_left").exists() and Path("two words").exists())


def test_an_action_switches_its_gesture_on_unless_told_otherwise(run, three):
    words = "listen", three, *UNHURRIED, "--command", "pinch=true"
    assert "swipe_down, pinch. Ctrl-C" in run(*words)[2]
    _, out, err = run(*words, "--gestures", "push")
    assert (set(out.split()[2::4]), "leaves out pinch" in err) == ({"push"}, True)


def test_events_are_as_old_as_their_frames_and_a_stopped_board_gives_none():
    class Board(list):
        delay_s, is_board = 0.5, True

    before_an_outage, sent = Event(2.0, "push", 1.0), []
    recognizer = SimpleNamespace(push=lambda _: [before_an_outage], flush=lambda: [before_an_outage])
    listen._relay(Board([Frame(9.0, None)]), recognizer, SimpleNamespace(send=lambda _, age_s=0: sent.append(age_s)))
    assert sent == [7.5]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--command", "swipe=true"], "no gesture 'swipe'"),
        (["--command", "true"], "name a gesture"),
        (["--command", "push=echo 'a"], "mend its quotes"),
        (["--key", "push=a", "--key", "push=b"], "twice"),
        (["--mqtt-name", "desk"], "mqtt.broker is missing"),
        (["--max-age", "0"], "max_age_s"),
        (["--config", "absent.toml"], "absent.toml: No such file"),
    ],
)
def test_mistakes(run, three, words, cause):
    status, out, err = run("listen", three, *words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize(("package", "extra"), [("paho", "mqtt"), ("pynput", "keys")])
def test_a_missing_extra_gives_the_install_line(run, broker, monkeypatch, package, extra):
    for name in [name for name in sys.modules if name.startswith((package, "radargest.outputs.mqtt"))]:
        monkeypatch.delitem(sys.modules, name)

    def find_spec(name, *_):
        if name == package:
            raise ModuleNotFoundError(name=name)

    monkeypatch.setattr(sys, "meta_path", [SimpleNamespace(find_spec=find_spec), *sys.meta_path])
    status, _, err = run("listen", "sim", *(["--media"] if extra == "keys" else ["--mqtt", broker.address]))
    assert (status, f"pip install '.[{extra}]'" in err) == (2, True)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 0), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_stalled_reader_holds_up_nothing_and_any_end_says_offline(broker, number, status):
    subscriber = broker.start().subscribe()
    unread, full = os.pipe()
    os.set_blocking(full, False)
    with suppress(BlockingIOError):
        while True:
            os.write(full, bytes(4096))
    os.set_blocking(full, True)
    with running("sim", *UNHURRIED, "--mqtt", broker.address, "--mqtt-name", "desk", stdout=full) as process:
        until(lambda: len(subscriber.on("radargest/desk/event")) >= 2)
        process.send_signal(number)
        assert process.wait(PATIENCE_S) == status
    until(lambda: subscriber.on("radargest/desk/status") == ["online", "offline"])
    os.close(unread)
    os.close(full)


def test_it_ends_quietly_when_its_only_reader_leaves():
    with running("sim", "--speed", "inf", "--json", stdout=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["source"] == "sim"
        process.stdout.close()
        assert process.wait(PATIENCE_S) == 0
        assert "Error" not in process.stderr.read()
