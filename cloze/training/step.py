"""One step of Adam, on any number of devices."""

import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import Any

import keras
import tensorflow as tf

from cloze import hardware
from cloze.settings import Schedule
from cloze.training.devices import Devices

Batch = dict[str, tf.Tensor]
Batches = Callable[[int, range], tf.data.Dataset]
"""The batches of a given size that have the given numbers."""


@dataclasses.dataclass(frozen=True)
class Task:
    """What the training loop needs to know of a model."""

    network: keras.Model
    batches: Batches
    loss: Callable[[Batch], tuple[tf.Tensor, tf.Tensor]]
    """A batch's mean loss, and its number of questions."""
    weight_decay: float | None = None
    sparse_optimizer: type[keras.optimizers.Optimizer] | None = None
    """In Adam's place, for gradients that are a few rows of a large table."""


def cross_entropy(logits: tf.Tensor, answers: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The mean over the answers that are not padding, and their number."""
    losses = -tf.reduce_sum(tf.one_hot(answers, tf.shape(logits)[-1]) * tf.nn.log_softmax(logits))
    questions = tf.reduce_sum(tf.cast(answers >= 0, tf.float32))
    return losses / tf.maximum(questions, 1), questions


class Stepper:
    """Adam with the schedule and the clipping of section 3.1."""

    def __init__(self, task: Task, schedule: Schedule, devices: Devices) -> None:
        self.task, self.schedule, self.devices = task, schedule, devices
        rates = [float(rate) for rate in schedule.learning_rates]
        if schedule.rate_boundaries:  # Keras counts from 0, and changes the rate after a boundary
            rates = keras.optimizers.schedules.PiecewiseConstantDecay([b - 1 for b in schedule.rate_boundaries], rates)
        with devices.strategy.scope():
            rate = rates if schedule.rate_boundaries else rates[0]
            share = schedule.clip_norm / devices.replicas
            adam = functools.partial(keras.optimizers.Adam, global_clipnorm=share, weight_decay=task.weight_decay)
            self.optimizer = (task.sparse_optimizer or adam)(rate)
            self.optimizer.build(task.network.trainable_variables)
        # Compiled, the update is a few loops and not hundreds of ops. It cannot be if it must reach other devices.
        alone = devices.replicas == 1 and not devices.many_workers and not hardware.gpus() and not task.sparse_optimizer
        self._update = tf.function(self._apply, jit_compile=True, autograph=False) if alone else self._apply
        self.step = tf.function(self._step, autograph=False)

    def batches(self, first_step: int) -> Iterator[Batch]:
        """The stream from a step on. Each worker draws its own share of the numbered batches."""

        def shard(context: tf.distribute.InputContext) -> tf.data.Dataset:
            first = first_step * context.num_replicas_in_sync + context.input_pipeline_id
            rows = context.get_per_replica_batch_size(self.schedule.batch_size)
            return self.task.batches(rows, range(first, 2**62, context.num_input_pipelines))

        return iter(self.devices.strategy.distribute_datasets_from_function(shard))

    def _step(self, batches: Iterator[Batch]) -> tf.Tensor:
        """Returns the loss, the gradient's norm before clipping and the questions seen."""
        strategy = self.devices.strategy
        return strategy.reduce("SUM", strategy.run(self._replica_step, (next(batches),)), axis=None)

    def _replica_step(self, batch: Batch) -> tf.Tensor:
        # tf.distribute forgets the batch's size, which the tuned kernels are compiled for.
        rows = self.schedule.batch_size // self.devices.replicas
        batch = tf.nest.map_structure(lambda value: tf.ensure_shape(value, (rows, *value.shape[1:])), batch)
        with tf.GradientTape() as tape:
            loss, questions = self.task.loss(batch)
            loss /= self.devices.replicas
        gradients = tape.gradient(loss, self.task.network.trainable_variables)
        gradients = gradients if self.task.sparse_optimizer else list(map(tf.convert_to_tensor, gradients))
        if self.devices.replicas > 1:  # Keras clips before it sums over replicas, so each takes a share of the whole
            summed = tf.distribute.get_replica_context().all_reduce("SUM", gradients)
            gradients = [gradient / self.devices.replicas for gradient in summed]
        return tf.stack([loss, self._update(gradients), questions])

    def _apply(self, gradients: list[Any]) -> tf.Tensor:
        self.optimizer.apply_gradients(zip(gradients, self.task.network.trainable_variables, strict=True))
        return tf.linalg.global_norm(gradients)
