"""Refusing data that would not fit in memory. When Polars runs out, it ends the process, so this must be foreseen."""

from clustrum.helpers import require_memory

# Measured on exports of 10 to 60 MB: Polars reserves far more addresses than it fills, and its threads their own.
_ADDRESSES_A_BYTE, _THREAD_ADDRESSES = 4.5, 7 * 10**8
MEND = "Give fewer or smaller files, or allow more memory."


def require_room_to_read(what: object, n_bytes: int) -> None:
    """Refuse a file whose reading takes this many bytes, if they are not free."""
    addresses = int(_ADDRESSES_A_BYTE * n_bytes) + _THREAD_ADDRESSES
    require_memory(n_bytes, f"Reading {what}", MEND, addresses)


def require_room_to_join(n_bytes: float) -> None:
    """Refuse to go on with the records of several files, which hold this many bytes and will be copied."""
    require_memory(int(3 * n_bytes), "Joining the files' records", MEND, int(3 * _ADDRESSES_A_BYTE * n_bytes))
