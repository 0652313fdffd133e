"""The Keras layers of MPNet. Importing this package registers them, so that `keras.saving.load_model` finds them."""

import importlib

import keras

from cloze.layers.embedding import WordEmbedding
from cloze.layers.encoders import CandidateEncoder, ContextEncoder
from cloze.layers.perspectives import Perspective
from cloze.layers.perspectives.attentive_reader import AttentiveReader
from cloze.layers.perspectives.dilated_convolution import DilatedConvolution
from cloze.layers.perspectives.ngram_statistics import NgramStatistics
from cloze.layers.perspectives.selective_copying import SelectiveCopying
from cloze.layers.pointer import GatedPointer

if keras.backend.backend() == "tensorflow":  # the tuned kernels run on no other
    importlib.import_module("cloze.layers.kernels.tuned")

__all__ = [
    "AttentiveReader",
    "CandidateEncoder",
    "ContextEncoder",
    "DilatedConvolution",
    "GatedPointer",
    "NgramStatistics",
    "Perspective",
    "SelectiveCopying",
    "WordEmbedding",
]
