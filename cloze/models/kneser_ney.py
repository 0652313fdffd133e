"""An n-gram language model as a scorer, queried through kenlm."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import kenlm
import numpy as np

from cloze.data.corpus import BLANK
from cloze.models.scorer import softmax
from cloze.passage import Passage, blanks_of, spoken
from cloze.pipeline.questions import Questions

ARPA = "model.arpa"


class NgramLanguageModel:
    """Prefers the option that makes the text between the neighbouring blanks most probable."""

    def __init__(self, path: Path) -> None:
        config = kenlm.Config()
        config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
        self._model = kenlm.Model(str(path), config)

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        questions = Questions.encode(passages)
        tokens, words, reach = questions.corpus.tokens, questions.corpus.words, self._model.order - 1

        def known(ids: Iterable[int]) -> list[str]:
            return [words[word] for word in itertools.takewhile(lambda word: word > BLANK, ids)]

        scores = []
        for blank, at, phrases in zip(blanks_of(passages), questions.positions, questions.options, strict=True):
            before, after = known(tokens[at - 1 :: -1][:reach])[::-1], known(tokens[at + 1 :][:reach])
            begins = len(before) < reach and tokens[at - len(before) - 1] != BLANK
            fillers = [
                known(questions.phrases[p]) if spoken(o) else [] for o, p in zip(blank.options, phrases, strict=False)
            ]
            texts = (" ".join(before + filler + after) for filler in fillers)
            scores.append(softmax([math.log(10) * self._model.score(text, bos=begins, eos=False) for text in texts]))
        return scores


def load(folder: Path, settings: Mapping[str, Any]) -> NgramLanguageModel:
    return NgramLanguageModel(folder / ARPA)
