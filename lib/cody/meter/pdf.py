"""How many pages a PDF can have. The API bills by the page, whatever the file's size."""

from __future__ import annotations

import base64
import re
import zlib

from cody.core.files import MB

MOST_PAGES = 600  # the API refuses more
_UNPACKED_LIMIT = 32 * MB
_PAGE = re.compile(rb"/Type\s*/Page\b")
_COUNT = re.compile(rb"/Count\s+(\d{1,9})")


def most_pages(encoded: str) -> int:
    """The larger of the page objects and the declared count, or the API's limit if in doubt."""
    try:
        objects = _with_packed_objects(base64.b64decode(encoded))
    except (ValueError, zlib.error):
        return MOST_PAGES
    found, declared = len(_PAGE.findall(objects)), _COUNT.findall(objects)
    if not (found and declared):
        return MOST_PAGES
    return min(max(found, *map(int, declared)), MOST_PAGES)


def _with_packed_objects(pdf: bytes) -> bytes:
    """The file and the contents of its object streams, where newer PDFs keep their pages."""
    unpacked = bytearray()
    for part in pdf.split(b"/ObjStm")[1:]:
        stream = zlib.decompressobj()
        packed = part.partition(b"stream")[2].lstrip(b"\r\n")
        unpacked += stream.decompress(packed, _UNPACKED_LIMIT)
        if not stream.eof or len(unpacked) > _UNPACKED_LIMIT:
            raise ValueError("an object stream is cut short or too large")
    return pdf + unpacked
