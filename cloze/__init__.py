"""Answers multiple-choice cloze tests.

>>> passages = cloze.read("exam.txt")
>>> for answer in cloze.load().solve(passages):
...     print(answer.blank.number, answer.letter, answer.text, answer.probabilities)
"""

from cloze.errors import ClozeError
from cloze.exams.read import parse, read
from cloze.models.solver import Answer, Model, load
from cloze.passage import Blank, Passage

__all__ = ["Answer", "Blank", "ClozeError", "Model", "Passage", "load", "parse", "read"]
