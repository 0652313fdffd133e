"""What one cell says about one question: a letter, an option's number, an option's text, or nothing."""

import dataclasses
import functools
import re
import unicodedata
from collections.abc import Sequence

from cloze.passage import LETTERS, NO_WORD, Blank

_TYPOGRAPHY = str.maketrans("‘’`´“”、", "''''\"\".", "\u200b\u200e\u200f\ufeff")
_NO_ANSWER = re.compile(
    r"[-–—?*._/\\ ]*|x|0|[(\[<]?(?:#?n/?a|nan|null|none|blank|empty|abs\.?|absent|skip(?:ped)?|omit(?:ted)?"
    r"|no (?:answer|response)(?: given| provided)?|(?:not |un)(?:answered|attempted)|未作?答|缺考)[)\]>]?"
)
_LABELLED = re.compile(r"(?:option |choice )?[(\[]?([a-z]|\d\d?(?!\.\d))(?: ?[.):\]] ?| [-–] | |$)(.*)")
_SEVERAL_LETTERS = re.compile(r"[(\[]?[a-z](?: ?(?:[,;/|+&]|or|and)? ?[a-z])+[)\]]?")
_FIGURE = re.compile(r"[-+]?[\d.,]*\d ?%?|[\d.,]+ ?/ ?[\d.,]+|#\S+[!?]")
_BUBBLES = 5  # A printed answer form has A to E, even for a question with fewer options.


@functools.lru_cache(maxsize=2**14)
def clean(cell: str) -> str:
    """Lower case, with plain characters and single spaces."""
    text = unicodedata.normalize("NFKC", cell.translate(_TYPOGRAPHY))
    return " ".join(text.casefold().split())


def is_empty(cell: str) -> bool:
    """Whether the cell is one of the ways to write that there is no answer."""
    return _NO_ANSWER.fullmatch(clean(cell)) is not None


def is_figure(cell: str) -> bool:
    """A count, a percentage, a mark such as 3/4, or a formula's error."""
    return _FIGURE.fullmatch(clean(cell)) is not None


@dataclasses.dataclass(frozen=True)
class Response:
    """Each way to read a cell. "a" may be both the first option's letter and another option's text."""

    by_letter: int | None = None
    by_number: int | None = None
    by_text: int | None = None
    empty: bool = False
    spoilt: bool = False
    """Several options, or a bubble that the question does not use."""

    @property
    def by_label(self) -> int | None:
        return self.by_number if self.by_letter is None else self.by_letter

    @property
    def is_written_option(self) -> bool:
        """Whether it names an option in a way that a mark or a count never does."""
        return self.by_letter is not None or self.by_text is not None

    @property
    def is_readable(self) -> bool:
        return self.is_written_option or self.by_number is not None or self.empty or self.spoilt

    def choice(self, prefer_text: bool) -> int | None:
        if prefer_text and self.by_text is not None:
            return self.by_text
        if self.by_label is not None or self.empty:
            return self.by_label
        return self.by_text


class Question:
    """Reads cells as answers to one blank. A class repeats a few cells many times, so readings are kept."""

    def __init__(self, blank: Blank) -> None:
        self.blank = blank
        self._letters = LETTERS[: len(blank.options)].lower()
        self._responses: dict[str, Response] = {}

    def read(self, cell: str) -> Response:
        if cell not in self._responses:
            self._responses[cell] = self._read(cell)
        return self._responses[cell]

    def _read(self, cell: str) -> Response:
        text = clean(cell)
        by_text = self._option_with_text(cell)
        labelled = _LABELLED.fullmatch(text.removesuffix(".0"))
        if labelled and labelled[2] and by_text is None:
            # Forms shuffle options, so in "B. went" the text counts for more than the letter.
            by_text = self._option_with_text(labelled[2])
            if by_text is not None:
                return Response(by_letter=by_text, by_text=by_text)
        if by_text is None and self._names_several(text):
            return Response(spoilt=True)

        label = labelled[1] if labelled and self._is_label(labelled, by_text) else ""
        by_letter = self._letters.index(label) if label and label in self._letters else None
        by_number = int(label) - 1 if label.isdigit() and 1 <= int(label) <= len(self._letters) else None
        is_unused_bubble = by_text is None and label in set(LETTERS[len(self._letters) : _BUBBLES].lower())
        return Response(by_letter, by_number, by_text, is_empty(cell), is_unused_bubble)

    @staticmethod
    def _is_label(labelled: re.Match[str], by_text: int | None) -> bool:
        """The "a" of "a lot" is no label, but that of "a) lot" is."""
        if not _letters_and_digits(labelled[2]):
            return True
        separator = labelled.string[labelled.end(1) : labelled.start(2)]
        return by_text is None and labelled[1].isalpha() and bool(separator.strip())

    def _option_with_text(self, cell: str) -> int | None:
        """The closest spelling wins, as options may differ only in case or punctuation."""
        options = self.blank.options
        for simplified in (str.strip, clean, _without_edge_marks, _without_spaces):
            wanted = simplified(cell)
            matches = [index for index, option in enumerate(options) if wanted and simplified(option) == wanted]
            if matches:
                return self.blank.answer if self.blank.answer in matches else matches[0]
        if cell.strip() == "/":
            return next((index for index, option in enumerate(options) if option in NO_WORD), None)
        return None

    def _names_several(self, text: str) -> bool:
        if text in ("mult", "multi", "multiple"):
            return True
        if _SEVERAL_LETTERS.fullmatch(text):
            letters = re.findall("[a-z]", re.sub(r" (?:or|and) ", "", text))
            bubbles = set(self._letters) | set(LETTERS[:_BUBBLES].lower())
            if set(letters) <= bubbles and len(set(letters)) == len(letters):
                return True
        parts = [part for part in re.split("[;,]", text) if part.strip()]
        return len(parts) > 1 and all(self.read(part).is_written_option for part in parts)


def _without_edge_marks(text: str) -> str:
    return clean(text).strip("'\".,;!? ")


def _without_spaces(text: str) -> str:
    return re.sub(r" ?([,;/]) ?", r"\1", _without_edge_marks(text))


def _letters_and_digits(text: str) -> str:
    return "".join(character for character in text if character.isalnum())


def any_option(blanks: Sequence[Blank]) -> frozenset[str]:
    """Every letter and text that some question takes, as `clean` writes it, alone and together."""
    written = set()
    for blank in blanks:
        for letter, option in zip(LETTERS.lower(), map(clean, blank.options), strict=False):
            written |= {letter, f"({letter})", option, f"{letter}. {option}", f"{letter}) {option}"}
    return frozenset(written - set(NO_WORD))
