"""The speed of training and answering, end to end on real data, beside the yardstick."""

from typing import cast

import numpy as np
import tensorflow as tf

from cloze.benchmarks.measure import Figure, Setup, Work, private_memory, rates
from cloze.benchmarks.yardstick import Yardstick
from cloze.data.store import Store
from cloze.models.mpnet.batches import BATCH
from cloze.models.mpnet.settings import MPNetSettings
from cloze.models.mpnet.training import Trainee
from cloze.training.devices import Devices
from cloze.training.step import Stepper

_STEPS_AT_ONCE = 5
_UNUSED_BATCHES = range(2**40, 2**41)
_MATRIX_SIZE = 2048
_UNIT = "questions/s"


class Contender:
    """A model as `cloze train` builds it. Each method is a Work that counts questions."""

    def __init__(self, settings: MPNetSettings, store: Store) -> None:
        devices = Devices()
        self.precision = settings.hardware.resolved().precision
        self._trainee = Trainee(settings, store, devices.strategy)
        self._stepper = Stepper(self._trainee.task, settings.schedule, devices)
        self._batches = self._stepper.batches(0)
        self._unused_batches = iter(self._trainee.batches(settings.schedule.batch_size, _UNUSED_BATCHES))
        self._test = store.splits["test"]

    def train(self) -> float:
        steps = [self._stepper.step(self._batches) for _ in range(_STEPS_AT_ONCE)]
        _, _, questions, _ = np.sum(steps, axis=0)
        return float(questions)

    def draw(self) -> float:
        """The stream, with no network behind it."""
        answers = next(self._unused_batches)["answers"].numpy()
        return float((answers >= 0).sum())

    def answer(self) -> float:
        return len(self._trainee.model.score(self._test))


def measure(setup: Setup) -> list[Figure]:
    paper = cast(MPNetSettings, setup.paper.settings)
    fast = cast(MPNetSettings, setup.fast.settings)
    store = Store(setup.catalog, setup.dataset)
    with private_memory() as memory:  # of one model's training, before the others are built
        default = Contender(paper, store)
        default.train()
    by_precision = {default.precision: default}
    if "float32" not in by_precision:
        by_precision["float32"] = Contender(paper.replace(precision="float32"), store)
    fast_recipe = Contender(fast, store)

    stock_sizes = {paper.schedule.batch_size, BATCH, fast.schedule.batch_size * fast.sampling.blanks_per_window}
    yardsticks = {size: Yardstick(size) for size in stock_sizes}
    works: dict[str, Work] = {f"stock train {size}": yardstick.train for size, yardstick in yardsticks.items()}
    works |= {f"train {precision}": contender.train for precision, contender in by_precision.items()}
    works |= {"train fast": fast_recipe.train, "draw": default.draw, "draw fast": fast_recipe.draw}
    works["stock answer"] = yardsticks[BATCH].answer
    works |= {f"answer {precision}": contender.answer for precision, contender in by_precision.items()}
    works |= {f"multiply {precision}": _multiplying(precision) for precision in by_precision}
    rate = rates(works, setup.seconds)

    figures = []
    stock_training = rate[f"stock train {paper.schedule.batch_size}"]
    for precision in by_precision:
        figures += [
            Figure(f"Training the paper's model in {precision}", rate[f"train {precision}"], _UNIT, stock_training),
            Figure(
                f"Answering the test split in {precision}", rate[f"answer {precision}"], _UNIT, rate["stock answer"]
            ),
            Figure(f"A large matrix product in {precision}", rate[f"multiply {precision}"] / 1e9, "GFLOP/s"),
        ]
    best_stock = max(rate[f"stock train {size}"] for size in stock_sizes)
    pipeline_share = rate[f"train {default.precision}"] / rate["draw"]
    fast_pipeline_share = rate["train fast"] / rate["draw fast"]
    return [
        *figures,
        Figure(f"Training by the fast recipe in {fast_recipe.precision}", rate["train fast"], _UNIT, best_stock),
        Figure("Input pipeline, the paper's model", 100 * pipeline_share, "% of a step"),
        Figure("Input pipeline, the fast recipe", 100 * fast_pipeline_share, "% of a step"),
        Figure("Training: private memory", max(memory), "GB"),
    ]


def _multiplying(dtype: str) -> Work:
    """Shows what the processor can do at best."""
    matrix = tf.cast(np.random.default_rng(0).normal(size=(_MATRIX_SIZE, _MATRIX_SIZE)), dtype)

    def multiply() -> float:
        tf.matmul(matrix, matrix).numpy()
        return 2 * _MATRIX_SIZE**3

    return multiply
