"""How fast each format is read: megabytes of file for each second of CPU time, from `read` to the last frame."""

# ruff: noqa: E402

import io
import re
import sys
import tempfile
import time
from pathlib import Path

from common import report

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / folder) for folder in ("tests", "tests/formats")]

import infineon_files
import numpy as np
import ti_bytes

import radargest
from radargest.formats import write_points
from radargest.formats.dataset import open_dataset
from radargest.formats.ti_packets import PacketParser
from radargest.recording import RawRecording

BINARY, TEXT = "200 MB/s", "30 MB/s"
rng = np.random.default_rng(0)


def drain(recording):
    if isinstance(recording, RawRecording):
        for _, samples in recording.blocks():
            samples.copy()  # a memory map reads nothing by itself


def timed(what, size, work, target=""):
    """The best of three, so that compiling and the disk do not count."""
    times_s = []
    for _ in range(3):
        start_s = time.process_time()
        work()
        times_s.append(time.process_time() - start_s)
    report(
        what, f"{size / min(times_s) / 1e6:,.0f} MB/s ({size / 1e6:,.1f} MB in {min(times_s) * 1e3:,.0f} ms)", target
    )


def file(what, path, content, target, radar=None):
    path.write_bytes(content)
    timed(what, len(content), lambda: drain(radargest.read(path, radar=radar)), target)


def infineon(folder):
    codes = radargest.simulate(["push"] * 5, duration_s=16).recording.samples[:500]
    np.save(buffer := io.BytesIO(), np.tile(codes, (8, 1, 1, 1)))
    file(".npy", folder / "a.npy", buffer.getvalue(), BINARY)
    records = infineon_files.dreamhat(np.tile(codes, (8, 1, 1, 1)))
    file("DreamHAT .bin", folder / "hat.bin", b"".join(records), BINARY, "infineon-gesture")
    text = infineon_files.deepcraft(codes, np.arange(len(codes)) * 0.03)
    file("DEEPCRAFT .data", folder / "a.data", text.encode(), TEXT)

    inputs = np.tile(codes.reshape(5, 100, 3, 32, 64), (2, 1, 1, 1, 1)).astype(np.float32)
    content = infineon_files.npz(inputs=inputs, targets=np.tile(np.arange(100) // 10 == 3, (10, 1)).astype(np.int32))
    file(".npz", folder / "user1_e1.npz", content, BINARY)
    for what, path in [
        ("unpacked", folder / "user1_e1.npz"),
        ("deflated in a zip", infineon_files.archive(folder / "set.zip", {"user1_e1.npz": content})),
    ]:
        timed(f"Infineon's set {what}, of samples: finding the labels", len(content), lambda p=path: open_dataset(p))
        clips = open_dataset(path)
        timed(f"Infineon's set {what}, of samples: loading", len(content), lambda c=clips: [clip.load() for clip in c])


def ti(folder):
    words = rng.integers(-99, 99, 25_000_000, np.int16).tobytes()
    (folder / "two.cfg").write_text(ti_bytes.cfg())
    (folder / "four.cfg").write_text(ti_bytes.cfg(board="xWR1443", ghz=77, layout=0))
    file("DCA1000 .bin, two lanes", folder / "two.bin", words, BINARY)
    file("DCA1000 .bin, four lanes", folder / "four.bin", words, BINARY)
    file("DCA1000 .bin, with packet headers", folder / "two.bin", b"".join(ti_bytes.datagrams(words)), BINARY)

    cloud = rng.uniform(0.1, 1, (12, 5)) * [1, 1, 1, 1, 40]
    for what, packet in {
        "SDK 3, no points": ti_bytes.sdk3(0, []),
        "SDK 2, 12 points": ti_bytes.sdk2(0, cloud, 0.3),
        "xWRL6432, 12 points": ti_bytes.xwrl6432(0, cloud),
        "SDK 3, 12 points": ti_bytes.sdk3(0, cloud),
    }.items():
        packets = [packet[:20] + number.to_bytes(4, "little") + packet[24:] for number in range(50_000)]
        file(f"TI .dat, {what} a packet", folder / "two.dat", b"".join(packets), TEXT)
    stream = b"".join(packets)
    for size in 4096, len(packet):
        pieces, parser = [stream[at : at + size] for at in range(0, len(stream) // 4, size)], PacketParser()
        timed(f"The same, fed {size} bytes at a time", size * len(pieces), lambda p=pieces, f=parser.feed: [*map(f, p)])

    (folder / "two.dat").write_bytes(stream[: len(stream) // 5])
    write_points(folder / "a.csv", radargest.read(folder / "two.dat"))
    text = (folder / "a.csv").read_bytes()
    file("Point CSV", folder / "a.csv", text, TEXT)
    file(
        "Point CSV, semicolons and decimal commas", folder / "a.csv", text.replace(b",", b";").replace(b".", b","), TEXT
    )
    rows = np.column_stack([np.arange(200_000) // 12 * 0.04, rng.uniform(0.1, 1, (200_000, 5))])
    np.savetxt(buffer := io.BytesIO(), rows, "%.3f", ",", header=text.split()[0].decode(), comments="")
    file("Point CSV, three decimals", folder / "a.csv", buffer.getvalue(), TEXT)
    gaps = re.sub(rb"(?m)^(\d+\.200),.*", rb"\1,,,,,", buffer.getvalue()).replace(b"\n", b"\n\n")
    file("Point CSV, with empty rows and blank cells", folder / "a.csv", gaps, TEXT)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        infineon(Path(name))
        ti(Path(name))
