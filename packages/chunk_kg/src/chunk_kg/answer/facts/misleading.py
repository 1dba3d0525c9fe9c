"""Where the graph lacks the fact asked for, it still knows which sentences only look like it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from chunk_kg.answer.facts.reasoning import GraphAnswer
from chunk_kg.answer.questions.question import content_stems, split_words
from chunk_kg.answer.text.excerpts import Sentence
from chunk_kg.answer.text.findings import Findings
from chunk_kg.extract.modality import is_asserted
from chunk_kg.extract.phrases import Triggers
from chunk_kg.extract.text import folded_words, word_set
from chunk_kg.graph.graph import Graph
from chunk_kg.records.results import Fact
from evigraph_common.text.stems import stem

_PRONOUNS = word_set("he him his she her it its they them their we us our")


def without_misleading(
    graph: Graph, findings: Findings, missing: GraphAnswer, chain_types: Collection[str]
) -> Findings:
    """ "A sued B" says nothing on who sued A, and "A may buy B" nothing on who bought B."""
    sentences = [step.sentence for proposal in findings.proposals for step in proposal.steps]
    sentences += [ranked.sentence for ranked in findings.sentences]
    facts = graph.facts(chunks=list({sentence.chunk.uuid for sentence in sentences}))
    # No chain is made of standing relations, so their sentences may hold what the graph could not follow.
    facts = [fact for fact in facts if fact.type in chain_types]
    misleading = {
        sentence.place
        for sentence in sentences
        if _misleads(sentence, _facts_in(sentence, facts), missing, findings.wordings)
    }
    proposals = [
        proposal
        for proposal in findings.proposals
        if not misleading.issuperset(step.sentence.place for step in proposal.steps)
    ]
    ranked = [each for each in findings.sentences if each.sentence.place not in misleading]
    return replace(findings, proposals=proposals, sentences=ranked)


def _facts_in(sentence: Sentence, facts: list[Fact]) -> list[Fact]:
    return [fact for fact in facts if fact.subject and fact.object and sentence.overlaps(fact)]


def _misleads(sentence: Sentence, facts: list[Fact], missing: GraphAnswer, wordings: Sequence[str]) -> bool:
    if len(missing.steps) != 1:
        # Had these facts made the chain that was asked for, the graph would have found it.
        return bool(facts)
    ((type_, _),) = missing.steps
    if any(fact.type == type_.name for fact in facts):
        # With a name that the graph does not know, it cannot tell.
        return all(missing.starts)
    words = folded_words(sentence.chunk.content[sentence.start : sentence.end])
    if triggers := Triggers([type_]).find(words):
        return not any(is_asserted(words, trigger) for trigger in triggers)
    # With no word for the event asked about, a sentence that states another event is about that one.
    return bool(missing.starts) and (bool(facts) or _is_beside_the_point(sentence, wordings))


def _is_beside_the_point(sentence: Sentence, wordings: Sequence[str]) -> bool:
    """It has no word of the question and no pronoun, so only its heading ties it to what was asked."""
    asked = content_stems(" ".join(wordings))
    words = [word.plain for word in split_words(f"{sentence.lead} {sentence.text}")]
    return not any(word in _PRONOUNS or stem(word) in asked for word in words)
