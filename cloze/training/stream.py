"""A tf.data stream of batches that are drawn afresh."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import tensorflow as tf

Draw = Callable[[int, np.random.Generator], dict[str, np.ndarray]]
"""Draws a batch of the given size."""


def stream(
    draw: Draw, seed: int, batch_size: int, numbers: range, *, varying_axes: Mapping[str, Sequence[int]] | None = None
) -> tf.data.Dataset:
    """The batches with these `numbers`. `varying_axes` are those whose sizes differ from batch to batch.

    A batch depends on the seed and its number alone. So a resumed run needs no state, and workers that take different
    numbers never share a batch.
    """
    template = draw(batch_size, np.random.default_rng(seed))
    dtypes = [array.dtype for array in template.values()]
    shapes = {}
    for name, array in template.items():
        varying = (varying_axes or {}).get(name, ())
        shapes[name] = [None if axis in varying else size for axis, size in enumerate(array.shape)]

    def arrays(number: int) -> list[np.ndarray]:
        return list(draw(batch_size, np.random.default_rng([seed, number])).values())

    def batch(number: tf.Tensor) -> dict[str, tf.Tensor]:
        tensors = tf.nest.flatten(tf.numpy_function(arrays, [number], dtypes, stateful=False))
        return {name: tf.ensure_shape(tensor, shapes[name]) for name, tensor in zip(template, tensors, strict=True)}

    options = tf.data.Options()
    options.autotune.enabled = False  # its thread sleeps for up to a minute, and closing the stream waits for it
    batches = tf.data.Dataset.range(numbers.start, numbers.stop, numbers.step).map(batch)
    return batches.prefetch(4).with_options(options)
