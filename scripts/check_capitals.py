"""The default model's right answers on a sample of CLOTH's test split, with the options typed in three ways.

python scripts/check_capitals.py data/CLOTH.zip [CACHE_DIR]
"""

import dataclasses
import sys
from collections.abc import Callable
from pathlib import Path

import cloze
from cloze.data.datasets import read_questions

PASSAGE_STEP = 20
STYLES: dict[str, Callable[[str], str]] = {"as published": str, "Capitalised": str.capitalize, "UPPER CASE": str.upper}


def retyped(passage: cloze.Passage, style: Callable[[str], str]) -> cloze.Passage:
    blanks = [dataclasses.replace(blank, options=tuple(map(style, blank.options))) for blank in passage.blanks]
    return dataclasses.replace(passage, blanks=tuple(blanks))


def main(dataset: str, cache_dir: str | None = None) -> None:
    model = cloze.load(cache_dir=cache_dir)
    passages = read_questions(Path(dataset), "test")[::PASSAGE_STEP]
    for name, style in STYLES.items():
        answers = model.answer_all([retyped(passage, style) for passage in passages])
        print(f"{name}: {sum(answer.choice == answer.blank.answer for answer in answers)} of {len(answers)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
