"""The uncertainty of a share."""

from collections.abc import Sequence

import numpy as np

from cloze.reports.metrics import wilson_interval


def interval(outcomes: Sequence[bool] | np.ndarray) -> list[float]:
    """Wilson's 95% interval, in percent."""
    return [round(100 * float(end), 1) for end in wilson_interval(float(np.mean(outcomes)), len(outcomes))]
