"""Numba's cache of compiled kernels, made to load quickly, and to treat a damaged file as a missing one."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

_CHECKSUM_BYTES = 4


class KernelCache(FunctionCache):
    """The cache of one kernel. What cannot be read is compiled again, and then written over."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba's own would first load its whole compiler, which takes a third of a second and only compiling needs."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # on a full disk the kernel still runs
            super().save_overload(sig, data)


class _CheckedFiles(IndexDataCacheFile):
    """Damaged machine code would crash the process and raise nothing, so each file ends in a checksum."""

    def _dump(self, obj: Any) -> bytes:
        content = super()._dump(obj)
        return content + _checksum(content)

    def _load_data(self, name: str) -> Any:
        stored = Path(self._data_path(name)).read_bytes()
        content, checksum = stored[:-_CHECKSUM_BYTES], stored[-_CHECKSUM_BYTES:]
        return pickle.loads(content) if content and checksum == _checksum(content) else None

    def _load_index(self) -> dict[Any, str]:
        try:
            return super()._load_index()
        except Exception:  # a damaged pickle can raise almost anything
            return {}


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)
