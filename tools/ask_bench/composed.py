"""Multi-hop training questions composed from single-hop ones, since MuSiQue leaves few to train on.

A name in a question gives way to a description taken from another passage that mentions it. The wording is
clumsy, which matters little: the hop network sees how words and names overlap, and no text.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from ask_bench.corpora import Corpus, Gold, Question, read_corpus
from chunk_kg import Chunk, Graph
from chunk_kg.search.terms import WORD, term_of

_MOST_USES_OF_A_NAME = 6
_MOST_CHUNKS_WITH_A_NAME = 300
_EARLY_CHARACTERS = 400
_CHANCE_OF_ANOTHER_HOP = 0.4
# Real questions describe the link in their own words about as often as in the passage's.
_CHANCE_OF_THE_PASSAGES_WORDS = 0.6
_KINDS = ("place", "country", "city", "state", "region", "person", "group", "organization", "one")
_RELATIONS = ("located", "related", "from", "belongs", "part", "originated", "associated")


class _Bridge(NamedTuple):
    description: str
    chunk: Chunk


def single_hop_corpus(data: Path) -> Corpus:
    """MuSiQue's corpus with the passages of the single-hop sets, and all their questions for training."""
    musique, natural, squad = (read_corpus(data, name) for name in ("musique", "natural_questions", "squad"))
    documents = musique.documents | natural.documents
    questions = [question for question in natural.questions if question.gold and not question.is_held_out]

    names: dict[Gold, str] = {}
    for question in squad.questions:
        if question.gold and not question.is_held_out:
            (gold,) = question.gold
            name = names.setdefault(gold, f"s{len(names)}")
            documents[name] = f"# {gold.document}\n\n{gold.text}"
            questions.append(
                Question(question.text, question.answers, (Gold(name, gold.text),), "single", {})
            )

    questions += 2 * list(_musique_hops(musique))
    return Corpus("composed", documents, questions)


def lone_hops(data: Path, corpus: Corpus) -> list[Question]:
    """Single hops of multi-hop questions. They teach that a link alone makes no passage needed."""
    hops = [*_musique_hops(read_corpus(data, "musique")), *_2wiki_hops(read_corpus(data, "2wiki"))]
    return [hop for hop in hops if hop.gold[0].document in corpus.documents]


def _musique_hops(musique: Corpus) -> Iterator[Question]:
    for question in musique.questions:
        if question.is_held_out:
            continue
        hops = question.row["hops"]
        for hop, gold in zip(hops, question.gold, strict=True):
            text = hop["question"]
            for number, earlier in enumerate(hops, 1):
                text = text.replace(f"#{number}", earlier["answer"])
            subject, _, relation = text.partition(" >> ")
            text = f"What is the {relation} of {subject}?" if relation else text
            yield Question(text, (hop["answer"],), (gold,), "single", {})


def _2wiki_hops(corpus: Corpus) -> Iterator[Question]:
    for question in corpus.questions:
        if not question.is_held_out and question.kind == "compositional" and question.row["triples"]:
            subject, relation, answer = question.row["triples"][0]
            if answer in question.gold[0].text:
                yield Question(
                    f"Who is the {relation} of {subject}?", (answer,), question.gold[:1], "single", {}
                )


def compose(graph: Graph, singles: list[Question], seed: int) -> Iterator[Question]:
    """A question of two to four hops for each of `singles` that has a name to replace."""
    random, uses = Random(seed), Counter[str]()
    for single in random.sample(singles, len(singles)):
        chunk = graph.chunks(document=single.gold[0].document)[0]
        text, gold = single.text, list(single.gold)
        for name in _names_in(graph, chunk, text):
            if uses[name] < _MOST_USES_OF_A_NAME and (bridge := _describe(graph, name, gold, random)):
                uses[name] += 1
                break
        else:
            continue
        while bridge and len(gold) < 4:
            text = re.sub(re.escape(name), lambda _, new=bridge.description: new, text, count=1, flags=re.I)
            gold.insert(0, Gold(bridge.chunk.document, bridge.chunk.content))
            name = _title(bridge.chunk)
            bridge = (
                _describe(graph, name, gold, random) if random.random() < _CHANCE_OF_ANOTHER_HOP else None
            )
        yield Question(text, single.answers, tuple(gold), f"{len(gold)}hop", {})


def _title(chunk: Chunk) -> str:
    return chunk.header_path.partition(" (")[0]


def _names_in(graph: Graph, chunk: Chunk, question: str) -> list[str]:
    """The chunk's names that the question has, longest first."""
    mentions = graph.names.names_of([chunk.uuid])[chunk.uuid].mentions
    names = {chunk.content[m.start : m.end] for m in mentions if m.start > m.sentence_start} | {_title(chunk)}
    asked = [name for name in names if re.search(rf"\b{re.escape(name)}\b", question, re.I)]
    return sorted(asked, key=lambda name: (-len(name), name))


def _describe(graph: Graph, name: str, used: list[Gold], random: Random) -> _Bridge | None:
    key = graph.names.key_of(name)
    uuids = graph.names.chunks_mentioning([key], most=_MOST_CHUNKS_WITH_A_NAME)[key]
    for chunk in graph.chunks(random.sample(uuids, min(len(uuids), 5))):
        mentions = graph.names.names_of([chunk.uuid])[chunk.uuid].mentions
        mention = next(mention for mention in mentions if mention.key == key)
        is_used = any(chunk.document == gold.document for gold in used)
        if is_used or name.lower() in chunk.header_path.lower() or mention.start > _EARLY_CHARACTERS:
            continue
        before = WORD.findall(chunk.content, mention.sentence_start, mention.start)
        cues = [word for word in before if word.islower() and term_of(word)][-random.randint(1, 2) :]
        if not cues or random.random() > _CHANCE_OF_THE_PASSAGES_WORDS:
            cues = [random.choice(_RELATIONS)]
        return _Bridge(f"the {random.choice(_KINDS)} that {_title(chunk)} is {' '.join(cues)} in", chunk)
    return None
