"""Accuracy on CLOTH's test split against questions a second, for every model in some result files and for the peer.

    python benchmarks/tradeoff.py data/CLOTH.zip PYTHON_WITH_TRANSFORMERS docs/tradeoff.png runs/table4.json ...

Accuracies are the result files'. Each model is timed, once loaded and warm, on more and more of the split until that
takes three seconds. The peer and the models that use it are timed on every 16th passage, where the peer is also marked.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import cloze
from cloze.data.datasets import read_questions
from cloze.model import DEFAULT_MODEL
from cloze.passage import answers
from cloze.reports.tables import table

STEPS, SECONDS = (16, 4, 1), 3


def speed(folder: Path, passages: list[cloze.Passage]) -> float:
    model = cloze.load(folder)
    model.score(passages[:1])
    for step in STEPS:
        start = time.perf_counter()
        questions = len(model.score(passages[::step]))
        if (seconds := time.perf_counter() - start) > SECONDS:
            break
    return questions / seconds


def peer(python: str, passages: list[cloze.Passage]) -> tuple[float, float]:
    given = json.dumps(
        [DEFAULT_MODEL, [(each.segments, [blank.options for blank in each.blanks]) for each in passages]]
    )
    command = [python, str(Path(__file__).with_name("peer.py"))]
    choices, seconds = json.loads(subprocess.run(command, input=given, text=True, stdout=subprocess.PIPE).stdout)
    return 100 * np.equal(choices, answers(passages)).mean(), len(choices) / seconds


def main(dataset: str, python: str, picture: str, *results: str) -> None:
    passages = read_questions(Path(dataset), "test")
    points = {"transformers (a sample)": peer(python, passages[:: STEPS[0]])}
    for path in map(Path, results):
        for row in json.loads(path.read_bytes())["rows"]:
            if row["name"] not in points:
                accuracy = row.get("also", {}).get("cloth", row)["accuracy"]
                points[row["name"]] = accuracy, speed(path.parent / row["model"], passages)
                print(row["name"], *points[row["name"]], file=sys.stderr)
    print(
        table([{"Model": name, "Questions a second": f"{rate:,.0f}"} for name, (_, rate) in points.items()], "github")
    )
    figure = Figure(figsize=(8, 5.5), layout="constrained")
    axes = figure.subplots()
    for number, (name, (accuracy, rate)) in enumerate(points.items()):
        axes.plot(rate, accuracy, "*osD"[(number + 4) // 5 % 4], markersize=9, alpha=0.8, label=name)
    axes.set(xscale="log", xlabel="Questions a second", ylabel="Accuracy on CLOTH's test split (%)")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    figure.savefig(picture, dpi=110)


if __name__ == "__main__":
    main(*sys.argv[1:])
