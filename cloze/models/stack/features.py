"""Everything that the stack's network is told about a question."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from cloze.models.evidence import Evidence
from cloze.models.scorer import Scorer
from cloze.models.stack.echo import echo
from cloze.models.stack.record import Offers, Record, held_out_figures
from cloze.models.stack.repetition import likeness, repetition
from cloze.models.stack.stems import stem_hashes
from cloze.ngrams.index import NgramIndex
from cloze.ngrams.keys import ORDER
from cloze.passage import Passage
from cloze.text.corpus import BOUNDARY
from cloze.text.questions import ABSENT, Questions
from cloze.text.vectors import Vectors
from cloze.text.vocabulary import UNKNOWN, Vocabulary

Inputs = dict[str, np.ndarray]
_PRIOR_COUNT = 0.1


@dataclasses.dataclass
class Features:
    extras: Sequence[str]
    vectors: Vectors
    indexes: Sequence[NgramIndex]
    parts: Sequence[Scorer]
    record: Record | None = None

    def __call__(self, passages: Sequence[Passage], *, training: bool = False) -> Inputs:
        """`network.build` gives their shapes. The training passages are also counted into `record`."""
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
        counts = self._counts(questions)
        figures += map(np.log1p, counts)
        if "totals" in self.extras and counts:
            figures.append(totals(questions, counts))
        if "repetition" in self.extras:
            figures.append(repetition(questions, rows, self.vectors.matrix))
        if "likeness" in self.extras:
            figures.append(likeness(questions, rows, self.vectors.matrix))
        option_words = questions.rarest_words(rows)[questions.options]
        if "echo" in self.extras or "record" in self.extras:
            stems = stem_hashes(questions)
            if "echo" in self.extras:
                figures.append(echo(questions, option_words, stems))
            if "record" in self.extras:
                offers = Offers.of(questions, option_words, stems)
                figures.append(self._record_figures(questions, offers, training))
        words = rows[option_words] if "word" in self.extras else UNKNOWN

        return {
            "figures": np.concatenate(figures, -1, dtype=np.float32)[:, None],
            "states": np.concatenate(states, -1, dtype=np.float16)[:, None],
            "words": np.where(mask, words, 0).astype(np.int32)[:, None],
        }

    def _record_figures(self, questions: Questions, offers: Offers, training: bool) -> np.ndarray:
        if training:
            self.record = Record.count(offers, questions.answers)
            return held_out_figures(offers, questions)
        assert self.record
        return self.record.figures(offers)

    def _counts(self, questions: Questions) -> list[np.ndarray]:
        words = questions.around(slice(None), ORDER - 1).astype(np.int32)
        positions = np.full((len(words), 1), ORDER - 1, np.int32)
        options = np.ascontiguousarray(questions.phrases[questions.options][:, None])
        return [index.around(words, positions, options, questions.corpus.hashes)[:, 0] for index in self.indexes]


def totals(questions: Questions, counts: Sequence[np.ndarray]) -> np.ndarray:
    """Each n-gram's count in all the corpora, and its share among the blank's options. Then the option's length."""
    mask = (questions.options != ABSENT)[..., None]
    total = np.sum(counts, axis=0)
    smoothed = (total + _PRIOR_COUNT) * mask
    shares = smoothed / smoothed.sum(axis=1, keepdims=True)
    lengths = (questions.phrases != BOUNDARY).sum(axis=1)[questions.options]
    return np.dstack([np.log1p(total), shares, np.log(lengths)])


def _figures_of_part(evidence: Evidence, mask: np.ndarray) -> list[np.ndarray]:
    """Its figures for each option, and how far each option's logit is behind the blank's best."""
    figures = np.zeros((*mask.shape, evidence.of_options.shape[1]), np.float32)
    figures[mask] = evidence.of_options
    best_logits = np.where(mask, figures[..., 0], -np.inf).max(axis=1)
    behind = figures[..., :1] - best_logits[:, None, None]
    return [figures, behind.clip(-8, 0)]
