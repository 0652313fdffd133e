"""The default model, and its first member, beside transformers' roberta-large, over CLOTH's test passages."""

import collections
import contextlib
import json
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from cloze.benchmarks.measure import Figure, Setup
from cloze.data.datasets import read_questions
from cloze.errors import ClozeError
from cloze.models import solver
from cloze.passage import Passage, blanks_of

Answerer = Callable[[Sequence[Passage]], Any]

_PEER_MODEL = "FacebookAI/roberta-large"
_OURS = {"The default model": solver.DEFAULT_MODEL, "roberta-large alone": _PEER_MODEL}
_PEER_SCRIPT = Path(__file__).parents[2] / "scripts" / "transformers_peer.py"
_PASSAGE_STEP = 10
_TURNS = 2
_WARM_UP_PASSAGES = 3


def measure(setup: Setup) -> list[Figure]:
    """All sides answer the same passages, in turns, and each passage once. Loading is not timed."""
    passages = read_questions(setup.catalog.require("cloth"), "test")
    warm_up = passages[1 : 1 + _WARM_UP_PASSAGES]
    timed = passages[::_PASSAGE_STEP]
    turns = [timed[first::_TURNS] for first in range(_TURNS)]
    sides: dict[str, Answerer] = {}
    for name, model in _OURS.items():
        sides[name] = solver.load(model, cache_dir=setup.catalog.cache_dir).solve
        sides[name](warm_up)
    beside = ""
    with contextlib.ExitStack() as stack:
        if setup.peer_python:
            sides["peer"] = stack.enter_context(_peer(setup.peer_python))
            precision = sides["peer"](warm_up)
            beside = f", beside transformers' roberta-large in {precision}"
        seconds: dict[str, float] = collections.defaultdict(float)
        for turn in turns:
            for side, answer in sides.items():
                start = time.perf_counter()
                answer(turn)
                seconds[side] += time.perf_counter() - start
    rates = {side: len(blanks_of(timed)) / total for side, total in seconds.items()}
    return [Figure(name + beside, rates[name], "questions/s", rates.get("peer")) for name in _OURS]


@contextlib.contextmanager
def _peer(python: str) -> Iterator[Answerer]:
    if not _PEER_SCRIPT.exists():
        raise ClozeError(f"--peer_python needs a checkout of cloze, which has scripts/{_PEER_SCRIPT.name}")
    command = [python, str(_PEER_SCRIPT), _PEER_MODEL]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:

        def ask(passages: Sequence[Passage]) -> Any:
            assert process.stdin and process.stdout
            request = [(passage.segments, [blank.options for blank in passage.blanks]) for passage in passages]
            with contextlib.suppress(BrokenPipeError):
                print(json.dumps(request), file=process.stdin, flush=True)
            if not (reply := process.stdout.readline()):
                raise ClozeError(f"The peer stopped. Does {python} have torch and transformers?")
            return json.loads(reply)

        yield ask
