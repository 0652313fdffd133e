import numpy as np
import pytest
import tensorflow as tf

from cloze.layers.kernels import winograd


@pytest.mark.parametrize(("window", "rate"), [(8, 1), (14, 3), (5, 6)])
def test_it_is_a_plain_convolution_with_the_same_gradients(window, rate):
    rng = np.random.default_rng(0)
    inputs, kernel, upstream = (
        np.float32(rng.normal(size=size)) for size in [(2, window, 3), (3, 3, 4), (2, window, 4)]
    )
    arguments = [tf.constant(inputs), tf.constant(kernel)]

    def plain(inputs, kernel, rate):
        padded = tf.pad(inputs, [(0, 0), (rate, rate), (0, 0)])
        return sum(padded[:, tap * rate :][:, :window] @ kernel[tap] for tap in range(3))

    def results(convolve):
        with tf.GradientTape() as tape:
            tape.watch(arguments)
            outputs = convolve(*arguments, rate)
        return [outputs, *tape.gradient(outputs, arguments, tf.constant(upstream))]

    for ours, expected in zip(results(winograd.convolve), results(plain), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-4)
