"""Where a document that was read goes in a graph: its name, and the stored documents that it replaces."""

import json
import re
from collections import Counter
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from chunk_kg.intake.sources import DatedDocument
from chunk_kg.intake.sources.datelines import find_date
from chunk_kg.records.dates import parse_date
from chunk_kg.records.documents import NO_FACTS, DocumentRecord
from chunk_kg.records.sources import forms_of, is_concealed, is_same_source
from chunk_kg.store import Store
from chunk_kg.store.schema import DOCUMENT, Node
from evigraph_common.errors import InputError

_SHARE_OF_WORDS_KEPT = 0.8


class Naming(NamedTuple):
    prefix: str
    replace: bool
    """Whether a file may take the place of another file's document of its name."""


class Placement(NamedTuple):
    document: DocumentRecord
    replaced: list[Node]

    @property
    def is_stored(self) -> bool:
        """Whether the stored document has the same name, text, chunks, date and models."""
        own = self.document.name, self.document.fingerprint
        return [(node["name"], node["fingerprint"]) for node in self.replaced] == [own]


def place(store: Store, dated: DatedDocument, naming: Naming, just_read: Container[str]) -> Placement:
    """Only the same `doc_id` or file replaces a document unasked, and no other file one of `just_read`."""
    document = dated.document
    name, source = naming.prefix + document.name, document.source
    replaced = store.nodes(DOCUMENT, forms_of(source), by="source") if source else []
    if replaced and not naming.prefix:
        name = replaced[0]["name"]  # One file stays one document, by whichever path it is given.
    for other in store.nodes(DOCUMENT, [name], by="name"):
        replaced = [other, *(node for node in replaced if node != other)]
        if is_same_source(other["source"], source):
            continue
        if other["text_digest"] == document.text_digest:
            source = source if _has_moved(other["source"]) or naming.replace else other["source"]
        elif not naming.replace or name in just_read:
            remedy = "--prefix keeps both" + ("" if naming.replace else ", and --replace only this one")
            owner = "an import" if is_concealed(other["source"]) else other["source"]
            raise InputError(
                f"the name {name!r} belongs to a document with other text, "
                f"from {owner or 'a line with that doc_id'}; {remedy}"
            )
    kept = _earlier_user_fields(store, dated, replaced[0]) if replaced else {}
    placement = Placement(document.model_copy(update={"name": name, "source": source, **kept}), replaced)
    if replaced and document.extractor == NO_FACTS:  # A document that has its facts keeps them.
        with_facts = placement.document.model_copy(update={"extractor": replaced[0]["extractor"]})
        if Placement(with_facts, replaced).is_stored:
            return Placement(with_facts, replaced)
    return placement


def _has_moved(source: str | None) -> bool:
    return source is not None and (is_concealed(source) or not Path(source).exists())


def _earlier_user_fields(store: Store, dated: DatedDocument, stored: Node) -> dict[str, object]:
    """What the user said of a document earlier holds until they say otherwise."""
    document = dated.document
    kept: dict[str, object] = {}
    if stored["document_date"] and not dated.date_is_given and _date_holds(store, dated, stored):
        kept["document_date"] = parse_date(stored["document_date"])
    if not dated.has_row:
        kept["metadata"] = json.loads(stored["metadata"]) | document.metadata
    return kept


def _date_holds(store: Store, dated: DatedDocument, stored: Node) -> bool:
    """A date lasts as long as its text. One that the user gave also outlasts a new reading of that text."""
    document = dated.document
    if stored["text_digest"] == document.text_digest:
        return True
    if stored["reader"] == document.reader:
        return False
    earlier = store.nodes(DOCUMENT, [stored["uuid"]], fields=["text"])[0]["text"]
    was_given = parse_date(stored["document_date"]) != find_date(earlier, document.name, dated.created)
    return was_given and _has_most_words_of(document.text, earlier)


def _has_most_words_of(text: str, earlier: str) -> bool:
    """The file may have changed along with its reader, and only the words can tell."""
    words, earlier_words = Counter(re.findall(r"\w+", text)), Counter(re.findall(r"\w+", earlier))
    return (words & earlier_words).total() >= _SHARE_OF_WORDS_KEPT * earlier_words.total()
