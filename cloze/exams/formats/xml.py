"""XML, within the limits, and with no entity expanded or fetched."""

import re
import zipfile
from typing import Any

from cloze import storage
from cloze.errors import ClozeError
from cloze.exams.formats import files

Element = Any
"""One of lxml's."""

_DECLARATION = re.compile(r"\A\s*+<\?xml[^>]*+>")
_EMBEDDED_FILE = re.compile(r"<file\b[^<>]*+>[^<]*+</file>")


def parse(content: bytes, name: str) -> Element:
    from lxml import etree

    files.require_within(len(content), files.MOST_XML_BYTES, f"The text of {name}")
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    with storage.reading(name):
        root = etree.fromstring(content, parser)
    definitions = root.getroottree().docinfo.internalDTD
    if definitions is not None and definitions.entities():
        raise ClozeError(f"{name} defines XML entities, which no exam needs")
    return root


def parse_text(text: str, name: str) -> Element:
    """Moodle puts pictures and sounds in its XML. They are dropped first, and do not count toward the limit."""
    text = _EMBEDDED_FILE.sub("", _DECLARATION.sub("", text))
    return parse(text.encode(errors="replace"), name)


def parse_member(archive: zipfile.ZipFile, member: str, name: str) -> Element:
    with storage.reading(name), archive.open(member) as file:
        content = file.read(files.MOST_XML_BYTES + 1)
    return parse(content, name)
