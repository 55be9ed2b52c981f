"""The one way a function becomes a compiled kernel. Importing this loads Numba.

Kernels draw no random numbers, because NumPy's seed does not reach them, and use no `fastmath`,
because sums must not depend on the processor.

A kernel's code holds copies of the kernels that it calls and of the constants that it reads. So the
code on disk is keyed on all `kernel_sources`, and a kernel reads nothing from any other file.
"""

import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[2]
_IMPORTS_A_COMPILER = re.compile(
    rb"^(from|import) (numba|huechain\.learners\.fast\.(compiled|lanes))\b", re.MULTILINE
)


def kernel_sources() -> list[Path]:
    """Every file that imports Numba, this module or `lanes`, and `arrays.py` for its constants."""
    packages = ("learners", "simulation", "experiments")
    files = sorted(file for package in packages for file in (_ROOT / package).rglob("*.py"))
    compiling = [file for file in files if _IMPORTS_A_COMPILER.search(file.read_bytes())]
    return [_ROOT / "learners" / "arrays.py", *compiling]


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


_SOURCES = _digest(b"".join(file.read_bytes() for file in kernel_sources()))


class _CodeFiles:
    """One kernel's code on disk, named by the sources, the argument types and the processor.

    Numba would number the files in one index, where two processes that compile at once can take
    the same number for different code.
    """

    def __init__(self, folder: str, function: Any) -> None:
        self._folder = folder
        self._kernel = f"{Path(function.__code__.co_filename).stem}.{function.__name__}"

    def load(self, key: Any) -> Any:
        return self._file_for(key).load(key)

    def save(self, key: Any, code: Any) -> None:
        for file in Path(self._folder).glob(f"{self._kernel}-*"):
            if _SOURCES not in file.name:
                with suppress(OSError):  # It may be another user's, or already gone.
                    file.unlink()
        self._file_for(key).save(key, code)

    def _file_for(self, key: Any) -> Any:
        variant = _digest(repr((key, sys.implementation.cache_tag, numba.__version__)).encode())
        return IndexDataCacheFile(self._folder, f"{self._kernel}-{_SOURCES}-{variant}", _SOURCES)


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file = _CodeFiles(self.cache_path, function)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first load all that it needs to compile. Running needs only its runtime."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Function, **options: bool) -> Function:
    """Compile `function` at its first call, and keep the code on disk if any folder is writable."""
    compiled = numba.njit(function, error_model="numpy", no_cfunc_wrapper=True, **options)
    with suppress(RuntimeError):  # No folder is writable.
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def inlined(function: Function, **options: bool) -> Function:
    """A part of a kernel, which is compiled into its callers and cannot be called from Python."""
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(function, error_model="numpy", **options))


def lean_kernel(function: Function) -> Function:
    """A `kernel` that neither makes nor returns an array.

    Numba then counts no references to arrays, so it compiles sooner, and its loops run faster.
    """
    return kernel(function, _nrt=False)


def lean_inlined(function: Function) -> Function:
    """The same for a part of a kernel."""
    return inlined(function, _nrt=False)
