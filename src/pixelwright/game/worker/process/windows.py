"""Windows has no process groups or resource limits; a job object stands for both."""

import ctypes
import struct
from typing import Any

_EXTENDED_LIMIT_INFORMATION = 9
_LIMIT_PROCESS_MEMORY, _KILL_ON_JOB_CLOSE = 0x100, 0x2000
_SYNCHRONIZE, _WAIT_TIMEOUT = 0x100000, 0x102
# JOBOBJECT_EXTENDED_LIMIT_INFORMATION: the basic limits, six I/O counters, four memory sizes.
_LIMITS = struct.Struct("@qqINNINII6Q4N")


def _kernel() -> Any:
    kernel = vars(ctypes)["windll"].kernel32
    kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = ctypes.c_void_p
    return kernel


def join_job(memory_bytes: int) -> None:
    """This process holds the job's only handle, so its children end when it does."""
    kernel = _kernel()
    job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
    flags = _LIMIT_PROCESS_MEMORY | _KILL_ON_JOB_CLOSE
    limits = _LIMITS.pack(0, 0, flags, *[0] * 12, memory_bytes, 0, 0, 0)
    kernel.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, limits, len(limits))
    kernel.AssignProcessToJobObject(job, ctypes.c_void_p(-1))


def is_running(process: int) -> bool:
    kernel = _kernel()
    handle = ctypes.c_void_p(kernel.OpenProcess(_SYNCHRONIZE, False, process))
    running = bool(handle) and kernel.WaitForSingleObject(handle, 0) == _WAIT_TIMEOUT
    kernel.CloseHandle(handle)
    return bool(running)
