"""From format 2 to 3: facts get the dates that their quotes give, and inferred causes their mark."""

import datetime as dt

from chunk_kg.records.documents import DocumentRecord
from chunk_kg.records.event_dates import find_dates
from chunk_kg.store import Store
from chunk_kg.store.base import batches
from chunk_kg.store.migrations import Migration
from chunk_kg.store.schema import CAUSAL, FACT, Node

DATES_VERSION = 3

_FACTS_PER_STEP = 2000
# Earlier formats gave every cause that a connective states this confidence.
_STATED = 0.9


def upgraded(document: DocumentRecord) -> DocumentRecord:
    """A document of an earlier format, as the migration leaves it."""
    chunks = []
    for chunk in document.chunks:
        facts = []
        for fact in chunk.facts:
            date = _event_date(dict(fact) | {"paraphrased": fact.paraphrase}, document.document_date)
            facts.append(fact.model_copy(update={"event_date": date}))
        is_v1 = any(fact.paraphrase for fact in facts)
        links = [
            link.model_copy(update={"inferred": link.confidence != _STATED and not is_v1})
            for link in chunk.links
        ]
        chunks.append(chunk.model_copy(update={"facts": tuple(facts), "links": tuple(links)}))
    return document.model_copy(update={"chunks": tuple(chunks)})


def _event_date(fact: Node, today: dt.date | None) -> str | None:
    """The words that state the event were not stored, so a quote with two dates gives none."""
    if not fact["subject"] or fact["object_kind"] == "topic" or fact["paraphrased"]:
        return None
    dates = {stated.date for stated in find_dates(fact["quote"] or "", today)}
    return dates.pop() if len(dates) == 1 else None


def _pending(store: Store) -> list[list[str]]:
    facts = store.nodes(FACT, fields=["uuid", "supersedes"])
    return list(batches([fact["uuid"] for fact in facts if fact["supersedes"] is None], _FACTS_PER_STEP))


def _convert(store: Store, uuids: list[str]) -> None:
    facts = [fact for fact in store.nodes(FACT, uuids) if fact["supersedes"] is None]
    changes = []
    for fact in facts:
        today = dt.date.fromisoformat(fact["valid_at"]) if fact["valid_at"] else None
        changes.append({"uuid": fact["uuid"], "event_date": _event_date(fact, today), "supersedes": ""})
    store.put_nodes(FACT, changes)
    # A V1 graph's links have no quote of their own, and stay as they were imported.
    quoted = [fact["uuid"] for fact in facts if not fact["paraphrased"]]
    inferred = [edge for edge in store.edges(CAUSAL, quoted) if edge.confidence != _STATED]
    store.delete_edges(CAUSAL, inferred)
    store.put_edges(CAUSAL, [edge._replace(inferred=1) for edge in inferred])


TO_VERSION_3 = Migration(DATES_VERSION, _pending, _convert, lambda store: None)
