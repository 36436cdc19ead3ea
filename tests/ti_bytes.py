"""What TI's boards send and capture, written from the format's description and independent of the parsers.

A cloud is `[point, 5]`: x_m, y_m, z_m, velocity_m_s, snr_db.
"""

import struct

import numpy as np

MAGIC = bytes.fromhex("0201040306050807")


def tlv(kind, payload):
    return struct.pack("<II", kind, len(payload)) + payload


def packet(number, count, tlvs, *, version, platform, subframe=0, padding=b"\x0f"):
    """`version` is (major, minor). `padding` is repeated up to a multiple of 32 bytes."""
    body = (b"" if subframe is None else struct.pack("<I", subframe)) + b"".join(tlvs)
    length = -(-(36 + len(body)) // 32) * 32
    header = MAGIC + bytes([4, 0, version[1], version[0]])
    header += struct.pack("<6I", length, platform, number, number * 20_000_003 % 2**32, count, len(tlvs))
    return (header + body + padding * 32)[:length]


def sdk3(number, cloud, *, platform=0xA6843, snr=True, extra=(), **options):
    tlvs = [tlv(1, b"".join(struct.pack("<4f", *point[:4]) for point in cloud))]
    if snr:
        tlvs.append(tlv(7, b"".join(struct.pack("<2h", round(point[4] * 10), 400) for point in cloud)))
    tlvs = (tlvs if len(cloud) else []) + list(extra)
    return packet(number, len(cloud), tlvs, **{"version": (3, 6), "platform": platform} | options)


def sdk2(number, cloud, doppler_step_m_s, *, platform=0xA1642, q=9, extra=(), **options):
    """An xWR1443 (0xA1443) has no subframe field, and an xWR1642 no z."""
    payload = struct.pack("<2H", len(cloud), q)
    for x, y, z, velocity_m_s, snr_db in cloud:
        position = [round(value * 2**q) for value in (x, y, 0 if platform == 0xA1642 else z)]
        peak = min(round(10 ** (float(snr_db) / 20)), 65535)
        payload += struct.pack(
            "<HhH3h", round(np.hypot(x, y) / 0.04), round(velocity_m_s / doppler_step_m_s), peak, *position
        )
    tlvs = ([tlv(1, payload)] if len(cloud) else []) + list(extra)
    usual = {"version": (2, 1), "platform": platform, "subframe": None if platform == 0xA1443 else 0}
    return packet(number, len(cloud), tlvs, **usual | options)


def xwrl6432(number, cloud, *, extra=(), **options):
    units = (0.0005, 0.0005, 0.0005, 0.001, 0.25)
    payload = struct.pack("<4f2H", *units[2:], 1, len(cloud), 0)
    for point in cloud:
        *values, snr = (round(value / unit) for value, unit in zip(point, units, strict=True))
        payload += struct.pack("<4h2B", *values, min(snr, 255), 60)
    tlvs = ([tlv(301, payload)] if len(cloud) else []) + list(extra)
    usual = {"version": (5, 3), "platform": 0xA6432, "subframe": 0xFFFFFFFF}
    return packet(number, len(cloud), tlvs, **usual | options)


def cfg(*, board="IWR6843ISK", tx=(1, 4, 2), rx=15, samples=64, loops=16, ghz=60, swap=1, adc="2 1", layout=1, more=""):
    """Chirps of 140 us that sample 3.2 GHz, at 20 frames/s."""
    chirps = "".join(f"chirpCfg {slot} {slot} 0 0 0 0 0 {mask}\n" for slot, mask in enumerate(tx))
    return (
        (f"% Board: {board}\n" if board else "")
        + f"sensorStop\nflushCfg\ndfeDataOutputMode 1\nchannelCfg {rx} {sum(set(tx))} 0\nadcCfg {adc}\n"
        + f"adcbufCfg -1 {int(adc.endswith('0'))} {swap} {layout} 1\n"
        + f"profileCfg 0 {ghz} 100 7 40 0 0 100 1 {samples} {samples * 2000 / 64:g} 0 0 30\n{chirps}"
        + f"frameCfg 0 {len(tx) - 1} {loops} 0 50 1 0\n{more}\nsensorStart\n"
    )


def capture(chirps, *, q_first=True, lanes=2, bits=16):
    """A DCA1000's bytes for complex or real `[..., rx, sample]`, whose leading axes are in order of time."""
    parts = [chirps.real, chirps.imag][:: -1 if q_first else 1] if np.iscomplexobj(chirps) else [chirps]
    if lanes == 4:  # for each sample, one part of RX1 to RX4, then the other
        words = np.concatenate(parts, axis=-2).swapaxes(-1, -2)
    else:  # one part of two samples, then the other
        words = np.concatenate([part.reshape(-1, 2) for part in parts], axis=1)
    return (np.rint(words).astype(int) % 2**bits).astype("<u2").tobytes()


def datagrams(data):
    """The packets that older captures keep, each with its header."""
    return [
        struct.pack("<II", at // 1456 + 1, len(data[at : at + 1456])) + at.to_bytes(6, "little") + data[at : at + 1456]
        for at in range(0, len(data), 1456)
    ]
