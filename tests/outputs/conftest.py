import pytest
from servers import Desktop, Mosquitto

from radargest.outputs.settings import PASSWORD_VARIABLE


@pytest.fixture(autouse=True)
def _away_from_the_developers_desktop(monkeypatch):
    for name in "DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "PYNPUT_BACKEND", PASSWORD_VARIABLE:
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def broker(tmp_path_factory):
    """Not yet started."""
    server = Mosquitto(tmp_path_factory.mktemp("broker"))
    yield server
    server.stop()


@pytest.fixture(scope="session")
def _xvfb():
    from radargest.outputs.keys import X11

    if not X11:
        pytest.skip("keys would go to the real desktop, not to Xvfb")
    server = Desktop()
    yield server
    server.stop()


@pytest.fixture
def desktop(_xvfb, monkeypatch):
    monkeypatch.setenv("DISPLAY", _xvfb.name)
    _xvfb.presses()
    return _xvfb
