"""Word stems, as hashes that are the same for every set of passages."""

import numpy as np

from cloze.text.corpus import word_hashes
from cloze.text.questions import Questions


def stem_hashes(questions: Questions) -> np.ndarray:
    """A uint64 for each word id."""
    from nltk.stem import SnowballStemmer  # it is slow to import

    stemmer = SnowballStemmer("english")
    return word_hashes(map(stemmer.stem, questions.corpus.words))
