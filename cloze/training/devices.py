"""Where training runs: one device, several, or several machines."""

import os

import numpy as np
import tensorflow as tf

from cloze import processor
from cloze.training.gpus import visible_gpus


class Devices:
    """Chooses the tf.distribute strategy. Make it before any other computation.

    Only the chief touches the output folder. The other workers learn what they need from it through `from_chief`.
    """

    def __init__(self, *, alone: bool = False) -> None:
        self.is_chief = True
        self.many_workers = "TF_CONFIG" in os.environ and not alone
        if self.many_workers:
            self.strategy = tf.distribute.MultiWorkerMirroredStrategy()
            self.is_chief = self.strategy.extended.should_checkpoint
        else:
            devices = tf.config.list_logical_devices("GPU" if visible_gpus() else "CPU")
            several = len(devices) > 1 and not alone
            self.strategy = tf.distribute.MirroredStrategy(devices) if several else tf.distribute.get_strategy()
        self.replicas: int = self.strategy.num_replicas_in_sync

    def __str__(self) -> str:
        names = [tf.config.experimental.get_device_details(gpu).get("device_name", gpu.name) for gpu in visible_gpus()]
        spread = f", {self.replicas} replicas under {type(self.strategy).__name__}" if self.replicas > 1 else ""
        return (", ".join(names) or processor.name()) + spread

    def from_chief(self, value: np.ndarray) -> np.ndarray:
        """The chief's value, on every worker. All must call this together, with arrays of one shape and type."""
        if not self.many_workers:
            return value
        constant = tf.constant(value, tf.float64)

        def offered(context: tf.distribute.experimental.ValueContext) -> tf.Tensor:
            is_first = context.replica_id_in_sync_group % len(self.strategy.extended.worker_devices) == 0
            return constant if self.is_chief and is_first else tf.zeros_like(constant)

        offers = self.strategy.experimental_distribute_values_from_function(offered)
        return np.asarray(self.strategy.reduce("SUM", offers, axis=None)).astype(value.dtype)
