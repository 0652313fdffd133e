"""NLTK's tokens, lower-cased, without NLTK's downloads and at many times the speed of its loop.

`nltk_tokens` is the definition. It treats a whitespace-separated chunk the same way wherever it stands, and does not
care which ordinary letters or digits the chunk holds. So `Tokenizer` asks NLTK once for each *shape* of chunk, such as
`(qq),` and remembers each chunk's tokens.
"""

import array
import functools
import re
import unicodedata

import numpy as np
from nltk.tokenize.destructive import NLTKWordTokenizer

from cloze.text.corpus import BLANK_MARK, RESERVED_WORDS

_ABBREVIATIONS = ("mr", "mrs", "ms", "dr", "prof", "st", "mt", "jr", "sr", "vs", "etc", "inc", "ltd")
_CONTRACTIONS = ("cannot", "gimme", "gonna", "gotta", "lemme", "wanna", "more", "ye", "is", "was", "tis", "twas")
_SPECIAL_WORDS = frozenset((*_ABBREVIATIONS, *_CONTRACTIONS, "ll", "re", "ve"))
_LETTER = r"[^\W\d_]"
# A full stop ends a sentence unless it follows an abbreviation, or a single letter other than "I".
_NOT_ABBREVIATED = "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS) + r"(?<!(?<![\w'])[^\W\d_i]\.)"
_SENTENCE_END = re.compile(rf"""(\.{_NOT_ABBREVIATED}["')\]}}>»]*) """, re.IGNORECASE)
_SPECIAL_WORD = rf"(?i:{'|'.join(sorted(_SPECIAL_WORDS))})(?:(?i:n't)|(?!{_LETTER}))"
_ORDINARY_RUN = re.compile(rf"(?<!{_LETTER})(?={_LETTER}{{2}})(?!{_SPECIAL_WORD}){_LETTER}{{2,}}(?!(?<=[nN])'[tT])|\d+")
_MISSING_SPACE = re.compile(r"\.(?<=[A-Za-z]{2}\.)(?=[A-Z][a-z]|[IA]\b(?!\.))")
_STRAIGHT_QUOTES = str.maketrans("‘’`´“”„", "''''\"\"\"")
_MOST_CHUNKS = 3_000_000  # remembered at once, which bounds memory

_treebank = NLTKWordTokenizer()


def nltk_tokens(text: str) -> list[str]:
    """NLTK's own loop: its word tokenizer on one sentence after another."""
    return [token.lower() for token in _split(_normalise(text))]


def _normalise(text: str) -> str:
    if not text.isascii() or "`" in text:
        text = unicodedata.normalize("NFKC", text.translate(_STRAIGHT_QUOTES))
    return _MISSING_SPACE.sub(". ", text.replace("''", '"'))


def _split(text: str) -> list[str]:
    # The extra last word keeps NLTK from taking an abbreviation at the very end for the end of a sentence.
    sentences = _SENTENCE_END.sub("\\1\n", " ".join([*text.split(), "end"])).split("\n")
    tokens = [token for sentence in sentences for token in _treebank.tokenize(sentence)]
    return ['"' if token in ("``", "''") else token for token in tokens[:-1]]


@functools.lru_cache(maxsize=1 << 18)
def _template(shape: str) -> str:
    """The tokens of a shape, with %s for each masked run."""
    return re.sub("qq|0", "%s", " ".join(_split(shape)).replace("%", "%%"))


def _chunk_tokens(chunk: str) -> list[str]:
    if chunk.isalpha() and chunk.isascii() and (word := chunk.lower()) not in _SPECIAL_WORDS:
        return [word]
    runs = []

    def mask(run: re.Match[str]) -> str:
        runs.append(run[0])
        return "0" if run[0].isdecimal() else "qq"

    template = _template(_ORDINARY_RUN.sub(mask, _normalise(chunk)))
    return (template % tuple(runs)).lower().split()


class Tokenizer(dict[str, bytes]):
    """Turns text into word ids, which it gives out in order of appearance. As a dict, it is the memory of chunks."""

    def __init__(self) -> None:
        super().__init__()
        self._ids = {word: number for number, word in enumerate(RESERVED_WORDS)}

    @property
    def words(self) -> list[str]:
        return list(self._ids)

    def __missing__(self, chunk: str) -> bytes:
        if len(self) > _MOST_CHUNKS:
            self.clear()
        ids = self._ids
        packed = array.array("I", [ids.setdefault(token, len(ids)) for token in _chunk_tokens(chunk)]).tobytes()
        self[chunk] = packed
        return packed

    def encode(self, *segments: str) -> np.ndarray:
        """The uint32 ids of a text, with a BLANK between each two segments."""
        chunks = f" {BLANK_MARK} ".join(segment.replace(BLANK_MARK, " ") for segment in segments).split()
        return np.frombuffer(b"".join(map(self.__getitem__, chunks)), np.uint32)
