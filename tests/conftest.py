import logging
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from radargest.cli import main

settings.register_profile(
    "quick",
    max_examples=30,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder beside the repository that holds other people's recordings."""
    path = Path(__file__).resolve().parents[2] / "shared"
    if not (path / "data").is_dir():
        pytest.skip(f"needs the real recordings in {path / 'data'}, which are not part of the repository")
    return path


@pytest.fixture
def single_shape():
    """Infineon's gesture settings, under the keys that its recordings use."""
    return {
        "start_frequency_Hz": 58_500_000_000,
        "end_frequency_Hz": 62.5e9,
        "sample_rate_Hz": 2_000_000,
        "num_samples_per_chirp": 64,
        "num_chirps_per_frame": 32,
        "chirp_repetition_time_s": 299.787e-6,
        "frame_repetition_time_s": 0.0300446,
        "rx_antennas": [1, 2, 3],
        "tx_antennas": [1],
        "if_gain_dB": 30,
    }


@pytest.fixture(autouse=True)
def settings_folder(tmp_path_factory, monkeypatch):
    """Where calibrations are saved, in place of the user's own folder."""
    folder = tmp_path_factory.mktemp("settings")
    monkeypatch.setenv("RADARGEST_CONFIG_DIR", str(folder))
    return folder


@pytest.fixture(autouse=True)
def plain_logger():
    """Undoes what a command's `main` sets up."""
    yield
    logger = logging.getLogger("radargest")
    logger.handlers = []
    logger.setLevel(logging.NOTSET)


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs a command line in a fresh folder, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["radargest", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return run
