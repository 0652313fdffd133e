"""What this machine's CPU can do."""

import os

from llvmlite import binding as llvm


def has_bfloat16() -> bool:
    return bool(llvm.get_host_cpu_features().get("avx512bf16"))


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def name() -> str:
    return f"CPU ({llvm.get_host_cpu_name()}, cores: {cores()})"
