"""What the machine is, and the settings that are fastest on it."""

import ctypes
import gc
import platform
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch

from zoo.devices import cuda_explained, default_device

ON_CPU = "train with --trainer.accelerator cpu"
_TRIM_THRESHOLD, _MMAP_MAX, _NEVER = -1, -4, -1
_OBJECTS_PER_COLLECTION = 50_000
"""At Python's 700, importing and reading data spend much of their time going through objects that are all in use."""


def tune_process() -> None:
    """Keep freed memory for the next step, collect garbage less often, and treat slow denormal numbers as zero.

    These last as long as the process, so a command may make them and the library may not.
    """
    torch.set_flush_denormal(True)
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    if platform.libc_ver()[0] == "glibc":
        # By default glibc returns every large tensor to the kernel, and each step pays for the page faults again.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_TRIM_THRESHOLD, _NEVER)
        mallopt(_MMAP_MAX, 0)


@contextmanager
def training_kernels(device: torch.device) -> Iterator[None]:
    """For the length of the block CUDA multiplies fp32 in TF32, and a CPU's threads add up in a fixed order.

    cuDNN's attention is off. Torch prefers it on recent cards, and it builds a plan for each new shape, which nearly
    every batch has.
    """
    matmul: Any = torch.backends.cuda.matmul
    memory: Any = torch.utils.deterministic
    with ExitStack() as undo:
        if device.type == "cuda":
            undo.callback(torch.backends.cuda.enable_cudnn_sdp, torch.backends.cuda.cudnn_sdp_enabled())
            torch.backends.cuda.enable_cudnn_sdp(False)
        if device.type == "cuda" and matmul.fp32_precision != "tf32":
            undo.callback(setattr, matmul, "fp32_precision", matmul.fp32_precision)
            undo.callback(setattr, matmul, "allow_tf32", False)
            # This sets both of torch's flags. Lightning reads the older, which raises if only the newer is set.
            matmul.allow_tf32 = True
        elif device.type == "cpu":
            undo.callback(torch.set_deterministic_debug_mode, mode := torch.get_deterministic_debug_mode())
            undo.callback(setattr, memory, "fill_uninitialized_memory", memory.fill_uninitialized_memory)
            torch.set_deterministic_debug_mode(mode or "warn")
            memory.fill_uninitialized_memory = False  # That mode would fill every new tensor first.
        yield


def available_device(device: str) -> str:
    """The device if this machine has its kind, and otherwise the CPU."""
    there = torch.accelerator.current_accelerator(check_available=True)
    return device if there is not None and there.type == torch.device(device).type else "cpu"


def chosen_accelerator(asked: str) -> str:
    """What a Trainer is given in the place of `auto`."""
    return default_device() if asked == "auto" else asked


def fastest_precision(accelerator: str, fp16: bool = True) -> str:
    """bf16 where the hardware computes in it. Emulated, it is slower than fp32. `fp16` says whether that may serve."""
    accelerator = chosen_accelerator(accelerator)
    if accelerator in ("gpu", "cuda") and torch.cuda.is_available():
        with cuda_explained(ON_CPU):
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        return "bf16-mixed" if native else "16-mixed" if fp16 else "32-true"
    return "bf16-mixed" if accelerator == "cpu" and torch.cpu._is_avx512_bf16_supported() else "32-true"


def describe(device: torch.device) -> str:
    """The GPU's name, or the CPU's with the number of threads in use."""
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    if device.type != "cpu":
        return device.type.upper()
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return f"{named[1] if named else platform.machine()}, {torch.get_num_threads()} threads"


def peak_memory_gb() -> float | None:
    """The most memory that this process has held. Windows does not say."""
    if sys.platform == "win32":
        return None
    import resource

    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e9, 2)
