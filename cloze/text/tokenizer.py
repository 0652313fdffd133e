"""NLTK's tokens, lower-cased, without NLTK's downloads and at many times the speed of its loop.

`nltk_tokens` is the definition. It treats a whitespace-separated *chunk* the same way wherever it stands, and does not
care which ordinary letters or digits the chunk holds. So `chunk_tokens` asks NLTK once for each *shape* of chunk, such
as `(qq),`. NLTK takes a second to import, so its answers for the commonest shapes are kept in shapes.json.
"""

import array
import functools
import json
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

import numpy as np

from cloze.text.corpus import BLANK_MARK, RESERVED_WORDS

SHAPES_FILE = Path(__file__).with_name("shapes.json")

_ABBREVIATIONS = ("mr", "mrs", "ms", "dr", "prof", "st", "mt", "jr", "sr", "vs", "etc", "inc", "ltd")
_CONTRACTIONS = ("cannot", "gimme", "gonna", "gotta", "lemme", "wanna", "more", "ye", "is", "was", "tis", "twas")
_SPECIAL_WORDS = frozenset((*_ABBREVIATIONS, *_CONTRACTIONS, "ll", "re", "ve"))
_LETTER = r"[^\W\d_]"

# A full stop ends a sentence unless it follows an abbreviation, or a single letter other than "I".
_NOT_AFTER_ABBREVIATION = "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS)
_NOT_AFTER_INITIAL = r"(?<!(?<![\w'])[^\W\d_i]\.)"
_SENTENCE_END = re.compile(rf"""(\.{_NOT_AFTER_ABBREVIATION}{_NOT_AFTER_INITIAL}["')\]}}>»]*) """, re.IGNORECASE)

# An ordinary run is a number, or two or more letters that are not a special word. It leaves out the "n" of "n't".
_SPECIAL_WORD = rf"(?i:{'|'.join(sorted(_SPECIAL_WORDS))})(?:(?i:n't)|(?!{_LETTER}))"
_ORDINARY_RUN = re.compile(rf"(?<!{_LETTER})(?={_LETTER}{{2}})(?!{_SPECIAL_WORD}){_LETTER}{{2,}}(?!(?<=[nN])'[tT])|\d+")

_MISSING_SPACE = re.compile(r"\.(?<=[A-Za-z]{2}\.)(?=[A-Z][a-z]|[IA]\b(?!\.))")
_STRAIGHT_QUOTES = str.maketrans("‘’`´“”„", "''''\"\"\"")
_PLAIN_PUNCTUATION = '.,;:!?"()[]-*'


def nltk_tokens(text: str) -> list[str]:
    """NLTK's own loop: its word tokenizer on one sentence after another."""
    return [token.lower() for token in split_with_nltk(_normalise(text))]


def _normalise(text: str) -> str:
    if not text.isascii() or "`" in text:
        text = unicodedata.normalize("NFKC", text.translate(_STRAIGHT_QUOTES))
    return _MISSING_SPACE.sub(". ", text.replace("''", '"'))


@functools.cache
def _word_tokenizer() -> Callable[[str], list[str]]:
    from nltk.tokenize.destructive import NLTKWordTokenizer

    return NLTKWordTokenizer().tokenize


def _split_sentence(sentence: str) -> list[str]:
    try:
        return _word_tokenizer()(sentence)
    except TimeoutError:  # NLTK gives each pattern five seconds by the clock, which runs on while a process is paused
        return _word_tokenizer()(sentence)


def split_with_nltk(text: str) -> list[str]:
    # The extra last word keeps NLTK from taking an abbreviation at the very end for the end of a sentence.
    line = " ".join([*text.split(), "end"])
    sentences = _SENTENCE_END.sub("\\1\n", line).split("\n")
    tokens = [token for sentence in sentences for token in _split_sentence(sentence)]
    return ['"' if token in ("``", "''") else token for token in tokens[:-1]]


def shape_of(chunk: str) -> tuple[str, tuple[str, ...]]:
    """The chunk with "qq" for each ordinary run of letters and "0" for each number, and what those stand for."""
    word = chunk.strip(_PLAIN_PUNCTUATION)
    if len(word) > 1 and word.isascii() and word.isalpha() and word.lower() not in _SPECIAL_WORDS:
        return chunk.replace(word, "qq"), (word,)  # most chunks, at a third of the cost
    runs = []

    def mask(run: re.Match[str]) -> str:
        runs.append(run[0])
        return "0" if run[0].isdecimal() else "qq"

    shape = _ORDINARY_RUN.sub(mask, _normalise(chunk))
    return shape, tuple(runs)


@functools.cache
def _common_shapes() -> dict[str, str]:
    return json.loads(SHAPES_FILE.read_bytes())


@functools.lru_cache(maxsize=1 << 18)
def _template(shape: str) -> str:
    """The tokens of a shape, with %s for each masked run."""
    tokens = _common_shapes().get(shape) or " ".join(split_with_nltk(shape))
    return re.sub("qq|0", "%s", tokens.replace("%", "%%"))


def chunk_tokens(chunk: str) -> list[str]:
    """The tokens of some text that holds no whitespace."""
    if chunk.isalpha() and chunk.isascii() and chunk.lower() not in _SPECIAL_WORDS:
        return [chunk.lower()]
    shape, runs = shape_of(chunk)
    return (_template(shape) % runs).lower().split()


class Tokenizer:
    """Turns texts into word ids, which it gives out in order of appearance. For a corpus, see `data.tokenising`."""

    def __init__(self) -> None:
        self._word_ids = {word: number for number, word in enumerate(RESERVED_WORDS)}
        self._packed_ids = functools.cache(self._pack)

    @property
    def words(self) -> list[str]:
        return list(self._word_ids)

    def encode(self, *segments: str) -> np.ndarray:
        """The uint32 ids of a text, with a BLANK between each two segments."""
        text = f" {BLANK_MARK} ".join(segment.replace(BLANK_MARK, " ") for segment in segments)
        packed = b"".join(map(self._packed_ids, text.split()))
        return np.frombuffer(packed, np.uint32)

    def _pack(self, chunk: str) -> bytes:
        ids = [self._word_ids.setdefault(token, len(self._word_ids)) for token in chunk_tokens(chunk)]
        return array.array("I", ids).tobytes()
