"""Writes a cloze exam from any English text, and checks every item.

draft = cloze.writing.write(text, cloze.load(), Request(blanks=15))
passage = draft.passage()
"""

from cloze.writing.draft import DIFFICULTIES, Draft, Item, Request
from cloze.writing.edits import add_blank, move_blank, remove_blank, sites, swap_option
from cloze.writing.writer import write

__all__ = [
    "DIFFICULTIES",
    "Draft",
    "Item",
    "Request",
    "add_blank",
    "move_blank",
    "remove_blank",
    "sites",
    "swap_option",
    "write",
]
