"""MPNet as a function from a batch of questions to their options' probabilities."""

import tensorflow as tf

from cloze.layers.kernels.stock import Kernels
from cloze.models.inference.traced import Traced
from cloze.models.mpnet.batches import BATCH
from cloze.models.mpnet.network import build
from cloze.models.mpnet.settings import Network
from cloze.ngrams.index import CONTEXTS
from cloze.text.vectors import Vectors


def trace(settings: Network, vectors: Vectors, kernels: Kernels) -> Traced:
    network = build(settings, vectors.matrix, kernels)
    signature = {
        "words": tf.TensorSpec((BATCH, settings.window), tf.int32),
        "positions": tf.TensorSpec((BATCH, 1), tf.int32),
        "options": tf.TensorSpec((BATCH, 1, None, None), tf.int32),
        "counts": tf.TensorSpec((BATCH, 1, None, len(CONTEXTS))),
    }
    return Traced(network, lambda inputs: [tf.nn.softmax(network(inputs)[:, 0])], signature)
