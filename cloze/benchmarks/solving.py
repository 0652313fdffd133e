"""Accuracy against questions a second on CLOTH's test split, for each model and for transformers' roberta-large.

    python benchmarks/solving_speed.py data/CLOTH.zip runs docs/frontier.png PYTHON_WITH_TRANSFORMERS float32 bfloat16

It times the rows of EXPERIMENTS that have been run into `runs`, and takes their accuracy from experiments/results.
Loading a model and its first passage are not timed.
"""

import json
import math
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure
from tabulate import tabulate

import cloze
from cloze import Passage, processor, progress, storage
from cloze.data.datasets import read_questions
from cloze.passage import LETTERS, blanks_of
from cloze.reports.metrics import Marker

EXPERIMENTS = ("pretrained", "best", "plus", "table4", "table2", "mvr")
PEER, RESULTS = "FacebookAI/roberta-large", Path(__file__).parents[2] / "experiments" / "results"
TIMED, MARKED = 20, 10  # every Nth passage: that a slow model is timed on, and that the peer is marked on
PATIENCE = 8  # seconds. A model that takes less is timed again on more passages, as it may still be warming up


class Point(NamedTuple):
    name: str
    group: str
    accuracy: float
    interval: Sequence[float]
    speed: float


def peer(passages: Sequence[Passage], python: str, dtype: str) -> Point:
    marked, step = passages[::MARKED], TIMED // MARKED
    given = json.dumps([(each.segments, [blank.options for blank in each.blanks]) for each in marked])
    command = [python, str(Path(__file__).parents[2] / "scripts" / "transformers_peer.py"), PEER, dtype]
    seconds, choices = zip(*json.loads(subprocess.check_output(command, input=given, text=True)), strict=True)
    marks = Marker(marked).summary("".join(LETTERS[choice] for own in choices for choice in own))
    speed = len(blanks_of(marked[step::step])) / sum(seconds[step::step])
    return Point(f"transformers, {dtype}", "peer", marks["accuracy"], marks["interval"], speed)


def speed(folder: Path, passages: Sequence[Passage]) -> float:
    progress.say(f"Timing {folder}")
    model = cloze.load(folder)
    model.score(passages[:1])
    for step in (TIMED, 4, 1):
        start, chosen = time.perf_counter(), passages[step::step]
        model.score(chosen)
        if (seconds := time.perf_counter() - start) > PATIENCE:
            break
    return len(blanks_of(chosen)) / seconds


def ours(passages: Sequence[Passage], runs: Path) -> Iterator[Point]:
    seen = {"Random"}
    for experiment in EXPERIMENTS:
        path = runs / f"{experiment}.json"
        published = {row["name"]: row for row in storage.read_record(RESULTS / path.name)["rows"]}
        for row in storage.read_record(path)["rows"] if path.exists() else []:
            if (name := row["name"]) in published.keys() - seen:
                seen.add(name)
                marks = published[name].get("also", {}).get("cloth", published[name])
                rate = speed(runs / row["model"], passages)
                yield Point(name, experiment, marks["accuracy"], marks["interval"], rate)


def plot(points: Sequence[Point], picture: str) -> None:
    figure = Figure(figsize=(9.5, 5.4), layout="constrained")
    axes, groups = figure.subplots(), list(dict.fromkeys(point.group for point in points))
    for number, (name, group, accuracy, (low, high), rate) in enumerate(points, 1):
        bar, colour = [[accuracy - low], [high - accuracy]], f"C{groups.index(group)}"
        axes.errorbar(rate, accuracy, bar, fmt="o", markersize=4, color=colour, label=f"{number}. {name}")
        others = (other for other in points if other.name != name)
        nearest = min(others, key=lambda other: math.hypot(other.accuracy - accuracy, 8 * math.log(other.speed / rate)))
        shift, side = (-4, "right") if nearest.speed > rate else (4, "left")
        axes.annotate(str(number), (rate, accuracy), (shift, -3), textcoords="offset points", size=8, ha=side)
    axes.set(xscale="log", xlabel="Questions a second", ylabel="Accuracy on CLOTH's test split (%)")
    axes.set_title("The pretrained models may have seen CLOTH's passages on the web", size=9)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", fontsize=8, frameon=False)
    figure.savefig(picture, dpi=110, metadata={"Software": None})


def main(dataset: str, runs: str, picture: str, python: str, *dtypes: str) -> None:
    passages = read_questions(Path(dataset), "test")
    peers = [peer(passages, python, dtype) for dtype in dtypes]
    points, best = [*peers, *ours(passages, Path(runs))], max(point.speed for point in peers)
    rows = [(point.name, point.accuracy, point.speed, point.speed / best) for point in points]
    print(processor.name())
    print(tabulate(rows, ["Model", "Accuracy", "Questions a second", "Ratio"], "github", floatfmt=",.1f"))
    plot(points, picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
