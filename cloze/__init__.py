"""Answers multiple-choice cloze tests.

>>> passages = cloze.read("exam.txt")
>>> for answer in cloze.load().solve(passages):
...     print(answer.blank.number, answer.letter, answer.text, answer.probabilities)
"""

from cloze.errors import ClozeError
from cloze.exams.exam import Exam, LeftOut
from cloze.exams.read import parse, read, read_exam
from cloze.models.solver import Answer, Model, load
from cloze.passage import Blank, Passage
from cloze.version import VERSION

__version__ = VERSION

__all__ = ["Answer", "Blank", "ClozeError", "Exam", "LeftOut", "Model", "Passage", "load", "parse", "read", "read_exam"]
