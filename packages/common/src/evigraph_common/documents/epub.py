"""EPUB books: the pages of their spine, read as HTML."""

import datetime as dt
from contextlib import suppress

from evigraph_common.documents.archive import Archive, attribute, resolve
from evigraph_common.documents.document import AnyPiece, Document, lay_out, one_line
from evigraph_common.documents.html import page_pieces, parse_page
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath

_ENCRYPTION = "META-INF/encryption.xml"


def read_epub(path: StrPath) -> Document:
    """Read a book's chapters in order."""
    archive = Archive(path)
    name = attribute(archive.xml("META-INF/container.xml").find(".//rootfile"), "full-path")
    package = archive.xml(name)
    items = {attribute(item, "id"): item for item in package.iter("item")}
    locked = set()
    if _ENCRYPTION in archive:  # Fonts alone may be listed here.
        locked = {
            resolve("", attribute(entry, "URI")) for entry in archive.xml(_ENCRYPTION).iter("CipherReference")
        }
    pieces: list[AnyPiece] = []
    for entry in package.iter("itemref"):
        item = items.get(attribute(entry, "idref"))
        chapter = resolve(name, attribute(item, "href"))
        if chapter in locked:
            raise InputError("is protected by DRM, so its text cannot be read")
        if item is None or "html" in attribute(item, "media-type"):
            pieces += page_pieces(parse_page(archive.read(chapter)), on_site=False)
    created = None
    with suppress(ValueError):
        created = dt.date.fromisoformat(package.findtext(".//date", "")[:10])
    title = one_line(package.findtext(".//title", "")) or None
    return Document(*lay_out(pieces), "epub", title=title, created=created)
