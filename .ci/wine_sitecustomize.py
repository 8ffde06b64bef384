"""The `sitecustomize` of the Windows Python that .ci/windows installs. It fills a gap in Wine 8."""

import _winapi
import sys

_FAIL_IF_EXISTS = 1


def copy_file(existing_file_name, new_file_name, flags, progress_routine=None):
    """Wine aborts in CopyFile2. Its elder too copies without Python's `open` seeing it."""
    import ctypes

    sys.audit("_winapi.CopyFile2", existing_file_name, new_file_name, flags)
    kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    if not kernel.CopyFileW(existing_file_name, new_file_name, flags & _FAIL_IF_EXISTS):
        raise ctypes.WinError(ctypes.get_last_error())


_winapi.CopyFile2 = copy_file
