"""The working folder. Every path that a page names is checked here."""

import itertools
import os
import re
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from radargest.errors import RadargestError
from radargest.formats import dca1000_stream, timestamps
from radargest.formats.dataset.labels import LABELS
from radargest.formats.kinds import kind_of
from radargest.formats.names import our_gesture
from radargest.formats.reporting import StrPath, about
from radargest.learning.scoring import NONE

MAX_NAME = 40
MAX_LISTED = 2000
_MAX_SEARCHED = 50_000
_TOOLS = {"node_modules", "site-packages", "__pycache__"}


class Folder:
    def __init__(self, root: StrPath):
        self.root = Path(root).resolve()
        with about(root):
            self.root.mkdir(parents=True, exist_ok=True)
        self.lock = threading.RLock()
        """Held from reading a file to writing it back."""
        self.revision = 0
        """Rises with each change that the studio makes, so that every tab looks again."""

    def inside(self, name: StrPath) -> Path:
        """The path, once it is clear that neither `..` nor a link leads it out."""
        if "\0" in os.fspath(name) or not (path := (self.root / name).resolve()).is_relative_to(self.root):
            raise RadargestError(f"{name}: outside the studio's folder; move it in, or start with another --folder")
        return path

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def new(self, parent: str, name: str, suffix: str = "") -> Path:
        """A path that is not taken, with the name percent-encoded and if need be numbered."""
        stem = re.sub(r"[^\w \-]", lambda match: quote(match[0], safe="").replace(".", "%2E"), name)
        (folder := self.inside(parent)).mkdir(exist_ok=True)
        paths = (folder / f"{stem}{f'-{number}' * (number > 1)}{suffix}" for number in itertools.count(1))
        return next(path for path in paths if not (path.is_symlink() or path.exists()))

    def models(self) -> list[str]:
        found = [*self.root.glob("*.rgm"), *self.root.glob("models/*.rgm")]
        return sorted(self.name_of(path) for path in found if path.resolve().is_relative_to(self.root))

    def recordings(self) -> list[str]:
        """Files that may hold frames, by their endings. Of too many, those nearest the top."""
        found = filter(_may_be_recording, itertools.islice(self._files(), _MAX_SEARCHED))
        return sorted(map(self.name_of, itertools.islice(found, MAX_LISTED)))

    def _files(self) -> Iterator[Path]:
        folders = deque([self.root])
        while folders:
            with suppress(OSError), os.scandir(folders.popleft()) as entries:
                for entry in entries:
                    # A name that is not text cannot be sent to the page.
                    if (
                        entry.name[0] == "."
                        or entry.name in _TOOLS
                        or entry.is_symlink()
                        or not entry.name.isprintable()
                    ):
                        continue
                    if entry.is_dir():
                        folders.append(Path(entry))
                    yield Path(entry)


def _may_be_recording(file: Path) -> bool:
    name = file.name.lower()
    if name in (LABELS, "time.csv") or name.endswith((timestamps.ENDING, ".txt")):
        return False
    try:
        return file.is_file() and kind_of(file) is not None and dca1000_stream.parts(file)[0] == file
    except (RadargestError, OSError):
        return False


def checked_name(name: str) -> str:
    if not (0 < len(name := name.strip()) <= MAX_NAME and name.isprintable()):
        raise RadargestError(f"give a name of 1 to {MAX_NAME} characters, on one line")
    return name


def gesture_name(name: str) -> str:
    if (name := checked_name(name)).lower() in (NONE, "all"):
        raise RadargestError(f"a gesture cannot be named {name!r}; choose another name")
    return our_gesture(name)
