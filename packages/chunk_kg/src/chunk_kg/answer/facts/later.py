"""An answer that rests on a superseded fact shows the later one first, and says so."""

import re

from chunk_kg.answer.evidence import EntityAnswer, Quote
from chunk_kg.answer.records import Answer
from chunk_kg.answer.rendering import event_of
from chunk_kg.extract.phrases import Triggers
from chunk_kg.extract.text import folded_words, word_set
from chunk_kg.graph.graph import Graph
from chunk_kg.records.period import YEAR, Period
from chunk_kg.records.results import Fact
from chunk_kg.search.terms import phrase_of

_MARK = " (superseded)"
_PAST = word_set("was were did had former previous first")


def with_later_facts(graph: Graph, answer: Answer, limits: Period) -> Answer:
    """`limits` are the documents that the user allows: what came after them is not yet known."""
    if not answer.evidence:
        return answer
    stated = graph.facts(chunks=list({quote.chunk for quote in answer.evidence}))
    pairs = [(fact, _successors(graph, fact, limits)) for fact in stated if _bears_on(graph, answer, fact)]
    later = {fact.uuid: (fact, successors) for fact, successors in pairs if successors}
    if not later:
        return answer
    latest = {fact.uuid: fact for _, successors in later.values() for fact in successors}
    first: list[Quote] = []
    for fact in sorted(latest.values(), key=lambda fact: fact.happened or "", reverse=True):
        if not any(quote.overlaps(fact) for quote in first):
            quoted = [quote for quote in answer.evidence if quote.overlaps(fact)]
            first += quoted or [Quote.of_fact(fact, fact.confidence)]
    notes = [f"{_in_words(old)} is superseded: {_in_words(new[-1])}." for old, new in later.values()]
    update = {
        "answer": _marked(answer, {old: new[-1] for old, new in later.values()}),
        "evidence": first + [quote for quote in answer.evidence if quote not in first],
        "note": " ".join(dict.fromkeys(filter(None, [*notes, answer.note]))),
    }
    return answer.model_copy(update=update)


def _bears_on(graph: Graph, answer: Answer, fact: Fact) -> bool:
    """That a chief executive has since left bears on who holds the post, and not on what he founded."""
    if not fact.superseded_by or not any(quote.overlaps(fact) for quote in answer.evidence):
        return False
    standing = [t for t in graph.ontology.types if t.name == fact.type and t.family == "standing"]
    if not standing:
        return True
    surname = (fact.subject or "").split()[-1]
    is_about_its_holder = phrase_of(surname) in phrase_of(f"{answer.question} {answer.answer or ''}")
    return is_about_its_holder and bool(Triggers(standing).find(folded_words(answer.question)))


def _successors(graph: Graph, fact: Fact, limits: Period) -> list[Fact]:
    """The fact that supersedes it, the one that supersedes that, and so on."""
    nearby = {other.uuid: other for other in graph.facts(entity=fact.object or [])}
    successors = []
    while (successor := nearby.pop(fact.superseded_by or "", None)) and limits.holds(successor.valid_at):
        successors.append(successor)
        fact = successor
    return successors


def _marked(answer: Answer, latest: dict[Fact, Fact]) -> str | None:
    """The short answer, in which a name that only superseded facts lead to comes last and is marked."""
    if not answer.answers:
        return answer.answer and _marked_text(answer.question, answer.answer, latest)

    def is_stale(entity: EntityAnswer) -> bool:
        return all(any(fact in latest for fact in path) for path in entity.paths)

    entities = sorted(answer.answers, key=is_stale)
    return "; ".join(entity.name + _MARK * is_stale(entity) for entity in entities)


def _marked_text(question: str, short: str, latest: dict[Fact, Fact]) -> str:
    """Asked who holds a post now, it names the successor first."""

    def is_named(name: str | None) -> bool:
        return bool(name and (phrase_of(short) in phrase_of(name) or phrase_of(name) in phrase_of(short)))

    successors = [
        new.subject for old, new in latest.items() if new.type == old.type and is_named(old.subject)
    ]
    if successors and _PAST.isdisjoint(folded_words(question)) and not re.search(YEAR, question):
        return f"{successors[0]}; {short}{_MARK}"
    is_outdated = short.casefold() == "yes" or any(is_named(f.subject) or is_named(f.object) for f in latest)
    return short + _MARK * is_outdated


def _in_words(fact: Fact) -> str:
    details = ", ".join(filter(None, [fact.role, fact.happened]))
    return f"{event_of(fact)} ({details})" if details else event_of(fact)
