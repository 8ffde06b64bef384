"""Windows has no process groups or resource limits; a job object stands for both."""

import sys

if sys.platform != "win32":
    raise ImportError("Job objects are Windows' own.")

import ctypes
import struct

_EXTENDED_LIMIT_INFORMATION = 9
_LIMIT_PROCESS_MEMORY, _KILL_ON_JOB_CLOSE = 0x100, 0x2000
_SYNCHRONIZE, _WAIT_TIMEOUT = 0x100000, 0x102
# JOBOBJECT_EXTENDED_LIMIT_INFORMATION: the basic limits, six I/O counters, four memory sizes.
_LIMITS = struct.Struct("@qqINNINII6Q4N")
# PROCESS_MEMORY_COUNTERS: its size, the page faults, then eight sizes, the peak in use first.
_COUNTERS = struct.Struct("@II8N")
_THIS_PROCESS = ctypes.c_void_p(-1)

# Not `ctypes.windll`, whose functions and their types are shared with the game.
_kernel = ctypes.WinDLL("kernel32")
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = ctypes.c_void_p


def join_job(memory_bytes: int) -> None:
    """This process holds the job's only handle, so its children end when it does."""
    job = ctypes.c_void_p(_kernel.CreateJobObjectW(None, None))
    flags = _LIMIT_PROCESS_MEMORY | _KILL_ON_JOB_CLOSE
    limits = _LIMITS.pack(0, 0, flags, *[0] * 12, memory_bytes, 0, 0, 0)
    _kernel.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, limits, len(limits))
    _kernel.AssignProcessToJobObject(job, _THIS_PROCESS)


def peak_bytes() -> int:
    counters = ctypes.create_string_buffer(_COUNTERS.size)
    _kernel.K32GetProcessMemoryInfo(_THIS_PROCESS, counters, _COUNTERS.size)
    return int(_COUNTERS.unpack(counters.raw)[2])


def is_running(process: int) -> bool:
    handle = ctypes.c_void_p(_kernel.OpenProcess(_SYNCHRONIZE, False, process))
    running = bool(handle) and _kernel.WaitForSingleObject(handle, 0) == _WAIT_TIMEOUT
    _kernel.CloseHandle(handle)
    return bool(running)
