"""A process's memory, by Linux's /proc."""

import re
from pathlib import Path


def memory_mb(field: str) -> float:
    """This process's resident memory: `VmRSS` now, or `VmHWM` at its peak."""
    return round(int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1000)
