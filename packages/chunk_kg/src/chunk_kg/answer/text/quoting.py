"""From the sentences that the gate cites to the quotes that users see."""

from collections.abc import Sequence

from chunk_kg.answer.evidence import Quote
from chunk_kg.answer.text.gate import Citation

# A longer list or listing is quoted only where it answers.
_MOST_CHARACTERS_WHOLE = 1500


def quotes_of(citations: Sequence[Citation]) -> list[Quote]:
    """A list or a block of code comes whole, with the words that lead into it."""
    quotes: dict[tuple[str, int], Quote] = {}
    for sentence, p, hop, link in citations:
        chunk, start, end = sentence.chunk, sentence.start, sentence.end
        is_short = len(chunk.content) <= _MOST_CHARACTERS_WHOLE
        if is_short and chunk.kind in ("list", "code"):
            start, end = 0, len(chunk.content)
        elif is_short and sentence.text.endswith(":"):
            end = len(chunk.content)
        quote = Quote.of_span(chunk, start, end, p)
        details = {"hop": hop, "link": link, "lead": sentence.lead or None}
        quotes.setdefault((chunk.uuid, start), quote.model_copy(update=details))
    return list(quotes.values())
