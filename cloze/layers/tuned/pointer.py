"""The pointer, with its element-wise work compiled."""

from cloze.layers.pointer import GatedPointer
from cloze.layers.tuned.fusion import fused


class TunedPointer(GatedPointer):
    point = staticmethod(fused(GatedPointer.point))
