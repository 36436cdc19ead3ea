"""Errors and notices that name the file they are about."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from os import PathLike

from radargest.errors import RadargestError, notice

StrPath = str | PathLike[str]

_group: ContextVar[str | None] = ContextVar("group", default=None)
_told: set[tuple[str, str]] = set()


class FileError(RadargestError):
    """A mistake whose message already starts with its file."""


@contextmanager
def about(path: StrPath) -> Iterator[None]:
    """Puts the file's name on mistakes found inside, and turns the system's errors into such mistakes."""
    try:
        yield
    except FileError:
        raise
    except RadargestError as error:
        raise FileError(f"{path}: {error}") from None
    except UnicodeDecodeError:
        raise FileError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise FileError(f"{path}: {error.strerror or error}; check the path and its permissions") from None


def tell(path: StrPath, template: str, *values: object) -> None:
    """A notice about a file. Inside `once_for`, each template is told for the first file only."""
    group = _group.get()
    if group is None:
        notice(f"%s: {template}", path, *values)
    elif (group, template) not in _told:
        _told.add((group, template))
        notice(f"%s: {template} (not repeated for the other files)", path, *values)


@contextmanager
def once_for(group: str) -> Iterator[None]:
    """Files read under the same `group` share their notices. A name, so that it can travel to a worker process."""
    token = _group.set(group)
    try:
        yield
    finally:
        _group.reset(token)
