"""A table of texts, for the terminal, Markdown or LaTeX."""

import dataclasses
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Self

from tabulate import tabulate

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # at the start of a row, \\ would take these for its own arguments
    "*": "{*}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "−": "$-$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
}
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
_MINUS = re.compile(r"(?<![\w.])-(?=\d)")


@dataclasses.dataclass(frozen=True)
class Grid:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, str]]) -> Self:
        """A column that no row fills is left out."""
        names = dict.fromkeys(name for row in rows for name in row)
        columns = [name for name in names if any(row.get(name) for row in rows)]
        return cls(columns, [[row.get(name, "") for name in columns] for row in rows])

    def as_text(self, style: str = "simple") -> str:
        """`style` is "simple" or "github"."""
        lines = [self.columns, *self.rows]
        if style == "github":
            lines = [[cell.replace("|", r"\|") for cell in line] for line in lines]
        return tabulate(lines[1:], lines[0], style, disable_numparse=True)

    def as_latex(self, caption: str, label: str) -> str:
        """A table to paste into a document that has \\usepackage{booktabs,graphicx}."""
        lines = [
            r"\begin{table}",
            r"\centering",
            r"\small",
            r"\setlength{\tabcolsep}{4pt}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",  # shrinks only what is too wide
            rf"\begin{{tabular}}{{l{'r' * (len(self.columns) - 1)}}}",
            r"\toprule",
            _latex_row(self.columns),
            r"\midrule",
            *(_latex_row([name, *(_MINUS.sub("−", cell) for cell in cells)]) for name, *cells in self.rows),
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\caption{{{latex_text(caption)}}}",
            rf"\label{{tab:{re.sub('[^A-Za-z0-9.]+', '-', label)}}}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


def latex_text(text: str) -> str:
    return "".join(map(_latex_character, " ".join(text.split())))


def _latex_character(character: str) -> str:
    if character in _GREEK:
        name = unicodedata.name(character).split()[-1].lower().replace("lamda", "lambda")
        return f"$\\{name.title() if character.isupper() else name}$"
    return _LATEX.get(character, character)


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(map(latex_text, cells)) + r" \\"
