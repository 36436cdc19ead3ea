"""Presses keys for gestures, through pynput."""

import difflib
import os
import re
import sys
from collections.abc import Mapping
from string import ascii_lowercase
from typing import Any

from radargest.errors import RadargestError
from radargest.outputs.dispatch import Output, require_fresh
from radargest.outputs.settings import ALL
from radargest.recording import Event

MEDIA = {
    "push": "media_play_pause",
    "swipe_left": "media_previous",
    "swipe_right": "media_next",
    "swipe_up": "media_volume_up",
    "swipe_down": "media_volume_down",
}

X11 = sys.platform not in ("darwin", "win32")
_ALIASES = {"control": "ctrl", "super": "cmd", "win": "cmd", "option": "alt", "escape": "esc", "return": "enter"}
_INSTEAD = "use a command instead, such as playerctl for music or ydotool for keys"


class Keys(Output):
    """`chords` gives each gesture its keys, such as "page_down" or "ctrl+shift+t"."""

    name = "keys"

    def __init__(self, chords: Mapping[str, str]):
        self._keyboard = _keyboard()
        self._controller = self._keyboard.Controller()
        self._chords = {
            gesture: [self._key(name.strip(), gesture) for name in re.split(r"(?<=[^+])\+(?=.)", chord.strip())]
            for gesture, chord in chords.items()
        }
        if X11 and _wayland():
            self.say(f"this desktop is Wayland, which may pass key presses to X11 programs only; {_INSTEAD}")

    def _key(self, name: str, gesture: str) -> Any:
        if len(name) == 1:
            # X11 sends a character to the focused window alone, marked as made up, but a key symbol as a real press.
            real = X11 and name.lower() in ascii_lowercase
            return self._keyboard.KeyCode.from_vk(ord(name.lower())) if real else name.lower()
        known = self._keyboard.Key.__members__
        wanted = re.sub(r"[ _-]", "", name.lower())
        for candidate, key in known.items():
            if candidate.replace("_", "") == _ALIASES.get(wanted, wanted):
                return key
        choices = ", ".join(difflib.get_close_matches(name.lower(), known) or known)
        raise RadargestError(f"keys for {gesture}: no key is called {name!r}; give one character, or one of {choices}")

    def wants(self, gesture: str) -> bool:
        return gesture in self._chords or ALL in self._chords

    def send(self, event: Event, deadline_s: float) -> None:
        # A new X connection outlives a restart of the desktop, and a frozen one stops us before the press, not in it.
        controller = self._keyboard.Controller() if X11 else self._controller
        require_fresh(deadline_s)
        *held, last = self._chords.get(event.gesture) or self._chords[ALL]
        with controller.pressed(*held):
            controller.tap(last)


def _wayland() -> bool:
    return bool(os.environ.get("WAYLAND_DISPLAY")) or os.environ.get("XDG_SESSION_TYPE") == "wayland"


def _keyboard() -> Any:
    """pynput's keyboard module, where the desktop lets a program press keys."""
    try:
        from pynput import keyboard
    except ModuleNotFoundError:
        raise
    except ImportError:  # it connects to the display as it is imported
        if _wayland():
            cause = "this desktop is Wayland, which does not let programs press keys; log in to an X11 session"
        elif display := os.environ.get("DISPLAY"):
            cause = f"the X display {display} does not let us in; run as the user who is logged in to it"
        else:
            cause = "there is no desktop here (DISPLAY is not set); run this inside an X11 session"
        raise RadargestError(f"keys: {cause}, or {_INSTEAD}") from None
    if sys.platform == "darwin":
        import HIServices

        if not HIServices.AXIsProcessTrusted():
            raise RadargestError(
                "keys: macOS does not let this program press keys; "
                "allow your terminal under System Settings > Privacy & Security > Accessibility"
            )
    return keyboard
