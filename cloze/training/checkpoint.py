"""Everything that a stopped run needs to go on exactly, in one file that is replaced in one step."""

import dataclasses
from pathlib import Path

import keras
import numpy as np

from cloze import storage
from cloze.training.step import Stepper
from cloze.training.weights import learned_weights, require_fit

_REMEDY = "Delete it to train this row from the start."


@dataclasses.dataclass
class TrainingState:
    step: int = 0
    questions: int = 0
    seconds: float = 0.0
    best_step: int = 0
    best_accuracy: float = -1.0


class Checkpoint:
    """The weights, their average, those that validated best, Adam's moments, dropout's seeds and the TrainingState."""

    def __init__(self, path: Path, stepper: Stepper) -> None:
        self.path = path
        self.state = TrainingState()
        self._devices = stepper.devices
        network = stepper.task.network
        self._weights = learned_weights(network)
        weight_ids = set(map(id, network.weights))
        seeds = [variable for variable in network.variables if id(variable) not in weight_ids]
        self._variables: dict[str, keras.Variable] = {
            **self._weights,
            **{f"optimizer.{number}": variable for number, variable in enumerate(stepper.optimizer.variables)},
            **{f"average.{name}": average for name, average in stepper.average.averages.items()},
            **{f"seed.{number}": variable for number, variable in enumerate(seeds)},
        }
        self._best: dict[str, np.ndarray] = {}

    def note_accuracy(self, accuracy: float) -> None:
        if accuracy > self.state.best_accuracy:
            self.state.best_step = self.state.step
            self.state.best_accuracy = accuracy
            self._best = {f"best.{name}": weight.numpy() for name, weight in self._weights.items()}

    def use_best(self) -> None:
        for name, weight in self._weights.items():
            weight.assign(self._best[f"best.{name}"])

    def save(self) -> None:
        storage.write_arrays(self.path, self._arrays() | self._best)

    def restore(self) -> None:
        """Loads the file if there is one. The chief reads it, and every worker gets the chief's state."""
        arrays = self._arrays()
        if self._devices.is_chief and self.path.exists():
            stored = storage.read_arrays(self.path, _REMEDY)
            storage.require_format(self.path, int(stored.get("format", 0)))
            require_fit(arrays, stored, self.path, _REMEDY)
            self.state = TrainingState(**{name: stored[name].item() for name in vars(self.state)})
            self._best = {name: array for name, array in stored.items() if name.startswith("best.")}
            arrays = stored
        for name, variable in self._variables.items():
            variable.assign(self._devices.from_chief(arrays[name]))
        self.state.step = int(self._devices.from_chief(np.array(self.state.step)))

    def _arrays(self) -> dict[str, np.ndarray]:
        values = {"format": storage.FORMAT} | vars(self.state)
        values |= {name: variable.numpy() for name, variable in self._variables.items()}
        return {name: np.asarray(value) for name, value in values.items()}
