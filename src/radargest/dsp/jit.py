"""How kernels are compiled: on first use, with the result kept on disk."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

_OPTIONS = {
    "cache": True,
    "nogil": True,
    "error_model": "numpy",
    # All of fast math but its assumption that NaN and infinity never occur: bad frames must stay detectable.
    # Test for them with `abs(x) < inf`: `isfinite` compiles to `x - x`, which reassociation folds away.
    "fastmath": {"afn", "arcp", "contract", "nsz", "reassoc"},
}


class _Compiling(event.Listener):  # type: ignore[misc]
    """Explains the wait, to a program that logs at this level."""

    def on_start(self, _: object) -> None:
        logging.getLogger("radargest").info("compiling for this machine, which takes some seconds, once")

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _Compiling())


def kernel(function: Kernel) -> Kernel:
    """For code that allocates no array. Without reference counting, views are free and tight loops vectorise."""
    return cast(Kernel, numba.njit(_nrt=False, **_OPTIONS)(function))


def allocating_kernel(function: Kernel) -> Kernel:
    return cast(Kernel, numba.njit(_nrt=True, **_OPTIONS)(function))


def inlined_kernel(function: Kernel) -> Kernel:
    """A `kernel` that is a step of others, and costs them no call."""
    return cast(Kernel, numba.njit(_nrt=False, inline="always", **_OPTIONS)(function))
