"""The part of a chunk that the reader is given, and the way back from its words to a quote."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from chunk_kg.answer.questions.question import content_stems
from chunk_kg.answer.text.grid import Grid, is_figure, read_grid
from chunk_kg.records.extraction import HEADING_SEPARATOR
from chunk_kg.records.results import Chunk, Fact
from evigraph_common.text.sentences import split_sentences

ONE_CHUNK_CHARACTERS = 800
CHAIN_CHARACTERS = 1150

_HEADING_CHARACTERS = 140
_LEAD_CHARACTERS = 200
_SENTENCE_CHARACTERS = 1000
_SELF_REFERENCE = re.compile(r"\b(?:[Ww]e|[Tt]he Company|(?P<possessive>[Oo]ur))\b")
# A few words on a line of their own, such as a glossary's term, name what follows.
_TERM = re.compile(r"\w[\w./-]*(?: [\w./-]+){0,3}(?<!\.)")
_MARKUP = re.compile(r"\*\*|`|(?<=\])\([^()\s]*\)")


class Sentence(NamedTuple):
    """A sentence or a table's row at `start:end` of a chunk. `text` is how the reader sees it."""

    chunk: Chunk
    start: int
    end: int
    text: str
    lead: str = ""
    """What stands above a row or an item, and gives it its meaning."""

    @property
    def place(self) -> tuple[str, int]:
        return self.chunk.uuid, self.start

    @property
    def in_context(self) -> str:
        """The text after its headings and its lead."""
        return f"{self.chunk.header_path} {self.lead} {self.text}"

    def overlaps(self, fact: Fact) -> bool:
        return fact.chunk == self.chunk.uuid and fact.start < self.end and self.start < fact.end


@dataclass(frozen=True)
class Excerpt:
    """Sentences of one or several chunks as one text, each chunk's under its heading."""

    text: str
    sentences: tuple[Sentence, ...]
    ends: tuple[int, ...]
    """Where each sentence ends in `text`."""

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Excerpt":
        text, ends, previous = "", [], None
        for sentence in sentences:
            if sentence.chunk.uuid != previous:
                text += _opening(sentence)
            text += f"{sentence.text} "
            ends.append(len(text))
            previous = sentence.chunk.uuid
        return cls(text.rstrip(), tuple(sentences), tuple(ends))

    def is_unbroken(self, start: int, end: int) -> bool:
        """Whether a span stays within one sentence, or within one heading."""
        starts = (
            own_end - len(each.text) - 1 for each, own_end in zip(self.sentences, self.ends, strict=True)
        )
        return not any(start < border < end for border in (*starts, *self.ends))

    def sentence_at(self, offset: int) -> Sentence:
        """A heading counts as part of the first sentence below it."""
        return next(sentence for sentence, end in zip(self.sentences, self.ends, strict=True) if offset < end)


def read_sentences(chunk: Chunk, speaker: str | None = None) -> list[Sentence]:
    """A chunk's sentences, with `speaker` in place of "we". Of a table, the rows that hold words."""
    if grid := read_grid(chunk):
        return _wordy_rows(grid)
    sentences = []
    for start, end in split_sentences(chunk.content):
        text = " ".join(_MARKUP.sub("", chunk.content[start:end]).split())
        if _TERM.fullmatch(text) and chunk.content.startswith("\n", end) and chunk.kind != "code":
            text += ":"
        if speaker:
            text = _SELF_REFERENCE.sub(lambda word: speaker + ("'s" if word["possessive"] else ""), text)
        sentences.append(Sentence(chunk, start, end, text[:_SENTENCE_CHARACTERS], chunk.lead))
    return sentences


def choose_sentences(
    sentences: Sequence[Sentence], question: str, characters: int, links: Collection[str] = ()
) -> list[Sentence]:
    """As many as fit, in their own order: those that hold `links`, those nearest the question, the first."""
    worth = _worth(sentences, question, links)
    if worth:
        worth[0] += 1  # It says what the others are about.
    chosen: list[int] = []
    for at in sorted(range(len(sentences)), key=worth.__getitem__, reverse=True):
        if not chosen or len(sentences[at].text) <= characters:
            chosen.append(at)
            characters -= len(sentences[at].text)
    return [sentences[at] for at in sorted(chosen)]


def nearest_sentence(sentences: Sequence[Sentence], question: str, links: Collection[str] = ()) -> Sentence:
    worth = _worth(sentences, question, links)
    return sentences[worth.index(max(worth))]


def _worth(sentences: Sequence[Sentence], question: str, links: Collection[str]) -> list[float]:
    """A word of the question counts for more, the fewer sentences hold it."""
    stems = [content_stems(sentence.text) for sentence in sentences]
    asked = content_stems(question)
    holders = {word: sum(word in own for own in stems) for word in asked}
    worth = []
    for at, sentence in enumerate(sentences):
        shared = sum(1 / holders[word] for word in sorted(asked & stems[at]))
        worth.append(shared + 2 * any(link in sentence.text for link in links) - at / 100)
    return worth


def _opening(sentence: Sentence) -> str:
    heading = sentence.chunk.header_path.replace(HEADING_SEPARATOR, ", ")[-_HEADING_CHARACTERS:]
    lead = " ".join(sentence.lead.partition("|")[0].split())[-_LEAD_CHARACTERS:]
    return (f"{heading}: " if heading else "") + (f"{lead} " if lead else "")


def _wordy_rows(grid: Grid) -> list[Sentence]:
    sentences = []
    for row in grid.rows:
        if any(any(map(str.isalpha, cell)) and not is_figure(cell) for cell in row.cells[1:]):
            text = grid.in_words(row)[:_SENTENCE_CHARACTERS]
            sentences.append(Sentence(grid.chunk, row.start, row.end, text, grid.lead(row)))
    return sentences
