"""Small results that take minutes to find, kept as JSON in the user's cache folder. Deleting it loses only time."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any


def folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "radargest"


def holds(key: str) -> bool:
    return (folder() / f"{key}.json").is_file()


def kept(key: str, make: Callable[[], Any]) -> Any:
    """What `make` gave for this key, as JSON gives it back. A file that is missing or half written is made again."""
    path = folder() / f"{key}.json"
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    result = make()
    with suppress(OSError):  # a home that cannot be written to is no reason to stop
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(result), encoding="utf-8")
    return result
