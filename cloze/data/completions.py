"""Sentences with the last words that people gave for them (Peelle et al. 2020), as multiple-choice questions."""

import csv
import random
import re

from cloze import storage
from cloze.passage import Blank, Passage

HEADER = "Question\tNumber_of_Unique_Responses\t"
_OPTIONS = 4


def parse(text: str, name: str) -> list[Passage]:
    """A sentence's options are its four commonest completions, shuffled, and its key is the commonest.

    A sentence is left out if it has fewer than four, or if two share the lead. So are completions that were censored.
    """
    passages = []
    with storage.reading(name):
        for number, row in enumerate(csv.DictReader(text.splitlines(), delimiter="\t"), 1):
            given = [
                (word, float(row[column.replace("Answer", "Percent_of_Responses")]))
                for column, word in row.items()
                if column.startswith("Answer_") and word and word != "No Response" and "*" not in word
            ]
            shares = dict(sorted(given, key=lambda pair: -pair[1])[:_OPTIONS])
            words = list(shares)
            if len(words) == _OPTIONS and shares[words[0]] > shares[words[1]]:
                options = tuple(random.Random(number).sample(words, _OPTIONS))
                blank = Blank(number, options, options.index(words[0]), shares=tuple(map(shares.__getitem__, options)))
                passages.append(Passage(f"{name}#{number}", tuple(re.split("_+", row["Question"])), (blank,)))
    return passages
