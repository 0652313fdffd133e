import pytest

from cloze import Answer, Blank, Passage
from cloze.reports import review


@pytest.mark.parametrize(
    ("options", "probabilities", "key", "expected"),
    [
        ("abcd", (0.9, 0.05, 0.03, 0.02), 0, []),
        ("abcd", (0.6, 0.3, 0.05, 0.05), 1, []),
        ("abcd", (0.9, 0.05, 0.03, 0.02), 3, ["The key says D"]),
        ("abcd", (0.02, 0.48, 0.49, 0.01), None, ["Two options may fit: C"]),
        ("abad", (0.49, 0.01, 0.49, 0.01), 2, ["Options A and C"]),
        ("abcdefgh", (0.16, 0.11, 0.13, 0.12, 0.12, 0.12, 0.12, 0.12), 1, []),
    ],
)
def test_concerns(options, probabilities, key, expected):
    blank = Blank(1, tuple(options), key)
    found = review.concerns(Answer(Passage("", ("", ""), (blank,)), blank, probabilities))
    assert [text[: len(start)] for text, start in zip(found, expected, strict=True)] == expected
