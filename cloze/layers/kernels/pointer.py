"""The pointer, with its element-wise work compiled."""

import keras

from cloze.layers.kernels.fusion import fused
from cloze.layers.pointer import GatedPointer


@keras.saving.register_keras_serializable("cloze")
class TunedPointer(GatedPointer):
    point = staticmethod(fused(GatedPointer.point))
