"""The ways to answer a question. Each returns None for a question that it leaves to the next."""

from collections.abc import Callable

from chunk_kg.answer.context import AnswerContext, Question
from chunk_kg.answer.evidence import Quote
from chunk_kg.answer.facts.reasoning import MissingFact
from chunk_kg.answer.records import Answer
from chunk_kg.answer.text.quoting import Excerpt, asks_why, pick_quotes, trace_causes, unread_sentences
from evigraph_common.errors import preview

Strategy = Callable[[AnswerContext, Question], Answer | None]


def from_facts(context: AnswerContext, question: Question) -> Answer | None:
    """Follow the graph's facts, for a question that the reasoner understands."""
    if asks_why(question.text):
        return None
    found = context.reasoner.find(question.undated, question.names, question.limits, question.named_period)
    if found is None:
        return None
    p, quotes = found.p, {(f.chunk, f.start, f.end): Quote.of_fact(f, f.confidence) for f in found.facts}
    evidence = list(quotes.values())
    if found.missing_fact is not None:
        p, evidence = _quote_missing_fact(context, question, found.missing_fact)
    return Answer(
        question=question.text,
        has_evidence=bool(evidence),
        p_evidence=p,
        answers=found.answers,
        evidence=evidence,
        note=found.note,
    )


def from_text(context: AnswerContext, question: Question) -> Answer:
    """Quote the sentences that the evidence model picks, and for a "why" the causes behind them."""
    graph, config = context.graph, context.config
    retrieved = context.retrieve(question.text, question.names, question.limits, config.passages)
    if not retrieved:
        return Answer(question=question.text, note=f"No document has a date{question.limits.in_words()}.")
    excerpts = [Excerpt.whole(chunk) for chunk, _ in retrieved]
    p, quotes = pick_quotes(context.evidence_model, question.text, excerpts, config.threshold)
    causes = trace_causes(graph, quotes) if quotes and asks_why(question.text) else []
    for link in causes:
        if not any(quote.overlaps(link.cause) for quote in quotes):
            quotes.append(Quote.of_fact(link.cause, link.confidence))
    unknown = [n.text for n in question.names if not n.entities and not graph.match_keywords(n.text, 1)]
    return Answer(
        question=question.text,
        has_evidence=bool(quotes),
        p_evidence=p,
        evidence=quotes,
        causes=causes,
        note=f"No document mentions {preview(unknown)}." if unknown else None,
    )


STRATEGIES: tuple[Strategy, ...] = (from_facts, from_text)


def _quote_missing_fact(
    context: AnswerContext, question: Question, missing: MissingFact
) -> tuple[float, list[Quote]]:
    """Look for the fact in the sentences that extraction passed over."""
    config = context.config
    retrieved = context.retrieve(question.text, question.names, question.limits, config.passages)
    sentences = []
    for excerpt in unread_sentences(context.graph, [chunk for chunk, _ in retrieved], missing):
        day = excerpt.chunk.valid_at
        if day is None or question.named_period.admits(day, excerpt.passage.text):
            sentences.append(excerpt)
    return pick_quotes(context.evidence_model, question.text, sentences[: config.passages], config.threshold)
