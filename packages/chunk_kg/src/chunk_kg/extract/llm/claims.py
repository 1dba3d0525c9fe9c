"""An LLM's reports and causes, each as a finding with the claim that its sentences must entail."""

from chunk_kg.extract.claims import Claim
from chunk_kg.extract.findings import FoundCause, FoundFact, overlap
from chunk_kg.extract.llm.proposals import ProposedCause, ProposedFact, copied, locate, sentences_around
from chunk_kg.ontology import RelationType
from chunk_kg.records.extraction import ExtractedFact, Passage

Claimed = tuple[FoundFact | FoundCause, Claim]


def claimed_report(
    proposal: ProposedFact, type_: RelationType, passage: Passage, reporter: str | None
) -> Claimed | None:
    span = locate(proposal.quote, passage.content)
    if not span or not reporter:
        return None
    quote, topic = passage.content[slice(*span)], type_.object_topics[0]
    fact = ExtractedFact(
        type=type_.name,
        subject=reporter,
        object=topic,
        amount=copied(str(proposal.amount or ""), quote),
        confidence=0,
        quote=quote,
        start=span[0],
        end=span[1],
        subject_kind="organization",
        object_kind="topic",
    )
    wordings = type_.claims or [f"This is about {topic.lower()}."]
    return FoundFact(fact, span), Claim(sentences_around(passage.content, span), wordings)


def claimed_cause(proposal: ProposedCause, type_: RelationType, passage: Passage) -> Claimed | None:
    """It counts as inferred. One that a connective states is among the local findings, which come first."""
    content = passage.content
    cause, effect = locate(proposal.cause, content), locate(proposal.effect, content)
    if not cause or not effect or overlap(cause, effect):
        return None
    sides = {"subject": content[slice(*cause)].rstrip("."), "object": content[slice(*effect)].rstrip(".")}
    wordings = [template.format_map(sides) for template in type_.templates]
    premise = sentences_around(content, (min(*cause, *effect), max(*cause, *effect)))
    return FoundCause(cause, effect, proposal.kind, 0, inferred=True), Claim(premise, wordings)
