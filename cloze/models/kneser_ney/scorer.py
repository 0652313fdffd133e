"""An n-gram language model as a scorer, queried through kenlm: the project's own, or any ARPA or KenLM binary file."""

import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from cloze import storage
from cloze.models.interface import SavedModel
from cloze.models.kneser_ney.settings import import_kenlm
from cloze.models.scorer import softmax
from cloze.passage import Passage
from cloze.text.corpus import BLANK, SENTENCE_ENDS
from cloze.text.questions import Questions

QUERIED = "model.lm"


class NgramLanguageModel:
    """Prefers the option that makes its sentence most probable, as far as the neighbouring blanks."""

    def __init__(self, path: Path) -> None:
        kenlm = import_kenlm()
        config = kenlm.Config()
        config.show_progress = False
        config.arpa_complain = kenlm.ARPALoadComplain.NONE
        with storage.reading(path, "A model that is one file must be in ARPA or KenLM's binary format."):
            self._model = kenlm.Model(str(path), config)

    def score(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        questions = Questions.encode(passages)
        words = questions.corpus.words
        reach = 2 * self._model.order
        spell = functools.cache(self._spell)

        def up_to_a_break(ids: Iterable[int]) -> list[int]:
            return list(itertools.takewhile(lambda word: word != BLANK and words[word] not in SENTENCE_ENDS, ids))

        scores = []
        for left, options, right in questions.fillings(reach, reach):
            before = up_to_a_break(left[::-1])[::-1]
            after = up_to_a_break(right)
            follows_a_blank = len(before) < len(left) and left[-len(before) - 1] == BLANK
            begins_sentence = len(before) < reach and not follows_a_blank
            ends_sentence = len(after) < len(right) and right[len(after)] != BLANK
            if ends_sentence:
                after.append(right[len(after)])
            logits = []
            for option in options:
                text = " ".join(spell(words[word]) for word in (*before, *option, *after))
                logits.append(math.log(10) * self._model.score(text, bos=begins_sentence, eos=ends_sentence))
            scores.append(softmax(logits))
        return scores

    def _spell(self, word: str) -> str:
        """Tokens are in lower case, but other people's models may be in capitals, or have no punctuation."""
        for form in (word, word.title(), word.upper()):
            if form in self._model:
                return form
        return word if any(map(str.isalnum, word)) else ""


def load(saved: SavedModel) -> NgramLanguageModel:
    return NgramLanguageModel(saved.folder if saved.folder.is_file() else saved.folder / QUERIED)
