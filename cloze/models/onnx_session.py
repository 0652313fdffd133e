"""Opens a graph in ONNX Runtime."""

import os
from pathlib import Path
from typing import Any

from cloze import storage

_SLOWER_FUSED = ["SkipLayerNormFusion", "BiasGeluFusion"]


def open_session(path: Path, threads: int) -> Any:
    """Each pass is shared between that many threads."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # otherwise ONNX Runtime reports to its makers, from its import on
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # callers run passes side by side
    with storage.reading(path.parent):
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER_FUSED)
