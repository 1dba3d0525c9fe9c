"""Causes and their effects: where a connective states them, and where a trained model finds them implied."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from chunk_kg.extract.causes.model import WINDOW_SENTENCES, load_cause_model
from chunk_kg.extract.findings import FoundCause, PassageFindings, Span
from chunk_kg.extract.modality import is_asserted, reports_a_change
from chunk_kg.extract.phrases import Trigger, Triggers
from chunk_kg.extract.text import Sentence, folded_words, word_set
from chunk_kg.ontology import Ontology
from chunk_kg.records.extraction import CausalKind

# No model checks a connective, so this only ranks it above most implied causes.
_STATED = 0.9
# Neighbouring sentences are often merely about the same thing.
_LEAST_ACROSS_SENTENCES = 0.8
_KINDS: dict[str, CausalKind] = {"CONTRIBUTED_TO": "CONTRIBUTED_TO", "PREVENTED": "PREVENTED"}
_CLAUSE_ENDS = word_set("; but while although though whereas according")
_PAST_CONNECTIVES = word_set(
    "caused led resulted triggered prompted drove contributed prevented averted kept"
)
_FILLERS = word_set(
    "and which that this these is are was were be been has have had also partly largely mainly mostly",
    "primarily likely part in turn",
)


class CauseFinder:
    def __init__(self, ontology: Ontology, model: Path, min_confidence: float, implied: bool) -> None:
        self._connectives = Triggers(type_ for type_ in ontology.types if type_.family == "causal")
        self._model = model
        self._min_confidence = min_confidence
        self._implied = implied

    def find(self, sentences: Sequence[Sentence], found: PassageFindings) -> Iterator[FoundCause]:
        """The causes in one passage's sentences, whose facts are `found`."""
        model = load_cause_model(self._model)
        for start in range(0, len(sentences), WINDOW_SENTENCES):
            window = sentences[start : start + WINDOW_SENTENCES]
            probability = round(model.probability(window), 3)
            is_likely = probability >= self._min_confidence
            stated = [
                cause
                for index, sentence in enumerate(window, start)
                for trigger, cause in self._stated(sentence, sentences[index - 1] if index else None)
                if is_likely or _has_happened(sentence.folded[trigger.first], cause, found)
            ]
            yield from stated
            split = model.best_split(window) if self._implied and is_likely and not stated else None
            if split and (not split.joins_sentences or probability >= _LEAST_ACROSS_SENTENCES):
                yield FoundCause(split.cause, split.effect, "CAUSED", probability, inferred=True)

    def _stated(self, sentence: Sentence, previous: Sentence | None) -> Iterator[tuple[Trigger, FoundCause]]:
        triggers = self._connectives.find(sentence.folded)
        for trigger in triggers:
            # "Caused by" is not "caused".
            if any(map(trigger.is_part_of, triggers)) or not is_asserted(sentence.folded, trigger):
                continue
            before, after = _sides(sentence, trigger, previous)
            if before and after:
                cause, effect = (after, before) if trigger.type.name == "EFFECTED_BY" else (before, after)
                yield trigger, FoundCause(cause, effect, _KINDS.get(trigger.type.name, "CAUSED"), _STATED)


def _has_happened(connective: str, cause: FoundCause, found: PassageFindings) -> bool:
    """The graph holds events. Most sentences with "because" give the reason for an opinion or a rule."""
    return (
        connective in _PAST_CONNECTIVES
        or bool(found.within(cause.cause) or found.within(cause.effect))
        or reports_a_change(folded_words(found.passage.content[slice(*cause.effect)]))
    )


def _sides(
    sentence: Sentence, trigger: Trigger, previous: Sentence | None
) -> tuple[Span | None, Span | None]:
    """The connective's two arguments, in the order of "A because B" or "A led to B"."""
    words = sentence.folded
    ends = [at for at, word in enumerate(words) if word in _CLAUSE_ENDS]
    first = max((at + 1 for at in ends if at < trigger.first), default=0)
    last = min((at - 1 for at in ends if at > trigger.last), default=len(words) - 1)
    # What stands in a gap is an argument in "kept A from B", and none in "due in large part to B".
    has_argument_in_gap = trigger.type.name == "PREVENTED" and words[trigger.last] == "from"
    opening = trigger.first if has_argument_in_gap else trigger.last
    before, after = _trimmed(sentence, first, trigger.first - 1), _trimmed(sentence, opening + 1, last)
    if before:
        return before, after
    if trigger.type.name != "EFFECTED_BY" or not _FILLERS.isdisjoint(words[first : trigger.first][:1]):
        # "As a result, B" and "This was due to B" look back.
        before = _trimmed(sentence, 0, first - 2)
        if previous and not before:
            before = _trimmed(previous, 0, len(previous.words) - 1)
        return before, after
    comma = next((at for at in range(opening + 2, last) if words[at] == ","), last)
    return _trimmed(sentence, comma + 1, last), _trimmed(sentence, opening + 1, comma)


def _trimmed(sentence: Sentence, first: int, last: int) -> Span | None:
    """The words from `first` to `last`, without the punctuation and filler that joined them to the rest."""
    words = sentence.folded
    while first <= last and words[first] in ",:-–—":
        first += 1
    while first <= last and (words[last] in _FILLERS or words[last] in ".,:-–—("):
        last -= 1
    return sentence.span(first, last) if first <= last else None
