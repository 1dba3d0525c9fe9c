"""A document's sentences with their triggers and their names."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from chunk_kg.extract.modality import is_asserted
from chunk_kg.extract.names import Mention, NameFinder
from chunk_kg.extract.phrases import PhraseIndex, Trigger, Triggers
from chunk_kg.extract.references import SENTENCES_BACK, refers_back, resolve_references
from chunk_kg.extract.text import Sentence
from chunk_kg.extract.typed.candidates import Reading
from chunk_kg.extract.typed.prices import has_share
from chunk_kg.ontology import Ontology
from chunk_kg.records.extraction import Passage

# In one sentence. Prose has far fewer.
_MOST_TRIGGERS = 40
# Capitals, and then no word in lower case up to a dash, after which a sentence starts.
_DATELINE = re.compile(r"[A-Z][A-Z .'’-]{2,30}[,(/](?:(?!\b[a-z]).){1,60}?(?:--|[–—]|\s-\s)\s?(?=[A-Z“\"])")


class SentenceReader:
    def __init__(self, ontology: Ontology, topics: PhraseIndex[str], names: NameFinder) -> None:
        self.triggers = Triggers(type_ for type_ in ontology.types if type_.joins_names)
        self._implied = PhraseIndex(ontology.implied_subjects.items())
        self._topics = topics
        self._names = names

    def read(
        self, sentences: Sequence[Sentence], passages: Sequence[Passage], also: Collection[Sentence] = ()
    ) -> list[Reading]:
        """Those of one document's sentences that may state a fact or lead up to one, and those in `also`."""
        triggers = {sentence: self.triggers.find(_words_besides(sentence, ())) for sentence in sentences}
        wanted = set(also)
        for index, sentence in enumerate(sentences):
            if sentence in wanted or any(_may_state(sentence, trigger) for trigger in triggers[sentence]):
                context = sentences[max(0, index - SENTENCES_BACK * refers_back(sentence)) : index + 1]
                wanted.update(other for other in context if other.passage is sentence.passage)
        if not wanted:
            return []
        wanted.add(sentences[0])  # It may say what the document is about.
        found = self._names.find({s: triggers[s] for s in sentences if s in wanted})
        names = {sentence: _without_dateline(sentence, own) for sentence, own in found.items()}
        return [self._reading(*entry) for entry in resolve_references(names, passages).items()]

    def _reading(self, sentence: Sentence, mentions: list[Mention]) -> Reading:
        # Again, since "Holdings" in a name is no part of a trigger.
        in_names = {at for mention in mentions if not mention.reference for at in mention.positions}
        words = _words_besides(sentence, in_names)
        triggers = [t for t in self.triggers.find(words) if _may_state(sentence, t)][:_MOST_TRIGGERS]
        if implied := next((name for name, _ in self._implied.find(sentence.folded)), None):
            mentions = [mention if mention.name else replace(mention, name=implied) for mention in mentions]
        if any("topic" in trigger.type.object_kinds for trigger in triggers):
            topics = dict(self._topics.find(sentence.folded))
            mentions += [Mention(at[0], at[-1], name, {"topic": 1.0}) for name, at in topics.items()]
        return Reading(sentence, mentions, triggers)


def _without_dateline(sentence: Sentence, mentions: list[Mention]) -> list[Mention]:
    """The town and the agency in "OSLO, March 3, 2024 (Wire) - " take no part in the news."""
    dateline = _DATELINE.match(sentence.text)
    if not dateline:
        return mentions
    end = sentence.start + dateline.end()
    inside = [mention for mention in mentions if sentence.words[mention.last].end <= end]
    says_when_or_where = any(map(str.isdigit, dateline[0])) or any(m.kind == "place" for m in inside)
    return mentions[len(inside) :] if says_when_or_where else mentions


def _words_besides(sentence: Sentence, names: Collection[int]) -> list[str]:
    """The words that can be triggers. "Oslo-based" is a name and a trigger in one."""
    return [
        "based" if word.text.endswith("-based") and word.text[0].isupper() else folded * (at not in names)
        for at, (word, folded) in enumerate(zip(sentence.words, sentence.folded, strict=True))
    ]


def _may_state(sentence: Sentence, trigger: Trigger) -> bool:
    """ "Halden, Norvik's unit, may close" still says whose unit it is, but a planned stake is none."""
    is_a_state = trigger.type.family == "standing" and not has_share(trigger.type)
    return is_a_state or is_asserted(sentence.folded, trigger)
