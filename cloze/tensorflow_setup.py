"""Imports TensorFlow without its noise."""

import contextlib
import functools
import gc
import importlib
import os
import platform
import sys
from collections.abc import Iterator
from pathlib import Path


@functools.cache
def import_tensorflow() -> None:
    """Its banners are written to the file descriptor before any setting applies. TF_CPP_MIN_LOG_LEVEL=0 shows them.

    A program that has imported TensorFlow itself keeps its own settings.
    """
    if "tensorflow" in sys.modules:
        return
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    if platform.machine() in ("x86_64", "AMD64"):  # older processors gain from oneDNN too, but go without by default
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    os.environ["KERAS_BACKEND"] = "tensorflow"
    with contextlib.ExitStack() as stack:
        if os.environ["TF_CPP_MIN_LOG_LEVEL"] == "3":
            saved = stack.enter_context(os.fdopen(os.dup(2), "wb"))
            stack.callback(os.dup2, saved.fileno(), 2)
            os.dup2(stack.enter_context(Path(os.devnull).open("wb")).fileno(), 2)
        with _without_garbage_collection():
            tensorflow = importlib.import_module("tensorflow")
        tensorflow.get_logger().setLevel("ERROR")
        for gpu in tensorflow.config.get_visible_devices("GPU"):  # takes memory as it is needed, and not all at once
            tensorflow.config.experimental.set_memory_growth(gpu, True)


@contextlib.contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """TensorFlow's import makes many lasting objects. Searching them for garbage nearly doubles its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()
