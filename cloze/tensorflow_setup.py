"""Imports TensorFlow without its noise."""

import contextlib
import functools
import importlib
import os
import platform
import sys
from pathlib import Path


@functools.cache
def import_tensorflow() -> None:
    """Its banners are written to the file descriptor before any setting applies. TF_CPP_MIN_LOG_LEVEL=0 shows them.

    A program that has imported TensorFlow itself keeps its own settings.
    """
    if "tensorflow" in sys.modules:
        return
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    if platform.machine() == "x86_64":  # TensorFlow leaves oneDNN off on older processors, which also gain from it
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    os.environ["KERAS_BACKEND"] = "tensorflow"
    with contextlib.ExitStack() as stack:
        if os.environ["TF_CPP_MIN_LOG_LEVEL"] == "3":
            saved = stack.enter_context(os.fdopen(os.dup(2), "wb"))
            stack.callback(os.dup2, saved.fileno(), 2)
            os.dup2(stack.enter_context(Path(os.devnull).open("wb")).fileno(), 2)
        importlib.import_module("tensorflow").get_logger().setLevel("ERROR")
        importlib.import_module("cloze.hardware").grow_gpu_memory()
