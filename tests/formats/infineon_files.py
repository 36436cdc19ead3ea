"""Files as Infineon's tools and the DreamHAT write them, from codes `[frame, rx, chirp, sample]`."""

import io
import struct
import zipfile

import numpy as np


def fifo_order(frame):
    return np.stack(list(frame), axis=-1).ravel()


def packed(frame):
    first, second = fifo_order(frame).astype(int).reshape(-1, 2).T
    return np.column_stack([first >> 4, (first & 15) << 4 | second >> 8, second & 255]).astype(np.uint8).tobytes()


def dreamhat(codes, numbers=None):
    """A record for each frame."""
    numbered = zip(numbers or range(len(codes)), map(packed, codes), strict=True)
    return [struct.pack("<3I", 0, number, len(payload)) + payload for number, payload in numbered]


def deepcraft(codes, times_s, order=fifo_order):
    rows = [
        ",".join([f"{time_s:.6f}", *map(str, order(frame).tolist())])
        for time_s, frame in zip(times_s, codes, strict=True)
    ]
    return "\n".join(["# Time (seconds)," + ",".join(f"f{i}" for i in range(codes[0].size)), *rows, ""])


def npz(save=np.savez, **arrays):
    save(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def archive(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        for name, content in members.items():
            with file.open(name, "w", force_zip64=True) as member:
                member.write(content)
    return path
