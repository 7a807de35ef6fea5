"""The GNU C library's allocator keeps what threads have freed, which after a stage of a large build is gigabytes."""

import ctypes
import platform

_M_ARENA_MAX = -8
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """Otherwise each thread has a heap of its own, which stays as large as the largest job that it ever did."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def return_freed_memory() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)
