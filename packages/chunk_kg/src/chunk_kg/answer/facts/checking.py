"""Typed facts answer only where their quotes do. A misread question or a misread sentence stops here."""

from dataclasses import replace

from chunk_kg.answer.evidence import EntityAnswer
from chunk_kg.answer.facts.reasoning import GraphAnswer, GraphReasoner, words_of
from chunk_kg.answer.questions.question import content_stems
from chunk_kg.answer.text.excerpts import Excerpt, read_sentences
from chunk_kg.answer.text.reader import Reader
from chunk_kg.graph.graph import Graph
from chunk_kg.records.results import Fact

# The reader doubts a loose paraphrase too, but far less than a sentence on something else.
_LEAST_MARGIN = -4.5
_MOST_EXTRA_WORDS = 3
# Reading takes time. A longer list of facts is a survey, and is shown as it is stored.
_MOST_FACTS_READ = 200


class FactChecker:
    def __init__(self, graph: Graph, reasoner: GraphReasoner, reader: Reader) -> None:
        self._graph = graph
        self._reasoner = reasoner
        self._reader = reader

    def checked(self, question: str, found: GraphAnswer) -> GraphAnswer | None:
        """The answers whose quotes bear them out, and None if there is none."""
        if not found.answers:
            return found
        answers = []
        for answer in found.answers:
            paths = [path for path in answer.paths if self._holds(question, found, answer, path)]
            if paths:
                answers.append(answer.model_copy(update={"paths": paths}))
        if not answers:
            return None
        offered = {fact.uuid for answer in found.answers for path in answer.paths for fact in path}
        kept = {fact.uuid for answer in answers for path in answer.paths for fact in path}
        facts = [fact for fact in found.facts if fact.uuid in kept or fact.uuid not in offered]
        return replace(found, facts=facts, answers=answers, p=min(found.p, max(a.p for a in answers)))

    def _holds(self, question: str, found: GraphAnswer, answer: EntityAnswer, path: list[Fact]) -> bool:
        types = [fact.type for fact in path]
        asks_no_more = self._reasoner.question_words.names_only(types, question, besides=words_of(path))
        if any(self._reasoner.types[name].family != "event" for name in types):
            # A report's subject stands in a heading and its object is a topic, so neither is a span.
            return asks_no_more
        if len(found.facts) > _MOST_FACTS_READ:
            return True
        if len(path) == 1 and len(found.starts) == 1 and not asks_no_more:
            return self._reads_as(question, path[0], answer.name)
        return all(self._is_stated(fact) for fact in path)

    def _is_stated(self, fact: Fact) -> bool:
        """Ask for the subject in the type's own words: "Who acquired Halden Steel?"."""
        templates = self._reasoner.types[fact.type].templates
        template = next(
            (text for text in templates if ("{object}" in text) == bool(fact.object)), templates[0]
        )
        question = template.rstrip(".").format(subject="Who", object=fact.object or "something")
        return self._reads_as(f"{question}?", fact, fact.subject or "")

    def _reads_as(self, question: str, fact: Fact, name: str) -> bool:
        """Whether the reader, given the fact's sentence, can answer the question with the name."""
        (chunk,) = self._graph.chunks([fact.chunk])
        sentences = read_sentences(chunk, self._graph.names.names_of([chunk.uuid])[chunk.uuid].speaker)
        own = [each for each in sentences if each.overlaps(fact)]
        if not own:
            return False
        other = fact.object if name == fact.subject else fact.subject
        wanted = content_stems(name) - content_stems(other or "") or content_stems(name)
        # A sentence that says "it" comes with the last one that has the name.
        naming = [
            each for each in sentences if each.start <= own[-1].start and wanted & content_stems(each.text)
        ]
        excerpt = Excerpt.of([each for each in naming[-1:] if each not in own] + own)
        (spans,) = self._reader.read([(question, excerpt.text)])
        for span in spans:
            words = content_stems(span.text)
            if words & wanted and len(words - wanted) <= _MOST_EXTRA_WORDS:
                return span.margin > _LEAST_MARGIN
        return False
