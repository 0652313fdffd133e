"""Bytes to text, and the limits on what a file may hold."""

import io
import zipfile

from cloze import storage
from cloze.errors import ClozeError

MEGABYTE = 10**6
MOST_BYTES = 200 * MEGABYTE
"""Of any file. Most of a large paper is pictures, which are never opened."""
MOST_XML_BYTES = 20 * MEGABYTE
"""Of the XML in a file, once unpacked. A parsed tree takes up to 35 times as much memory."""
MOST_PAPER_BYTES = 10 * MEGABYTE
"""Of a paper or a quiz as plain text. Fifty pages are about 0.1 MB."""
MOST_DATA_BYTES = 60 * MEGABYTE
"""Of CSV or JSON, in which datasets come. All of CLOTH is about 20 MB."""
ZIP_SIGNATURE = b"PK\3\4"
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]


def require_within(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise ClozeError(f"{what} is over the limit of {limit // MEGABYTE} MB")


def decode(content: bytes, name: str) -> str:
    """The text of a file in UTF-8, UTF-16, Windows-1252 or GB18030."""
    import charset_normalizer

    require_within(len(content), MOST_DATA_BYTES, name)
    matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1)
    if not matches:
        raise ClozeError(f"{name} is not text. Save it as UTF-8.")
    # Other encodings' bytes are hardly ever valid UTF-8, so its rank among the guesses does not matter.
    return str(min(matches, key=lambda match: match.encoding != "utf_8" or b"\0" in content[:100]))


def open_archive(content: bytes, name: str) -> zipfile.ZipFile:
    """A zip file that unpacks within the limits. `zipfile` never gives more of a member than its stated size."""
    with storage.reading(name):
        archive = zipfile.ZipFile(io.BytesIO(content))
    members = archive.infolist()
    xml_bytes = sum(member.file_size for member in members if member.filename.lower().endswith((".xml", ".rels")))
    require_within(sum(member.file_size for member in members), MOST_BYTES, f"{name}, once unpacked,")
    require_within(xml_bytes, MOST_XML_BYTES, f"The text of {name}, once unpacked,")
    return archive
