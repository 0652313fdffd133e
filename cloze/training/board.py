"""What a run shows in TensorBoard."""

import contextlib
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorboard.plugins.hparams import api as hparams

from cloze import storage


@contextlib.contextmanager
def writing_to(folder: Path | None) -> Iterator[None]:
    """Sends the summaries that are made within it to a folder, or nowhere."""
    try:
        writer = tf.summary.create_file_writer(str(folder)) if folder else tf.summary.create_noop_writer()
        with contextlib.closing(writer), writer.as_default():
            yield
            writer.flush()  # closing alone would not report a failure
    except tf.errors.OpError as error:
        if folder and str(folder) in error.message:  # the writer names its file; any other error is not about the disk
            cause = error.message.rpartition(";")[2].strip().splitlines()[0]
            raise storage.cannot_write(folder, cause) from error
        raise


def scalars(group: str, values: Mapping[str, float | None], step: int) -> None:
    for name, value in values.items():
        if value is not None and not math.isnan(value):
            tf.summary.scalar(f"{group}/{name}", value, step)


def text(name: str, lines: Sequence[str]) -> None:
    tf.summary.text(name, "".join(f"    {line}\n" for line in lines), 0)  # indented, so Markdown leaves it be


def settings(values: Mapping[str, Any]) -> None:
    """Shows them as flags, and in the HParams tab."""
    flat = {name: ",".join(map(str, value)) if isinstance(value, tuple) else value for name, value in values.items()}
    text("settings", [f"--{name}={value}" for name, value in flat.items()])
    hparams.hparams(flat, trial_id=storage.digest(flat))
