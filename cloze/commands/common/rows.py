"""Turns flags into an Experiment. This is where flags stop."""

import dataclasses
import math
import random
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from absl import flags

from cloze.commands.common import flagfiles, row_checks, row_flags
from cloze.commands.common.assignments import ROW_HELP, Assignment, as_text, assignments_in, convert, latest, split_row
from cloze.commands.common.flagfiles import Argument
from cloze.commands.common.row_checks import WrittenRow
from cloze.errors import ClozeError, require_known
from cloze.experiment.definition import Experiment, Row, without_leaks
from cloze.models import kinds, saved
from cloze.models.data_settings import finished_model
from cloze.models.interface import KindSettings
from cloze.reports.results import Paper, Plot
from cloze.settings import Declaration

_SEEDS = Declaration("seeds", tuple[int, ...], (), {"least": 0, "most": 2**31 - 1})
_OPTIONAL = Declaration("optional", bool, False, {})
_ROW_WORDS = ("model", "paper", "paper_row", "optional")


def from_arguments(*typed: str) -> Experiment:
    """The experiment that `cloze train` makes of these flags."""
    values = flags.FlagValues()
    arguments = flagfiles.expand(typed)
    row_flags.define(values)
    row_flags.define_settings(values, arguments)
    for name in ("split", "data_dir"):  # flagfiles have these, and they are no part of an experiment
        flags.DEFINE_string(name, "", name, flag_values=values)
    flagfiles.parse(values, arguments)
    return experiment(values, arguments)


def experiment(values: flags.FlagValues, arguments: Sequence[Argument]) -> Experiment:
    """A row's settings beat those above the rows of a flagfile. They lose to those below them, and to typed flags."""
    if not re.fullmatch(r"\w[\w.-]*", values.experiment):
        raise ClozeError(f"--experiment must be a plain file name, not {values.experiment!r}")
    names = [*row_flags.setting_names(values), "seeds", "dataset"]
    everything = assignments_in(arguments, [*names, "row", "vary"])
    defaults, overrides = _above_and_below_the_rows(everything)
    lines = values.row + _trials(values, latest(overrides))
    lines = lines or [f"{'SemiMPNet' if values.background else 'MPNet'}: model=mpnet"]

    written = [_read_row(line, names, defaults, overrides) for line in lines]
    datasets = {row.texts.get("dataset", values.dataset) for row in written}
    if len(datasets) > 1:
        raise ClozeError("All rows of an experiment must have the same dataset")
    row_checks.refuse_unread(written, everything, is_search=bool(values.vary))
    if not values.words:
        written = row_checks.without_twins(written, overrides, values.rows, values.against)
    return Experiment(
        name=values.experiment,
        dataset=datasets.pop(),
        rows=without_leaks([row.row for row in written]),
        title=values.title,
        note=values.note,
        leak_check=tuple(values.leak_check),
        also=tuple(values.also),
        against=values.against,
        plot=Plot(values.plot, values.paper_point) if values.plot else None,
        words=dict(map(_word_and_probability, values.words)),
    )


def _above_and_below_the_rows(assignments: Sequence[Assignment]) -> tuple[list[Assignment], list[Assignment]]:
    row_places = [place for place, assignment in enumerate(assignments) if assignment.name in ("row", "vary")]
    last_row = max(row_places, default=len(assignments))
    defaults = []
    overrides = []
    for place, assignment in enumerate(assignments):
        if place in row_places:
            continue
        if assignment.flagfiles and place < last_row:
            defaults.append(assignment)
        else:
            overrides.append(assignment)
    return defaults, overrides


def _trials(values: flags.FlagValues, overrides: Mapping[str, str]) -> list[str]:
    """Distinct rows, each with a random value for every varied setting that no later flag fixes."""
    spaces = []
    for varied in values.vary:
        name, _, choices = varied.partition("=")
        if name not in overrides:
            spaces.append([f"{name}={choice}" for choice in choices.split("|")])
    count = min(values.trials, math.prod(len(set(space)) for space in spaces)) if spaces else 0
    rng = random.Random(values.seed or "0")
    trials: dict[str, str] = {}
    while len(trials) < count:
        words = [rng.choice(space) for space in spaces]
        trials[" ".join(words).replace(",", "/")] = shlex.join(words)
    return [f"{name}: {settings}" for name, settings in trials.items()]


def _read_row(
    line: str, names: Sequence[str], defaults: Sequence[Assignment], overrides: Sequence[Assignment]
) -> WrittenRow:
    name, assignments = split_row(line)
    for assignment in assignments:
        require_known(f"setting in the row {name!r}:", assignment.name, [*names, *_ROW_WORDS])
    texts = latest([*defaults, *assignments, *overrides])
    kind = texts.get("model", "mpnet")
    seeds = convert(_SEEDS, texts.get("seeds", ""))
    _SEEDS.check(seeds)
    if len(set(seeds)) < len(seeds):
        raise ClozeError("--seeds names a seed twice")
    settings = _settings(kind, texts)
    if seeds:
        settings = settings.replace(seed=seeds[0])
    is_optional = convert(_OPTIONAL, texts.get("optional", "false"))
    row = Row(name, kind, settings, seeds, _paper(texts, line), is_optional)
    own_settings = [assignment for assignment in assignments if assignment.name not in _ROW_WORDS]
    return WrittenRow(row, own_settings, latest([*defaults, *assignments]), texts)


def _settings(kind: str, texts: Mapping[str, str]) -> KindSettings:
    settings_type = kinds.find(kind).settings_type
    declarations = settings_type.declarations()
    given = {name: convert(declarations[name], text) for name, text in texts.items() if name in declarations}
    inherited = _inherited(kind, given) if given.get("init_from") else {}
    return settings_type.from_values(inherited | given)


def _inherited(kind: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """With --init_from, the network's settings and its n-gram corpus are that run's unless others are given."""
    run = given["init_from"]
    earlier_kind, values = saved.read_description(finished_model(run))
    if earlier_kind != kind:
        raise ClozeError(f"The weights of --init_from={run} do not fit: they are of model={earlier_kind}, not {kind}")
    earlier = kinds.find(kind).settings_type.from_values(values)
    if earlier.import_paths() and "perspectives" not in given:
        raise ClozeError(
            f"--init_from={run} needs code from outside cloze, which is never imported unasked. "
            f"If you trust it, add --perspectives={as_text(values['perspectives'])}"
        )
    inherited = {name: values[name] for name in ("window", "ngram_corpus", "ngram_words") if name in values}
    for name, declaration in earlier.declarations().items():
        if declaration.traits.get("shapes_weights"):
            inherited[name] = earlier.all_values()[name]
            if given.get(name, inherited[name]) != inherited[name]:
                raise ClozeError(
                    f"The weights of --init_from={run} do not fit: they have --{name}={as_text(inherited[name])}, "
                    f"and this row has {as_text(given[name])}"
                )
    return inherited


def _paper(texts: Mapping[str, str], line: str) -> Paper:
    try:
        figures = [float(figure) for figure in texts.get("paper", "").split(",") if figure]
    except ValueError:
        raise ClozeError(f"Cannot read --row={line}. {ROW_HELP}") from None
    by_name = dict(zip(("paper", "paper_middle", "paper_high"), figures, strict=False))
    return dataclasses.replace(Paper(paper_row=texts.get("paper_row", "")), **by_name)  # type: ignore[arg-type]


def _word_and_probability(item: str) -> tuple[str, float]:
    word, _, probability = item.rpartition("=")
    try:
        return word, float(probability)
    except ValueError:
        raise ClozeError(f"--words takes WORD=PROBABILITY, not {item!r}") from None
