"""Where a document that was read goes in a graph: its name, and the stored documents that it replaces."""

import json
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from chunk_kg.intake.sources import DatedDocument
from chunk_kg.records.dates import parse_date
from chunk_kg.records.documents import DocumentRecord
from chunk_kg.store import Store
from chunk_kg.store.schema import DOCUMENT, Node
from evigraph_common.errors import InputError


class Naming(NamedTuple):
    prefix: str
    replace: bool
    """Whether a file may take the place of another file's document of its name."""


class Placement(NamedTuple):
    document: DocumentRecord
    replaced: list[Node]

    @property
    def is_stored(self) -> bool:
        """Whether the stored document has the same name, text, date and models."""
        own = self.document.name, self.document.fingerprint
        return [(node["name"], node["fingerprint"]) for node in self.replaced] == [own]


def place(store: Store, dated: DatedDocument, naming: Naming, just_read: Container[str]) -> Placement:
    """Only the same `doc_id` or file replaces a document unasked, and no other file one of `just_read`."""
    document = dated.document
    name, source = naming.prefix + document.name, document.source
    replaced = store.nodes(DOCUMENT, [source], by="source") if source else []
    if replaced and not naming.prefix:
        name = replaced[0]["name"]  # One file stays one document, by whichever path it is given.
    for other in store.nodes(DOCUMENT, [name], by="name"):
        replaced = [other, *(node for node in replaced if node != other)]
        if other["source"] == source:
            continue
        if other["text_digest"] == document.text_digest:
            has_moved = other["source"] and not Path(other["source"]).exists()
            source = source if has_moved or naming.replace else other["source"]
        elif not naming.replace or name in just_read:
            remedy = "--prefix keeps both" + ("" if naming.replace else ", and --replace only this one")
            owner = other["source"] or "a line with that doc_id"
            raise InputError(
                f"the name {name!r} belongs to a document with other text, from {owner}; {remedy}"
            )
    kept = _earlier_user_fields(dated, replaced[0]) if replaced else {}
    return Placement(document.model_copy(update={"name": name, "source": source, **kept}), replaced)


def _earlier_user_fields(dated: DatedDocument, stored: Node) -> dict[str, object]:
    """What the user said of a document earlier holds until they say otherwise."""
    document = dated.document
    kept: dict[str, object] = {}
    has_same_text = stored["text_digest"] == document.text_digest
    if has_same_text and stored["document_date"] and not dated.date_is_given:
        kept["document_date"] = parse_date(stored["document_date"])
    if not dated.has_row:
        kept["metadata"] = json.loads(stored["metadata"]) | document.metadata
    return kept
