"""What a model found, as the fields of a `Prediction`."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from evigraph_common import limits
from evigraph_common.errors import preview
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.queries import Query
from kgqa_gnn.data.records import Answer, Topic
from kgqa_gnn.programs.explaining import Explainer, step_in_words
from kgqa_gnn.programs.model import Interpretation
from kgqa_gnn.programs.program import Program
from kgqa_gnn.programs.reading.mentions import Mention
from kgqa_gnn.programs.schema.typed_kb import TypedKb
from kgqa_gnn.retrieve.outcome import Outcome, spell_answers

_NO_ANSWER = "the KB has no answer"
_ANSWERS_WITH_PATHS = 1_000
_NAMESAKES_SHOWN = 5


def findings_of_paths(
    kb: KnowledgeBase, query: Query, outcome: Outcome, paths_per_answer: int
) -> dict[str, Any]:
    answers = outcome.answers(kb, paths_per_answer, limits.KGQA_ANSWERS)
    notes = [] if answers else [_NO_ANSWER]
    notes += _cut(len(answers), len(outcome.nodes))
    if not outcome.complete:
        notes.append("too many paths leave the topic entity, so only a part of them was searched")
    entities = kb.vocabulary.entities.to_external(query.topics)
    topics = [Topic(entity=entity, name=kb.vocabulary.name_of(entity)) for entity in entities]
    return {
        "topics": topics,
        "answers": answers,
        "program": _chains_in_words(kb, topics, outcome),
        "p_no_answer": outcome.p_no_answer,
        "note": "; ".join(notes) or None,
    }


def _chains_in_words(kb: KnowledgeBase, topics: Sequence[Topic], outcome: Outcome) -> str | None:
    """The path model's choice, worded as a program is. A graph network chooses no chain."""
    if not outcome.steps:
        return None
    steps = (
        step_in_words(kb.vocabulary.wordings[step // 2].forward, bool(step % 2)) for step in outcome.steps
    )
    first, *others = (
        ", follow ".join([f"take {topic.name}", *islice(steps, len(route))])
        for topic, route in zip(topics, outcome.routes, strict=True)
    )
    return first + "".join(f", keep those also found by [{other}]" for other in others)


def _cut(listed: int, found: int) -> list[str]:
    return [f"only the first {listed:,} of {found:,} answers are listed"] if listed < found else []


def findings_of_program(found: Interpretation, paths_per_answer: int, abstain: bool) -> dict[str, Any]:
    question, program = found.question, found.program
    kb, explainer = question.lexicon.kb, Explainer(question)
    fields: dict[str, Any]
    if program is not None and (found.accepted or not abstain):
        mentions = [part.mention for part in program.part.walk() if part.mention]
        answers = _answers(found, program, explainer, paths_per_answer)
        fields = {"answers": answers, "program": explainer.in_words(program)}
        fields["p_no_answer"] = 1 - found.p if answers else 1.0
        notes = [] if answers else [_NO_ANSWER]
        if program.value is None:
            notes += _cut(len(answers), len(program.part.nodes))
        if paths_per_answer and len(answers) > _ANSWERS_WITH_PATHS:
            notes.append(f"only the first {_ANSWERS_WITH_PATHS:,} answers have their paths")
        if len(unread := explainer.unread_values(program)):
            notes.append(f"left out what is no plain number or date: {preview(kb.names.gather(unread))}")
        notes += _assumptions(found, mentions)
    else:
        mentions = [mention for mention in question.mentions if mention.sure]
        fields = {"p_no_answer": 1 - found.p if mentions else None}
        notes = [_refusal(found, explainer)]
    if not found.complete:
        notes.append("the search reached its budget, so programs over the largest sets were not tried")
    nodes = list(dict.fromkeys(node for mention in mentions for node in mention.nodes.tolist()))
    ids = kb.vocabulary.entities.to_external(nodes)
    topics = [Topic(entity=entity, name=kb.names[node]) for entity, node in zip(ids, nodes, strict=True)]
    return fields | {"topics": topics, "note": "; ".join(notes) or None}


def _refusal(found: Interpretation, explainer: Explainer) -> str:
    if found.unknown:
        verb = "was" if len(found.unknown) == 1 else "were"
        return f"no answer: {preview(found.unknown)} {verb} not understood"
    if found.program is None:
        return "no answer: the KB holds nothing of the kind that is asked for"
    return f"no answer: the likeliest reading is too unsure ({explainer.in_words(found.program)})"


def _answers(found: Interpretation, program: Program, explainer: Explainer, most_paths: int) -> list[Answer]:
    kb = found.question.lexicon.kb
    if program.value is not None:
        entities = names = [program.value]
        ways = [explainer.paths_of_value(program) if most_paths else []]
    else:
        nodes = found.ranked_nodes()[: limits.KGQA_ANSWERS]
        entities, names = kb.vocabulary.entities.to_external(nodes), kb.names.gather(nodes).to_list()
        explained = nodes[: _ANSWERS_WITH_PATHS if most_paths else 0].tolist()
        ways = [
            [path for path in explainer.paths(program.part, node, most_paths) if path] for node in explained
        ]
        ways += [[]] * (len(nodes) - len(ways))
    return spell_answers(kb.vocabulary, kb.triples, entities, names, [found.p] * len(names), ways, kb.names)


def _assumptions(found: Interpretation, mentions: Sequence[Mention]) -> Iterator[str]:
    """All that was guessed on the way to an answer."""
    question, kb = found.question, found.question.lexicon.kb
    parts = list(found.program.part.walk()) if found.program else []
    # Where the question tells namesakes apart, by a class or by a fact, nothing was guessed.
    narrowed = [part.inputs[0].mention for part in parts if part.operation == "and" and len(part.nodes) == 1]
    narrowed += [part.mention for part in parts if part.noun and len(part.nodes) == 1]
    for mention in dict.fromkeys(mentions):
        said = repr(question.quote(mention.words))
        if mention.spelling in ("part", "misspelt", "derived"):
            yield f"{said} was read as {preview(kb.names.gather(mention.nodes))}"
        if len(mention.nodes) > 1 and mention not in narrowed:
            yield f"{said} may mean {_namesakes(kb, [mention])}"
        rivals = [
            other for other in question.mentions if other.words == mention.words and other not in mentions
        ]
        if rivals and mention not in narrowed:
            yield f"{said} may also mean {_namesakes(kb, rivals)}"
    if question.scope:
        yield f"{question.quote(question.scope)!r} was taken to mean the whole KB"
    if found.unknown:
        yield f"nothing in the KB clearly matches {preview(found.unknown)}"


def _namesakes(kb: TypedKb, mentions: Sequence[Mention]) -> str:
    nodes = np.concatenate([mention.nodes for mention in mentions]).tolist()
    described = [_told_apart(kb, node) for node in nodes[:_NAMESAKES_SHOWN]]
    if len(nodes) > _NAMESAKES_SHOWN:
        described.append(f"{len(nodes) - _NAMESAKES_SHOWN:,} more")
    return " or ".join(described)


def _told_apart(kb: TypedKb, node: int) -> str:
    """A name with its class and one of its facts, about another entity if it has such a fact."""
    kind = 1 << int(kb.kinds.of_node[node])
    class_name = kb.class_name(kind)
    details = [class_name] if class_name else []
    for step in sorted(kb.steps_from(kind), key=lambda step: kb.sort_after(step) != "thing"):
        if step % 2 or step // 2 in kb.vocabulary.class_relations:
            continue
        edges = kb.edges(step)
        taken, _ = edges.leaving(np.array([node]))
        if len(taken):
            details.append(f"{kb.relation_names[step // 2]} {kb.names[int(edges.targets[taken[0]])]}")
            break
    return f"{kb.names[node]} ({', '.join(details)})" if details else str(kb.names[node])
