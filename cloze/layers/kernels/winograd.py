"""Convolutions of width 3 with half the multiplications: Winograd's F(4, 3), as in Lavin and Gray (2016).

A tile of four outputs depends on six inputs d. With g the kernel's three taps, it is

    A^T [(G g) * (B^T d)]

so six matrix products do the work of twelve. A dilated convolution is `rate` plain ones, interleaved. Rounding errors
grow a few times over, which float32 can afford and bfloat16 cannot.
"""

from collections.abc import Callable, Sequence

import numpy as np
import tensorflow as tf

from cloze.layers.kernels.fusion import compiled

WIDTH = 3
_TILE = 4
_INPUT_TRANSFORM = np.array(  # B^T
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ]
)
_KERNEL_TRANSFORM = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24  # G
_OUTPUT_TRANSFORM = np.array(  # A^T
    [
        [1, 1, 1, 1, 1, 0],
        [0, 1, -1, 2, -2, 0],
        [0, 1, 1, 4, 4, 0],
        [0, 1, -1, 8, -8, 1],
    ]
)

Tensors = Sequence[tf.Tensor]


def convolve(inputs: tf.Tensor, kernel: tf.Tensor, rate: int) -> tf.Tensor:
    """A "same" convolution: (batch, window, channels), (3, channels, filters) -> (batch, window, filters)."""
    window = inputs.shape[1]

    @tf.custom_gradient
    def run(inputs: tf.Tensor, kernel: tf.Tensor) -> tuple[tf.Tensor, Callable]:
        tiles = _transform_inputs(inputs, rate)
        kernels = _transform_kernel(kernel)
        products = [tf.matmul(tile, part) for tile, part in zip(tiles, kernels, strict=True)]

        def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            d_tiles, d_kernels = [], []
            for d_product, tile, part in zip(_products_gradient(upstream, rate), tiles, kernels, strict=True):
                d_tiles.append(tf.matmul(d_product, part, transpose_b=True))
                d_kernels.append(tf.matmul(tile, d_product, transpose_a=True))
            return _inputs_gradient(d_tiles, rate, window), _kernel_gradient(d_kernels)

        return _transform_products(products, rate, window), gradient

    return run(inputs, kernel)


@compiled
def _transform_inputs(inputs: tf.Tensor, rate: int) -> Tensors:
    return _combine(_INPUT_TRANSFORM, _cut(inputs, rate, overlap=1))


@compiled
def _inputs_gradient(d_tiles: Tensors, rate: int, window: int) -> tf.Tensor:
    """A tile's first and last inputs belong to its neighbours."""
    before, *inside, after = (_by_tile(part, rate, window) for part in _combine(_INPUT_TRANSFORM.T, d_tiles))
    inside[0] += tf.pad(after[:, :-1], [(0, 0), (1, 0), (0, 0), (0, 0)])
    inside[-1] += tf.pad(before[:, 1:], [(0, 0), (0, 1), (0, 0), (0, 0)])
    return _join(inside, window)


@compiled
def _transform_kernel(kernel: tf.Tensor) -> Tensors:
    return _combine(_KERNEL_TRANSFORM, tf.unstack(kernel))


@compiled
def _kernel_gradient(d_kernels: Tensors) -> tf.Tensor:
    return tf.stack(_combine(_KERNEL_TRANSFORM.T, d_kernels))


@compiled
def _transform_products(products: Tensors, rate: int, window: int) -> tf.Tensor:
    return _join([_by_tile(part, rate, window) for part in _combine(_OUTPUT_TRANSFORM, products)], window)


@compiled
def _products_gradient(upstream: tf.Tensor, rate: int) -> Tensors:
    return _combine(_OUTPUT_TRANSFORM.T, _cut(upstream, rate, overlap=0))


def _combine(matrix: np.ndarray, parts: Tensors) -> list[tf.Tensor]:
    """matrix @ parts, written out so that it compiles to element-wise loops."""
    return [sum(float(factor) * part for factor, part in zip(row, parts, strict=True) if factor) for row in matrix]


def _tile_count(window: int, rate: int) -> int:
    return -(-window // (_TILE * rate))


def _cut(values: tf.Tensor, rate: int, overlap: int) -> list[tf.Tensor]:
    """For each place in a tile and `overlap` more on each side: what all the tiles hold there, (tiles, channels)."""
    _, window, channels = values.shape
    count = _tile_count(window, rate)
    before = overlap * rate
    after = (count + 1) * _TILE * rate - window - before
    padded = tf.pad(values, [(0, 0), (before, after), (0, 0)])
    by_tile = tf.reshape(padded, (-1, count + 1, _TILE, rate * channels))
    parts = []
    for place in range(_TILE + 2 * overlap):
        tile, offset = divmod(place, _TILE)
        parts.append(tf.reshape(by_tile[:, tile : tile + count, offset], (-1, channels)))
    return parts


def _by_tile(part: tf.Tensor, rate: int, window: int) -> tf.Tensor:
    return tf.reshape(part, (-1, _tile_count(window, rate), rate, part.shape[-1]))


def _join(parts: Tensors, window: int) -> tf.Tensor:
    """The four places of the tiles, each (batch, tiles, rate, channels), as (batch, window, channels)."""
    _, count, rate, channels = parts[0].shape
    return tf.reshape(tf.stack(parts, axis=2), (-1, count * _TILE * rate, channels))[:, :window]
