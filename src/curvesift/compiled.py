"""The one way that functions are compiled: serial, free of the GIL and cached on disk."""

import functools
import hashlib
import logging
import os
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs

from curvesift.numba_hooks import QuickCache, SelfContainedCompiler

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^from curvesift\.([\w.]+) import", re.MULTILINE)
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
    # numba notices a change only in the function's own file, so the folder carries the rest.
    folder = _CACHE_ROOT / source_key(Path(function.__code__.co_filename))
    with _CONFIG_LOCK:
        previous = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(folder)
        try:
            compiled._cache = QuickCache(function)
        except RuntimeError:
            _say_uncached()
        finally:
            numba.config.CACHE_DIR = previous
    return compiled


@functools.cache
def _say_uncached() -> None:
    logging.getLogger(__name__).warning(
        f"{_CACHE_ROOT.parent} cannot be written, so every run compiles anew: set NUMBA_CACHE_DIR to a folder"
        " that can."
    )


@functools.cache
def source_key(path: Path) -> str:
    """Hash a module together with every curvesift module that it imports, however indirectly."""
    sources: dict[Path, str] = {}
    waiting = [path]
    while waiting:
        current = waiting.pop()
        if current not in sources:
            sources[current] = current.read_text(encoding="utf-8")
            modules = _IMPORT.findall(sources[current])
            waiting += [_PACKAGE / f"{module.replace('.', '/')}.py" for module in modules]
    return hashlib.sha256("".join(sources.values()).encode()).hexdigest()[:16]


def plain(array: np.ndarray) -> np.ndarray:
    """The array as C-ordered and writeable, so that a kernel is compiled for one layout only."""
    return array if array.flags.c_contiguous and array.flags.writeable else np.array(array, order="C")


@kernel
def aligned(size: int, dtype: type[np.floating]) -> np.ndarray:
    """An empty array that starts on a cache line. A vector that straddles two loads at half speed."""
    spare = np.empty(size + 16, dtype)
    start = -np.int64(spare.ctypes.data) % 64 // spare.itemsize
    return spare[start : start + size]
