"""The two changes that are made to numba's internals. `pyproject.toml` limits its versions for them."""

import functools
import glob
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys

from curvesift._utils.logs import log


def _relink(module: Any, old: str, new: str) -> Any:
    for function in module.functions:
        if function.name.startswith("_ZN") and function.linkage.name == old:
            function.linkage = new
    return module


class _Library(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        super()._optimize_final_module()
        _relink(self._final_module, "linkonce_odr", "internal")

    def _get_module_for_linking(self) -> Any:
        # A caller that reaches one helper by two paths still needs only one copy.
        return _relink(super()._get_module_for_linking(), "internal", "linkonce_odr")


class SelfContainedCompiler(Compiler):
    """Makes a kernel round the same way whatever else the process has compiled or loaded.

    numba gives each kernel its own optimised copies of the helpers that it calls, and then lets the first
    copy to be loaded stand for all. Where sums may be reordered, the copies differ in their last bits,
    which a fit can magnify. Here each kernel keeps to its own copies.
    """

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class QuickCache(FunctionCache):
    """Loads a kernel without first importing all that numba needs to compile one: a third of a second.

    `key` tells the versions of a function apart.
    """

    def __init__(self, function: Any, key: Callable[[Any], str]) -> None:
        super().__init__(function)
        self._key = key

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # numba's own would add the closure's kernels, which differ in every process.
        return signature, codegen.magic_tuple()

    def _stem(self) -> str:
        # Not known before the first call, when all the names that the function uses are defined.
        return f"{self._impl.filename_base}-{self._key(self._py_func)}"

    def _turn_to(self, signature: Any, codegen: Any) -> None:
        # In a shared index, two processes that compile at once could give two signatures the same file.
        own = zlib.crc32(repr(self._index_key(signature, codegen)).encode())
        self._cache_file = IndexDataCacheFile(self._cache_path, f"{self._stem()}-{own:08x}", None)

    def is_empty(self) -> bool:
        return not any(Path(self._cache_path).glob(f"{glob.escape(self._stem())}-*.nbi"))

    def load_overload(self, signature: Any, context: Any) -> Any:
        self._turn_to(signature, context.codegen())
        rtsys.initialize(context)
        try:
            found = self._load_overload(signature, context)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            # A file that was cut short. An empty index has it compiled and written anew.
            found = None
            with suppress(OSError):
                self.flush()
        if found is None:
            say_compiling()
        return found

    def save_overload(self, signature: Any, compiled: Any) -> None:
        self._turn_to(signature, compiled.library.codegen)
        # A full or read-only cache costs time, and no result.
        with suppress(OSError):
            super().save_overload(signature, compiled)


@functools.cache
def say_compiling() -> None:
    log.info(
        "Compiling for this machine. It is done once for each kind of work, and takes up to half a minute.",
        extra={"at_once": True},
    )
