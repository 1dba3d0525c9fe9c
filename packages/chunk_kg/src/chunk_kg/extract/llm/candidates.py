"""An LLM's events and standing relations as candidates, which then pass the same checks as local ones."""

from collections.abc import Sequence
from dataclasses import replace

from chunk_kg.extract.llm.proposals import ProposedFact, locate
from chunk_kg.extract.modality import is_asserted
from chunk_kg.extract.names import Mention
from chunk_kg.extract.phrases import Trigger, Triggers
from chunk_kg.extract.tagger import KINDS, has_capital
from chunk_kg.extract.text import Sentence
from chunk_kg.extract.typed.candidates import Candidate, Reading, says_something
from chunk_kg.ontology import Kind, RelationType
from chunk_kg.resolution.keys import name_key

_LEAST_FIT = 0.03


def quoted_sentences(proposal: ProposedFact, sentences: Sequence[Sentence]) -> list[Sentence]:
    """Those of one passage's sentences that the quote touches."""
    span = locate(proposal.quote, sentences[0].passage.content) if sentences else None
    return [s for s in sentences if span and s.start < span[1] and span[0] < s.end]


def as_candidate(proposal: ProposedFact, type_: RelationType, reading: Reading) -> Candidate | None:
    """None if a name is not the sentence's, or the sentence denies or hedges the event."""
    subject = _party(proposal.subject, type_.subject_kinds, reading)
    object_ = _party(proposal.object, type_.object_kinds, reading)
    needs_object = bool(proposal.object and set(type_.object_kinds) - {"topic"})
    if not subject or (needs_object and not object_) or (object_ and object_.identity == subject.identity):
        return None
    parties = [mention for mention in (subject, object_) if mention]
    has_template = any(("{object}" in text) == bool(object_) for text in type_.templates)
    if not has_template or all(mention.is_implied for mention in parties):
        return None
    trigger = _trigger(type_, reading.sentence, parties)
    if type_.family == "event" and not is_asserted(reading.sentence.folded, trigger):
        return None
    taken = {at for mention in parties for at in mention.positions}
    others = [mention for mention in reading.mentions if taken.isdisjoint(mention.positions)]
    mentions = sorted({*others, *parties}, key=lambda mention: mention.first)
    objects = (object_,) if object_ else ()
    candidate = Candidate(replace(reading, mentions=mentions), trigger, (subject,), objects)
    return candidate if says_something(candidate) else None


def _party(name: str | None, kinds: Sequence[Kind], reading: Reading) -> Mention | None:
    """The sentence's mention of a name: by its words, by a pronoun, or as the document's author."""
    if not name or not name.strip():
        return None
    sentence = reading.sentence
    span = locate(name, sentence.text)
    own = [
        at
        for at, word in enumerate(sentence.words)
        if span and span[0] < word.end - sentence.start and word.start - sentence.start < span[1]
    ]
    found = [m for m in reading.mentions if m.identity == name_key(name) or set(own) & set(m.positions)]
    if fitting := [mention for mention in found if mention.name and mention.fit(kinds) >= _LEAST_FIT]:
        return min(fitting, key=lambda mention: (mention.is_implied, bool(mention.reference)))
    # The tagger has judged whatever has a capital. It knows nothing of "lithium" or "eggs".
    open_kinds = [kind for kind in KINDS if kind in kinds]
    is_plain = not any(has_capital(sentence.words[at].text) for at in own if at)
    if own and open_kinds and is_plain and not found:
        return Mention(own[0], own[-1], sentence.render(own), {open_kinds[-1]: 1.0})
    return None


def _trigger(type_: RelationType, sentence: Sentence, parties: Sequence[Mention]) -> Trigger:
    """The type's trigger nearest to the parties or, where it has none, the word before the later one."""
    spelt = sorted((mention for mention in parties if not mention.is_implied), key=lambda m: m.first)
    if triggers := Triggers([type_]).find(sentence.folded):
        return min(triggers, key=lambda trigger: sum(abs(trigger.first - m.first) for m in spelt))
    at = spelt[-1].first - 1 if len(spelt) > 1 else min(spelt[0].last + 3, len(sentence.words) - 1)
    return Trigger(type_, (max(at, 0),))
