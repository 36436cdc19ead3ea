"""How radargest talks to its user when something is wrong or worth knowing."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

_logger = logging.getLogger("radargest")

notice = _logger.warning
"""Tell the user something that does not stop the work. Goes to standard error unless logging is set up."""


class RadargestError(ValueError):
    """A mistake that the user can mend. The message names the file, the cause and the way out.

    >>> from radargest import read
    >>> read("missing.npy")
    Traceback (most recent call last):
    radargest.formats.reporting.FileError: missing.npy: no such file or folder; check the path
    """


@contextmanager
def notices_once() -> Iterator[None]:
    """Within this, a notice is not repeated word for word, as it would be for each file of a dataset."""
    told: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        count = len(told)
        told.add(record.getMessage())
        return len(told) > count

    _logger.addFilter(is_new)
    try:
        yield
    finally:
        _logger.removeFilter(is_new)
