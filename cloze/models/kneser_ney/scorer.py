"""An n-gram language model as a scorer, queried through kenlm: the project's own, or any ARPA or KenLM binary file."""

import functools
import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from cloze import storage
from cloze.errors import ClozeError
from cloze.models.scorer import softmax
from cloze.passage import Passage
from cloze.text.corpus import BLANK, SENTENCE_ENDS
from cloze.text.questions import Questions

QUERIED = "model.lm"


def import_kenlm() -> ModuleType:
    try:
        import kenlm
    except ImportError:
        raise ClozeError(
            "N-gram language models need `pip install kenlm`, which needs a C++ compiler. Other models and --rows work."
        ) from None
    return kenlm


class NgramLanguageModel:
    """Prefers the option that makes its sentence most probable, as far as the neighbouring blanks."""

    def __init__(self, path: Path) -> None:
        kenlm = import_kenlm()
        config = kenlm.Config()
        config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
        with storage.reading(path, "A model that is one file must be in ARPA or KenLM's binary format."):
            self._model = kenlm.Model(str(path), config)

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        questions = Questions.encode(passages)
        words, reach, scores = questions.corpus.words, 2 * self._model.order, []
        spell = functools.cache(self._spell)

        def within(ids: Iterable[int]) -> list[int]:
            return list(itertools.takewhile(lambda word: word != BLANK and words[word] not in SENTENCE_ENDS, ids))

        for left, options, right in questions.fillings(reach, reach):
            before, after = within(left[::-1])[::-1], within(right)
            begins = len(before) < reach and BLANK not in left[len(left) - len(before) - 1 :][:1]
            ends = len(after) < len(right) and right[len(after)] != BLANK
            after += [right[len(after)]] if ends else []
            texts = (" ".join(spell(words[word]) for word in (*before, *option, *after)) for option in options)
            scores.append(softmax([math.log(10) * self._model.score(text, bos=begins, eos=ends) for text in texts]))
        return scores

    def _spell(self, word: str) -> str:
        """Tokens are in lower case, but other people's models may be in capitals, or have no punctuation."""
        unknown = word if any(map(str.isalnum, word)) else ""
        return next((form for form in (word, word.title(), word.upper()) if form in self._model), unknown)


def load(folder: Path, settings: Mapping[str, Any]) -> NgramLanguageModel:
    return NgramLanguageModel(folder if folder.is_file() else folder / QUERIED)
