"""The training loop: steps, validation, checkpoints, TensorBoard and the progress bar."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from cloze import progress
from cloze.errors import ClozeError
from cloze.training.checkpoint import Checkpoint
from cloze.training.step import Stepper

_LOG_EVERY = 50
_SAVE_SECONDS = 120  # a kill loses no more than this, however rare validation is


def train(
    stepper: Stepper, run: Path, validate: Callable[[], Mapping[str, Any]], texts: Mapping[str, list[str]]
) -> dict[str, Any]:
    """Trains, from the run's checkpoint if it has one, and leaves the model with the weights that validated best.

    `validate` gives the validation split's accuracies, and `texts` are shown in TensorBoard.
    """
    schedule, devices = stepper.schedule, stepper.devices
    checkpoint = Checkpoint(run / "checkpoint.npz", stepper)
    checkpoint.restore(devices)
    standing, batches = checkpoint.standing, stepper.batches(checkpoint.standing.step)
    progress.say(f"{'Resuming after step ' + str(standing.step) if standing.step else 'Training'} on {devices}")
    writer = tf.summary.create_file_writer(str(run)) if devices.is_chief else tf.summary.create_noop_writer()
    bar = progress.bar(
        "Training", initial=standing.step, total=schedule.max_steps, unit="step", smoothing=0.05, delay=0
    )
    with contextlib.closing(writer), writer.as_default(), bar, _deferred_interrupt(not devices.many_workers) as stop:
        for name, lines in texts.items():
            tf.summary.text(name, "".join(f"    {line}\n" for line in lines), 0)  # indented, so Markdown leaves it be
        saved = time.monotonic()
        while standing.step < schedule.max_steps:
            start, rate = time.monotonic(), float(stepper.optimizer.learning_rate)
            figures = []
            while True:
                figures.append(stepper.step(batches))
                standing.step += 1
                bar.update()
                due = standing.step % schedule.validate_every == 0 or standing.step == schedule.max_steps
                if due or standing.step % _LOG_EVERY == 0 or stop.is_set():
                    break
            losses, norms, questions = np.stack(figures).T
            if not np.isfinite([losses, norms]).all():
                raise ClozeError(f"The loss is not finite by step {standing.step}. Try lower --learning_rates.")
            speed = questions.sum() / (time.monotonic() - start)
            scalars = {"loss": losses.mean(), "learning_rate": rate, "gradient_norm": norms.mean()}
            _log("train", scalars | {"questions_per_second": speed}, standing.step)
            if due and devices.is_chief:
                result = validate()
                checkpoint.note_accuracy(result["accuracy"])
                _log("validation", {name: result.get(name) for name in ("accuracy", "middle", "high")}, standing.step)
            standing.questions += int(questions.sum())
            standing.seconds += time.monotonic() - start
            if devices.is_chief and (due or stop.is_set() or time.monotonic() - saved > _SAVE_SECONDS):
                writer.flush()
                checkpoint.save()
                saved = time.monotonic()
            if stop.is_set():
                raise KeyboardInterrupt
            best = f", best {standing.best_accuracy:.1f}%" if standing.best_step else ""
            bar.set_postfix_str(f"loss {losses.mean():.3f}, {speed:,.0f} questions/s{best}", refresh=False)
    if devices.is_chief:
        checkpoint.use_best()
    return {
        "validation": standing.best_accuracy,
        "best_step": standing.best_step,
        "questions_trained": standing.questions,
        "minutes": standing.seconds / 60,
        "device": str(devices),
    }


def _log(group: str, scalars: Mapping[str, Any], step: int) -> None:
    for name, value in scalars.items():
        if value is not None:
            tf.summary.scalar(f"{group}/{name}", value, step)


@contextlib.contextmanager
def _deferred_interrupt(wanted: bool) -> Iterator[threading.Event]:
    """Makes Ctrl-C and SIGTERM set an event, so that the step under way can finish and be saved."""
    stop = threading.Event()
    with contextlib.ExitStack() as stack:
        if wanted and threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, number, signal.signal(number, lambda *_: stop.set()))
        yield stop
