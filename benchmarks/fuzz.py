"""Feeds each parser damaged files for a while. Anything but a result or a `RadargestError` is a failure.

So is a warning, or an input that takes seconds. Each failure's input is saved, to be opened again by hand.
"""

# ruff: noqa: E402

import argparse
import io
import json
import os
import random
import re
import sys
import tempfile
import time
import traceback
import warnings
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import common  # noqa: F401

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / folder) for folder in ("tests", "tests/formats", "tests/devices")]
# Compiled code then raises on a wild index. It is cached apart from the usual, unchecked code.
os.environ |= {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(Path(tempfile.gettempdir()) / "radargest-fuzz")}

import fake_chip
import infineon_files
import numpy as np
import ti_bytes

from radargest import Radar, RadargestError, read
from radargest.devices.registers import parse_registers
from radargest.formats import load_radar
from radargest.formats.dataset import open_dataset
from radargest.formats.settings import write_radar
from radargest.formats.ti_cfg import parse_cfg
from radargest.formats.ti_packets import PacketParser
from radargest.outputs.settings import load_settings

SLOW_S = 5
SMALL = Radar(
    center_frequency_hz=6e10, bandwidth_hz=4e9, samples=16, chirps=4, chirp_period_s=3e-4, frame_period_s=0.03
)
CFG = ti_bytes.cfg(samples=16, loops=4)
NUMBERS = [
    *b'0 -1 1 2 3 255 65536 4294967296 1e308 -1e308 1e-320 nan inf 0.5 0x10 null true [] {} ""'.split(),
    b"",
    b"9" * 5000,
]
TOKENS = [bytes([byte]) for byte in b"\0\xff\n\r\t ,;\"'%#[]{}<>&=.-\\/"] + ["é€".encode(), ti_bytes.MAGIC, b"PK\3\4"]
WORDS = [value.to_bytes(4, "little") for value in (0, 1, 7, 36, 301, 2**16, 2**31 - 1, 2**31, 2**32 - 1, 0x7F800001)]


def mutate(seeds, rng):
    data = bytearray(rng.choice(seeds))
    for _ in range(rng.choice([1, 1, 1, 2, 3, 8])):
        # Headers are short, and hold most of the structure.
        at, size = rng.randrange(min(len(data), rng.choice([256, 2**30, 2**30])) + 1), 1 << rng.randrange(10)
        match rng.randrange(10):
            case 0:
                data[at : at + 1] = rng.randbytes(1)
            case 1:
                data[at : at + 1] = bytes(byte ^ 1 << rng.randrange(8) for byte in data[at : at + 1])
            case 2:
                del data[at : at + rng.choice([size, size, len(data)])]
            case 3:
                data[at:at] = rng.choice(TOKENS) * rng.choice([1, 1, 1, size])
            case 4:
                other = rng.choice(seeds)
                data[at:at] = other[rng.randrange(len(other)) :][:size]
            case 5:
                data[at - at % 4 : at - at % 4 + 4] = rng.choice(WORDS)
            case 6:
                lines = data.split(b"\n")
                lines[rng.randrange(len(lines))] = rng.choice([b"", rng.choice(lines)])
                data = bytearray(b"\n".join(lines))
            case _:
                if number := re.compile(rb"-?\d[\d.e]*").search(data, at):
                    data[number.start() : number.end()] = rng.choice(NUMBERS)
    return bytes(data)


def use(recording):
    assert np.isfinite(recording.times_s).all(), "times are not finite"
    assert (np.diff(recording.times_s) > 0).all(), "times do not rise"
    for frame in islice(recording, 200):
        assert frame.data.shape == getattr(recording.radar, "shape", (len(frame.data), 5))


def recording(path, name=None, **options):
    use(read(path.with_name(name or path.name), **options))


def dataset(path, itself=False):
    for clip in open_dataset(path if itself else path.parent, radar=SMALL)[:4]:
        assert np.isfinite([label[1:] for label in clip.labels]).all(), "labels are not finite"
        use(clip.load())


def arrays_in_npz(path):
    """Damage to a whole archive mostly ends at its checksums, so these are packed after it is done."""
    members = dict(zip(["inputs.npy", "targets.npy"], path.read_bytes().split(b"|||"), strict=False))
    npz = infineon_files.archive(path.with_name("user1_e1.npz"), members)
    os.utime(npz, ns=(0, path.stat().st_mtime_ns))
    recording(npz, radar=SMALL)
    dataset(npz)


def serial_stream(path):
    data, parser = path.read_bytes(), PacketParser(parse_cfg(CFG))
    size = 1 + sum(data[:8]) % 300
    for at in range(0, len(data), size):
        parser.feed(data[at : at + size])
    parser.finish()


def saved(save):
    save(buffer := io.BytesIO())
    return buffer.getvalue()


def targets(folder):
    """By name: the file to damage, its sound versions, how it is opened, and the files beside it."""
    rng = np.random.default_rng(0)
    codes, cloud = rng.integers(0, 4096, (6, *SMALL.shape), np.uint16), rng.uniform(0.1, 1, (3, 5))
    small = partial(recording, radar=SMALL)
    npy = saved(lambda file: np.save(file, codes))
    arrays = {"inputs": codes.reshape(2, 3, *SMALL.shape).astype("f4"), "targets": np.array([[0, 1, 1], [7, 0, 0]])}
    npzs = [infineon_files.npz(save, **arrays) for save in (np.savez, np.savez_compressed)]
    members = [{"set/user1_e1.npz": npz} for npz in npzs] + [{"Push_e1_p1_1.npy": npy}]
    zips = [saved(partial(infineon_files.archive, members=member)) for member in members]
    data = infineon_files.deepcraft(codes[:3], [1, 1.03, 1.06])
    label = "Time(Seconds),Length(Seconds),Label(string),Confidence(double),Comment(string)\n1,0.5,Push,1,\n"
    track = '<Track type="{0}csv"><PayloadFile>a.{0}</PayloadFile><Offset>0.5</Offset></Track>'
    session = f'<?xml version="1.0" encoding="UTF-8"?><Tracks>{track.format("data")}{track.format("label")}</Tracks>'
    writers = ti_bytes.sdk3, ti_bytes.xwrl6432, partial(ti_bytes.sdk2, doppler_step_m_s=0.3, platform=0xA1443)
    streams = [
        b"".join(write(n, cloud[:n], extra=[ti_bytes.tlv(6, bytes(24))] * (n % 2)) for n in range(5))
        for write in writers
    ]
    words = rng.integers(-99, 99, 6000, np.int16).tobytes()
    geometry = "".join(f"{name}{' 1 -1' * 6}\n" for name in ("antGeometry0", "antGeometry1", "antPhaseRot"))
    extras = f"bpmCfg -1 0 0 1\nlvdsStreamCfg -1 0 1 0\ncompRangeBiasAndRxChanPhase 0{' 1 0 -1 0' * 6}"
    cfgs = [CFG, ti_bytes.cfg(board="", samples=16, loops=4, more=extras), CFG + geometry]
    cfgs += [
        ti_bytes.cfg(board="", samples=16, loops=4, ghz=77, layout=0, adc="0 0"),
        "chirpComnCfg 8\nframeCfg 2 0 9 8 50 0",
    ]
    points = "time_s,x_m,y_m,z_m,velocity_m_s,snr_db\n" + "".join(
        f"{t / 10},0.1,0.4,0.2,-0.5,20\n" for t in (1, 1, 2, 3, 6)
    )
    labels = "file,person,gesture,start_s,end_s\na.csv,ada,push,0.1,0.3\na.npy,bo,,,\n"
    write_radar(folder / "own.json", load_radar(ROOT / "src/radargest/devices/ti_settings/iwr6843aop.cfg"))
    chirp = {"start_frequency_Hz": 58e9, "end_frequency_Hz": 62e9, "num_samples": 64, "rx_mask": 7, "type": "chirp"}
    loop = {"type": "loop", "num_repetitions": 32, "repetition_time_s": 0.03}
    scene = dict.fromkeys(["range_resolution_m", "speed_resolution_m_s", "frame_repetition_time_s"], 0.1)
    scene |= {"max_range_m": 1, "max_speed_m_s": 2, "rx_antennas": [1, 3]}
    forms = [{"sequence": [loop | {"sequence": [loop | {"sequence": [chirp]}]}]}, {"fmcw_scene": scene}]
    jsons = [
        *map(json.dumps, forms),
        (folder / "own.json").read_text(),
        (ROOT / "examples/gesture-settings.json").read_text(),
    ]
    return {
        "npy": ("a.npy", [npy], small, {}),
        "timestamps": (
            "a_timestamp.csv",
            ["".join(f"1700000000.{n}\n" for n in range(6))],
            partial(small, name="a.npy"),
            {"a.npy": npy},
        ),
        "npz": ("user1_e1.npz", npzs, lambda path: (small(path), dataset(path)), {}),
        "npz-arrays": (
            "arrays",
            [b"|||".join(saved(partial(np.save, arr=a)) for a in arrays.values())],
            arrays_in_npz,
            {},
        ),
        "zip": ("set.zip", zips, partial(dataset, itself=True), {}),
        "deepcraft-data": ("a.data", [data, data.replace(",", ";")], small, {}),
        "deepcraft-label": ("a.label", [label], dataset, {"a.data": data}),
        "deepcraft-session": ("a.imsession", [session], dataset, {"a.data": data, "a.label": label}),
        "dreamhat": ("a.bin", [b"".join(infineon_files.dreamhat(codes))], small, {}),
        "ti-dat": ("a.dat", streams, recording, {"a.cfg": CFG}),
        "ti-serial": ("stream", streams, serial_stream, {}),
        "dca1000": ("a.bin", [words, b"".join(ti_bytes.datagrams(words))], recording, {"a.cfg": CFG}),
        "ti-cfg": ("a.cfg", cfgs, partial(recording, name="a.bin"), {"a.bin": words}),
        "radar-json": ("a.json", jsons, load_radar, {}),
        "point-csv": ("a.csv", [points, points.replace(",", ";").replace(".", ",")], recording, {}),
        "labels-csv": ("labels.csv", [labels], dataset, {"a.csv": points, "a.npy": npy}),
        "registers": (
            "a.txt",
            [fake_chip.as_text(), fake_chip.as_header()],
            lambda path: parse_registers(path.read_text("latin-1")),
            {},
        ),
        "listen-toml": (
            "a.toml",
            [path.read_text() for path in sorted(ROOT.glob("examples/*.toml"))],
            load_settings,
            {},
        ),
    }


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def fuzz(name, path, seeds, run, options):
    """Gives the number of distinct failures."""
    for seed in seeds:  # compiles, too
        path.write_bytes(seed)
        with suppress(RadargestError):
            run(path)
    rng, runs, refused, failures = random.Random(options.seed), 0, 0, set()
    end_s = time.process_time() + options.seconds
    while (start_s := time.process_time()) < end_s:
        path.write_bytes(data := mutate(seeds, rng))
        os.utime(path, ns=(runs, runs))  # so that nothing remembered of the last input stands for this one
        runs += 1
        try:
            try:
                run(path)
            except RadargestError:
                refused += 1
            assert time.process_time() - start_s < SLOW_S, "too slow"
        except Exception as error:
            place = type(error), *traceback.extract_tb(error.__traceback__)[-1][:2]
            if place not in failures:
                failures.add(place)
                options.out.mkdir(parents=True, exist_ok=True)
                (kept := options.out / f"{name}-{runs}-{path.name}").write_bytes(data)
                print(f"{kept}:", "".join(traceback.format_exception(error, limit=-3)), sep="\n", file=sys.stderr)
    print(
        f"{name:<18} {runs:>10,} executions, {refused / max(runs, 1):4.0%} refused, {len(failures)} failures",
        flush=True,
    )
    return len(failures)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parsers", nargs="*", help="default: all")
    parser.add_argument("--seconds", type=float, default=600, help="of CPU time, for each parser")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("fuzz-failures"))
    options, failures = parser.parse_args(), 0
    with tempfile.TemporaryDirectory() as scratch:
        known = targets(Path(scratch))
        if unknown := set(options.parsers) - set(known):
            parser.error(f"no parser {min(unknown)}; there are {', '.join(known)}")
        warnings.simplefilter("error")
        for name in options.parsers or known:
            file, seeds, run, beside = known[name]
            (folder := Path(scratch) / name).mkdir()
            for other, content in beside.items():
                (folder / other).write_bytes(as_bytes(content))
            failures += fuzz(name, folder / file, [*map(as_bytes, seeds)], run, options)
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
