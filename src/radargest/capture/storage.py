"""Writes frames as they come, so that the files are a whole recording at every moment.

Raw frames are a `.npy` with their settings and times beside it. Clouds are a point CSV, turned upright.
"""

import io
import os
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import numpy as np
from numpy.lib import format as npy_format

from radargest.errors import RadargestError
from radargest.formats import infineon, point_csv, points_json, timestamps
from radargest.formats.clouds import upright
from radargest.formats.reporting import StrPath, about
from radargest.formats.settings import write_radar
from radargest.radar import PointRadar, Radar
from radargest.recording import Frame

_SYNC_EVERY_S = 1.0


class SessionWriter:
    """`out` is a new or empty folder, or a new `.npy` or `.csv`. `path` is the file of frames."""

    def __init__(self, out: StrPath, radar: Radar | PointRadar):
        self.frames = 0
        self._radar, self._held = radar, ExitStack()
        self._files: list[io.FileIO] = []
        self._synced_s = time.monotonic()
        path, raw = Path(out), isinstance(radar, Radar)
        usual = Path(infineon.SAMPLES if raw else point_csv.IN_SESSION)
        with about(out):
            if path.suffix.lower() not in (".npy", ".csv"):
                if path.exists() and (not path.is_dir() or any(path.iterdir())):
                    raise RadargestError("it exists already; give a new name")
                path /= usual
            elif path.suffix.lower() != usual.suffix:
                raise RadargestError(f"this sensor's frames are stored as {usual.suffix}; give that ending, or none")
            self.path = path
            self._paths = [path, *[path.with_name(path.stem + timestamps.ENDING)] * raw]
            if taken := [file.name for file in (*self._paths, path.with_suffix(".json")) if os.path.lexists(file)]:
                raise RadargestError(f"{taken[0]} exists already; give a new name")
            path.parent.mkdir(parents=True, exist_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def add(self, frame: Frame) -> None:
        sizes = [file.seek(0, os.SEEK_END) for file in self._files]
        try:
            if not self._files:
                self._begin(frame)
            elif time.monotonic() > self._synced_s + _SYNC_EVERY_S:  # against a power cut
                for file in self._files:
                    os.fsync(file.fileno())
                self._synced_s = time.monotonic()
            self._append(frame)
            self.frames += 1
        except OSError as error:
            with suppress(OSError):
                for file, size in zip(self._files, sizes, strict=False):
                    file.truncate(size)
            raise RadargestError(
                f"{self.path}: {error.strerror}; the {self.frames} frames before that are saved. Free some space, "
                "or record elsewhere"
            ) from None

    def _begin(self, first: Frame) -> None:
        """Files are made at the first frame, so that a board which gives none leaves nothing behind."""
        self._files = [self._held.enter_context(io.FileIO(path, "x")) for path in self._paths]
        if isinstance(self._radar, Radar):
            self._dtype = first.data.dtype
            write_radar(self.path.with_suffix(".json"), self._radar)
            _write(self._files[0], self._header(0))
            return
        points_json.write(self.path, self._radar)
        self._columns = [i for i, name in enumerate(point_csv.COLUMNS) if self._radar.sees[1] or name != "z_m"]
        _write(self._files[0], ",".join(point_csv.COLUMNS[i] for i in self._columns).encode() + b"\n")

    def _append(self, frame: Frame) -> None:
        time_s = f"{frame.time_s:.6f}"
        if isinstance(self._radar, Radar):
            samples, clock = self._files
            _write(samples, np.ascontiguousarray(frame.data, self._dtype).tobytes())
            _write(clock, f"{time_s}\n".encode())
            samples.seek(0)
            _write(samples, self._header(self.frames + 1))  # last, so that it never promises a frame that is not there
        else:
            cloud = upright(frame.data, self._radar) if len(frame.data) else np.zeros((1, 5), np.float32)
            rows = ([time_s, *point] for point in cloud.astype(str).tolist())
            _write(self._files[0], "".join(",".join(row[i] for i in self._columns) + "\n" for row in rows).encode())

    def _header(self, frames: int) -> bytes:
        """NumPy leaves room for the count to grow, so its length never changes."""
        assert isinstance(self._radar, Radar)
        descr, shape = npy_format.dtype_to_descr(self._dtype), (frames, *self._radar.shape)
        npy_format.write_array_header_1_0(
            buffer := io.BytesIO(), {"descr": descr, "fortran_order": False, "shape": shape}
        )
        return buffer.getvalue()


def _write(file: io.FileIO, data: bytes) -> None:
    while data:  # a disk that fills takes a part
        data = data[file.write(data) :]
