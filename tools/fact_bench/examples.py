"""The candidates that extraction finds in labelled sentences, each with whether it is true."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from ask_bench.labelled import holds_any
from chunk_kg.extract.listings import listed_sentences
from chunk_kg.extract.local import LocalExtractor
from chunk_kg.extract.names import Mention
from chunk_kg.extract.text import read_sentences
from chunk_kg.extract.typed.candidates import Candidate, find_candidates
from fact_bench.labels import AUTHOR, AUTHOR_NAME, Labelled, Triple

# A label of the first type makes one of the others between the same names neither true nor false.
_LEAVES_OPEN = {
    "ACQUIRED": ("HAS_SUBSIDIARY", "OWNS_STAKE", "INTEGRATED_SUBSIDIARY"),
    "INVESTED": ("OWNS_STAKE",),
    "OWNS_STAKE": ("INVESTED",),
    "HAS_SUBSIDIARY": ("OWNS_STAKE",),
    "DIVESTED": ("HAS_SUBSIDIARY", "OWNS_STAKE"),
    "SPUN_OFF": ("HAS_SUBSIDIARY",),
    "FOUNDED": ("HOLDS_ROLE", "ESTABLISHED_SUBSIDIARY"),
    "ESTABLISHED_SUBSIDIARY": ("FOUNDED", "HAS_SUBSIDIARY"),
    "INTEGRATED_SUBSIDIARY": ("HAS_SUBSIDIARY",),
}


class Example(NamedTuple):
    labelled: Labelled
    candidate: Candidate
    is_true: bool


def find_examples(extractor: LocalExtractor, sentences: Iterable[Labelled]) -> Iterator[Example]:
    for labelled in sentences:
        passage = labelled.passage
        for reading in extractor.reader.read(
            [*read_sentences(passage), *listed_sentences(passage)], [passage]
        ):
            for candidate in find_candidates(reading):
                is_named = all(mention.name for mention in (*candidate.subjects, *candidate.objects))
                if is_named and (is_true := _label(labelled, candidate)) is not None:
                    yield Example(labelled, candidate, is_true)


def is_marked(mention: Mention | None, mark: str | None) -> bool:
    if mention is None or mark is None:
        return mention is None and mark is None
    if mark == AUTHOR or mention.name == AUTHOR_NAME:
        return mark == AUTHOR and mention.name == AUTHOR_NAME
    return holds_any(mention.name or "", (mark,))


def _label(labelled: Labelled, candidate: Candidate) -> bool | None:
    """None where the labels do not say."""
    type_ = candidate.type
    pairs = list(product(candidate.subjects, candidate.objects or [None]))
    if labelled.types is not None and type_.name not in labelled.types:
        return None
    if labelled.only_pair:
        either_way = (labelled.only_pair, labelled.only_pair[::-1])
        pairs = [pair for pair in pairs if any(all(map(is_marked, pair, marks)) for marks in either_way)]

    def stated(triples: Iterable[Triple]) -> int:
        marks = [(subject, object_) for subject, name, object_ in triples if name == type_.name]
        marks += [(object_, subject) for subject, object_ in marks if type_.symmetric and object_]
        return sum(any(all(map(is_marked, pair, own)) for own in marks) for pair in pairs)

    if not pairs:
        return None
    if true := stated(_with_consequences(labelled.facts)):
        return True if 2 * true >= len(pairs) else None
    return None if stated(_left_open(labelled)) else False


def _with_consequences(facts: Iterable[Triple]) -> Iterator[Triple]:
    for subject, type_, object_ in facts:
        yield subject, type_, object_
        if type_ == "LAUNCHED_PRODUCT":
            yield subject, "MAKES", object_
        if type_ == "HIRED" and object_:
            yield object_, "HOLDS_ROLE", subject


def _left_open(labelled: Labelled) -> Iterator[Triple]:
    yield from _with_consequences(labelled.doubtful)
    for subject, type_, object_ in (*labelled.facts, *labelled.doubtful):
        yield subject, type_, None
        yield from ((subject, other, object_) for other in _LEAVES_OPEN.get(type_, ()))
        if object_ and type_ in ("CALLED_OFF", "DENIED_DEAL"):
            yield object_, type_, subject
        if object_ and labelled.only_pair and type_ in ("PARTNERED", "SUPPLIES"):
            for other in {"PARTNERED", "SUPPLIES"} - {type_}:
                yield from ((subject, other, object_), (object_, other, subject))
