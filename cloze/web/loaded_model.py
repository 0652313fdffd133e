"""The one model that every tab shares. It loads in the background, and remembers its answers."""

import collections
import contextlib
import dataclasses
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from cloze.errors import ClozeError
from cloze.models.pretrained.preparation import Watcher
from cloze.models.solver import Answer, Model
from cloze.passage import Passage

_MOST_REMEMBERED = 5_000  # passages


class LoadedModel:
    def __init__(self, name: str, load: Callable[[Watcher], Model]) -> None:
        self.name = name
        self._open = load
        self._model: Model | None = None
        self._status: dict[str, Any] = {"state": "idle"}
        self._answers: collections.OrderedDict[Passage, list[Answer]] = collections.OrderedDict()
        self._starting = threading.Lock()
        self._running = threading.Lock()

    @property
    def is_ready(self) -> bool:
        return self._model is not None

    def status(self) -> dict[str, Any]:
        """Its `state` is idle, ready, loading (with `step`, `done` and `total`) or failed (with `error`)."""
        return self._status

    def start_loading(self) -> dict[str, Any]:
        """Also tries again after a failure, such as a download that broke off."""
        with self._starting:
            if self._status["state"] in ("idle", "failed"):
                self._report("Opening the model", 0, 0)
                threading.Thread(target=self._load, daemon=True).start()
        return self._status

    def _report(self, step: str, done: int, total: int) -> None:
        if not self.is_ready:
            self._status = {"state": "loading", "step": step, "done": done, "total": total}

    def _load(self) -> None:
        try:
            self._model = self._open(self._report)
            self._status = {"state": "ready"}
        except Exception as error:  # whatever it is, the page must stop waiting
            self._status = {"state": "failed", "error": str(error) or type(error).__name__}

    @contextlib.contextmanager
    def in_turn(self) -> Iterator[Model]:
        """The model, once no other request is using it."""
        if self._model is None:
            raise ClozeError(self._status.get("error") or "The model is still loading. Try again when it is ready.")
        with self._running:
            yield self._model

    def remembered(self, passage: Passage) -> list[Answer] | None:
        """The passage's answers, if it has been solved under any key."""
        answers = self._answers.get(_without_key(passage))
        return None if answers is None else _with_key_of(passage, answers)

    def solve(self, passages: Sequence[Passage]) -> list[Answer]:
        """As `Model.solve`, but only what is new is run."""
        known = {passage: self._answers.get(passage) for passage in map(_without_key, passages)}
        new = [passage for passage, answers in known.items() if answers is None]
        if new:
            with self.in_turn() as model:
                solved = iter(model.solve(new))
                for passage in new:
                    known[passage] = self._answers[passage] = [next(solved) for _ in passage.blanks]
                while len(self._answers) > _MOST_REMEMBERED:
                    self._answers.popitem(last=False)
        return [answer for passage in passages for answer in _with_key_of(passage, known[_without_key(passage)] or [])]


def _without_key(passage: Passage) -> Passage:
    blanks = tuple(dataclasses.replace(blank, answer=None) for blank in passage.blanks)
    return dataclasses.replace(passage, name="exam", blanks=blanks)


def _with_key_of(passage: Passage, answers: Sequence[Answer]) -> list[Answer]:
    pairs = zip(answers, passage.blanks, strict=True)
    return [dataclasses.replace(answer, passage=passage, blank=blank) for answer, blank in pairs]
