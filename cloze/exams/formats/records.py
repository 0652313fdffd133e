"""JSON: CLOTH's records, and the questions of quiz programs under their usual field names."""

import json
import re
from collections.abc import Iterator
from typing import Any

from cloze.errors import ClozeError
from cloze.exams import answers, blanks, drafts, question_lists
from cloze.exams.drafts import Draft, Question
from cloze.exams.formats import fields, files
from cloze.exams.paper import lists
from cloze.exams.question_lists import Listed
from cloze.passage import LETTERS, LEVELS

MOST_VALUES = 4_000_000
_DEEPEST = 8
_BLANK = re.compile(r"_{2,}|(?<![^\W_])_(?![^\W_])")
_SPACE = re.compile(r"\s*")
_SURROGATE = re.compile(r"\\ud[89a-f]", re.IGNORECASE)
_LETTER_INDEX = {letter: index for index, letter in enumerate(LETTERS)}
_OPTION_TEXT = (
    "text",
    "answer",
    "option",
    "value",
    "content",
    "choice",
    "answer text",
    "option text",
    "label",
    "title",
)
_IS_CORRECT = ("correct", "is correct", "right", "is right", "is answer", "correct answer")
_EXPECTED = 'expected an object with a "question" and its "options", or an "article" and a list of "options"'


def drafts_of(text: str, name: str) -> list[Draft]:
    """Reads one record, a list of records, or JSON Lines. The list may be inside an object."""
    records = [record for value in _values(text, name) for record in _records(value, 0)]
    question_lists.require_few_records(len(records))
    reader = _Reader()
    items: list[Listed | Draft] = []
    for position, record in enumerate(records, 1):
        place = f"record {position}"
        try:
            items += reader.items(record, place)
        except ClozeError as error:
            items.append(drafts.left_out(None, place, f"{place}: {error}", broken=True))
    answers.resolve(reader.keyed, is_paper=False, usual_base=reader.index_base)
    return question_lists.drafts_of(items)


def _values(text: str, name: str) -> Iterator[Any]:
    files.require_within(len(text), files.MOST_DATA_BYTES, name)
    if len(text) > MOST_VALUES and sum(map(text.count, ",[{\n")) > MOST_VALUES:
        raise ClozeError(f"{name} is over the limit of {MOST_VALUES:,} values")
    decoder = json.JSONDecoder(strict=False)
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, space.end())
            if _SURROGATE.search(text, space.end(), position):  # half of a pair cannot be printed
                value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
        except (ValueError, RecursionError) as error:
            raise ClozeError(f"{name} is not valid JSON: {error}") from None
        yield value


def _by_kind(record: dict[str, Any]) -> dict[str, list[str]]:
    kinds: dict[str, list[str]] = {}
    for name in record:
        kinds.setdefault(fields.kind_of(name[:200]), []).append(name)
    return kinds


def _records(value: Any, depth: int) -> Iterator[Any]:
    """Looks through the lists and objects that only hold questions, such as {"quiz": {"questions": [...]}}."""
    if isinstance(value, list) and depth < _DEEPEST:
        for member in value:
            yield from _records(member, depth + 1)
        return
    if not isinstance(value, dict) or "article" in value or depth >= _DEEPEST:
        yield value
        return
    kinds = _by_kind(value)
    is_record = any(isinstance(value[name], str) for name in kinds.get("text", []) + kinds.get("context", []))
    is_record = is_record or bool(kinds.keys() & {"options", "option", "distractors", "answer"})
    inner = [member for member in value.values() if _holds_objects(member)]
    if kinds.keys() <= {"option", ""} and len(inner) == len(value):  # questions under the names "1", "2" and so on
        is_record = False
    if is_record or not inner:
        if is_record or not depth:
            yield value
        return
    for member in inner:
        yield from _records(member, depth + 1)


def _holds_objects(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(member, dict) for member in value))


class _Reader:
    def __init__(self) -> None:
        self.keyed: list[Question] = []
        """The questions whose keys have yet to be understood."""
        self.index_base: int | None = None

    def items(self, record: Any, place: str) -> list[Listed | Draft]:
        if not isinstance(record, dict):
            raise ClozeError(_EXPECTED)
        article, options = record.get("article"), record.get("options")
        is_cloth = isinstance(article, str) and not record.keys() & {"question", "questions"}
        if is_cloth and isinstance(options, list) and (not options or isinstance(options[0], list)):
            return [self._cloth_passage(record, str(article), options, place)]
        if "article" in record and not record.keys() & {"question", "questions", "blanks", "gaps"} and not options:
            raise ClozeError(_EXPECTED)
        record = _flattened(record)
        kinds = _by_kind(record)
        text = _first_text(record, kinds.get("text", [])) or _first_text(record, ["title"])
        context = _first_text(record, kinds.get("context", []))
        if not text and not context:
            raise ClozeError(_EXPECTED)
        parts = _parts(record, kinds)
        if not parts:
            return [Listed(text or context, self._question(record, kinds, place), context if text else "")]
        items: list[Listed | Draft] = []
        for part in parts:
            part_kinds = _by_kind(part)
            own_text = _first_text(part, part_kinds.get("text", []))
            question = self._question(part, part_kinds, place)
            shared = context or text
            items.append(Listed(own_text, question, shared) if own_text else Listed(shared, question))
        return items

    def _cloth_passage(self, record: dict[str, Any], article: str, options: list[Any], place: str) -> Draft:
        """{"article": "... _ ...", "options": [[...], ...], "answers": ["A", ...]}. The text is kept as it is."""
        key = record.get("answers") or next((record[name] for name in _by_kind(record).get("answer", [])), None)
        key = key or [None] * len(options)
        if not isinstance(key, list | str) or len(key) != len(options):
            raise ClozeError(f'"answers" must hold one letter for each of the {len(options)} blanks')
        questions = []
        for number, (texts, letter) in enumerate(zip(options, key, strict=True), 1):
            if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
                raise ClozeError(f"the options of blank {number} must be a list of texts")
            question = Question(number, place, tuple(text.strip() for text in texts))
            if isinstance(letter, str) and letter in _LETTER_INDEX:
                question.answer = _LETTER_INDEX[letter]
            elif letter is not None:
                question.key = str(letter).strip() or "nothing"
                self.keyed.append(question)
            questions.append(question)
        segments = tuple(_BLANK.split(article))
        if len(segments) != len(questions) + 1 and len(marks := blanks.numbered_marks(article)) == len(questions):
            return question_lists.passage(article, marks, questions)
        level = next((level for level in LEVELS if str(record.get("source")).startswith(level)), None)
        if len(segments) != len(questions) + 1:
            raise ClozeError(f"the text has {len(segments) - 1} blanks, but {len(questions)} sets of options")
        return Draft(questions, segments, level=level)

    def _question(self, record: dict[str, Any], kinds: dict[str, list[str]], place: str) -> Question:
        numbers = (question_lists.number_in(str(record[name])) for name in kinds.get("number", []))
        question = Question(next((number for number in numbers if number is not None), None), place)
        answer_names = list(kinds.get("answer", []))
        option_names = sorted(kinds.get("option", []), key=fields.option_order)
        lists_of_answers = [name for name in answer_names if _size(record[name]) > 1]
        first_label = ""
        lists_of_options = kinds.get("options", []) + [name for name in option_names if _size(record[name]) > 1]
        if lists_of_options:
            given = record[lists_of_options[0]]
            others = [name for name in option_names if name != lists_of_options[0]]
            answer_names = answer_names or (others if len(others) == 1 else [])  # {"q": ..., "o": [...], "a": 1}
        elif len(option_names) > 1:
            given = {name: record[name] for name in option_names}
        elif lists_of_answers and not kinds.keys() & {"distractors", "distractor"}:
            given = record[lists_of_answers[0]]
            answer_names.remove(lists_of_answers[0])
        else:
            given = []
        if isinstance(given, dict):
            first_label = fields.option_label(next(iter(given), "")) or next(iter(given), "")
        options, marked, names = _options(given)

        answer_name = next((name for name in answer_names if record[name] not in (None, "", [])), "")
        key = record.get(answer_name)
        key = key[0] if isinstance(key, list) and len(key) == 1 else key
        key = _option_text(key) if isinstance(key, dict) else key
        distractors = [
            text
            for kind in ("distractors", "distractor")
            for name in kinds.get(kind, [])
            for text in _options(record[name])[0]
        ]
        if not options and distractors and key is not None:
            options, marked = [question_lists.plain(str(key)), *distractors], [0]
        question.options = question_lists.options_of(options)
        if not answer_names and not marked:
            unknown = (record[name] for name in kinds.get("", []) if fields.could_be_key(name))
            keys = [value for value in unknown if isinstance(value, str) and fields.is_key(value, question.options)]
            key = keys[0] if len(keys) == 1 else None

        if len(marked) > 1 or isinstance(key, list):
            question.fault = "the key gives several answers"
        elif marked:
            question.answer = marked[0]
        elif str(key) in names and str(key) not in question.options:
            question.answer = names.index(str(key))
        elif key is not None:
            question.key = question_lists.plain(str(key)).strip()
            self.keyed.append(question)
            self.index_base = fields.index_base(answer_name, first_label)
        return question


def _size(value: Any) -> int:
    return len(value) if isinstance(value, list | dict) else 0


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """Lifts the fields of {"question": {"stem": ..., "choices": ...}}."""
    inner = record.get("question")
    return {**record, "question": None, **inner} if isinstance(inner, dict) else record


def _first_text(record: dict[str, Any], names: list[str]) -> str:
    """Of several fields that could hold the text, one with a blank is preferred."""
    texts = [question_lists.plain(record[name]).strip() for name in names if isinstance(record.get(name), str)]
    return next((text for text in texts if blanks.has_blank(text)), next(filter(None, texts), ""))


def _parts(record: dict[str, Any], kinds: dict[str, list[str]]) -> list[dict[str, Any]]:
    """The questions inside a passage's record: a list of objects, or lists that run side by side."""
    for name in ("blanks", "gaps", "questions", "items"):
        parts = record.get(name)
        if isinstance(parts, list) and parts and all(isinstance(part, dict) for part in parts):
            return parts
    options = record[kinds["options"][0]] if "options" in kinds else None
    if not isinstance(options, list) or not options or not all(isinstance(texts, list) for texts in options):
        return []
    columns: dict[str, Any] = {"options": options, "question": record.get("questions")}
    columns |= {name: record[name] for name in kinds.get("answer", [])}
    columns = {name: column for name, column in columns.items() if column}
    if not all(isinstance(column, list | str) and len(column) == len(options) for column in columns.values()):
        raise ClozeError(f"its questions and answers must be lists as long as its {len(options)} sets of options")
    return [{name: column[index] for name, column in columns.items()} for index in range(len(options))]


def _options(given: Any) -> tuple[list[str], list[int], list[str]]:
    """The options' texts, the indexes of those that are marked as correct, and any names that a key could use."""
    if isinstance(given, str):
        return lists.split(question_lists.plain(given)), [], []
    if isinstance(given, dict) and isinstance(given.get("text"), list):  # {"label": [...], "text": [...]}
        given = given["text"]
    members = list(given.values()) if isinstance(given, dict) else given if isinstance(given, list) else []
    while members and members[-1] in (None, ""):
        members = members[:-1]
    names = list(given)[: len(members)] if isinstance(given, dict) else []
    if names and all(isinstance(member, bool) for member in members):  # {"go": false, "went": true}
        return names, [index for index, member in enumerate(members) if member], []

    texts, marked = [], []
    for index, member in enumerate(members):
        if isinstance(member, dict):
            by_words = {fields.words_of(name): value for name, value in member.items()}
            if any(by_words.get(name) in (True, "true", "True", "yes") for name in _IS_CORRECT):
                marked.append(index)
            names.append(str(by_words.get("id", by_words.get("key"))))
            member = _option_text(member)
        if not isinstance(member, str | int | float):
            raise ClozeError("each option must be a text")
        texts.append(question_lists.plain(str(member)))
    return texts, marked, names


def _option_text(option: dict[str, Any]) -> Any:
    by_words = {fields.words_of(name): value for name, value in option.items()}
    return next((by_words[name] for name in _OPTION_TEXT if isinstance(by_words.get(name), str)), None)
