"""Recording folders of Infineon's Radar Fusion GUI and ifxdaq: `<top>/Radar<sensor>_00/radar.npy`."""

from pathlib import Path

from radargest.errors import RadargestError

SAMPLES = "radar.npy"
DOPPLER_SENSOR = "RadarIfxMimose"  # 24 GHz and no ranging, but saved in the same layout


def find_samples(folder: Path) -> Path | None:
    """The array of a top folder or of a sensor's folder."""
    if (folder / SAMPLES).is_file():
        return folder / SAMPLES
    found = sorted(file for file in folder.glob(f"Radar*/{SAMPLES}") if not file.parent.name.startswith(DOPPLER_SENSOR))
    if len(found) > 1:
        names = ", ".join(file.parent.name for file in found)
        raise RadargestError(f"holds {len(found)} sensors ({names}); give the folder of one")
    return found[0] if found else None
