"""CSV files whose rows carry a frame counter in place of a time, as TI's demos log them."""

import io
from collections.abc import Sequence

import numpy as np

from radargest.formats.table import Table
from radargest.points import Floats

_MAX_COUNTER = 2**32


def read_counted(text: str, columns: Sequence[str]) -> Floats:
    """The named columns, `[column, row]`. The first is the counter; rows where that is corrupt are left out."""
    if not text.strip():
        return np.empty((len(columns), 0))
    rows = Table(io.StringIO(text), columns).numbers(columns)
    counter = rows[:, 0]
    sound: Floats = rows[(counter >= 0) & (counter < _MAX_COUNTER) & (counter == np.floor(counter))]
    return sound.T
