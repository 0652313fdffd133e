"""An example of a new perspective. Copy it into cloze/layers/perspectives/, and add `repetition` to --perspectives."""

from typing import Any

from keras import ops

from cloze.layers.perspectives import Perspective


class Repetition(Perspective):
    """How often the option's first word stands in the window: writers repeat themselves."""

    def call(self, words: Any, options: Any) -> Any:
        same = ops.equal(options[..., :1], words[:, None, None, :])
        return ops.log1p(ops.sum(ops.cast(same, self.compute_dtype), axis=-1, keepdims=True))
