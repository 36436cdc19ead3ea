import sys

import fake_sdk
import pytest


@pytest.fixture
def plug(monkeypatch):
    """Makes a stand-in for an Infineon board, and its SDK, appear."""

    def plug(*arguments):
        board = fake_sdk.Board(*arguments)
        for name, module in board.modules.items():
            monkeypatch.setitem(sys.modules, name, module)
        return board

    return plug
