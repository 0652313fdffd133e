"""An optimizer for a table of words that is too large to touch whole at every step."""

from typing import Any

import keras
import tensorflow as tf


class RowAdagrad(keras.optimizers.Optimizer):
    """Adagrad with one accumulator for each row. It reads and writes only the rows that have a gradient."""

    def build(self, variables: list[keras.Variable]) -> None:
        super().build(variables)
        self._squares = [self.add_variable(variable.shape[:1], name="squares") for variable in variables]

    def update_step(self, gradient: tf.IndexedSlices, variable: Any, learning_rate: Any) -> None:
        rows, index = tf.unique(gradient.indices)
        summed = tf.math.unsorted_segment_sum(gradient.values, index, tf.size(rows))
        squares = self._squares[self._get_variable_index(variable)]
        self.assign_add(squares, tf.IndexedSlices(tf.reduce_mean(tf.square(summed), 1), rows))
        steps = learning_rate * tf.math.rsqrt(tf.gather(squares, rows) + 4e-11)
        self.assign_sub(variable, tf.IndexedSlices(summed * steps[:, None], rows))
