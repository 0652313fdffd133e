"""Teachers' own passages, seen as the writer sees its own."""

import re

from cloze.passage import Passage, answers
from cloze.writing.predictions import Predictor
from cloze.writing.site import Site
from cloze.writing.story import Word

_OPENS = ("(", "“", "‘")
_QUOTE_OPENS = re.compile(r"""(?:^|[\s,:])"$""")
_ATTACHED = re.compile(r"""[.,!?;:)”’']|"(?:\s|$)""")
_MISSING_SPACE = re.compile(r"(?<=[a-z]{2}[.?!])(?=[A-Z])|(?<=[A-Za-z][,;])(?=[A-Za-z])")


def whole_text(passage: Passage) -> tuple[str, list[Word]]:
    """The text with its keys put back, and where they stand. Spaces around the blanks are put right."""
    segments = [_MISSING_SPACE.sub(" ", " ".join(segment.split())) for segment in passage.segments]
    text, keys = segments[0], []
    for blank, answer, after in zip(passage.blanks, answers([passage]), segments[1:], strict=True):
        if text and not text.endswith(_OPENS) and not _QUOTE_OPENS.search(text[-2:]):
            text += " "
        key = " ".join(blank.options[answer].split())
        keys.append(Word(len(text), len(text) + len(key), key))
        text += key + (after if not after or _ATTACHED.match(after) else f" {after}")
    return text, keys


def sites_of(passage: Passage, predictor: Predictor) -> list[Site]:
    """One for each blank, read with all the blanks open."""
    text, keys = whole_text(passage)
    readings = zip(keys, predictor.together(text, keys), predictor.nearby(text, keys), strict=True)
    return [Site(predictor.lexicon, text, *reading) for reading in readings]


def wrong_options(passage: Passage) -> list[set[str]]:
    """Each blank's, in lower case."""
    spelt = ([" ".join(option.lower().split()) for option in blank.options] for blank in passage.blanks)
    return [set(options) - {options[answer]} for options, answer in zip(spelt, answers([passage]), strict=True)]
