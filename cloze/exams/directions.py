"""Tells what a paper says to its candidates from the text that they work on."""

import re

_TERMS = re.compile(
    r"\b(?:(blank|gap)s?|(option|choice|alternative)s?|(answer)(?:s|ed)?|(question)s?|(passage|paragraph|text)s?"
    r"|(sentence)s?|(word|phrase)s?|(number)(?:s|ed)?|(bracket|underlin|capital)\w*|(example)s?|(sheet|booklet)s?"
    r"|(choose|select|circle|tick|pick|decide|indicate)|(fill|complet)(?:e|es|ed|ing|s)?|(fit|suit)s?|(below|following)"
    r"|(best|correct|suitable|appropriate)|(box|bank)|(space)s?|(marks|points)|(hear|listen)"
    r"|(missing|omitted|deleted)"
    r"|(A\)?[,/] ?\(?B\)?[,/]? ?(?:or |and )?\(?C))\b",
    re.IGNORECASE,
)
_ORDER = re.compile(
    r"\W*+(?:(?:[IVX]+|[A-H]|\d+)[.)]\s*+)?(?:(?:now|then|please),? )?"
    r"(?:(?:read|choose|fill|complete|select|circle|decide|mark|pick|tick|underline|write|rewrite|put|use|match|find"
    r"|answer|identify|look|listen|supply|give|blacken|shade)"
    r" (?:the|each|a|an|your|one|in|from|all|these|this|which|at|to|and|only|out|[A-D]\b|correct|best|carefully)"
    r"|for (?:each|questions?)|in (?:this|each|the following) "
    r"|there (?:is|are) \w+ (?:\w+ )?(?:example|extra|blank|gap|option|choice|questions|parts)"
    r"|you (?:should|will|are|must|may|do)"
    r"|which (?:choice|option|word|of the following|answer))",
    re.IGNORECASE,
)
_VERB = re.compile(r"\W*+(?:choose|select|circle|tick|pick|decide|fill|complete|listen)\b", re.IGNORECASE)
_ANNOUNCED = re.compile(r"\W*+(?:directions?|instructions?)(?: ?\([^()]{1,30}\)| for [^:]{1,40})?\s*+(?::|$)", re.I)
_STORY = re.compile(r"\b(?:I(?![.)])|[Ww]e|[Hh]e|[Ss]he|[Mm]y|[Hh]is|[Hh]er|was|were|had|said|us|our|me|him)\b")
_ENGLISH_WORDS = {"the", "and", "of", "is", "that", "it", "you", "with", "she", "they", "are", "have", "his", "my"}
_FOREIGN_WORDS = set(
    re.findall(
        r"\w+",
        "el la los las para cada que con una del de y en e le les des et pour dans il di che per da uma der die das "
        "und den sie ein eine zu het een ve için bu ile olan yang dan untuk dengan w z na się lub",
    )
)
_SENTENCE = re.compile(r"(?s:.){5,300}?(?:[.?!:](?=\s|$)|(?=\n(?! *[a-z])))\s*+")


def is_in_another_language(text: str) -> bool:
    """For languages in the Latin script."""
    words = set(re.findall(r"[^\W\d]+", text.lower()))
    accented = [word for word in words if not word.isascii()]
    is_accented = len(accented) > 2 and 6 * len(accented) > len(words)
    return (len(words & _FOREIGN_WORDS) > 1 or is_accented) and not words & _ENGLISH_WORDS


def term_count(text: str) -> int:
    """How many different words of an exam's own vocabulary the text has."""
    return len({match.lastindex for match in _TERMS.finditer(text)})


def strength(text: str) -> int:
    """0 for ordinary text, 1 if it could go on from other directions, 2 for directions, 3 or more if beyond doubt."""
    text = text[:1000]
    if _ANNOUNCED.match(text):
        return 5
    terms = term_count(text)
    if not terms:
        return 0
    is_order = bool(_ORDER.match(text))
    if _STORY.search(text) and not (is_order and terms > 2):
        return 0
    names_only_the_verb = terms == 1 and bool(_VERB.match(text)) and len(text.split()) > 2
    if is_order and not names_only_the_verb and 15 * terms >= len(text.split()):
        return terms + 1
    is_dense = 6 * terms >= len(text.split())
    is_full_of_terms = terms > 4 and 12 * terms >= len(text.split())
    return terms - 1 if terms > 2 and (is_dense or is_full_of_terms) else int(is_dense)


def could_go_on(text: str, *, is_adjacent: bool) -> bool:
    """Whether a sentence that follows directions is more of them: "One example is done for you."."""
    terms = term_count(text)
    words_per_term = 12 if is_adjacent else 6
    is_dense = words_per_term * terms >= len(text.split())
    return is_dense and terms > (not is_adjacent) and not _STORY.search(text)


def opening_length(text: str) -> int:
    """The length of the directions at the start of a question: "Choose the best word: She ____ home."."""
    position = 0
    while sentence := _SENTENCE.match(text, position):
        is_short_order = sentence[0].rstrip().endswith(":") and strength(sentence[0]) >= 2
        goes_on = position > 0 and could_go_on(sentence[0], is_adjacent=False)
        is_directions = is_short_order or goes_on or strength(sentence[0]) >= 3
        if not is_directions or re.search(r"_|\.{3}|-{3}|\( *\)", sentence[0]):
            break
        position = sentence.end()
    return position
