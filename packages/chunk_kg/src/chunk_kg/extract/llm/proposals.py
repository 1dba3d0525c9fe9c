"""What an LLM may propose, and how a proposal is found in the passage's own words."""

import re

from pydantic import BaseModel

from chunk_kg.extract.findings import Span, overlap
from chunk_kg.records.extraction import CausalKind
from evigraph_common.text.sentences import split_sentences

_BLANK_LINE = re.compile(r"\n\s*\n")


class ProposedFact(BaseModel):
    type: str
    subject: str | None = None
    object: str | None = None
    amount: str | float | None = None
    quote: str


class ProposedCause(BaseModel):
    cause: str
    effect: str
    kind: CausalKind = "CAUSED"


class Proposals(BaseModel):
    facts: list[ProposedFact]
    causes: list[ProposedCause] = []


def locate(words: str | None, text: str) -> Span | None:
    """Where `words` stand within one paragraph of `text`, in any case, spacing and form of quotation mark."""
    if not words or not words.strip() or len(words) > 2 * len(text):
        return None
    pattern = r"\s+".join(map(re.escape, words.split()))
    pattern = re.sub("['’]", "['’]", re.sub('["“”]', '["“”]', pattern))
    matches = re.finditer(rf"(?<![^\W_]){pattern}(?![^\W_])", text, re.IGNORECASE)
    return next((match.span() for match in matches if not _BLANK_LINE.search(match[0])), None)


def copied(words: str | None, text: str) -> str | None:
    """`words` as `text` spells them."""
    span = locate(words, text)
    return " ".join(text[slice(*span)].split()) if span else None


def sentences_around(text: str, span: Span) -> str:
    """Whole sentences, or "sued Intel" could be quoted from "never sued Intel"."""
    return " ".join(text[slice(*other)] for other in split_sentences(text) if overlap(span, other))
