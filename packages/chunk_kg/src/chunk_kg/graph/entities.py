"""Keeping entities in step with the facts. A write recomputes only the names that it touches."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from chunk_kg.graph.facts import entity_uuid, facts_of_entities, name_uuid, spellings_of
from chunk_kg.resolution.clusters import NameLink, NameLinkKind, resolve
from chunk_kg.resolution.keys import name_key
from chunk_kg.store import Store
from chunk_kg.store.schema import ACTIVE, ENTITY, FACT, NAME, NAME_LINK, PASSIVE, Edge, Node, Route

SUMMARY_FACTS = 5
_SUMMARY_FACT_CHARACTERS = 400


class _SummaryFact(NamedTuple):
    """A fact that may go into a summary; the greatest come first."""

    date: str
    confidence: float
    content: str
    uuid: str


def _best_for_summary(candidates: Iterable[_SummaryFact]) -> list[_SummaryFact]:
    by_content: dict[str, _SummaryFact] = {}
    for candidate in sorted(candidates, reverse=True):
        by_content.setdefault(candidate.content, candidate)
    return list(by_content.values())[:SUMMARY_FACTS]


def _as_summary_fact(fact: Node) -> _SummaryFact:
    content = fact["content"]
    if len(content) > _SUMMARY_FACT_CHARACTERS:
        content = content[:_SUMMARY_FACT_CHARACTERS].rsplit(" ", 1)[0] + " …"
    elif content[-1].isalnum():  # A clause, which would run into the next fact.
        content += "."
    return _SummaryFact(fact["valid_at"] or "", fact["confidence"], content, fact["uuid"])


@dataclass
class _SpellingShare:
    """A spelling's share of its entity. With a count and a short list, a new fact costs no scan."""

    entity: str | None = None
    facts: int = 0
    best: list[_SummaryFact] = field(default_factory=list)


def link_uuid(store: Store, link: NameLink) -> str:
    return store.uuid("link", link.kind, link.first, link.second)


def as_link(node: Node) -> NameLink:
    return NameLink(NameLinkKind(node["kind"]), node["first"], node["second"], node["weight"])


def put_links(store: Store, links: Iterable[NameLink]) -> None:
    nodes = [
        link._asdict()
        | {
            "uuid": link_uuid(store, link),
            "kind": link.kind.value,
            "first_key": name_key(link.first),
            "second_key": name_key(link.second),
        }
        for link in links
    ]
    store.put_nodes(NAME_LINK, nodes)


def put_decisions(store: Store, links: Collection[NameLink], revoked: Collection[NameLink] = ()) -> None:
    """Store merges, splits or verdicts, and bring the entities in line."""
    store.delete_nodes(NAME_LINK, [link_uuid(store, link) for link in revoked])
    put_links(store, links)
    update_entities(store, relinked=[end for link in (*links, *revoked) for end in (link.first, link.second)])


def follow_name_links(store: Store, spellings: Iterable[str]) -> tuple[set[str], set[NameLink]]:
    """The keys that links reach from `spellings`, and those links."""
    keys = set(map(name_key, spellings))
    links: set[NameLink] = set()
    frontier = set(keys)
    while frontier:
        nodes = [node for by in NAME_LINK.indexed for node in store.nodes(NAME_LINK, frontier, by=by)]
        found = {link for link in map(as_link, nodes) if link.kind != NameLinkKind.JUDGED_DIFFERENT}
        links |= found
        frontier = {name_key(end) for link in found for end in (link.first, link.second)} - keys
        keys |= frontier
    return keys, links


def entity_edges(store: Store, facts: Sequence[Node], names: Mapping[str, str]) -> dict[Route, list[Edge]]:
    """The active and the passive edges of `facts`, for the spellings in `names`."""
    uuids = {s: entity_uuid(store, names[s]) for s in spellings_of(facts) if s in names}
    active, passive = [], []
    for fact in facts:
        shared = fact["uuid"], fact["confidence"], fact["valid_at"]
        if fact["subject_name"] in uuids:
            active.append(Edge(uuids[fact["subject_name"]], fact["chunk"], fact["fact_type"], *shared))
        if fact["object_name"] in uuids:
            passive.append(Edge(fact["chunk"], uuids[fact["object_name"]], fact["passive"], *shared))
    return {ACTIVE: active, PASSIVE: passive}


def update_entities(
    store: Store, *, added: Sequence[Node] = (), removed: Sequence[Node] = (), relinked: Iterable[str] = ()
) -> None:
    """Follow a change: the facts `removed` are gone, those `added` are stored but have no entity edges yet,
    and the links of the spellings `relinked` have changed.
    """
    keys, links = follow_name_links(store, {*spellings_of(added), *spellings_of(removed), *relinked})
    before = {}
    for node in store.nodes(NAME, keys, by="key"):
        best = [_SummaryFact(*row) for row in json.loads(node["best_facts"])]
        before[node["spelling"]] = _SpellingShare(node["entity"], node["facts"], best)
    after, rewritten = _recount(store, before, added, removed)
    clusters = resolve([spelling for spelling, share in after.items() if share.facts], links)
    owners = {spelling: cluster.name for cluster in clusters for spelling in cluster.spellings}
    after = {spelling: replace(after[spelling], entity=owner) for spelling, owner in owners.items()}

    # A spelling that moves to another entity takes its facts' edges along.
    old_owners = {spelling: str(share.entity) for spelling, share in before.items()}
    moved = {s: old for s, old in old_owners.items() if s in owners and owners[s] != old}
    moving_facts = facts_of_entities(store, set(moved.values()))
    for route, edges in entity_edges(store, moving_facts, moved).items():
        store.delete_edges(route, edges)
    gone = set(old_owners.values()) - set(owners.values())
    store.delete_nodes(ENTITY, [entity_uuid(store, name) for name in gone])

    old_lists, lists = _summary_lists(before), _summary_lists(after)
    stale = {owners[spelling] for spelling in rewritten if spelling in owners}
    _put_entities(store, {e: best for e, best in lists.items() if e in stale or best != old_lists.get(e)})
    for facts, names in ((moving_facts, {spelling: owners[spelling] for spelling in moved}), (added, owners)):
        for route, edges in entity_edges(store, facts, names).items():
            store.put_edges(route, edges)

    store.delete_nodes(NAME, [name_uuid(store, spelling) for spelling in before.keys() - after.keys()])
    store.put_nodes(NAME, [_name_node(store, s, name) for s, name in after.items() if name != before.get(s)])


def _by_spelling(facts: Iterable[Node]) -> dict[str, list[Node]]:
    groups = defaultdict(list)
    for fact in facts:
        for spelling in spellings_of([fact]):
            groups[spelling].append(fact)
    return groups


def _recount(
    store: Store, before: Mapping[str, _SpellingShare], added: Sequence[Node], removed: Sequence[Node]
) -> tuple[dict[str, _SpellingShare], set[str]]:
    """Each spelling's new count and list, and the spellings whose lists lost a fact."""
    names = defaultdict(_SpellingShare, {spelling: replace(share) for spelling, share in before.items()})
    gone = {fact["uuid"] for fact in removed}
    lost_a_fact = {s for s, share in before.items() if any(fact.uuid in gone for fact in share.best)}
    remaining = _by_spelling(facts_of_entities(store, {str(before[s].entity) for s in lost_a_fact}))
    for spelling in lost_a_fact:
        names[spelling].best = _best_for_summary(map(_as_summary_fact, remaining.get(spelling, [])))
    for spelling, facts in _by_spelling(removed).items():
        names[spelling].facts -= len(facts)
    for spelling, facts in _by_spelling(added).items():
        names[spelling].facts += len(facts)
        names[spelling].best = _best_for_summary([*names[spelling].best, *map(_as_summary_fact, facts)])
    return names, lost_a_fact


def _summary_lists(names: Mapping[str, _SpellingShare]) -> dict[str, list[_SummaryFact]]:
    candidates: dict[str, list[_SummaryFact]] = defaultdict(list)
    for name in names.values():
        candidates[str(name.entity)] += name.best
    return {entity: _best_for_summary(found) for entity, found in candidates.items()}


def _name_node(store: Store, spelling: str, name: _SpellingShare) -> Node:
    return {
        "uuid": name_uuid(store, spelling),
        "spelling": spelling,
        "key": name_key(spelling),
        "entity": name.entity,
        "facts": name.facts,
        "best_facts": json.dumps(name.best),
    }


def _put_entities(store: Store, lists: Mapping[str, list[_SummaryFact]]) -> None:
    nodes = [
        {
            "uuid": entity_uuid(store, name),
            "name": name,
            "summary": " ".join(candidate.content for candidate in best),
            "summary_facts": " ".join(candidate.uuid for candidate in best),
        }
        for name, best in lists.items()
    ]
    embed_entities(store, nodes)


def embed_entities(store: Store, entities: Collection[Node]) -> None:
    """Store entities, each with the mean direction of its summary's facts, so that upkeep needs no model."""
    import numpy as np

    wanted = {uuid for entity in entities for uuid in entity["summary_facts"].split()}
    vectors = {n["uuid"]: n["embedding"] for n in store.nodes(FACT, wanted, fields=["uuid", "embedding"])}

    def embedded(entity: Node) -> Node:
        rows = [np.frombuffer(vectors[uuid], "<f4") for uuid in entity["summary_facts"].split()]
        # Sizes differ only while `reembed` is unfinished, and it ends by doing all entities again.
        total = np.sum([row for row in rows if len(row) == len(rows[0])], 0)
        return entity | {"embedding": (total / max(np.linalg.norm(total), 1e-12)).astype("<f4").tobytes()}

    store.put_nodes(ENTITY, list(map(embedded, entities)))
