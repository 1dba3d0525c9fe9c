"""Which later fact takes the place of an earlier one.

It is worked out at each read, so it follows removals and merges, whatever the order of ingestion.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from chunk_kg.records.titles import offices_in, sole_offices_in
from chunk_kg.store.schema import Node

FIELDS = (
    *("uuid", "chunk", "fact_type", "subject_name", "object_name"),
    *("role", "supersedes", "event_date", "valid_at"),
)


def find_superseding(
    facts: Iterable[Node], rivals: Iterable[Node], entities: Mapping[str, str], documents: Mapping[str, str]
) -> dict[str, str]:
    """For each of `facts` that one of `rivals` supersedes, the id of the first to do so.

    `entities` names the entity of each spelling, and `documents` the document of each chunk.
    """
    by_target = defaultdict(list)
    for rival in sorted(rivals, key=lambda rival: (_date(rival), rival["uuid"])):
        for type_ in rival["supersedes"].split():
            for end in _ends(rival, entities):
                by_target[type_, end].append(rival)
    found = {}
    for fact in facts:
        ends = _ends(fact, entities)
        for rival in by_target.get((fact["fact_type"], ends[1]), ()):
            others = _ends(rival, entities)
            if rival["fact_type"] == fact["fact_type"]:
                together = documents[fact["chunk"]] == documents[rival["chunk"]]
                wins = others[0] != ends[0] and others[1] == ends[1] and _succeeds(rival, fact, together)
            else:
                wins = set(others) == set(ends) and _undoes(rival, fact)
            if wins:
                found[fact["uuid"]] = rival["uuid"]
                break
    return found


def _ends(fact: Node, entities: Mapping[str, str]) -> tuple[str | None, str | None]:
    return entities.get(fact["subject_name"]), entities.get(fact["object_name"])


def _date(fact: Node) -> str:
    return str(fact["event_date"] or fact["valid_at"] or "")


def _is_later(one: Node, other: Node) -> bool:
    """2020-03 is not later than 2020, and nothing is later than what has no date."""
    shared = min(len(_date(one)), len(_date(other)))
    return _date(one)[:shared] > _date(other)[:shared]


def _succeeds(rival: Node, fact: Node, in_one_document: bool) -> bool:
    """Someone else holds an office that has one holder at a time."""
    if in_one_document and not (rival["event_date"] and fact["event_date"]):
        return False
    return _is_later(rival, fact) and bool(sole_offices_in(rival["role"]) & offices_in(fact["role"]))


def _undoes(rival: Node, fact: Node) -> bool:
    """A deal is called off after it is made, unless their dates say otherwise."""
    left, held = offices_in(rival["role"]), offices_in(fact["role"])
    return not _is_later(fact, rival) and (not left or not held or bool(left & held))
