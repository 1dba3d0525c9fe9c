"""Answers and search results as text."""

from collections.abc import Iterator, Sequence
from textwrap import shorten

from chunk_kg.answer.records import Answer, Quote
from chunk_kg.records.results import Hit
from evigraph_common.cli import printable

_QUOTES_PER_EVENT = 3
_CLOSE_P = 0.15
_HIT_CHARACTERS = 320


def _one_line(text: str) -> str:
    return " ".join(text.split())


def source_of(found: Quote | Hit) -> str:
    """The document, with the date that its name does not show, the page and the headings."""
    date = found.valid_at if str(found.valid_at) not in found.document else None
    parts = (found.document, date, found.page and f"page {found.page}", found.header_path)
    return _one_line(", ".join(str(part) for part in parts if part))


def render_hits(hits: Sequence[Hit]) -> str:
    blocks = (
        f"{rank}. {source_of(hit)}\n   {shorten(hit.content, _HIT_CHARACTERS, placeholder=' …')}"
        for rank, hit in enumerate(hits, 1)
    )
    return printable(
        "\n\n".join(blocks) or "Nothing found: the store has no documents, or none in this period."
    )


def render_answer(answer: Answer) -> str:
    if not answer.has_evidence:
        close = f"Some sentences come close (p {answer.p_evidence:.2f}); a lower --threshold shows them."
        parts = ["The documents do not say.", answer.note, close if answer.p_evidence >= _CLOSE_P else None]
        return printable(" ".join(filter(None, parts)))
    names = "; ".join(entity.name for entity in answer.answers)
    causes = dict.fromkeys(f"Cause: {_one_line(link.cause.quote)}" for link in answer.causes)
    blocks = [
        names and f"{'Answer' if len(answer.answers) == 1 else 'Answers'}: {names}",
        answer.summary,
        "\n".join(causes),
        "\n".join(_evidence_lines(answer)),
        answer.note,
    ]
    return printable("\n\n".join(filter(None, blocks)))


def _evidence_lines(answer: Answer) -> Iterator[str]:
    """Each event once, above its quotes; then the quotes of no event. Numbers are places in `evidence`."""
    numbers = {(q.chunk, q.start, q.end): number for number, q in enumerate(answer.evidence, 1)}
    events: dict[str, dict[int, None]] = {}
    for fact in (fact for entity in answer.answers for path in entity.paths for fact in path):
        event = " → ".join(filter(None, [fact.subject, fact.type.lower().replace("_", " "), fact.object]))
        events.setdefault(event, {})[numbers[fact.chunk, fact.start, fact.end]] = None

    def lines(number: int, indent: str) -> Iterator[str]:
        quote, label = answer.evidence[number - 1], f"{indent}[{number}] "
        yield f'{label}"{_one_line(quote.quote)}"'
        yield " " * len(label) + source_of(quote)

    for event, own in events.items():
        yield event
        for number in list(own)[:_QUOTES_PER_EVENT]:
            yield from lines(number, "  ")
        if len(own) > _QUOTES_PER_EVENT:
            yield f"  and {len(own) - _QUOTES_PER_EVENT:,} more, which --json and --out give"
    for number in sorted(set(numbers.values()).difference(*events.values())):
        yield from lines(number, "")
