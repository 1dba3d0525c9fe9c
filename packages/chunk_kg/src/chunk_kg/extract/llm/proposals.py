"""What an LLM may propose, and the checks that tie each proposal to the passage's own words."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from chunk_kg.extract.claims import PEOPLE, THINGS, Claim, closest
from chunk_kg.extract.findings import FoundCause, FoundFact, Span, overlap
from chunk_kg.extract.local import LocalExtractor
from chunk_kg.extract.modality import is_asserted
from chunk_kg.extract.phrases import Triggers
from chunk_kg.extract.text import folded_words
from chunk_kg.ontology import RelationType
from chunk_kg.records.extraction import CausalKind, ExtractedFact, Passage
from evigraph_common.text.sentences import split_sentences

GroundedProposal = tuple[FoundFact | FoundCause, Sequence[Claim]]
"""The first claim is the proposal's own, and it must outdo any other."""

_TRUST_IN_DIRECTION = 0.5
_BLANK_LINE = re.compile(r"\n\s*\n")
# The local models' kinds, so that one name is not taken for two namesakes.
_SAME_KINDS = dict.fromkeys(["company", "organisation", "corporation", "firm", "bank"], "organization")


class ProposedFact(BaseModel):
    type: str
    subject: str | None = None
    object: str | None = None
    amount: str | float | None = None
    quote: str
    subject_kind: str | None = None
    object_kind: str | None = None


class ProposedCause(BaseModel):
    cause: str
    effect: str
    kind: CausalKind = "CAUSED"


class Proposals(BaseModel):
    facts: list[ProposedFact]
    causes: list[ProposedCause] = []


class Grounder:
    """Turns a proposal into a finding with the claim to check, or into None if its words are not there."""

    def __init__(self, local: LocalExtractor) -> None:
        self._local = local
        self._types = {type_.name: type_ for type_ in local.ontology.types}
        self._triggers = Triggers(local.ontology.fact_types)

    def fact(self, proposal: ProposedFact, passage: Passage, author: str | None) -> GroundedProposal | None:
        type_ = self._types.get(proposal.type.strip().upper())
        span = _locate(proposal.quote, passage.content)
        if not type_ or type_.family == "causal" or not span:
            return None
        quote = passage.content[slice(*span)]
        # Whole sentences, or "sued Intel" could be quoted from "never sued Intel".
        premise = _sentences_around(passage.content, span)
        if type_.family == "event":
            subject = _copied(
                proposal.subject, f"{passage.content}\n\n{passage.header_path}\n\n{author or ''}"
            )
            object_ = self._object(proposal, type_, passage.content)
            if proposal.object and not object_ and set(type_.object_kinds) - {"topic"}:
                return None
            claims = self._event_claims(type_, premise, passage.content[: span[0]], subject, object_)
            kinds = _kind(proposal.subject_kind), _kind(proposal.object_kind)
        else:
            subject, object_ = self._local.reporter_of(passage), type_.object_topics[0]
            claims = [Claim(premise, type_.claims or [f"This is about {object_.lower()}."])]
            kinds = "organization", "topic"
        if not subject or not claims:
            return None
        fact = ExtractedFact(
            type=type_.name,
            subject=subject,
            object=object_,
            amount=_copied(str(proposal.amount or ""), quote),
            confidence=0,
            quote=quote,
            start=span[0],
            end=span[1],
            subject_kind=kinds[0],
            object_kind=kinds[1] if object_ else None,
        )
        return FoundFact(fact, span), claims

    def cause(self, proposal: ProposedCause, passage: Passage) -> GroundedProposal | None:
        content = passage.content
        cause, effect = _locate(proposal.cause, content), _locate(proposal.effect, content)
        if not cause or not effect or overlap(cause, effect) or proposal.kind not in self._types:
            return None
        sides = {"subject": content[slice(*cause)].rstrip("."), "object": content[slice(*effect)].rstrip(".")}
        wordings = [template.format_map(sides) for template in self._types[proposal.kind].templates]
        premise = _sentences_around(content, (min(*cause, *effect), max(*cause, *effect)))
        return FoundCause(cause, effect, proposal.kind, 0), [Claim(premise, wordings)]

    def _object(self, proposal: ProposedFact, type_: RelationType, content: str) -> str | None:
        if type_.object_kinds == ("topic",):
            topics = self._local.topics_in(proposal.object or "")
            return next((name for name in topics if name in (type_.object_topics or topics)), None)
        return _copied(proposal.object, content) if type_.object_kinds else None

    def _event_claims(
        self, type_: RelationType, premise: str, before: str, subject: str | None, object_: str | None
    ) -> list[Claim]:
        words = folded_words(premise)
        triggers = [trigger for trigger in self._triggers.find(words) if trigger.type is type_]
        if not subject or (triggers and not any(is_asserted(words, trigger) for trigger in triggers)):
            return []
        for name in (object_, subject):
            # A pronoun's referent: from the last sentence that names it, or else from the headings.
            if name and not _locate(name, premise):
                sentences = (before[slice(*span)] for span in reversed(split_sentences(before)))
                premise = f"{next((s for s in sentences if _locate(name, s)), f'{name}:')} {premise}"
        templates = [text for text in type_.templates if ("{object}" in text) == bool(object_)]
        cue = (words[at] for trigger in triggers for at in trigger.positions)
        subject, object_, premise = _with_stand_ins(type_, subject, object_, premise)
        tried = closest(templates, cue, words)
        claims = [Claim(premise, [text.format(subject=subject, object=object_) for text in tried])]
        if object_ and not type_.symmetric:
            swapped = [text.format(subject=object_, object=subject) for text in tried]
            claims.append(Claim(premise, swapped, _TRUST_IN_DIRECTION))
        return claims


def _with_stand_ins(
    type_: RelationType, subject: str, object_: str | None, premise: str
) -> tuple[str, str | None, str]:
    roles = [(subject, type_.subject_kinds), (object_, type_.object_kinds)]
    stand_ins = {
        name: (PEOPLE if kinds[0] == "person" else THINGS)[index]
        for index, (name, kinds) in enumerate(roles)
        if name and name[0].isupper() and kinds[0] not in ("topic", "place")
    }
    for name in sorted(stand_ins, key=len, reverse=True):
        premise = _pattern(name).sub(stand_ins[name], premise)
    return stand_ins.get(subject, subject), object_ and stand_ins.get(object_, object_), premise


def _pattern(words: str) -> re.Pattern[str]:
    """Whole `words`, in any case, with any spacing and either form of quotation mark."""
    pattern = r"\s+".join(map(re.escape, words.split()))
    pattern = re.sub("['’]", "['’]", re.sub('["“”]', '["“”]', pattern))
    return re.compile(rf"(?<![^\W_]){pattern}(?![^\W_])", re.IGNORECASE)


def _locate(words: str | None, text: str) -> Span | None:
    """Where `words` stand within one paragraph of `text`."""
    if not words or not words.strip() or len(words) > 2 * len(text):
        return None
    matches = _pattern(words).finditer(text)
    return next((match.span() for match in matches if not _BLANK_LINE.search(match[0])), None)


def _copied(words: str | None, text: str) -> str | None:
    """`words` as `text` spells them."""
    span = _locate(words, text)
    return " ".join(text[slice(*span)].split()) if span else None


def _sentences_around(text: str, span: Span) -> str:
    return " ".join(text[slice(*other)] for other in split_sentences(text) if overlap(span, other))


def _kind(proposed: str | None) -> str | None:
    kind = (proposed or "").strip().lower()
    return _SAME_KINDS.get(kind, kind) if kind.isalpha() else None
