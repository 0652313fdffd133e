"""XLA for the element-wise parts of a step. Matrix products stay outside it, where oneDNN runs them faster."""

import functools
from collections.abc import Callable
from typing import Any

import tensorflow as tf

compiled = functools.partial(tf.function, jit_compile=True, autograph=False)


def fused(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiles a function of float tensors, and its gradient, which recomputes what it needs instead of storing it.

    If the function returns several tensors, only the first has a gradient.
    """
    forward = compiled(function)

    @compiled
    def backward(upstream: tf.Tensor, *inputs: tf.Tensor) -> list[tf.Tensor]:
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            output = tf.nest.flatten(function(*inputs))[0]
        return tape.gradient(output, list(inputs), upstream, tf.UnconnectedGradients.ZERO)

    @tf.custom_gradient
    def differentiable(*inputs: tf.Tensor) -> tuple[Any, Callable[..., Any]]:
        return forward(*inputs), lambda upstream, *_: backward(upstream, *inputs)

    return lambda *inputs: differentiable(*map(tf.convert_to_tensor, inputs))
