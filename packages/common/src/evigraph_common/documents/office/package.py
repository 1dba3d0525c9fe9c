"""What Word, PowerPoint and Excel files share: links between parts, and a title and date."""

import datetime as dt
import posixpath
from collections.abc import Iterable
from contextlib import suppress

from evigraph_common.documents.archive import Archive, Xml, attribute, resolve
from evigraph_common.documents.document import AnyPiece, Document, lay_out
from evigraph_common.errors import InputError
from evigraph_common.files import format_suffix


class Part:
    """A part of an Office file, with the parts that it links to. The name "" is the file as a whole."""

    def __init__(self, archive: Archive, name: str = "") -> None:
        self.archive = archive
        self.root: Xml = archive.xml(name) if name else None
        self._links: dict[str, tuple[str, str]] = {}
        folder, file = posixpath.split(name)
        links = posixpath.join(folder, "_rels", f"{file}.rels")
        for link in archive.xml(links) if links in archive else ():
            target = resolve(name, attribute(link, "Target"))
            if attribute(link, "TargetMode") != "External" and target in archive:
                self._links[attribute(link, "Id")] = attribute(link, "Type").rpartition("/")[2], target

    def target(self, link_id: str) -> str | None:
        """The name of the part that a link leads to, if the file has it."""
        return self._links[link_id][1] if link_id in self._links else None

    def follow(self, link_id: str) -> "Part | None":
        """The part that a link leads to, if the file has it."""
        name = self.target(link_id)
        return Part(self.archive, name) if name else None

    def link_of_kind(self, kind: str) -> str:
        """The id of the first link of a kind, such as `styles`, or ""."""
        return next((link_id for link_id, link in self._links.items() if link[0] == kind), "")

    def related(self, kind: str) -> "Part | None":
        """The first linked part of a kind."""
        return self.follow(self.link_of_kind(kind))


def main_part(archive: Archive, tag: str) -> Part:
    """The part that holds the document, whose root must be `tag`."""
    main = Part(archive).related("officeDocument")
    if main is None or main.root.tag != tag:
        raise InputError(f"is damaged or not a {format_suffix(archive.path)} file")
    return main


def office_document(archive: Archive, pieces: Iterable[AnyPiece], file_type: str) -> Document:
    """Pieces as a document, with the title and date of the file's properties."""
    text, blocks = lay_out(pieces)
    title = created = None
    if properties := Part(archive).related("core-properties"):
        title = properties.root.findtext("title", "").strip() or None
        with suppress(ValueError):
            created = dt.date.fromisoformat(properties.root.findtext("created", "")[:10])
    return Document(text, blocks, file_type, title=title, created=created)
