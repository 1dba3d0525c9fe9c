"""What a survey's sentences report: the category of each, and the signals that it gives."""

from collections.abc import Iterator, Sequence

from chunk_kg.extract.claims import Claim, ClaimChecker, closest
from chunk_kg.extract.findings import FoundFact
from chunk_kg.extract.phrases import PhraseIndex, Trigger, Triggers
from chunk_kg.extract.text import Sentence
from chunk_kg.extract.typed.amounts import main_amount
from chunk_kg.ontology import Ontology, RelationType
from chunk_kg.records.extraction import ExtractedFact

# No model checks a category, so its confidence only ranks the evidence.
_BY_HEADING_AND_WORDS, _BY_ONE_OF_THEM = 0.9, 0.7
_FEWEST_WORDS = 4
_WEB = frozenset({"http", "https"})


class ReportFinder:
    def __init__(self, ontology: Ontology, checker: ClaimChecker) -> None:
        categories = [type_ for type_ in ontology.types if type_.family == "category"]
        self._signals = Triggers(type_ for type_ in ontology.types if type_.family == "signal")
        self._categories = Triggers(categories)
        self._sections = PhraseIndex((type_, type_.headings) for type_ in categories)
        self._reporters = PhraseIndex(ontology.reporters.items())
        self._checker = checker

    def find(self, sentences: Sequence[Sentence]) -> Iterator[tuple[Sentence, FoundFact]]:
        """The reports in those of one document's sentences that have a reporter."""
        signals: list[tuple[Sentence, str, Trigger]] = []
        for sentence, reporter in self._with_reporters(sentences):
            for type_, rank in self._categories_of(sentence).items():
                yield sentence, _finding(sentence, reporter, type_, rank)
            signals += [(sentence, reporter, trigger) for trigger in self._signals.find(sentence.folded)]
        confidences = self._checker.check([_claim(sentence, trigger) for sentence, _, trigger in signals])
        for (sentence, reporter, trigger), confidence in zip(signals, confidences, strict=True):
            if confidence is not None:
                yield sentence, _finding(sentence, reporter, trigger.type, confidence)

    def reporter_in(self, text: str) -> str | None:
        """The last one named, which in a path of headings is the innermost."""
        return next(reversed(self._reporters.keys_in(text)), None)

    def _with_reporters(self, sentences: Sequence[Sentence]) -> Iterator[tuple[Sentence, str]]:
        """The headings name the reporter. Where none does, a report may open with its District's name."""
        paths = {sentence.passage.header_path for sentence in sentences}
        reporters = {path: self.reporter_in(path) for path in paths}
        if sentences and not any(reporters.values()) and "district" in sentences[0].folded:
            reporters = dict.fromkeys(paths, self.reporter_in(sentences[0].text))
        for sentence in sentences:
            is_pointer = not _WEB.isdisjoint(sentence.folded) or len(sentence.words) < _FEWEST_WORDS
            if (reporter := reporters[sentence.passage.header_path]) and not is_pointer:
                yield sentence, reporter

    def _categories_of(self, sentence: Sentence) -> dict[RelationType, float]:
        by_heading = self._sections.keys_in(sentence.passage.heading)
        by_words = [trigger.type for trigger in self._categories.find(sentence.folded)]
        return {
            type_: _BY_HEADING_AND_WORDS if type_ in by_heading and by_words else _BY_ONE_OF_THEM
            for type_ in by_words or by_heading
        }


def _claim(sentence: Sentence, trigger: Trigger) -> Claim:
    cue = (sentence.folded[at] for at in trigger.positions)
    premise = sentence.render(range(len(sentence.words)))
    return Claim(premise, closest(trigger.type.claims, cue, sentence.folded))


def _finding(sentence: Sentence, reporter: str, type_: RelationType, confidence: float) -> FoundFact:
    fact = ExtractedFact(
        type=type_.name,
        subject=reporter,
        object=type_.object_topics[0],
        amount=main_amount(sentence),
        confidence=confidence,
        quote=sentence.text,
        start=sentence.start,
        end=sentence.end,
        subject_kind="organization",
        object_kind="topic",
    )
    return FoundFact(fact, (sentence.start, sentence.end))
