"""The one way that kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

# All of fast math but its assumption that NaN and infinity never occur: bad frames must stay detectable.
_FAST_MATH = {"afn", "arcp", "contract", "nsz", "reassoc"}


def kernel(function: Kernel) -> Kernel:
    """Compile on first use and keep the result on disk."""
    return cast(Kernel, numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function))
