"""The text that a masked language model is shown. A token here is a character, and _ is the mask."""

import pytest

from cloze import Blank, Passage
from cloze.models.pretrained.masked.layout import Layout


def layout(text, options=("so", "/")):
    segments = tuple(text.split("_"))
    passage = Passage("", segments, (Blank(1, options),) * (len(segments) - 1))
    return Layout.of(passage, lambda text: [1000 - ord(letter) for letter in text], 1000 - ord("_"))


def spelt(ids):
    return "".join(chr(1000 - token) for token in ids)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('_  , he said.Then, "_  " and  _\'s dog left. _', 'So, he said. Then, "so" and so\'s dog left. So'),
        ("It 41 _ and (42) _ or 43. _ too", "It so and so or so too"),
        ("At 9 _ or 3 _ or _", "At 9 so or 3 so or so"),
        ("It is a(n) _ dog", "It is_ so dog"),
    ],
)
def test_the_text_around_blanks(text, shown):
    masked = layout(text)
    assert spelt(masked.filled(dict.fromkeys(range(len(masked.places)), 0)).ids) == shown


def test_filling_some_blanks_leaves_the_others():
    left = layout("a _ b _ c _ d").filled({0: 0, 1: 1})
    assert spelt(left.ids) == "a so b c_ d" and left.places == [8] and len(left.options) == 1


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("1ook see. Hear feel watch find", "look see hear feel watch find"),
        ("May June July April", "May June July April"),
        ("however however, but so", "however however, but so"),
        ("Internet internet web net", "Internet internet web net"),
        ("1st 2nd 10 11", "1st 2nd 10 11"),
    ],
)
def test_a_typists_slip_is_mended_unless_it_is_the_question(typed, read):
    (options,) = layout("I _ it", tuple(typed.split())).options
    assert "".join(map(spelt, options)) == f" {read}"
