import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cloze.data import documents
from cloze.text.corpus import BLANK, BLANK_MARK
from cloze.text.tokenizer import Tokenizer, nltk_tokens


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
@given(st.lists(st.sampled_from([*WORDS.split(), *" \n   .,:;?!\"'()[]%_-’“`…"]), max_size=14).map("".join))
def test_same_tokens_as_nltk(text):
    assert tokens(text) == nltk_tokens(text)


@pytest.mark.parametrize("name", ["RACE.tar.gz", "wikipedia"])
def test_same_tokens_as_nltk_on_real_text(shared, name):
    text = "\n".join(itertools.islice(documents.read_documents(shared / "data" / name), 400))[:600_000]
    assert tokens(text) == nltk_tokens(text)


def test_only_the_gaps_between_segments_are_blanks():
    ids = Tokenizer().encode(f"a _ {BLANK_MARK} b", "", "c")
    assert (ids == BLANK).tolist() == [False, False, False, True, True, False]
