"""Questions a second of the pretrained models, beside transformers running roberta-large.

    python benchmarks/solving_speed.py data/CLOTH.zip PYTHON_WITH_TRANSFORMERS float32 bfloat16

The passages are spread over CLOTH's validation split. Loading a model and its first passage are not timed.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

from tabulate import tabulate

import cloze
from cloze import processor
from cloze.data.datasets import read_questions
from cloze.model import DEFAULT_MODEL
from cloze.passage import blanks_of

LARGE, BASE, STEP = "FacebookAI/roberta-large", "FacebookAI/roberta-base", 20


def main(dataset: str, python: str, *dtypes: str) -> None:
    passages, seconds = read_questions(Path(dataset), "valid")[::STEP], {}
    given = json.dumps([(each.segments, [blank.options for blank in each.blanks]) for each in passages])
    for dtype in dtypes:
        command = [python, Path(__file__).with_name("peer.py"), LARGE, dtype]
        seconds[f"transformers, {dtype}"] = float(subprocess.check_output(command, input=given, text=True))
    best = min(seconds.values())
    for name in (DEFAULT_MODEL, LARGE, BASE):
        model = cloze.load(name)
        model.score(passages[:1])
        start = time.perf_counter()
        model.score(passages[1:])
        seconds[name] = time.perf_counter() - start
    questions = len(blanks_of(passages[1:]))
    print(f"{questions} questions on {processor.name()}")
    rows = [(name, questions / taken, best / taken) for name, taken in seconds.items()]
    print(tabulate(rows, ["", "Questions a second", "Ratio"], floatfmt=".2f"))


if __name__ == "__main__":
    main(*sys.argv[1:])
