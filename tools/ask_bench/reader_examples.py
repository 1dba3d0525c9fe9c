"""What the reader learns from: excerpts as `ask` cuts them, each with its answer or with none."""

import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from rapidfuzz import fuzz
from sklearn.feature_extraction.text import TfidfVectorizer

from ask_bench import corpora
from ask_bench.labelled import QUESTIONS, document_markdown, holds_any, read_labelled
from chunk_kg import Chunk
from chunk_kg.answer.questions.comparisons import find_comparison
from chunk_kg.answer.questions.descriptions import find_description
from chunk_kg.answer.questions.question import Question
from chunk_kg.answer.text.excerpts import (
    CHAIN_CHARACTERS,
    ONE_CHUNK_CHARACTERS,
    Excerpt,
    choose_sentences,
    read_sentences,
)
from chunk_kg.intake.chunking import chunk_document
from chunk_kg.records.period import YEAR
from evigraph_common.documents import parse_markdown

_SQUAD_QUESTIONS = 450
_LONGEST_ANSWER = 120
_QUALIFIER = re.compile(r" \([^()]*\)$")


class Example(NamedTuple):
    question: str
    text: str
    span: tuple[int, int] | None


def is_for_the_reader(question: str) -> bool:
    """Half of the questions. A quarter is for the gate, which must see the reader on new ones."""
    return zlib.crc32(question.encode()) % 4 >= 2


def reader_examples(data: Path, seed: int) -> dict[str, list[Example]]:
    random = Random(seed)
    sources = {}
    for name in ("2wiki", "musique", "hotpotqa", "hotpotqa_untitled"):
        sources[name] = _multi_hop(corpora.read_corpus(data, name), random)
    for name in ("natural_questions", "squad", "tatqa"):
        sources[name] = _single_hop(corpora.read_corpus(data, name), random)
    sources["model-labelled"] = _model_labelled(data, random)
    return {name: [example for example in examples if example] for name, examples in sources.items()}


def markdown_chunks(name: str, markdown: str) -> list[Chunk]:
    document = parse_markdown(markdown)
    chunks = []
    for order, record in enumerate(chunk_document(document)):
        content = document.text[record.start : record.end]
        fields = record.model_dump(include=set(Chunk.model_fields))
        chunks.append(
            Chunk(
                uuid=f"{name}:{order}", document=name, content=content, order=order, valid_at=None, **fields
            )
        )
    return chunks


def _title(chunk: Chunk) -> str:
    return _QUALIFIER.sub("", chunk.header_path)


def _example(question: str, chunks: Sequence[Chunk], answers: Sequence[str] = ()) -> Example | None:
    """None if the excerpt lost the answer. Where it stands twice, the place nearest the question counts."""
    characters = ONE_CHUNK_CHARACTERS if len(chunks) < 2 else CHAIN_CHARACTERS // len(chunks)
    sentences = []
    for chunk in chunks:
        links = [_title(other) for other in chunks if other is not chunk and other.header_path]
        sentences += choose_sentences(read_sentences(chunk), question, characters, links)
    if not sentences:
        return None
    excerpt = Excerpt.of(sentences)
    if not answers:
        return Example(question, excerpt.text, None)
    for answer in answers:
        places = list(re.finditer(rf"(?<!\w){re.escape(answer.strip())}\w{{0,3}}(?!\w)", excerpt.text, re.I))
        places = [place for place in places if not excerpt.text.startswith(":", place.end())] or places
        if places and 0 < len(answer) <= _LONGEST_ANSWER:
            holders = [excerpt.sentence_at(place.start()) for place in places]
            (best,) = choose_sentences(holders, question, 0)
            return Example(question, excerpt.text, places[holders.index(best)].span())
    return None


def _multi_hop(corpus: corpora.Corpus, random: Random) -> Iterator[Example | None]:
    def passage(pid: str) -> Chunk:
        return markdown_chunks(pid, corpus.documents[pid])[0]

    for question in corpus.questions:
        if not is_for_the_reader(question.text):
            continue
        gold = [passage(each.document) for each in question.gold]
        others = [pid for pid in question.row["context"] if pid not in {chunk.document for chunk in gold}]
        distractors = [passage(pid) for pid in random.sample(others, min(2, len(others)))]
        if corpus.name == "2wiki":
            yield from _steps_of_triples(question, gold, distractors, random)
        if corpus.name == "musique":
            yield from _steps_of_hops(question, gold, distractors)
        if question.answers[0] in ("yes", "no") or (corpus.name == "2wiki" and "comparison" in question.kind):
            continue
        gold.sort(key=lambda chunk: question.answers[0] in chunk.content)
        yield _example(question.text, gold if random.random() < 0.75 else gold[::-1], question.answers)
        # The first hop alone, or with a wrong second one, must not pass for an answer.
        misleading = [
            c for c in [gold[0], *distractors] if question.answers[0].lower() not in c.content.lower()
        ]
        if (
            misleading
            and question.kind != "comparison"
            and (random.random() < 0.4 or "hotpot" not in corpus.name)
        ):
            yield _example(question.text, random.choice([misleading[:1], misleading[:2], misleading[-1:]]))


def _steps_of_triples(
    question: corpora.Question, gold: list[Chunk], distractors: list[Chunk], random: Random
) -> Iterator[Example | None]:
    """The single steps that `ask` would take, with the set's triples as their answers."""
    triples = question.row["triples"] or []
    parsed = Question.parse(question.text, _title_spans(question.text, gold))
    comparison = find_comparison(parsed)
    if not triples or (comparison and comparison.scale == "lifetime"):
        return
    for step in comparison.questions if comparison else [parsed]:
        while step.names:
            name = step.names[-1]
            chunk = max(gold, key=lambda chunk: _likeness(name, chunk.header_path))
            head, _, tail = max(triples, key=lambda triple: _likeness(name, triple[0]))
            description = find_description(step) if len(triples) > (2 if comparison else 1) else None
            is_bridge = description and any(
                _likeness(tail, each[0]) > 70 for each in triples if each[0] != head
            )
            asked = description.question if is_bridge else step
            if asked is not parsed:
                yield _example(asked.text, [chunk], [tail, _QUALIFIER.sub("", tail)])
            if asked is not parsed and distractors and random.random() < 0.15:
                yield _example(asked.text, distractors[:1])
            if not is_bridge:
                break
            step, triples = description.resolved(tail), [t for t in triples if t[0] != head] + [triples[0]]


def _steps_of_hops(
    question: corpora.Question, gold: list[Chunk], distractors: list[Chunk]
) -> Iterator[Example | None]:
    hops = question.row["hops"]
    for hop, chunk in zip(hops, gold, strict=False):
        text = re.sub(r"#(\d)", lambda number: hops[int(number[1]) - 1]["answer"], hop["question"])
        subject, _, relation = text.partition(" >> ")
        text = f"Who or what is the {relation} of {subject}?" if relation else text
        yield _example(text, [chunk], [hop["answer"]])


def _likeness(name: str, title: str) -> float:
    return fuzz.token_set_ratio(name.lower(), title.lower()) + fuzz.ratio(name.lower(), title.lower()) / 10


def _title_spans(text: str, chunks: Sequence[Chunk]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for chunk in chunks:
        found = re.search(f"{re.escape(chunk.header_path)}|{re.escape(_title(chunk))}", text, re.IGNORECASE)
        if found and all(found.end() <= start or end <= found.start() for start, end in spans):
            spans.append(found.span())
    return sorted(spans)


class _Rivals:
    """The chunks that look most like an answer to a question."""

    def __init__(self, chunks: list[Chunk]) -> None:
        self._chunks = chunks
        self._words = TfidfVectorizer(sublinear_tf=True)
        self._matrix = self._words.fit_transform(f"{c.header_path} {c.content}" for c in chunks)

    def nearest(self, question: str, answers: Sequence[str], gold: Sequence[Chunk]) -> list[Chunk]:
        scores = (self._matrix @ self._words.transform([question]).T).toarray().ravel()
        for at in (-scores).argsort()[:5]:
            chunk = self._chunks[at]
            if chunk not in gold and not any(a.lower() in chunk.content.lower() for a in answers):
                return [chunk]
        return []


def _single_hop(corpus: corpora.Corpus, random: Random) -> Iterator[Example | None]:
    chunks = {name: markdown_chunks(name, markdown) for name, markdown in corpus.documents.items()}
    rivals = _Rivals([chunk for own in chunks.values() for chunk in own])
    questions = [question for question in corpus.questions if is_for_the_reader(question.text)]
    if corpus.name == "squad":
        questions = random.sample(questions, _SQUAD_QUESTIONS)
    for question in questions:
        gold = [chunk for each in question.gold for chunk in chunks[each.document] if each.is_in(chunk)]
        if question.kind in ("single", "text span"):
            yield from _with_another_year(_example(question.text, gold[:1], question.answers), random)
        is_unanswered = question.kind in ("impossible", "left out")
        if is_unanswered or (corpus.name == "natural_questions" and random.random() < 0.25):
            answers = question.row["answers"] if question.kind == "left out" else question.answers
            yield _example(question.text, rivals.nearest(question.text, answers, gold))


def _model_labelled(data: Path, random: Random) -> Iterator[Example | None]:
    questions = read_labelled(QUESTIONS / "training.jsonl")
    for document in dict.fromkeys(question.document for question in questions):
        chunks = markdown_chunks(document, document_markdown(data, document))
        rivals = _Rivals(chunks)
        for question in questions:
            if question.document != document or not is_for_the_reader(question.text):
                continue
            gold = [chunk for chunk in chunks if holds_any(chunk.content, question.evidence)]
            near = [chunk for chunk in chunks if holds_any(chunk.content, question.near)]
            rival = rivals.nearest(question.text, question.answers, gold)
            if question.kind == "prose":
                yield from _with_another_year(_example(question.text, gold[:1], question.answers), random)
            if question.kind in ("unanswerable", "calculation") or (gold and random.random() < 0.35):
                yield _example(question.text, near[:1] or rival)


def _with_another_year(example: Example | None, random: Random) -> Iterator[Example | None]:
    """The example, and a twin without an answer if its year can be swapped for one that the text lacks."""
    yield example
    if example and (year := re.search(rf"\b{YEAR}\b", example.question)) and year[0] in example.text:
        other = str(int(year[0]) + random.choice([-4, -3, -2, -1, 1, 2, 3]))
        if other not in example.text and random.random() < 0.6:
            yield Example(example.question.replace(year[0], other), example.text, None)
