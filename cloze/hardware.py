"""Decides what `auto` means on this machine."""

from collections.abc import Mapping
from typing import Any

import tensorflow as tf

from cloze import processor
from cloze.errors import ClozeError
from cloze.settings import Arithmetic


def gpus() -> list[tf.config.PhysicalDevice]:
    return tf.config.get_visible_devices("GPU")


def grow_gpu_memory() -> None:
    """Takes GPU memory as it is needed, and not all at once. Call it before any computation."""
    for gpu in gpus():
        tf.config.experimental.set_memory_growth(gpu, True)


def resolve(asked: Arithmetic) -> Arithmetic:
    """The fastest arithmetic that `asked` allows, with no `auto` left in it."""
    kernels = asked.kernels if asked.kernels != "auto" else "stock" if gpus() else "tuned"
    possible = kernels == "tuned" and not gpus() and processor.has_bfloat16()
    if asked.precision == "bfloat16" and not possible:
        raise ClozeError("--precision=bfloat16 needs the tuned kernels, on a CPU with AVX-512 BF16")
    return Arithmetic(kernels, "bfloat16" if possible and asked.precision != "float32" else "float32")


def for_saved(settings: Mapping[str, Any]) -> Arithmetic:
    """The kernels are this machine's best. A model that was trained in float32 also answers in it."""
    return resolve(Arithmetic(precision="float32" if settings["precision"] == "float32" else "auto"))
