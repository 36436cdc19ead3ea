import signal
import subprocess
import sys
import time

import pytest
from servers import PATIENCE_S

from radargest import Event, RadargestError
from radargest.outputs import Dispatcher, Keys
from radargest.outputs.keys import MEDIA, X11

CONTROL, SHIFT, PAGE_DOWN, ESCAPE = 0xFFE3, 0xFFE1, 0xFF56, 0xFF1B
VOLUME_DOWN, VOLUME_UP, PLAY, PREVIOUS, NEXT = 0x1008FF11, 0x1008FF13, 0x1008FF14, 0x1008FF16, 0x1008FF17


def taps(*symbols):
    return [(way, symbol) for symbol in symbols for way in ("down", "up")]


def play(chords, *gestures):
    dispatcher = Dispatcher([Keys(chords)], [], PATIENCE_S)
    for gesture in gestures:
        dispatcher.send(Event(0, gesture, 1))
    dispatcher.close(PATIENCE_S)
    assert not dispatcher.undelivered


def test_media_keys(desktop):
    play(MEDIA, "swipe_right", "swipe_left", "pinch", "push", "swipe_up", "swipe_down")
    assert desktop.presses() == taps(NEXT, PREVIOUS, PLAY, VOLUME_UP, VOLUME_DOWN)


def test_a_chord_is_pressed_for_real_and_let_go(desktop):
    play({"push": "Ctrl + Shift + T"}, "push")
    assert desktop.presses() == [("down", CONTROL), ("down", SHIFT), *taps(ord("t")), ("up", SHIFT), ("up", CONTROL)]


def test_names_as_people_spell_them_and_a_key_for_all_other_gestures(desktop):
    play({"a": "PageDown", "b": "page-down", "c": "ctrl++", "all": "Escape"}, "a", "b", "c", "d")
    assert desktop.presses() == taps(PAGE_DOWN, PAGE_DOWN, CONTROL, ESCAPE)


@pytest.mark.parametrize(("chord", "hint"), [("media_nxt", "media_next"), ("ctrl+", "ctrl"), ("", "space")])
def test_an_unknown_key(desktop, chord, hint):
    with pytest.raises(RadargestError, match=f"keys for push: no key is called .*{hint}"):
        Keys({"push": chord})


def test_a_frozen_desktop_gets_no_late_press(desktop):
    dispatcher = Dispatcher([Keys(MEDIA)], [], PATIENCE_S)
    desktop.process.send_signal(signal.SIGSTOP)
    dispatcher.send(Event(0, "push", 1), age_s=PATIENCE_S - 0.2)
    time.sleep(0.25)
    desktop.process.send_signal(signal.SIGCONT)
    dispatcher.send(Event(1, "swipe_right", 1))
    dispatcher.close(PATIENCE_S)
    assert desktop.presses() == taps(NEXT)


def test_wayland_with_xwayland_gets_a_warning(desktop, monkeypatch, caplog):
    monkeypatch.setenv("XDG_SESSION_TYPE", "wayland")
    Keys(MEDIA)
    assert "X11 programs only; use a command instead" in caplog.text


@pytest.mark.skipif(not X11, reason="only X11 can be absent")
@pytest.mark.parametrize(("session", "cause"), [("tty", "DISPLAY is not set"), ("wayland", "this desktop is Wayland")])
def test_no_desktop_that_allows_keys(monkeypatch, session, cause):
    monkeypatch.setenv("XDG_SESSION_TYPE", session)
    command = [sys.executable, "-m", "radargest", "listen", "sim", "--media"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert cause in result.stderr
