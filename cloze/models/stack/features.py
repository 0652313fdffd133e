"""Everything that the stack's network is told about a question."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from cloze.models.evidence import Evidence
from cloze.models.scorer import Scorer
from cloze.models.stack.repetition import likeness, repetition
from cloze.ngrams.index import NgramIndex
from cloze.ngrams.keys import ORDER
from cloze.passage import Passage
from cloze.text.questions import ABSENT, Questions
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import UNKNOWN, Vocabulary

Inputs = dict[str, np.ndarray]


@dataclasses.dataclass
class Features:
    extras: Sequence[str]
    vectors: Vectors
    indexes: Sequence[NgramIndex]
    parts: Sequence[Scorer]

    def __call__(self, passages: Sequence[Passage]) -> Inputs:
        """`network.build` gives their shapes."""
        questions = Questions.encode(passages)
        rows = Vocabulary(self.vectors.words).rows(questions.corpus.words)
        mask = questions.options != ABSENT

        figures = [mask[..., None]]
        states = [np.ones((len(mask), 1))]
        for part in self.parts:
            evidence = Evidence.of(part, passages)
            figures += _figures_of_part(evidence, mask)
            if "states" in self.extras:
                states.append(evidence.of_blanks)
        figures += [np.log1p(counts) for counts in self._counts(questions)]
        if "repetition" in self.extras:
            figures.append(repetition(questions, rows, self.vectors.matrix))
        if "likeness" in self.extras:
            figures.append(likeness(questions, rows, self.vectors.matrix))
        words = rows[questions.rarest_words(rows)][questions.options] if "word" in self.extras else UNKNOWN

        return {
            "figures": np.concatenate(figures, -1, dtype=np.float32)[:, None],
            "states": np.concatenate(states, -1, dtype=np.float16)[:, None],
            "words": np.where(mask, words, 0).astype(np.int32)[:, None],
        }

    def _counts(self, questions: Questions) -> list[np.ndarray]:
        words = questions.around(slice(None), ORDER - 1).astype(np.int32)
        positions = np.full((len(words), 1), ORDER - 1, np.int32)
        options = np.ascontiguousarray(questions.phrases[questions.options][:, None])
        return [index.around(words, positions, options, questions.corpus.hashes)[:, 0] for index in self.indexes]


def _figures_of_part(evidence: Evidence, mask: np.ndarray) -> list[np.ndarray]:
    """Its figures for each option, and how far each option's logit is behind the blank's best."""
    figures = np.zeros((*mask.shape, evidence.of_options.shape[1]), np.float32)
    figures[mask] = evidence.of_options
    best_logits = np.where(mask, figures[..., 0], -np.inf).max(axis=1)
    behind = figures[..., :1] - best_logits[:, None, None]
    return [figures, behind.clip(-8, 0)]
