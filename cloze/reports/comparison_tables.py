"""A comparison as tables, or as CSV with one row a question."""

import csv
import io
from collections.abc import Mapping
from typing import Any

from cloze import escaping
from cloze.passage import LETTERS
from cloze.reports.tables import figures, paired, table

_SHOWN = 30  # questions


def summary(comparison: Mapping[str, Any], style: str = "simple") -> str:
    models, people = comparison["models"], comparison["people"]
    heading = f"Questions: {models[0]['questions']:,}. Every model is wrong on {comparison['all_wrong']:,}."
    parts = [heading + ("" if people is None else f" People choose the key {people:.1f}% of the time.")]
    parts.append(table(list(map(_model, models)), style))
    if comparison["pairs"]:
        parts.append(table(list(map(_pair, comparison["pairs"])), style))
    return escaping.printable("\n\n".join(parts)) + "\n"


def as_text(comparison: Mapping[str, Any]) -> str:
    def hardness(question: Mapping[str, Any]) -> tuple[float, int]:
        return question.get("difficulty", 0), sum(letter != question["key"] for letter in question["answers"].values())

    missed = [question for question in comparison["questions"] if any(hardness(question))]
    missed.sort(key=hardness, reverse=True)
    if not missed:
        return summary(comparison)
    heading = f"The hardest {min(_SHOWN, len(missed))} questions. --format=csv lists them all."
    rows = table([_question(question) for question in missed[:_SHOWN]])
    return f"{summary(comparison)}\n{heading}\n\n{escaping.printable(rows)}\n"


def as_csv(comparison: Mapping[str, Any]) -> str:
    rows, file = [_question(question) for question in comparison["questions"]], io.StringIO()
    lines = [list(rows[0]), *(row.values() for row in rows)]
    csv.writer(file, lineterminator="\n").writerows(map(escaping.cell, line) for line in lines)
    return file.getvalue()


def _model(model: Mapping[str, Any]) -> dict[str, str]:
    cells = {
        "Model": model["name"],
        "Accuracy": figures([model["accuracy"]]),
        "95% interval": figures(model["interval"], " to "),
        "Wrong alone": f"{model['wrong_alone']:,}",
    }
    if "correlation" not in model:
        return cells
    return cells | {
        "People, where it is right": figures([model["people_where_right"]]),
        "where it is wrong": figures([model["people_where_wrong"]]),
        "Correlation": "" if model["correlation"] is None else f"{model['correlation']:.2f}",
        "People's wrong option (chance)": _beside_chance(model, "peoples_wrong_option"),
    }


def _pair(pair: Mapping[str, Any]) -> dict[str, str]:
    return {
        "First": pair["first"],
        "Second": pair["second"],
        "First minus second": paired(pair),
        "McNemar's p": "under 0.001" if pair["p_value"] < 0.001 else f"{pair['p_value']:.3f}",
        "Both wrong": f"{pair['both_wrong']:,}",
        "Overlap (chance)": _beside_chance(pair, "overlap"),
        "Same wrong option": figures([pair["same_wrong_option"]]),
    }


def _beside_chance(record: Mapping[str, Any], name: str) -> str:
    return "" if record[name] is None else f"{record[name]:.1f} ({record[f'{name}_by_chance'] or 0:.1f})"


def _question(question: Mapping[str, Any]) -> dict[str, str]:
    options, key = dict(zip(LETTERS, question["options"], strict=False)), question["key"]
    cells = {"Passage": str(question["passage"]), "Blank": str(question["blank"]), "Key": f"{key} {options[key]}"}
    if "shares" in question:
        others = {letter: share for letter, share in zip(options, question["shares"], strict=True) if letter != key}
        favourite = max(others, key=others.__getitem__)
        cells["Difficulty"] = figures([question["difficulty"]])
        cells["People's wrong option"] = f"{favourite} {options[favourite]}" if others[favourite] else ""
    for name, letter in question["answers"].items():
        cells[f"{name} says"] = "right" if letter == key else f"{letter} {options[letter]}"
    return cells
