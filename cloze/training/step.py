"""One step of Adam, on any number of devices."""

import dataclasses
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import keras
import tensorflow as tf

from cloze.training.average import WeightAverage
from cloze.training.devices import Devices
from cloze.training.gpus import visible_gpus
from cloze.training.settings import Schedule

Batch = dict[str, tf.Tensor]


class Loss(NamedTuple):
    """How a network did on one batch."""

    mean: tf.Tensor
    questions: tf.Tensor
    right_answers: tf.Tensor | float = math.nan
    """Unknown where the network does not choose among options."""


@dataclasses.dataclass(frozen=True)
class Task:
    """What the training loop needs to know of a model."""

    network: keras.Model
    batches: Callable[[int, range], tf.data.Dataset]
    """The batches of a given size that have the given numbers."""
    loss: Callable[[Batch], Loss]
    weight_decay: float | None = None
    sparse_optimizer: type[keras.optimizers.Optimizer] | None = None
    """In Adam's place, for gradients that are a few rows of a large table."""


def cross_entropy(logits: tf.Tensor, answers: tf.Tensor) -> Loss:
    """Over the answers that are not padding, which is negative."""
    with tf.name_scope("cross_entropy"):
        is_answer = tf.one_hot(answers, tf.shape(logits)[-1])
        total = -tf.reduce_sum(is_answer * tf.nn.log_softmax(logits))
        questions = tf.reduce_sum(tf.cast(answers >= 0, tf.float32))
        is_right = tf.argmax(logits, -1, tf.int32) == tf.cast(answers, tf.int32)
        return Loss(total / tf.maximum(questions, 1), questions, tf.reduce_sum(tf.cast(is_right, tf.float32)))


class Stepper:
    """Adam with the schedule and the clipping of section 3.1."""

    def __init__(self, task: Task, schedule: Schedule, devices: Devices) -> None:
        self.task = task
        self.schedule = schedule
        self.devices = devices
        with devices.strategy.scope():
            self.optimizer = self._new_optimizer()
            self.optimizer.build(task.network.trainable_variables)
        self.average = WeightAverage(task.network, schedule.average_decay)
        # Compiled, the update is a few loops and not hundreds of ops. It cannot be if it must reach other devices.
        on_one_cpu = devices.replicas == 1 and not devices.many_workers and not visible_gpus()
        self._update = self._apply
        if on_one_cpu and not task.sparse_optimizer:
            self._update = tf.function(self._apply, jit_compile=True, autograph=False)
        self.step = tf.function(self._step, autograph=False)

    def batches(self, first_step: int) -> Iterator[Batch]:
        """The stream from a step on. Each worker draws its own share of the numbered batches."""

        def shard(context: tf.distribute.InputContext) -> tf.data.Dataset:
            first = first_step * context.num_replicas_in_sync + context.input_pipeline_id
            batch_size = context.get_per_replica_batch_size(self.schedule.batch_size)
            return self.task.batches(batch_size, range(first, 2**62, context.num_input_pipelines))

        return iter(self.devices.strategy.distribute_datasets_from_function(shard))

    def _new_optimizer(self) -> keras.optimizers.Optimizer:
        rates = [float(rate) for rate in self.schedule.learning_rates]
        boundaries = [step - 1 for step in self.schedule.rate_boundaries]  # Keras counts steps from 0
        rate = keras.optimizers.schedules.PiecewiseConstantDecay(boundaries, rates) if boundaries else rates[0]
        if self.task.sparse_optimizer:
            return self.task.sparse_optimizer(rate)
        clip_norm = self.schedule.clip_norm / self.devices.replicas
        return keras.optimizers.Adam(rate, global_clipnorm=clip_norm, weight_decay=self.task.weight_decay)

    def _step(self, batches: Iterator[Batch]) -> tf.Tensor:
        """Returns the loss, the gradient's norm before clipping, the questions seen and the right answers."""
        strategy = self.devices.strategy
        figures = strategy.run(self._replica_step, (next(batches),))
        with tf.name_scope("average"):  # such scopes are the boxes of TensorBoard's graph
            self.average.update(self.optimizer.iterations.value)
        return strategy.reduce("SUM", figures, axis=None)

    def _replica_step(self, batch: Batch) -> tf.Tensor:
        replicas = self.devices.replicas
        # tf.distribute forgets the batch's size, which the tuned kernels are compiled for.
        batch_size = self.schedule.batch_size // replicas
        with tf.name_scope("batch"):
            batch = tf.nest.map_structure(lambda value: tf.ensure_shape(value, (batch_size, *value.shape[1:])), batch)
        with tf.GradientTape() as tape:
            loss = self.task.loss(batch)
            share_of_loss = loss.mean / replicas
        with tf.name_scope("gradients"):
            gradients = self._gradients(tape, share_of_loss)
        with tf.name_scope("optimizer"):
            gradient_norm = self._update(gradients)
        return tf.stack([share_of_loss, gradient_norm, loss.questions, loss.right_answers])

    def _gradients(self, tape: tf.GradientTape, loss: tf.Tensor) -> list[Any]:
        gradients = tape.gradient(loss, self.task.network.trainable_variables)
        if not self.task.sparse_optimizer:
            gradients = [tf.convert_to_tensor(gradient) for gradient in gradients]
        if self.devices.replicas > 1:  # Keras clips before it sums over replicas, so each takes a share of the whole
            summed = tf.distribute.get_replica_context().all_reduce("SUM", gradients)
            gradients = [gradient / self.devices.replicas for gradient in summed]
        return gradients

    def _apply(self, gradients: list[Any]) -> tf.Tensor:
        self.optimizer.apply_gradients(zip(gradients, self.task.network.trainable_variables, strict=True))
        return tf.linalg.global_norm(gradients)
