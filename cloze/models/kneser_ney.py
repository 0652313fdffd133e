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
from cloze.passage import Passage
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
        words, reach, scores = questions.corpus.words, self._model.order - 1, []

        def known(ids: Iterable[int]) -> list[str]:
            return [words[word] for word in itertools.takewhile(lambda word: word != BLANK, ids)]

        for left, options, right in questions.fillings(reach, reach):
            before, after = known(left[::-1])[::-1], known(right)
            begins = len(before) == len(left) < reach
            texts = (" ".join(before + known(option) + after) for option in options)
            scores.append(softmax([math.log(10) * self._model.score(text, bos=begins, eos=False) for text in texts]))
        return scores


def load(folder: Path, settings: Mapping[str, Any]) -> NgramLanguageModel:
    return NgramLanguageModel(folder / ARPA)
