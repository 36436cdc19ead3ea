"""Names of gestures and people, as others spell them."""

import re

from radargest.simulation.gestures import GESTURES

_BY_LETTERS = {name.replace("_", ""): name for name in GESTURES}


def our_gesture(name: str) -> str:
    """A built-in gesture in our spelling; any other name stays as it is.

    >>> our_gesture("SwipeLeft"), our_gesture("Swipe left"), our_gesture("Wave hello")
    ('swipe_left', 'swipe_left', 'Wave hello')
    """
    return _BY_LETTERS.get(re.sub(r"[ _-]", "", name.lower()), name)


class Spellings:
    """Names that differ only in letter case are one name, spelt as it first came."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def __call__(self, name: str) -> str:
        return self._first.setdefault(name.casefold(), name)
