"""Are long options treated fairly? CLOTH has no phrases, so this constructs questions from its validation passages.

    python benchmarks/phrases.py data/CLOTH.zip

Each question has one option each of 1, 2, 3 and 4 words. One is cut from the text, and the others from other passages.
A fair model chooses each length a quarter of the time.
"""

import random
import sys
from pathlib import Path

import numpy as np

import cloze
from cloze.data.datasets import read_questions

LENGTHS, QUESTIONS, CONTEXT = (1, 2, 3, 4), 400, 40


def main(dataset: str) -> None:
    rng = random.Random(0)
    texts = [passage.filled().split() for passage in read_questions(Path(dataset), "valid")]

    def cut(length: int) -> tuple[str, ...]:
        """Some lower-case words in a row, with the text before and after them."""
        while True:
            words = rng.choice(texts)
            start = rng.randrange(1, len(words) - length)
            parts = words[:start][-CONTEXT:], words[start : start + length], words[start + length :][:CONTEXT]
            if all(word.isalpha() and word.islower() for word in parts[1]):
                return tuple(" ".join(part) for part in parts)

    key, passages = np.arange(QUESTIONS) % len(LENGTHS), []
    for answer in key:
        cuts = [cut(length) for length in LENGTHS]
        blank = cloze.Blank(1, tuple(phrase for _, phrase, _ in cuts))
        passages.append(cloze.Passage("", (cuts[answer][0], cuts[answer][2]), (blank,)))
    chosen = np.array([answer.choice for answer in cloze.load().solve(passages)])
    for at, length in enumerate(LENGTHS):
        picked = chosen == at
        print(f"{length} words: chosen {picked.mean():.0%}, found when right {picked[key == at].mean():.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
