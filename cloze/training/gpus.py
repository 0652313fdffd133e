"""Finds the GPUs, and says why if one that is needed does not work."""

import ctypes
import importlib.metadata
import os

import tensorflow as tf

from cloze.errors import ClozeError

_INSTALL = 'Install with pip install ".[cuda]"'
_CUDNN_WITHOUT_PASCAL = (9, 11)  # from this release on, cuDNN needs compute capability 7.5
_TURING = (7, 5)


def visible_gpus() -> list[tf.config.PhysicalDevice]:
    return tf.config.get_visible_devices("GPU")


def require_gpu() -> None:
    """TensorFlow falls back on the CPU in silence if its CUDA libraries do not load."""
    if not visible_gpus():
        raise ClozeError(f"--require_gpu is set, and TensorFlow finds no GPU: {_why_there_is_none()}")
    for gpu in visible_gpus():
        details = tf.config.experimental.get_device_details(gpu)
        if details.get("compute_capability", _TURING) < _TURING and _cudnn_version() >= _CUDNN_WITHOUT_PASCAL:
            name = details.get("device_name", gpu.name)
            raise ClozeError(f'cuDNN dropped the {name} in release 9.11. Run pip install "nvidia-cudnn-cu12<9.11"')
    try:
        with tf.device("GPU:0"):  # a convolution needs cuDNN, and a matrix product cuBLAS
            tf.nn.conv1d(tf.ones((1, 4, 2)), tf.ones((3, 2, 2)), 1, "SAME").numpy()
            tf.matmul(tf.ones((2, 2)), tf.ones((2, 2))).numpy()
    except tf.errors.OpError as error:
        raise ClozeError(f"--require_gpu is set, and the GPU cannot compute: {error.message}") from error


def _why_there_is_none() -> str:
    if not tf.test.is_built_with_cuda():
        return "this build of TensorFlow has no CUDA. On Windows, use WSL 2."
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides every card."
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        return f"NVIDIA's driver does not load ({error}). Install it, and check it with nvidia-smi."
    if status := driver.cuInit(0):
        return f"NVIDIA's driver finds no card that works (CUDA error {status}). Check it with nvidia-smi."
    if not _cudnn_version():
        return f"CUDA's libraries are not installed. {_INSTALL}."
    return f"a CUDA library does not load. {_INSTALL}. TF_CPP_MIN_LOG_LEVEL=0 TF_CPP_MAX_VLOG_LEVEL=1 shows which."


def _cudnn_version() -> tuple[int, ...]:
    """Major and minor; empty if pip has not installed it."""
    try:
        version = importlib.metadata.version("nvidia-cudnn-cu12")
    except importlib.metadata.PackageNotFoundError:
        return ()
    return tuple(int(part) for part in version.split(".")[:2])
