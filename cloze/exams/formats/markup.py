"""Plain text, Markdown and HTML as lines. Pasted text often has some of either, so each line is looked at alone."""

import dataclasses
import functools
import html.parser
import re
from collections.abc import Iterable, Iterator
from typing import Any

from cloze import storage
from cloze.exams import lines
from cloze.exams.characters import normalise
from cloze.exams.lines import Line, Run
from cloze.passage import LETTERS

_STYLE_TAGS = {"b": lines.BOLD, "strong": lines.BOLD, "u": lines.UNDERLINED, "ins": lines.UNDERLINED}
_STYLE_TAGS |= {"mark": lines.HIGHLIGHTED}
_BLOCK_TAGS = {"p", "div", "br", "li", "tr", "ol", "ul", "table", "blockquote", "hr", "pre", "section"}
_BLOCK_TAGS |= {f"h{level}" for level in range(1, 7)}
_HIDDEN_TAGS = {"script", "style", "title", "del", "rt"}
_OTHER_TAGS = {"i", "em", "span", "font", "a", "img", "sub", "sup", "td", "th", "tbody", "thead", "code", "center"}
_OTHER_TAGS |= {"details", "summary", "small"}
_TAG_NAMES = "|".join(sorted({*_STYLE_TAGS, *_BLOCK_TAGS, *_HIDDEN_TAGS, *_OTHER_TAGS}))
_HTML = re.compile(
    rf"</?(?:{_TAG_NAMES})(?:\s[^<>]*+)?/?>|&(?:[a-z]{{2,8}}|#\d{{2,6}}|#x[\da-f]{{2,5}});", re.IGNORECASE
)
_MARKDOWN = re.compile(r"\*\*[^*\s]|\\[_.*)(\[\]-]|!\[|\]\(http|`[^`]")
_ITALICS = re.compile(r"(?<!\S)\*\w[^*]*+(?<=\S)\*")
_PLACEHOLDER = re.compile(r"<(?=(?i:mask|blank)>)")
_LINE_MARK = re.compile(r" {0,3}(?:(?P<heading>#{1,6})\s+|(?:> ?)+)")
_TABLE_RULE = re.compile(r" *+\|?(?: *+:?-++:? *+\|)++(?: *+:?-++:?)?\s*+")
_ESCAPE_CODE = re.compile(r"\x1b\[[\d;]*m")
_LONGEST_MARKED_LINE = 20_000


def has_markup(text: str) -> bool:
    return bool(_HTML.search(text) or _MARKDOWN.search(text))


def plain_text(text: str) -> str:
    """A field of a question bank, without its HTML or Markdown."""
    is_html = re.search(r"<(?:p|div|br)\b", text, re.IGNORECASE)
    return "\n".join(line.text for line in (lines_of_html(text) if is_html else lines_of_text(text, False))).strip("\n")


def html_text(text: str) -> str:
    return "\n".join(line.text for line in lines_of_html(text)).strip()


def lines_of_text(text: str, is_markdown: bool) -> list[Line]:
    return lines.limited(_text_lines(_ESCAPE_CODE.sub("", text), is_markdown))


def without_markdown(document: Iterable[Line]) -> Iterator[Line]:
    """Markdown may have been pasted into a document as it is."""
    for line in document:
        if line.cells or not re.search(r"\*\*|\\_|^#{1,6} ", line.text):
            yield line
        else:
            yield from (dataclasses.replace(part, place=line.place) for part in _text_lines(line.text, False))


def _text_lines(text: str, is_markdown: bool) -> Iterator[Line]:
    texts = text.split("\n", lines.MOST_LINES)
    is_in_table = False
    for index, line_text in enumerate(texts):
        place = f"line {index + 1}"
        below = texts[index + 1] if index + 1 < len(texts) else ""
        is_in_table = "|" in line_text and (
            is_in_table or line_text.startswith("|") or bool(_TABLE_RULE.fullmatch(below))
        )
        if is_in_table:
            if not _TABLE_RULE.fullmatch(line_text):
                yield _table_row(line_text, place, is_markdown)
            continue
        mark = _LINE_MARK.match(line_text)
        yield from _inline_lines(line_text[mark.end() :] if mark else line_text, place, is_markdown)
        if mark and mark["heading"]:
            yield Line("", place)


def _table_row(text: str, place: str, is_markdown: bool) -> Line:
    texts = re.split(r"(?<!\\)\|", text.strip().removeprefix("|").removesuffix("|"))
    cells = [lines.joined(_inline_lines(cell.strip(), place, is_markdown), " ", place) for cell in texts]
    return lines.table_row(cells, place)


def _inline_lines(text: str, place: str, is_markdown: bool) -> list[Line]:
    is_marked = has_markup(text) or (is_markdown and _ITALICS.search(text))
    if not is_marked or len(text) > _LONGEST_MARKED_LINE:
        return [Line(normalise(text), place)]
    text = re.sub(r"(?<!\\)_", r"\\_", text)  # underscores are blanks, never emphasis
    text = re.sub(r"(?<!\*)\*\*(?!\*)(.{1,400}?)\*\*", r"<b>\1</b>", text)  # CommonMark rejects "**A.**go"
    parser = _Parser(keeps_spaces=True)
    parser.read(_markdown().renderInline(text))
    return [dataclasses.replace(line, place=place) for line in parser.lines] or [Line("", place)]


@functools.cache
def _markdown() -> Any:
    import markdown_it

    return markdown_it.MarkdownIt("commonmark")


def lines_of_html(text: str) -> list[Line]:
    parser = _Parser(keeps_spaces=False)
    parser.read(text)
    return lines.limited(parser.lines)


class _Parser(html.parser.HTMLParser):
    def __init__(self, *, keeps_spaces: bool) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self._keeps_spaces = keeps_spaces
        self._runs: list[Run] = []
        self._open: list[tuple[str, int]] = []
        """Each open tag that sets a style, with the styles inside it."""
        self._hidden_by = ""
        self._lists: list[tuple[str, int]] = []
        """Each open list's type and count."""
        self._cells: list[Line] | None = None

    def read(self, text: str) -> None:
        with storage.reading("its HTML"):
            self.feed(_PLACEHOLDER.sub("&lt;", text))
            self.close()
        self._end_row()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if tag in _HIDDEN_TAGS:
            self._hidden_by = tag
        elif tag in ("td", "th"):
            self._end_cell()
        elif tag in _BLOCK_TAGS:
            self._break_at(tag)
        if tag in ("ol", "ul"):
            start = attributes.get("start", "")
            first = int(start) if re.fullmatch(r"\d{1,5}", start) else 1
            self._lists.append((attributes.get("type", "1") if tag == "ol" else "", first - 1))
        elif tag == "li" and self._lists:
            self._runs.append((self._next_label(), lines.PLAIN))
        elif tag in _STYLE_TAGS or tag == "span":
            style = _STYLE_TAGS.get(tag, lines.PLAIN) | _css_styles(attributes.get("style", ""))
            self._open.append((tag, style | self._style()))

    def handle_endtag(self, tag: str) -> None:
        if tag == self._hidden_by:
            self._hidden_by = ""
        elif self._open and self._open[-1][0] == tag:
            self._open.pop()
        elif tag in _BLOCK_TAGS:
            self._break_at(tag)
        if tag in ("ol", "ul") and self._lists:
            self._lists.pop()

    def handle_data(self, data: str) -> None:
        if not self._hidden_by:
            self._runs.append((data if self._keeps_spaces else re.sub(r"[ \t\r\n]+", " ", data), self._style()))

    def _style(self) -> int:
        return self._open[-1][1] if self._open else lines.PLAIN

    def _next_label(self) -> str:
        kind, count = self._lists.pop()
        self._lists.append((kind, count + 1))
        if kind in ("a", "A"):
            return f"{LETTERS[count % len(LETTERS)]}. "
        return f"{count + 1}. " if kind else "• "

    def _break_at(self, tag: str) -> None:
        if tag in ("tr", "table") or self._cells is None:
            self._end_row()
        else:
            self._runs.append((" ", lines.PLAIN))

    def _take_runs(self) -> list[Line]:
        runs, self._runs = self._runs, []
        return lines.styled_lines(runs, f"line {self.getpos()[0]}")

    def _end_cell(self) -> None:
        if self._cells is None:
            self._end_row()
            self._cells = []
        else:
            self._cells.append(lines.joined(self._take_runs(), " ", ""))

    def _end_row(self) -> None:
        if self._cells is not None:
            self._end_cell()
            self.lines.append(lines.table_row(self._cells, f"line {self.getpos()[0]}"))
            self._cells = None
        elif self._runs:
            self.lines += [line for line in self._take_runs() if line.text.strip()]


def _css_styles(css: str) -> int:
    properties = {"underline": lines.UNDERLINED, "bold": lines.BOLD, "background": lines.HIGHLIGHTED}
    return sum(style for word, style in properties.items() if word in css)
