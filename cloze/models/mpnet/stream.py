"""The training stream: labelled questions, mixed with ones constructed afresh from background text."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import tensorflow as tf

from cloze.errors import ClozeError
from cloze.models.mpnet import matching
from cloze.settings import Sampling
from cloze.text.batches import Batcher, Examples
from cloze.text.corpus import BOUNDARY, Corpus
from cloze.text.questions import ABSENT, Questions
from cloze.text.windows import Sites


class Sampler:
    """Draws examples. Without background text they are all labelled, which is MPNet; with it, this is SemiMPNet."""

    def __init__(self, questions: Questions, background: Sequence[Corpus], sampling: Sampling, window: int) -> None:
        self.questions, self.sampling, self.window = questions, sampling, window
        self._labelled = Sites.of_blanks(questions.corpus, questions.positions)
        ids = {word: number for number, word in enumerate(questions.corpus.words)}
        texts = [corpus.renumbered(ids) for corpus in background]
        self.words = list(ids)
        self.word_counts = np.bincount(np.concatenate(texts or [questions.corpus.tokens]), minlength=len(ids))
        self.constructs = bool(background)
        if background:
            text = Corpus(self.words, np.concatenate(texts))
            places, self._found = matching.occurrences(text.tokens, questions.phrases)
            if not len(places):
                raise ClozeError("No option of the training questions occurs in the background text")
            self.probabilities = matching.blank_probabilities(questions, self._found, sampling.gamma)
            lengths = (questions.phrases != BOUNDARY).sum(axis=1, dtype=np.int32)
            self._unlabelled = Sites(text, places, lengths[self._found], self.probabilities[self._found])
            self._negatives = matching.Negatives(questions, sampling.exploration)

    def draw(self, rows: int, rng: np.random.Generator) -> Examples:
        if not self.constructs:
            return self.labelled(rows, rng)
        labelled = rng.binomial(rows, self.sampling.labelled_share)
        parts = zip(self.labelled(labelled, rng), self.constructed(rows - labelled, rng), strict=True)
        return Examples(*map(np.concatenate, parts))

    def labelled(self, rows: int, rng: np.random.Generator) -> Examples:
        chosen = self._labelled.draw(rows, self.sampling.blanks_per_window, self.window, rng)
        real = chosen[chosen != ABSENT]
        return self._examples(self._labelled, chosen, self.questions.options[real], self.questions.answers[real])

    def constructed(self, rows: int, rng: np.random.Generator) -> Examples:
        """Blanks by Eq 6, and wrong options by Eq 7."""
        chosen = self._unlabelled.draw(rows, self.sampling.blanks_per_window, self.window, rng)
        options, answers = self._negatives.draw(self._found[chosen[chosen != ABSENT]], rng)
        return self._examples(self._unlabelled, chosen, options, answers)

    def _examples(self, sites: Sites, chosen: np.ndarray, options: np.ndarray, answers: np.ndarray) -> Examples:
        all_options = np.full((*chosen.shape, self.questions.options.shape[1]), ABSENT, np.int32)
        all_answers = np.full(chosen.shape, ABSENT, np.int32)
        all_options[chosen != ABSENT, : options.shape[1]], all_answers[chosen != ABSENT] = options, answers
        return Examples(*sites.cut(chosen, self.window), all_options, all_answers)


def stream(
    draw: Callable[[int, np.random.Generator], dict[str, np.ndarray]],
    rows: int,
    seed: int,
    numbers: range,
    varying: Mapping[str, Sequence[int]] | None = None,
) -> tf.data.Dataset:
    """Batches of `rows` fresh examples. `varying` gives the axes whose sizes differ from batch to batch.

    A batch depends on the seed and its number alone. So a resumed run needs no state, and workers that take different
    numbers never share a batch.
    """

    def arrays(number: int) -> list[np.ndarray]:
        return list(draw(rows, np.random.default_rng([seed, number])).values())

    template = draw(rows, np.random.default_rng(seed))
    shapes = {
        name: [None if axis in (varying or {}).get(name, ()) else size for axis, size in enumerate(value.shape)]
        for name, value in template.items()
    }

    def batch(number: tf.Tensor) -> dict[str, tf.Tensor]:
        tensors = tf.numpy_function(arrays, [number], [value.dtype for value in template.values()], stateful=False)
        tensors = tf.nest.flatten(tensors)
        return {name: tf.ensure_shape(tensor, shapes[name]) for name, tensor in zip(template, tensors, strict=True)}

    return tf.data.Dataset.range(numbers.start, numbers.stop, numbers.step).map(batch).prefetch(4)


def mpnet_stream(sampler: Sampler, batcher: Batcher, rows: int, seed: int, numbers: range) -> tf.data.Dataset:
    """Batches of MPNet's inputs and their "answers"."""

    def draw(rows: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
        examples = sampler.draw(rows, rng)
        return batcher.inputs(examples) | {"answers": examples.answers}

    if batcher.index:
        batcher.index.preload()
    return stream(draw, rows, seed, numbers, {"options": [3]})
