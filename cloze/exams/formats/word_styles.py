"""What a .docx file keeps apart from its text: styles, and the labels of automatic lists."""

import dataclasses
import re
from collections.abc import Iterator

from cloze.exams import lines
from cloze.exams.formats.xml import Element
from cloze.exams.lines import Run
from cloze.passage import LETTERS

_OFF = {"0", "false", "off", "none"}
_HIDDEN = 16
_DEEPEST_STYLE = 10
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X")
_CHINESE = "一二三四五六七八九十"


def value_of(element: Element | None, path: str, attribute: str = "val") -> str:
    """The attribute of a descendant, in whichever namespace the file uses; or nothing."""
    target = None if element is None else element.find(path)
    if target is None:
        return ""
    namespace = target.tag[: target.tag.find("}") + 1]
    return target.get(namespace + attribute, "")


def _integer(text: str, default: int) -> int:
    return int(text) if re.fullmatch(r"\d{1,6}", text) else default


def _is_coloured(colour: str) -> bool:
    """Whether it is more than a shade of grey."""
    if not re.fullmatch(r"[0-9A-Fa-f]{6}", colour):
        return False
    channels = bytes.fromhex(colour)
    return max(channels) - min(channels) > 40


def apply_properties(properties: Element | None, styles: int) -> int:
    for element in [] if properties is None else properties:
        name = str(element.tag).rpartition("}")[2]
        if name in ("b", "u", "highlight", "vanish"):
            style = {"b": lines.BOLD, "u": lines.UNDERLINED, "highlight": lines.HIGHLIGHTED, "vanish": _HIDDEN}[name]
            is_on = value_of(element, ".") not in (*_OFF, "white")
            styles = styles | style if is_on else styles & ~style
        elif name == "color":
            styles = styles | lines.COLOURED if _is_coloured(value_of(element, ".")) else styles & ~lines.COLOURED
        elif name == "shd" and _is_coloured(value_of(element, ".", "fill")):
            styles |= lines.HIGHLIGHTED
    return styles


class Styles:
    def __init__(self, root: Element | None) -> None:
        definitions = [] if root is None else root.iterfind("{*}style")
        self._definitions = {value_of(style, ".", "styleId"): style for style in definitions}
        self._applied: dict[tuple[str, str], int] = {}

    def chain(self, style_id: str) -> Iterator[Element]:
        """A style, and those that it is based on."""
        for _ in range(_DEEPEST_STYLE):
            if style_id not in self._definitions:
                return
            yield self._definitions[style_id]
            style_id = value_of(self._definitions[style_id], "{*}basedOn")

    def of_run(self, run: Element, paragraph: Element) -> int | None:
        """None if the run is hidden."""
        properties = run.find("{*}rPr")
        style_ids = (value_of(properties, "{*}rStyle"), value_of(paragraph, "{*}pPr/{*}pStyle"))
        if style_ids not in self._applied:
            styles = lines.PLAIN
            for definition in reversed([*self.chain(style_ids[0]), *self.chain(style_ids[1])]):
                styles = apply_properties(definition.find("{*}rPr"), styles)
            self._applied[style_ids] = styles
        styles = apply_properties(properties, self._applied[style_ids])
        return None if styles & _HIDDEN else styles


@dataclasses.dataclass(frozen=True)
class _Level:
    start: int
    kind: str
    pattern: str
    """Such as "Question %1:"."""


class Numbering:
    """Counts automatic lists. Those that share a definition share one count, unless one says to start again."""

    def __init__(self, root: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._definition_of: dict[str, str] = {}
        self._levels: dict[str, dict[int, _Level]] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        self._counts: dict[str, dict[int, int]] = {}
        if root is not None:
            self._read(root)

    def _read(self, root: Element) -> None:
        definitions = {
            value_of(definition, ".", "abstractNumId"): _levels(definition.iterfind("{*}lvl"))
            for definition in root.iterfind("{*}abstractNum")
        }
        for instance in root.iterfind("{*}num"):
            list_id = value_of(instance, ".", "numId")
            definition_id = value_of(instance, "{*}abstractNumId")
            self._definition_of[list_id] = definition_id
            self._levels[list_id] = definitions.get(definition_id, {}) | _levels(instance.iterfind("*/{*}lvl"))
            for override in instance.iterfind("{*}lvlOverride"):
                if start := value_of(override, "{*}startOverride"):
                    self._restarts[list_id, _integer(value_of(override, ".", "ilvl"), 0)] = _integer(start, 1)

    def label(self, paragraph: Element) -> Run:
        holders = [paragraph, *self._styles.chain(value_of(paragraph, "{*}pPr/{*}pStyle"))]
        list_id = _first(holders, "{*}pPr/{*}numPr/{*}numId")
        depth = _integer(_first(holders, "{*}pPr/{*}numPr/{*}ilvl"), 0)
        levels = self._levels.get(list_id, {})
        if depth not in levels:
            return "", lines.PLAIN

        definition_id = self._definition_of[list_id]
        counts = {level: count for level, count in self._counts.get(definition_id, {}).items() if level <= depth}
        following = counts[depth] + 1 if depth in counts else levels[depth].start
        counts[depth] = self._restarts.pop((list_id, depth), following)
        self._counts[definition_id] = counts

        style = apply_properties(paragraph.find("{*}pPr/{*}rPr"), lines.PLAIN) & ~_HIDDEN & ~lines.UNDERLINED
        return _label_text(levels[depth], counts[depth]), style


def _levels(elements: Iterator[Element]) -> dict[int, _Level]:
    return {
        _integer(value_of(level, ".", "ilvl"), 0): _Level(
            _integer(value_of(level, "{*}start"), 1), value_of(level, "{*}numFmt"), value_of(level, "{*}lvlText")
        )
        for level in elements
    }


def _first(elements: list[Element], path: str) -> str:
    return next(filter(None, (value_of(element, path) for element in elements)), "")


def _label_text(level: _Level, count: int) -> str:
    if level.kind == "bullet":
        return "• "
    if level.kind.endswith("Letter"):
        return f"{LETTERS[(count - 1) % len(LETTERS)]}. "
    if level.kind.endswith("Roman"):
        return f"{_ROMAN[(count - 1) % len(_ROMAN)]}. "
    if level.kind.startswith(("chinese", "japanese")):
        return f"{_CHINESE[(count - 1) % len(_CHINESE)]}. "
    if not level.kind.startswith("decimal"):
        return ""
    return f"({count}) " if level.pattern.startswith("(%") or "Circle" in level.kind else f"{count}. "
