"""Quotes and search results as text."""

from collections.abc import Iterator, Sequence
from textwrap import shorten

from chunk_kg.answer.evidence import EntityAnswer, Quote
from chunk_kg.records.results import Fact, Hit
from evigraph_common.cli import printable

_QUOTES_PER_EVENT = 3
_HIT_CHARACTERS = 320


def one_line(text: str) -> str:
    return " ".join(text.split())


def source_of(found: Quote | Hit) -> str:
    """The document, with the date that its name does not show, the page and the headings."""
    date = found.valid_at if str(found.valid_at) not in found.document else None
    parts = (found.document, date, found.page and f"page {found.page}", found.header_path)
    return one_line(", ".join(str(part) for part in parts if part))


def event_of(fact: Fact) -> str:
    """Such as "Velmar → acquired → Oskel"."""
    return " → ".join(filter(None, [fact.subject, fact.type.lower().replace("_", " "), fact.object]))


def with_lead(quote: Quote) -> str:
    return f"{quote.lead}\n{quote.quote}" if quote.lead else quote.quote


def render_hits(hits: Sequence[Hit]) -> str:
    blocks = (
        f"{rank}. {source_of(hit)}\n   {shorten(hit.content, _HIT_CHARACTERS, placeholder=' …')}"
        for rank, hit in enumerate(hits, 1)
    )
    return printable(
        "\n\n".join(blocks) or "Nothing found: the store has no documents, or none in this period."
    )


def evidence_lines(answers: Sequence[EntityAnswer], evidence: Sequence[Quote]) -> Iterator[str]:
    """Each event once, above its quotes. Other quotes keep their order. Numbers are places in `evidence`."""
    numbers = {(q.chunk, q.start, q.end): number for number, q in enumerate(evidence, 1)}
    events: dict[str, dict[int, None]] = {}
    for fact in (fact for entity in answers for path in entity.paths for fact in path):
        events.setdefault(event_of(fact), {})[numbers[fact.chunk, fact.start, fact.end]] = None

    def lines(number: int, indent: str) -> Iterator[str]:
        quote, label = evidence[number - 1], f"{indent}[{number}] "
        first, *rest = [*_quote_lines(quote), source_of(quote)]
        if quote.link and not indent:
            yield f"→ {one_line(quote.link)}"
        yield label + first
        yield from (" " * len(label) + line for line in rest)

    others = sorted(set(numbers.values()).difference(*events.values()))
    first_of_events = min((number for own in events.values() for number in own), default=0)
    for number in (number for number in others if number < first_of_events):
        yield from lines(number, "")
    for event, own in events.items():
        yield event
        for number in list(own)[:_QUOTES_PER_EVENT]:
            yield from lines(number, "  ")
        if len(own) > _QUOTES_PER_EVENT:
            yield f"  and {len(own) - _QUOTES_PER_EVENT:,} more, which --json and --out give"
    for number in (number for number in others if number > first_of_events):
        yield from lines(number, "")


def _quote_lines(quote: Quote) -> list[str]:
    """Its lead and then its words. The lines of a list or of code stay apart; those of a sentence do not."""
    lead = [one_line(line) for line in (quote.lead or "").splitlines()]
    is_block = "\n\n" in quote.quote or ":\n" in quote.quote or (lead and "\n" in quote.quote)
    lines = f'"{quote.quote}"'.splitlines() if is_block else [f'"{one_line(quote.quote)}"']
    return [*lead, *(line.rstrip() for line in lines if line.strip())]
