"""The one way that functions are compiled: serial, free of the GIL and cached on disk."""

import functools
import hashlib
import os
import pickle
import threading
from collections.abc import Callable
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numba
import numpy as np
import platformdirs

from curvesift._utils.logs import log
from curvesift._utils.numba_hooks import QuickCache, SelfContainedCompiler

_CACHE_ROOT = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("curvesift")) / "kernels"
_CONFIG_LOCK = threading.Lock()

# Sums may be reordered so that they vectorise; NaN and infinity keep their meaning.
_REORDER = {"reassoc", "contract", "nsz"}


def kernel(function: Callable[..., Any] | None = None, *, reorder: bool = False, inline: bool = False) -> Any:
    """Compile a function with numba. Division by zero gives NaN or infinity, as in NumPy.

    Parameters
    ----------
    reorder
        Let the compiler reassociate sums and fuse multiply-adds. Do not sum in a loop that also writes to
        an array: whether such a loop runs vectorised, and so how it rounds, depends on where arrays lie.
    inline
        Paste a small helper into its callers, so that their loops vectorise.
    """
    if function is None:
        return functools.partial(kernel, reorder=reorder, inline=inline)
    compiled = numba.njit(
        function,
        nogil=True,
        error_model="numpy",
        fastmath=_REORDER if reorder else False,
        forceinline=inline,
        no_cfunc_wrapper=True,
        pipeline_class=SelfContainedCompiler,
    )
    with _CONFIG_LOCK:
        previous = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(_CACHE_ROOT)
        try:
            compiled._cache = QuickCache(function, source_key)
        except RuntimeError:
            _say_uncached()
        finally:
            numba.config.CACHE_DIR = previous
    return compiled


@functools.cache
def _say_uncached() -> None:
    log.warning(
        f"{_CACHE_ROOT.parent} cannot be written, so every run compiles anew: set NUMBA_CACHE_DIR to a folder"
        " that can."
    )


@functools.cache
def _file_hash(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()


@functools.cache
def source_key(function: FunctionType) -> str:
    """Hash a function's file, and every constant and function that it names, however indirectly.

    numba notices a change only in the function's own file. Name helpers directly, not through their module.
    """
    codes = [function.__code__, *(one for one in function.__code__.co_consts if isinstance(one, CodeType))]
    named = [function.__globals__.get(name) for code in codes for name in code.co_names]
    key = hashlib.sha256(_file_hash(__file__) + _file_hash(function.__code__.co_filename))
    for value in (*named, *(cell.cell_contents for cell in function.__closure__ or ())):
        value = getattr(value, "py_func", value)
        if isinstance(value, FunctionType) and value is not function:
            key.update(source_key(value).encode())
        elif isinstance(value, int | float | tuple | np.generic | np.ndarray):
            key.update(pickle.dumps(np.asarray(value, object).tolist()))
        key.update(repr(getattr(value, "_fields", "")).encode())
    return key.hexdigest()[:16]


def plain(array: np.ndarray) -> np.ndarray:
    """The array as C-ordered and writeable, so that a kernel is compiled for one layout only."""
    return array if array.flags.c_contiguous and array.flags.writeable else np.array(array, order="C")


@kernel
def aligned(size: int, dtype: type[np.floating]) -> np.ndarray:
    """An empty array that starts on a cache line. A vector that straddles two loads at half speed."""
    spare = np.empty(size + 16, dtype)
    start = -np.int64(spare.ctypes.data) % 64 // spare.itemsize
    return spare[start : start + size]
