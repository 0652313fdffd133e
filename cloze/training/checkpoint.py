"""Everything that a stopped run needs to go on exactly, in one file that is replaced in one step."""

import dataclasses
from pathlib import Path

import keras
import numpy as np

from cloze import storage
from cloze.training.devices import Devices
from cloze.training.step import Stepper
from cloze.training.weights import learned_weights


@dataclasses.dataclass
class Standing:
    step: int = 0
    questions: int = 0
    seconds: float = 0.0
    best_step: int = 0
    best_accuracy: float = -1.0


class Checkpoint:
    """The weights, Adam's moments, the dropout's seeds, the Standing, and the weights that validated best."""

    def __init__(self, path: Path, stepper: Stepper) -> None:
        self.path, self.standing = path, Standing()
        self._weights = learned_weights(stepper.task.network)
        network, optimizer = stepper.task.network, stepper.optimizer
        weight_ids = set(map(id, network.weights))
        seeds = [variable for variable in network.variables if id(variable) not in weight_ids]
        self._variables: dict[str, keras.Variable] = {
            **self._weights,
            **{f"optimizer.{number}": variable for number, variable in enumerate(optimizer.variables)},
            **{f"seed.{number}": variable for number, variable in enumerate(seeds)},
        }
        self._best: dict[str, np.ndarray] = {}

    def note_accuracy(self, accuracy: float) -> None:
        if accuracy > self.standing.best_accuracy:
            self.standing.best_step, self.standing.best_accuracy = self.standing.step, accuracy
            self._best = {f"best.{name}": weight.numpy() for name, weight in self._weights.items()}

    def use_best(self) -> None:
        for name, weight in self._weights.items():
            weight.assign(self._best[f"best.{name}"])

    def save(self) -> None:
        arrays = {name: variable.numpy() for name, variable in self._variables.items()}
        with storage.atomic(self.path) as scratch, scratch.open("wb") as file:
            np.savez(file, allow_pickle=False, format=storage.FORMAT, **vars(self.standing), **arrays, **self._best)

    def restore(self, devices: Devices) -> None:
        """Loads the file if there is one. The chief reads it, and every worker gets the chief's state."""
        if devices.is_chief and self.path.exists():
            with storage.reading(self.path, "Delete it to train this row from the start."), np.load(self.path) as file:
                storage.require_format(self.path, int(file["format"]))
                self.standing = Standing(**{name: file[name].item() for name in vars(self.standing)})
                self._best = {name: file[name] for name in file if name.startswith("best.")}
                values = {name: file[name] for name in self._variables}
        else:
            values = {name: variable.numpy() for name, variable in self._variables.items()}
        for name, variable in self._variables.items():
            variable.assign(devices.from_chief(np.asarray(values[name])))
        self.standing.step = int(devices.from_chief(np.array(self.standing.step)))
