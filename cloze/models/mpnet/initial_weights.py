"""First weights under which the attentive reader finds an option's own word in the text from the first step.

The paper does not say how its weights start. docs/readings.md has what these are worth against Keras' defaults.
"""

import keras
import numpy as np

GATE_BIAS = 1.0
"""Of the BiGRU's update and reset gates, as in TensorFlow 1. A state then keeps 73% of itself at each word."""
CANDIDATE_UPDATE_BIAS = -2.0
"""Most options are one word, and this lets 88% of it into the candidate GRU's empty state."""


def match_candidates_to_context(network: keras.Model) -> None:
    """Changes a new MPNet's weights so that u_i, and h_j at the same word, point the same way."""
    bigru = network.get_layer("context").bigru
    context_cells = [bigru.forward_layer.cell, bigru.backward_layer.cell]
    candidate_cell = network.get_layer("candidates").gru.cell

    # A GRU's weights have three blocks of columns: the update gate, the reset gate and the proposed state.
    for cell in context_cells:
        _set_input_bias(cell, slice(2 * cell.units), GATE_BIAS)
    _set_input_bias(candidate_cell, slice(candidate_cell.units), CANDIDATE_UPDATE_BIAS)

    # Each unit of u_i reads a word just as its twin in h_j does.
    context_kernel = np.hstack([cell.kernel.numpy()[:, 2 * cell.units :] for cell in context_cells])
    state_width = context_kernel.shape[1]
    twins = np.arange(candidate_cell.units) % state_width
    candidate_kernel = candidate_cell.kernel.numpy()
    candidate_kernel[:, 2 * candidate_cell.units :] = context_kernel[:, twins]
    candidate_cell.kernel.assign(candidate_kernel)

    if any(layer.name == "attentive_reader" for layer in network.layers):
        w_ar = np.eye(state_width, dtype=np.float32)[twins]
        network.get_layer("attentive_reader").query.kernel.assign(w_ar)


def _set_input_bias(cell: keras.layers.GRUCell, columns: slice, value: float) -> None:
    bias = cell.bias.numpy()  # the input's, then the state's
    bias[0, columns] = value
    cell.bias.assign(bias)
