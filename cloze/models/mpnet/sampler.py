"""Draws training examples: labelled questions, mixed with ones constructed afresh from background text."""

from collections.abc import Sequence

import numpy as np

from cloze.data.store import Store
from cloze.errors import ClozeError
from cloze.models.mpnet import matching
from cloze.models.mpnet.settings import MPNetSettings, Sampling
from cloze.text.batches import Examples
from cloze.text.corpus import BOUNDARY, Corpus
from cloze.text.questions import ABSENT, Questions
from cloze.text.windows import Sites


class Sampler:
    """Without background text the examples are all labelled, which is MPNet. With it, this is SemiMPNet."""

    def __init__(self, questions: Questions, background: Sequence[Corpus], sampling: Sampling, window: int) -> None:
        self.questions = questions
        self.sampling = sampling
        self.window = window
        self.constructs = bool(background)
        self._labelled = Sites.of_blanks(questions.corpus, questions.positions)

        word_ids = {word: number for number, word in enumerate(questions.corpus.words)}
        texts = [corpus.renumbered(word_ids) for corpus in background]
        tokens = np.concatenate(texts or [questions.corpus.tokens])
        self.words = list(word_ids)
        self.word_counts = np.bincount(tokens, minlength=len(self.words))
        if background:
            self._find_sites(Corpus(self.words, tokens))

    @classmethod
    def from_settings(cls, settings: MPNetSettings, store: Store) -> Sampler:
        questions = Questions.encode(store.labelled(settings.questions.leak_filter))
        return cls(questions, settings.text.corpora(store), settings.sampling, settings.network.window)

    def draw(self, batch_size: int, rng: np.random.Generator) -> Examples:
        if not self.constructs:
            return self.labelled(batch_size, rng)
        labelled = self.labelled(rng.binomial(batch_size, self.sampling.labelled_share), rng)
        constructed = self.constructed(batch_size - len(labelled.windows), rng)
        return Examples(*map(np.concatenate, zip(labelled, constructed, strict=True)))

    def labelled(self, batch_size: int, rng: np.random.Generator) -> Examples:
        chosen = self._labelled.draw(batch_size, self.sampling.blanks_per_window, self.window, rng)
        numbers = chosen[chosen != ABSENT]
        return self._examples(self._labelled, chosen, self.questions.options[numbers], self.questions.answers[numbers])

    def constructed(self, batch_size: int, rng: np.random.Generator) -> Examples:
        """Blanks by Eq 6, and wrong options by Eq 7."""
        chosen = self._unlabelled.draw(batch_size, self.sampling.blanks_per_window, self.window, rng)
        positives = self._phrase_at_site[chosen[chosen != ABSENT]]
        options, answers = self._negatives.draw(positives, rng)
        return self._examples(self._unlabelled, chosen, options, answers)

    def _find_sites(self, text: Corpus) -> None:
        phrases = self.questions.phrases
        places, self._phrase_at_site = matching.occurrences(text.tokens, phrases)
        if not len(places):
            raise ClozeError("No option of the training questions occurs in the background text")
        self.probabilities = matching.blank_probabilities(self.questions, self._phrase_at_site, self.sampling.gamma)
        lengths = (phrases != BOUNDARY).sum(axis=1, dtype=np.int32)
        self._unlabelled = Sites(text, places, lengths[self._phrase_at_site], self.probabilities[self._phrase_at_site])
        self._negatives = matching.Negatives(self.questions, self.sampling.exploration)

    def _examples(self, sites: Sites, chosen: np.ndarray, options: np.ndarray, answers: np.ndarray) -> Examples:
        is_blank = chosen != ABSENT
        padded_options = np.full((*chosen.shape, self.questions.options.shape[1]), ABSENT, np.int32)
        padded_options[is_blank, : options.shape[1]] = options
        padded_answers = np.full(chosen.shape, ABSENT, np.int32)
        padded_answers[is_blank] = answers
        windows, positions = sites.cut(chosen, self.window)
        return Examples(windows, positions, padded_options, padded_answers)
