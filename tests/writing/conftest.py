"""A stand-in for the model, which knows one story by heart, so that a test can say what fits where."""

import re
import types
import zlib
from pathlib import Path

import numpy as np
import pytest

from cloze.models.pretrained.masked.encoder import Prediction
from cloze.models.solver import Model
from cloze.passage import answers

STORY = (Path(__file__).parents[2] / "examples" / "story.txt").read_text(encoding="utf-8")
OTHER_WORDS = """apple egg hour island orange umbrella uncle idea desk cup dog tree road bag pen idiot hell sailor
apples dogs roads pens cups trees jump jumps jumped jumping sing sings sang singing cook cooks cooked cooking climbs
climbing paint painted painting old empty sweet thin rich angry slowly loudly badly with without under among into from
since unless or nor until his their our your my them us we you what which why how never seldom almost any no few"""
TOKEN = re.compile(r"\w+|[^\w\s]")


class Reciter:
    """The story's own word has nearly all the probability, beside those that `also_fit` it."""

    name, mask, longest = "reciter", 0, 10_000

    def __init__(self, cache_dir):
        self.cache_dir = cache_dir
        words = dict.fromkeys(TOKEN.findall(f"{STORY} {OTHER_WORDS}".lower()))
        self.ids = {word: number for number, word in enumerate(words, 2)}
        self.words = {number: word for word, number in self.ids.items()}
        self.story = np.array(self.encode(STORY))
        self.also_fit, self.forgotten = {}, set()

    def encode(self, text):
        return [id for word in TOKEN.findall(text.lower()) for id in ([self.ids[word]] if word in self.ids else [1, 1])]

    def embeddings(self, tokens):
        return np.array([np.random.default_rng(token).normal(size=256) for token in tokens])

    def predict_many(self, queries):
        return [self.predict_and_keep(query.ids, query.places) for query in queries]

    def predict_and_keep(self, ids, places):
        windows = np.lib.stride_tricks.sliding_window_view(self.story, min(len(ids), len(self.story)))
        start = (windows == ids[: windows.shape[1]]).sum(axis=1).argmax()
        rows = []
        for place in places:
            key = self.story[min(start + place, len(self.story) - 1)]
            row = np.random.default_rng(zlib.crc32(bytes(int(key)))).uniform(-19, -16, len(self.ids) + 2)
            row[self.encode(self.also_fit.get(self.words[key], ""))] = -2
            row[key] = -17 if self.words[key] in self.forgotten else -0.1
            rows.append(row)
        return Prediction(np.array(rows, np.float32), None)


class KeyScorer:
    """It gives the key, except where that is one of the words it `doubts`."""

    def __init__(self, model, second):
        self.model, self.second, self.doubts = model, second, set()

    def score(self, passages):
        blanks = [blank for passage in passages for blank in passage.blanks]
        picks = [
            key + (blank.options[key] in self.doubts) for blank, key in zip(blanks, answers(passages), strict=True)
        ]
        return [np.eye(len(blank.options))[pick % 4] * 0.96 + 0.01 for blank, pick in zip(blanks, picks, strict=True)]


@pytest.fixture(scope="session")
def _reciters(tmp_path_factory):
    cache_dir = tmp_path_factory.mktemp("lexicon")
    return KeyScorer(Reciter(cache_dir), Reciter(cache_dir))


@pytest.fixture
def reciter(_reciters):
    _reciters.doubts.clear()
    for encoder in (_reciters.model, _reciters.second):
        encoder.also_fit.clear()
        encoder.forgotten.clear()
    parts = {"first": _reciters.model, "second": _reciters.second, "doubts": _reciters.doubts}
    return types.SimpleNamespace(model=Model(_reciters), story=STORY, **parts)
