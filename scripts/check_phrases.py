"""Are long options treated fairly? CLOTH has few phrases, so this constructs questions from its validation passages.

    python scripts/check_phrases.py data/CLOTH.zip [CACHE_DIR]

Each question has one option each of 1, 2, 3 and 4 words. One is cut from the text, and the others from other passages.
A fair model chooses each length a quarter of the time.
"""

import random
import sys
from pathlib import Path

import numpy as np

import cloze
from cloze.data.datasets import read_questions

LENGTHS = (1, 2, 3, 4)
QUESTIONS = 400
CONTEXT_WORDS = 40


def main(dataset: str, cache_dir: str | None = None) -> None:
    generator = random.Random(0)
    texts = [passage.filled().split() for passage in read_questions(Path(dataset), "valid")]

    def cut(length: int) -> tuple[str, str, str]:
        """Some lower-case words in a row, between the text before and after them."""
        while True:
            words = generator.choice(texts)
            start = generator.randrange(1, len(words) - length)
            phrase = words[start : start + length]
            if all(word.isalpha() and word.islower() for word in phrase):
                before = words[:start][-CONTEXT_WORDS:]
                after = words[start + length :][:CONTEXT_WORDS]
                return " ".join(before), " ".join(phrase), " ".join(after)

    keys = np.arange(QUESTIONS) % len(LENGTHS)
    passages = []
    for key in keys:
        cuts = [cut(length) for length in LENGTHS]
        before, _, after = cuts[key]
        blank = cloze.Blank(1, tuple(phrase for _, phrase, _ in cuts))
        passages.append(cloze.Passage("", (before, after), (blank,)))
    choices = np.array([answer.choice for answer in cloze.load(cache_dir=cache_dir).answer_all(passages)])
    for option, length in enumerate(LENGTHS):
        is_chosen = choices == option
        print(f"{length} words: chosen {is_chosen.mean():.0%}, and when right {is_chosen[keys == option].mean():.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
