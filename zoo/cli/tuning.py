"""Process-wide settings that speed up training on a CPU. A library may not make them; the command may."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3


def tune_process() -> None:
    """Keep freed memory for the next step, and treat denormal numbers, which are slow, as zero."""
    import torch

    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        # By default glibc returns every large tensor to the kernel, and each step pays for the page faults again.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_TRIM_THRESHOLD, 2**30)
        mallopt(_MMAP_THRESHOLD, 2**25)
