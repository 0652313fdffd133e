"""The speed of training and answering, end to end on real data, beside the yardstick."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from cloze.benchmarks import yardstick
from cloze.benchmarks.measure import Figure, Setup, private_memory, rates
from cloze.data.store import Store
from cloze.models.mpnet.batches import BATCH
from cloze.models.mpnet.scorer import MPNet
from cloze.models.mpnet.settings import MPNetSettings, Network
from cloze.models.mpnet.training import Trainee
from cloze.training.devices import Devices
from cloze.training.step import Stepper

_SQUARE = 2048


def measure(setup: Setup) -> list[Figure]:
    paper, fast, seconds = setup.paper.settings, setup.fast.settings, setup.seconds
    assert isinstance(paper, MPNetSettings) and isinstance(fast, MPNetSettings)
    store = Store(setup.catalog, setup.dataset)
    with private_memory() as memory:  # of one model's training, before the others are built
        model, works = _works("paper", paper, store)
        rates({"": works["train paper"]}, seconds, rounds=1)
    works |= _works("float32", paper.replace(precision="float32"), store)[1]
    works |= _works("fast", fast, store)[1]
    del works["answer fast"]
    sizes = {paper.schedule.batch_size, BATCH, fast.schedule.batch_size * fast.sampling.blanks_per_window}
    for size in sizes:
        works[f"train {size}"], answer = yardstick.works(size)
        works |= {"answer": answer} if size == BATCH else {}
    precision = paper.hardware.resolved().precision
    works |= {f"peak {dtype}": _multiplying(dtype) for dtype in {precision, "float32"}}

    rate = rates(works, seconds)
    stock, best_stock = rate[f"train {paper.schedule.batch_size}"], max(rate[f"train {size}"] for size in sizes)
    flops = _training_flops(paper.network, model.vectors.matrix.shape[1])
    figures = [
        Figure(f"Training, the paper's model ({precision})", rate["train paper"], "questions/s", stock),
        Figure("Training, the paper's model in float32", rate["train float32"], "questions/s", stock),
        Figure(f"Answering the test split ({precision})", rate["answer paper"], "questions/s", rate["answer"]),
        Figure("Answering the test split in float32", rate["answer float32"], "questions/s", rate["answer"]),
        Figure(f"Training, the fast recipe ({precision})", rate["train fast"], "questions/s", best_stock),
    ]
    for name, label in (("paper", "the paper's model"), ("fast", "the fast recipe")):
        share = 100 * rate[f"train {name}"] / rate[f"draw {name}"]
        figures.append(Figure(f"Input pipeline, {label}", share, "% of a step"))
    for name, dtype in {"paper": precision, "float32": "float32"}.items():
        peak = rate[f"peak {dtype}"]
        figures.append(Figure(f"Peak: a large {dtype} matrix product", peak / 1e9, "GFLOP/s"))
        figures.append(Figure(f"Training's share of the {dtype} peak", 100 * rate[f"train {name}"] * flops / peak, "%"))
    return [*figures, Figure("Training: private memory", max(memory), "GB")]


def _works(name: str, settings: MPNetSettings, store: Store) -> tuple[MPNet, dict[str, Callable[[], float]]]:
    """Training, the stream with no model behind it, and answering."""
    devices = Devices()
    trainee = Trainee(settings, store, devices.strategy)
    model = trainee.model
    stepper = Stepper(trainee.task, settings.schedule, devices)
    test = store.splits["test"]
    batches, alone = stepper.batches(0), iter(stepper.task.batches(stepper.schedule.batch_size, range(2**40, 2**41)))
    return model, {
        f"train {name}": lambda: sum(float(stepper.step(batches)[2]) for _ in range(5)),
        f"draw {name}": lambda: float((next(alone)["answers"].numpy() >= 0).sum()),
        f"answer {name}": lambda: len(model.score(test)),
    }


def _multiplying(dtype: str) -> Callable[[], float]:
    matrix = tf.cast(np.random.default_rng(0).normal(size=(_SQUARE, _SQUARE)), dtype)
    return lambda: (tf.matmul(matrix, matrix).numpy(), 2 * _SQUARE**3)[1]


def _training_flops(network: Network, dimensions: int, options: int = 4) -> int:
    """Of the matrix products of one question as the paper writes them, forward and backward."""
    units, filters = network.hidden_units, network.filters
    gru = 3 * units * (dimensions + units)
    convolutions = network.filter_width * filters * (2 * units + filters * (len(network.dilation_rates) - 1))
    context, candidate = 2 * units + filters, 3 * units + 15
    reader = 2 * units * (units + 2 * network.window)
    products = (
        network.window * (2 * gru + convolutions) + options * (gru + reader + candidate**2) + 2 * context * candidate
    )
    return 6 * products
