"""An experiment's results as typed records, and their JSON."""

import dataclasses
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from cloze import storage
from cloze.errors import ClozeError


@dataclasses.dataclass(frozen=True)
class Score:
    """Of one run on one test, in percent."""

    accuracy: float
    interval: Sequence[float]
    questions: int
    predictions: str
    middle: float | None = None
    high: float | None = None
    last_half: float | None = None
    clean: float | None = None
    clean_questions: int | None = None
    digest: str | None = None
    """Of the questions. Format 1 has none."""
    choice: str | None = None
    """For a test of one question."""


@dataclasses.dataclass(frozen=True)
class Difference:
    difference: float
    difference_interval: Sequence[float]


@dataclasses.dataclass(frozen=True)
class Paper:
    """The paper's accuracy on all, middle-school and high-school questions, as far as it gives them."""

    paper: float | None = None
    paper_middle: float | None = None
    paper_high: float | None = None
    paper_row: str = ""
    """Whose figures those are, if the row is a stand-in."""


@dataclasses.dataclass(frozen=True)
class Origin:
    """What made a row. Format 1 records none of this, and only release 0.1.0 wrote it."""

    version: str = "0.1.0"
    commit: str | None = None
    processor: str | None = None
    code: str | None = None
    dataset: str | None = None


@dataclasses.dataclass(frozen=True)
class Plot:
    axis: str
    paper: Sequence[float] = ()
    """The paper's point."""


@dataclasses.dataclass(frozen=True)
class RunResult:
    seed: int | None
    """None without --seeds."""
    model: str
    """Its folder, relative to the output folder."""
    score: Score
    also: Mapping[str, Score]
    corpora: Mapping[str, Any]
    training: Mapping[str, Any]
    """The facts that the kind gave, such as "minutes" and "best_step"."""

    def as_json(self) -> dict[str, Any]:
        also = {"also": {name: vars(score) for name, score in self.also.items()}} if self.also else {}
        return {**self.training, **also, "corpora": self.corpora, "model": self.model, **vars(self.score)}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        also = {name: _pick(Score, score) for name, score in record.get("also", {}).items()}
        training = {name: value for name, value in record.items() if name not in _NOT_TRAINING}
        return cls(record.get("seed"), record["model"], _pick(Score, record), also, record["corpora"], training)


@dataclasses.dataclass(frozen=True)
class RowResult:
    name: str
    kind: str
    settings: Mapping[str, Any]
    runs: tuple[RunResult, ...]
    """One for each seed."""
    origin: Origin
    paper: Paper = dataclasses.field(default_factory=Paper)
    difference: Difference | None = None
    other_code: bool = False
    """Whether it was merged in from a release or commit whose code for this kind is not that of the table's."""

    @property
    def first(self) -> RunResult:
        return self.runs[0]

    @property
    def distinct_runs(self) -> list[RunResult]:
        """A kind that draws no random numbers has one run for all seeds."""
        return list({run.model: run for run in self.runs}.values())

    @property
    def distinct_predictions(self) -> list[str]:
        return [run.score.predictions for run in self.distinct_runs]

    @property
    def score(self) -> Score:
        return mean_score([run.score for run in self.distinct_runs])

    @property
    def also(self) -> dict[str, Score]:
        return {name: mean_score([run.also[name] for run in self.distinct_runs]) for name in self.first.also}

    @property
    def sd(self) -> float | None:
        """The sample standard deviation of the accuracy over seeds."""
        accuracies = [run.score.accuracy for run in self.distinct_runs]
        return round(statistics.stdev(accuracies), 2) if len(accuracies) > 1 else None

    def as_json(self) -> dict[str, Any]:
        mean = dataclasses.replace(self.first, score=self.score, also=self.also)
        difference = vars(self.difference) if self.difference else {"difference": None, "difference_interval": []}
        record = {"name": self.name, "accuracy": None, "sd": self.sd, **difference, **vars(self.paper)}
        record |= {"kind": self.kind, "settings": self.settings, **vars(self.origin), "other_code": self.other_code}
        record |= mean.as_json()
        if self.first.seed is not None:
            record["seeds"] = [{"seed": run.seed} | run.as_json() for run in self.runs]
        return record

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        runs = tuple(RunResult.from_json(run) for run in record.get("seeds") or [record])
        difference = _pick(Difference, record) if record.get("difference") is not None else None
        labels = _pick(Origin, record), _pick(Paper, record), difference, record.get("other_code", False)
        return cls(record["name"], record["kind"], record["settings"], runs, *labels)


@dataclasses.dataclass(frozen=True)
class Results:
    title: str
    note: str
    split: str
    rows: tuple[RowResult, ...]
    against: str = ""
    plot: Plot | None = None

    def as_json(self) -> dict[str, Any]:
        plot = vars(self.plot) if self.plot else None
        about = {"title": self.title, "note": self.note, "against": self.against, "plot": plot, "split": self.split}
        return about | {"rows": [row.as_json() for row in self.rows]}

    @classmethod
    def read(cls, path: Path, remedy: str = "") -> Self:
        record = storage.read_record(path, remedy)
        try:
            rows = tuple(RowResult.from_json(row) for row in record["rows"])
            plot = Plot(**record["plot"]) if record["plot"] else None
            return cls(record["title"], record["note"], record["split"], rows, record["against"], plot)
        except (KeyError, TypeError, AttributeError) as error:
            message = f"{path} is not a table of accuracies that `cloze train` wrote ({error}). {remedy}"
            raise ClozeError(message.strip()) from error


@dataclasses.dataclass(frozen=True)
class SamplingRow:
    name: str
    probabilities: Mapping[str, float | None]
    factor: float | None
    """The geometric mean of the ratios between these and the paper's, each taken as at least 1."""


@dataclasses.dataclass(frozen=True)
class SamplingResults:
    """Table 3."""

    title: str
    note: str
    words: Mapping[str, float]
    """With the paper's probabilities."""
    rows: tuple[SamplingRow, ...]

    def as_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        return cls(
            record["title"], record["note"], record["words"], tuple(SamplingRow(**row) for row in record["rows"])
        )


def mean_score(scores: Sequence[Score]) -> Score:
    """The mean over seeds, with the first seed's predictions. Its interval is over the questions."""
    if len(scores) == 1:
        return scores[0]
    means: dict[str, Any] = {}
    for name in ("accuracy", "middle", "high", "last_half", "clean"):
        if getattr(scores[0], name) is not None:
            means[name] = round(statistics.fmean(getattr(score, name) for score in scores), 2)
    bounds = zip(*(score.interval for score in scores), strict=True)
    return dataclasses.replace(scores[0], interval=[round(statistics.fmean(ends), 2) for ends in bounds], **means)


def _pick(record_type: Any, record: Mapping[str, Any]) -> Any:
    return record_type(**{name: record[name] for name in record_type.__dataclass_fields__ if name in record})


_NOT_TRAINING = {
    *(name for record_type in (Score, Difference, Paper, Origin) for name in record_type.__dataclass_fields__),
    *("name", "kind", "settings", "corpora", "model", "also", "seed", "seeds", "sd", "other_code", "request"),
}
