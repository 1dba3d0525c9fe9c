"""The ways to answer a question. Each returns None for a question that it leaves to the next."""

from collections.abc import Callable
from itertools import pairwise

from chunk_kg.answer.context import AnswerContext, Request
from chunk_kg.answer.evidence import Quote
from chunk_kg.answer.facts.causes import trace_causes
from chunk_kg.answer.facts.checking import FactChecker
from chunk_kg.answer.facts.misleading import without_misleading
from chunk_kg.answer.facts.reasoning import GraphAnswer
from chunk_kg.answer.periods import split_period
from chunk_kg.answer.qualifiers import has_an_exception, is_negated, selecting_words
from chunk_kg.answer.questions.kinds import asks_for_explanation, asks_why
from chunk_kg.answer.questions.question import Question
from chunk_kg.answer.records import Answer
from chunk_kg.answer.text.findings import Findings
from chunk_kg.answer.text.gate import decide
from chunk_kg.answer.text.quoting import quotes_of
from chunk_kg.graph.graph import Graph
from chunk_kg.graph.terms import query_words
from evigraph_common.errors import preview

Strategy = Callable[[AnswerContext, Request], Answer | None]

_CALCULATION_NOTE = (
    "This seems to need a calculation, which ask does not do. The quotes may hold the figures."
)


def from_facts(context: AnswerContext, request: Request) -> Answer | None:
    """Follow typed facts, for a question that the reasoner understands and their quotes answer."""
    question = Question.parse(request.question)
    if asks_why(request.question) or asks_for_explanation(question) or question.asks_yes_or_no:
        return None
    undated, named_period = split_period(request.question)
    names = context.linker.link(undated)
    # Here a known name is one word, so that "First Velmar Bank" and "Never Late Cargo" ask nothing.
    question = Question.parse(undated, [(name.start, name.end) for name in names if name.entities])
    if is_negated(question) or has_an_exception(question):
        return None  # A chain would give the very entities that are ruled out.

    found = context.reasoner.find(undated, names, request.limits, named_period)
    if found is None:
        return None
    if not found.facts:
        return _from_text_that_facts_missed(context, request, found)
    checked = FactChecker(context.graph, context.reasoner, context.models.reader).checked(undated, found)
    return None if checked is None else _answer_of_facts(context, request, checked, selecting_words(question))


def from_text(context: AnswerContext, request: Request) -> Answer:
    """Read the chunks that a search finds, and let the gate decide what to say."""
    findings = context.read_text(request)
    if findings is None:
        return _nothing_to_read(request)
    return _answer_of_findings(context, request, findings)


STRATEGIES: tuple[Strategy, ...] = (from_facts, from_text)


def _answer_of_facts(
    context: AnswerContext, request: Request, found: GraphAnswer, selection: str | None
) -> Answer:
    notes = [found.note, context.missing_facts_note]
    if selection and len(found.answers) > 1:
        notes.insert(0, f"These are all that the facts give: {selection!r} did not narrow them.")
    return Answer(
        question=request.question,
        answer="; ".join(entity.name for entity in found.answers) or None,
        has_evidence=True,
        p_evidence=found.p,
        answers=found.answers,
        evidence=_quotes_of_facts(found),
        note=" ".join(filter(None, notes)) or None,
    )


def _quotes_of_facts(found: GraphAnswer) -> list[Quote]:
    """One for each sentence, with its hop and the name that leads to it."""
    places: dict[str, dict[str, object]] = {}
    for path in (path for entity in found.answers for path in entity.paths):
        for hop, (before, fact) in enumerate(pairwise(path), 2):
            link = fact.subject if fact.subject in (before.subject, before.object) else fact.object
            places[fact.uuid] = {"hop": hop, "link": link}
    quotes = {}
    for fact in found.facts:
        quote = Quote.of_fact(fact, fact.confidence).model_copy(update=places.get(fact.uuid))
        quotes[fact.chunk, fact.start, fact.end] = quote
    return list(quotes.values())


def _from_text_that_facts_missed(context: AnswerContext, request: Request, missing: GraphAnswer) -> Answer:
    """The text is tried. If it has no answer either, the note names the fact that is missing."""
    findings = context.read_text(request)
    if findings is None:
        return _nothing_to_read(request)
    findings = without_misleading(context.graph, findings, missing, context.reasoner.types)
    answer = _answer_of_findings(context, request, findings)
    if context.missing_facts_note:  # The fact may be in the text, and the quotes could not be held to it.
        return answer.model_copy(update={"note": answer.note or context.missing_facts_note})
    return answer if answer.has_evidence else answer.model_copy(update={"note": answer.note or missing.note})


def _answer_of_findings(context: AnswerContext, request: Request, findings: Findings) -> Answer:
    weights, threshold = context.models.weights, context.config.threshold
    decision = decide(weights, findings)
    threshold = weights.card.evidence_threshold if threshold is None else threshold
    if not decision.citations or decision.p_evidence < threshold:
        unknown = _unknown_names(context.graph, findings)
        note = f"No document mentions {preview(unknown)}." if unknown else None
        return Answer(question=request.question, p_evidence=decision.p_evidence, note=note)

    quotes = quotes_of(decision.citations)
    causes = trace_causes(context.graph, quotes) if asks_why(request.question) else []
    for link in causes:
        if not any(quote.overlaps(link.cause) for quote in quotes):
            quotes.append(Quote.of_fact(link.cause, link.confidence))
    proposal = decision.proposal
    return Answer(
        question=request.question,
        answer=proposal.text if proposal else None,
        # A table "in millions" has its percentages too.
        unit=proposal.unit if proposal and "%" not in proposal.text else None,
        has_evidence=True,
        p_evidence=decision.p_evidence,
        evidence=quotes,
        causes=causes,
        note=_CALCULATION_NOTE if proposal is None and findings.p_calculation > 0.5 else None,
    )


def _unknown_names(graph: Graph, findings: Findings) -> list[str]:
    """The question's names of which no document has a word."""
    # A name that another wording replaces, such as "CEO", is known under that wording.
    names = [name for name in findings.question.names if all(name in text for text in findings.wordings)]
    # The index takes "IT" and "WHO" for stop words, and so cannot tell.
    return [name for name in names if query_words(name) and not graph.match_keywords(name, 1)]


def _nothing_to_read(request: Request) -> Answer:
    note = f"No document has a date{request.limits.in_words()}." if request.limits else None
    return Answer(question=request.question, note=note)
