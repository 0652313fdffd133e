"""Keeps users' text from acting on a terminal or a spreadsheet."""

import re

_CONTROLS = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def cell(text: str) -> str:
    """A spreadsheet would run a text such as =1+1 as a formula."""
    return re.sub(r"^(?=\s*[=+@-])", "'", printable(text))


def encode(text: str, form: str) -> bytes:
    """Excel takes a CSV file for UTF-8 only if it begins with a byte-order mark."""
    return text.encode("utf-8-sig" if form == "csv" and not text.isascii() else "utf-8", "replace")
