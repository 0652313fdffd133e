"""The training loop: steps, validation, checkpoints, TensorBoard and the progress bar."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from cloze import progress
from cloze.errors import ClozeError
from cloze.training import board
from cloze.training.checkpoint import Checkpoint
from cloze.training.step import Stepper

_LOG_EVERY = 50  # steps
_SAVE_SECONDS = 120  # a kill loses no more than this, however rare validation is

Validate = Callable[[], Mapping[str, Any]]
"""Gives the validation split's "accuracy", and any other figures to show."""


def train(
    stepper: Stepper, run: Path, validate: Validate, settings: Mapping[str, Any], examples: Sequence[str] = ()
) -> dict[str, Any]:
    """Trains, from the run's checkpoint if it has one, and leaves the model with the weights that validated best.

    TensorBoard shows the `settings`, and any constructed `examples`. Returns facts about the training.
    """
    devices = stepper.devices
    checkpoint = Checkpoint(run / "checkpoint.npz", stepper)
    checkpoint.restore()
    state = checkpoint.state
    progress.say(f"Resuming after step {state.step} on {devices}" if state.step else f"Training on {devices}")
    with board.writing_to(run if devices.is_chief else None):
        if settings:
            board.settings(settings)
        if examples:
            board.text("constructed", examples)
        _Loop(stepper, checkpoint, validate).run()
    if devices.is_chief:
        checkpoint.use_best()
    return {
        "validation": state.best_accuracy,
        "best_step": state.best_step,
        "questions_trained": state.questions,
        "minutes": state.seconds / 60,
        "device": str(devices),
    }


class _Loop:
    def __init__(self, stepper: Stepper, checkpoint: Checkpoint, validate: Validate) -> None:
        self.stepper = stepper
        self.schedule = stepper.schedule
        self.is_chief = stepper.devices.is_chief
        self.checkpoint = checkpoint
        self.state = checkpoint.state
        self.validate = validate
        self.batches = stepper.batches(self.state.step)
        self.saved_at = time.monotonic()
        self.bar = progress.bar(
            "Training", initial=self.state.step, total=self.schedule.max_steps, unit="step", smoothing=0.05, delay=0
        )

    def run(self) -> None:
        with self.bar, _deferred_interrupt(not self.stepper.devices.many_workers) as interrupted:
            if self.is_chief and not self.stepper.devices.many_workers:
                tf.summary.graph(self.stepper.step.get_concrete_function(self.batches).graph)
            while self.state.step < self.schedule.max_steps:
                start = time.monotonic()
                self._take_steps(interrupted)
                if self._validation_is_due():
                    self._validate()
                self.state.seconds += time.monotonic() - start
                if self._validation_is_due() or self._has_ended() or interrupted.is_set() or self._saving_is_due():
                    self._save()
                if interrupted.is_set():
                    raise KeyboardInterrupt
        # The checkpoint leaves out this last validation, so a longer run that goes on from it ends as if unbroken.
        if not self._validation_is_due():
            self._validate()

    def _take_steps(self, interrupted: threading.Event) -> None:
        """Goes on until there is something to log, and logs it."""
        start = time.monotonic()
        learning_rate = float(self.stepper.optimizer.learning_rate)
        figures = []
        while True:
            figures.append(self.stepper.step(self.batches))
            self.state.step += 1
            self.bar.update()
            logging_is_due = self.state.step % _LOG_EVERY == 0
            if logging_is_due or self._validation_is_due() or self._has_ended() or interrupted.is_set():
                break

        losses, gradient_norms, questions, right_answers = np.stack(figures).T
        if not np.isfinite([losses, gradient_norms]).all():
            raise ClozeError(f"The loss is not finite by step {self.state.step}. Try lower --learning_rates.")
        self.state.questions += int(questions.sum())
        speed = questions.sum() / max(time.monotonic() - start, 1e-3)  # Windows' clock ticks only every 16 ms
        scalars = {
            "loss": losses.mean(),
            "accuracy": 100 * right_answers.sum() / max(questions.sum(), 1),
            "learning_rate": learning_rate,
            "gradient_norm": gradient_norms.mean(),
            "questions_per_second": speed,
        }
        board.scalars("train", scalars, self.state.step)
        best = f", best {self.state.best_accuracy:.1f}%" if self.state.best_step else ""
        self.bar.set_postfix_str(f"loss {losses.mean():.3f}, {speed:,.0f} questions/s{best}", refresh=False)

    def _validate(self) -> None:
        if self.is_chief:
            with self.stepper.average.in_network():
                figures = self.validate()
                self.checkpoint.note_accuracy(figures["accuracy"])
            board.scalars("validation", figures, self.state.step)

    def _save(self) -> None:
        if self.is_chief:
            self.checkpoint.save()
            tf.summary.flush()
        self.saved_at = time.monotonic()

    def _validation_is_due(self) -> bool:
        return self.state.step % self.schedule.validate_every == 0

    def _saving_is_due(self) -> bool:
        return time.monotonic() - self.saved_at > _SAVE_SECONDS

    def _has_ended(self) -> bool:
        return self.state.step == self.schedule.max_steps


@contextlib.contextmanager
def _deferred_interrupt(wanted: bool) -> Iterator[threading.Event]:
    """Makes Ctrl-C and SIGTERM set an event, so that the step under way can finish and be saved."""
    interrupted = threading.Event()
    with contextlib.ExitStack() as stack:
        if wanted and threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                earlier_handler = signal.signal(number, lambda *_: interrupted.set())
                stack.callback(signal.signal, number, earlier_handler)
        yield interrupted
