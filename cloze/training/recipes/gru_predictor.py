"""Trains the two-sided GRU to predict the words of unlabelled text."""

import functools
from pathlib import Path
from typing import Any

import numpy as np

from cloze.models.gru_predictor.scorer import GruPredictor
from cloze.models.word_prediction.windows import Text, word_counts
from cloze.settings import flatten
from cloze.text.corpus import RESERVED_WORDS
from cloze.text.questions import ABSENT, Questions
from cloze.text.vocabulary import Vocabulary
from cloze.training.recipes.network import NetworkRecipe
from cloze.training.recipes.text import TextRecipe
from cloze.training.step import Stepper, Task


class Recipe(TextRecipe, NetworkRecipe):
    has_evidence = True

    def asked(self) -> dict[str, Any]:
        given = self.settings
        own = given.only("vectors", "vocabulary_size", "tuned_words", "window", "hidden_units", "dropout")
        return super().asked() | own | flatten(given.prediction, given.schedule, given.arithmetic)

    def fit(self, run: Path) -> dict[str, Any]:
        given, counts = self.settings, dict.fromkeys(RESERVED_WORDS, 0) | word_counts(self.background)
        vectors = self.start(list(counts), np.array(list(counts.values())), given.network.tuned_words)
        with self.devices.strategy.scope():
            model = GruPredictor(given.network, self.arithmetic, vectors)
        wanted = self._offered(model.vocabulary) + 1 if self.store.splits["train"] else None
        text = Text(self.background, model.vocabulary, given.network.window, given.prediction, wanted)
        task = Task(model.network, functools.partial(self.batches, text), model.loss)
        return self.train(model, Stepper(task, given.schedule, self.devices), run)

    def _offered(self, vocabulary: Vocabulary) -> np.ndarray:
        """How often teachers offer each word. As in Eq 6, the targets follow that."""
        questions = Questions.encode(self.store.labelled(self.settings.sources.leak_filter))
        words = questions.phrases[questions.options[questions.options != ABSENT]].ravel()
        return np.bincount(vocabulary.rows(questions.corpus.words)[words], minlength=len(vocabulary.words))
