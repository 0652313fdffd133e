"""The pointer, with its element-wise work compiled."""

from cloze.layers.kernels.fusion import fused
from cloze.layers.pointer import GatedPointer


class TunedPointer(GatedPointer):
    point = staticmethod(fused(GatedPointer.point))
