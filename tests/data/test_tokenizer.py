import itertools
import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cloze.data import documents, tokenising
from cloze.data.store import describe_corpus
from cloze.text.corpus import BLANK, BLANK_MARK, Corpus, join
from cloze.text.tokenizer import SHAPES_FILE, Tokenizer, nltk_tokens, split_with_nltk


def tokens(text):
    tokenizer = Tokenizer()
    ids = tokenizer.encode(text)
    words = tokenizer.words
    return [words[word] for word in ids]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mr. Li can't go. So am I. Done.", "mr. li ca n't go . so am i . done ."),
        ("“It’s mine,” she said.", '" it \'s mine , " she said .'),
        ("in the USA.We left", "in the usa . we left"),
        ("It costs $3.50，or 1,000 yen (50%).", "it costs $ 3.50 , or 1,000 yen ( 50 % ) ."),
    ],
)
def test_known_tokens(text, expected):
    assert tokens(text) == expected.split()


WORDS = "the Cannot don n't 's 'tis gonna Mr etc I a U.S qq 0 42 é İ 中 ... -- '' wanna more 'n"


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*WORDS.split(), *" \n   .,:;?!\"'()[]%_-*’“`…"]), max_size=14).map("".join))
def test_same_tokens_as_nltk(text):
    assert tokens(text) == nltk_tokens(text)


@pytest.mark.parametrize("name", ["RACE.tar.gz", "wikipedia"])
def test_same_tokens_as_nltk_on_real_text(shared, name):
    text = "\n".join(itertools.islice(documents.read_documents(shared / "data" / name), 400))[:200_000]
    assert tokens(text) == nltk_tokens(text)


def test_only_the_gaps_between_segments_are_blanks():
    ids = Tokenizer().encode(f"a _ {BLANK_MARK} b", "", "c")
    assert (ids == BLANK).tolist() == [False, False, False, True, True, False]


def test_the_stored_shapes_are_nltks():
    for shape, stored in json.loads(SHAPES_FILE.read_bytes()).items():
        assert " ".join(split_with_nltk(shape)) == stored


def test_a_usual_question_needs_neither_nltk_nor_numba():
    script = (
        "import sys, cloze.ngrams.index, cloze.text.tokenizer as t;"
        "t.Tokenizer().encode('Mr. Li said, \\u201cI can\\u2019t ', ' (at 5:30).');"
        "print(sorted({'nltk', 'numba'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


ODD_CHARACTERS = [*" \t\n\x0b\x1c\x85\xa0\u2028\u3000\u200b\0.,'", BLANK_MARK, "\ud83d"]


@given(st.lists(st.lists(st.sampled_from([*WORDS.split(), *ODD_CHARACTERS]), max_size=12).map("".join), min_size=1))
def test_a_block_gets_the_tokenizers_ids(texts):
    tokenizer = Tokenizer()
    expected = join(map(tokenizer.encode, texts))
    block = tokenising.encode_block(texts)
    assert (block.words, block.tokens.tolist()) == (tokenizer.words, expected.tolist())


TEXTS = [f"Story {number}: it's word{number % 7}, and ({number % 3})." for number in range(40)]


@pytest.mark.parametrize(("words", "count"), [(0, 40), (1, 1), (130, 10), (131, 11), (10**6, 40)])
def test_a_budget_ends_with_the_document_that_completes_it(tmp_path, monkeypatch, corpus_of, words, count):
    monkeypatch.setattr(tokenising, "BLOCK_CHARACTERS", 100)
    monkeypatch.setattr(tokenising, "_worker_count", lambda: 1)
    texts = [text + " Yes" for text in TEXTS]  # 13 tokens each
    tokenising.tokenise("", texts, words, tmp_path)
    corpus, expected = Corpus.load(tmp_path), corpus_of(*texts[:count])
    assert corpus.words == expected.words
    assert np.array_equal(corpus.tokens, expected.tokens)


UNGUARDED_SCRIPT = f"""
import os
from pathlib import Path
from cloze.data import tokenising
from cloze.text import tokenizer

print("started")
vars(os).pop("fork", None)
tokenising.BLOCK_CHARACTERS = 100
tokenising._worker_count = lambda: 2
tokenising.tokenise("", {TEXTS!r}, 0, Path())
assert not tokenizer._template.cache_info().misses, "this process did the work"
"""


def test_workers_need_neither_fork_nor_a_main_guard_and_give_the_digest_of_the_first_release(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    run = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (run.stdout, run.returncode) == ("started\n", 0), run.stderr
    assert describe_corpus(tmp_path)["digest"] == "ad7b438c097e"
