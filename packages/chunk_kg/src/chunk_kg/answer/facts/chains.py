"""Following a question's readings through the store, one hop's facts at a time."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from chunk_kg.answer.evidence import EntityAnswer
from chunk_kg.graph.graph import Graph
from chunk_kg.ontology import RelationType
from chunk_kg.records.period import Period
from chunk_kg.records.results import Fact
from kgqa_gnn import RelationPath

Triple = tuple[str, str, str]

_START = ""  # No entity has this name. It stands for all those that the question's name may mean.
_PATHS_PER_ANSWER = 50
_NAMES_SHOWN = 3


def follow_chains(
    graph: Graph,
    types: Mapping[str, RelationType],
    start: Sequence[str],
    readings: Sequence[RelationPath],
    period: Period,
    fits: Callable[[list[Fact]], bool],
) -> tuple[list[EntityAnswer], str | None]:
    """The answers with a path that `fits`, and a sentence on the missing link if no chain is whole."""
    stated: dict[Triple, dict[str, Fact]] = defaultdict(dict)
    breaks = [_load_chain(graph, types, start, reading, period, stated) for reading in readings]
    if all(breaks):
        return [], breaks[0]
    from kgqa_gnn import KnowledgeBase, follow_readings  # These load polars.

    triples, answers = list(stated), []
    kb = KnowledgeBase.from_triples(triples)
    for found in follow_readings(kb, _START, readings, paths_per_answer=_PATHS_PER_ANSWER):
        chains = ([list(stated[triples[row]].values()) for row in rows] for rows in found.rows)
        if paths := [path for hops in chains for path in _every_statement(hops) if fits(path)]:
            confidence = max(min(fact.confidence for fact in path) for path in paths)
            answers.append(EntityAnswer(name=found.entity, p=found.p * confidence, paths=paths))
    return sorted(answers, key=lambda answer: -answer.p), None


def _load_chain(
    graph: Graph,
    types: Mapping[str, RelationType],
    start: Sequence[str],
    reading: RelationPath,
    period: Period,
    stated: dict[Triple, dict[str, Fact]],
) -> str | None:
    """Add the facts along `reading` to `stated`. Returns what is missing, if it leads nowhere."""
    frontier = set(start)
    for name, forward in reading.steps:
        reached = set()
        for fact in graph.facts(entity=frontier, type=name, since=period.since, until=period.until):
            if fact.subject is None or fact.object is None:
                continue
            ends = (fact.subject, fact.object)
            for head, tail in (ends, ends[::-1]) if types[name].symmetric else (ends,):
                near, far = (head, tail) if forward else (tail, head)
                if near in frontier and far not in start:
                    reached.add(far)
                    head, tail = (_START if end in start else end for end in (head, tail))
                    stated[head, name, tail][fact.uuid] = fact
        if not reached:
            return _missing(types[name], forward, sorted(frontier), period)
        frontier = reached
    return None


def _missing(type_: RelationType, forward: bool, names: list[str], period: Period) -> str:
    known = " or ".join(names[:_NAMES_SHOWN] + ["others"] * (len(names) > _NAMES_SHOWN))
    template = next((text for text in type_.templates if "{object}" in text), type_.templates[0])
    subject, object_ = (known, "anyone") if forward else ("anyone", known)
    statement = template.rstrip(".").format(subject=subject, object=object_)
    return f"No fact{period.in_words()} says that {statement}."


def _every_statement(hops: list[list[Fact]]) -> list[list[Fact]]:
    """As few paths as show each hop's every fact, where several passages state one event."""
    return [[facts[min(at, len(facts) - 1)] for facts in hops] for at in range(max(map(len, hops)))]
