"""N-gram statistics (section 2.1)."""

from typing import Any

from keras import ops

from cloze.layers.perspectives import Perspective


class NgramStatistics(Perspective):
    """p_ng: the logarithm of the count of each n-gram that covers the candidate."""

    def call(self, counts: Any) -> Any:
        return ops.log(1 + counts)
