"""Reads how much memory this process holds."""

from __future__ import annotations

import ctypes
import functools
import os
import sys

# Apple's rusage_info_v0 in 64-bit words, and ri_phys_footprint's place in it.
RUSAGE_INFO_V0, WORDS, PHYS_FOOTPRINT = 0, 12, 9


@functools.lru_cache(maxsize=None)
def system_library() -> ctypes.CDLL:
    return ctypes.CDLL(None)


def own() -> int:
    """On a Mac that is the physical footprint: resident size leaves out the GPU's memory."""
    if sys.platform == "darwin":
        usage = (ctypes.c_uint64 * WORDS)()
        system_library().proc_pid_rusage(os.getpid(), RUSAGE_INFO_V0, usage)
        return int(usage[PHYS_FOOTPRINT])
    with open("/proc/self/statm", "rb") as file:
        _, resident, of_files = file.read().split()[:3]
    return (int(resident) - int(of_files)) * os.sysconf("SC_PAGE_SIZE")
