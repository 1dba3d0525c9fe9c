"""Sentences with the facts that they state, from `tools/fact_labels` and from FIRE's and CORE's own labels.

The public sets are not in this repository, so a label keeps only fingerprints of a sentence and of its names.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from ask_bench.labelled import fingerprint
from chunk_kg.extract.text import read_sentences
from chunk_kg.records.extraction import Passage
from evigraph_common.files import read_json, read_jsonl
from evigraph_common.schemas import read_toml

Row = dict[str, Any]
Triple = tuple[str, str, str | None]
"""Each name is `AUTHOR`, or the fingerprint of some of its words."""

LABELS = Path(__file__).parents[1] / "fact_labels"
AUTHOR = "author"
AUTHOR_NAME = "Wexcombe Holdings Inc."

# Each relation's type here, and whether the set's head is the subject.
FIRE_TYPES = {
    "ActionBuy": ("ACQUIRED", True),
    "Employeeof": ("HOLDS_ROLE", True),
    "Subsidiaryof": ("HAS_SUBSIDIARY", False),
    "Locatedin": ("BASED_IN", True),
    "Productof": ("MAKES", False),
}
CORE_TYPES = {
    "acquired_by": ("ACQUIRED", False),
    "collaboration": ("PARTNERED", True),
    "subsidiary_of": ("HAS_SUBSIDIARY", False),
    "shareholder_of": ("OWNS_STAKE", True),
    "product_or_service_of": ("MAKES", False),
    "brand_of": ("MAKES", False),
    "client_of": ("SUPPLIES", False),
    "competitor_of": ("COMPETES_WITH", True),
}

_MOST_CORE_WORDS = 36
_NO_NAMES = ("it", "the", "they", "its", "their", "this")
_HELD_OUT_ONE_IN = 6


@dataclass(frozen=True)
class Labelled:
    """Any other fact of `types` is false, if it joins the two names of `only_pair` where that is given."""

    source: str
    passage: Passage
    facts: tuple[Triple, ...]
    doubtful: tuple[Triple, ...] = ()
    types: frozenset[str] | None = None
    only_pair: tuple[str, str] | None = None

    @property
    def is_held_out(self) -> bool:
        """Kept from the verifier, to calibrate it."""
        return self.source != "written" and zlib.crc32(self.passage.content.encode()) % _HELD_OUT_ONE_IN == 0


def read_rows(path: Path) -> list[Row]:
    return [row for _, row in read_jsonl(path)]


def is_name(text: str) -> bool:
    return text != text.lower() and text.lower().split()[0] not in _NO_NAMES


def read_labelled(data: Path) -> list[Labelled]:
    """All training sentences. Where a set's labels and ours meet, ours stand."""
    own = [*_model_labelled(data), *_written()]
    taken = {each.passage.content for each in own}
    theirs = (*_fire(data), *_core(data))
    return own + [each for each in theirs if not any(s.text in taken for s in read_sentences(each.passage))]


def _triples(rows: list[list[str]]) -> tuple[Triple, ...]:
    return tuple((subject, type_, object_) for subject, type_, object_ in rows)


def _model_labelled(data: Path) -> Iterator[Labelled]:
    documents = read_json(data / "redocred" / "dev_revised.json.gz")
    files = {
        "fire": "fire/train_early",
        "tatqa": "tatqa_text/dev_passages",
        "core": "core/train",
        "tweets": "news_topics/train",
    }
    texts = {
        name: [row["text"] for row in read_rows(data / f"{file}.jsonl.gz")] for name, file in files.items()
    }
    texts["redocred"] = [" ".join(words) for document in documents for words in document["sents"]]
    passages = read_rows(data.parent / "ask" / "hotpotqa" / "passages.jsonl.gz")
    texts["hotpotqa"] = [row.get("text") or " ".join(map(str.strip, row["sentences"])) for row in passages]
    sentences = {
        (name, fingerprint(sentence.text)): sentence.text
        for name, own in texts.items()
        for text in own
        for sentence in read_sentences(Passage(content=text))
    }
    for row in read_rows(LABELS / "sentences.jsonl"):
        heading = AUTHOR_NAME if row["set"] in ("fire", "tatqa", "core") else ""
        passage = Passage(content=sentences[row["set"], row["sentence"]], header_path=heading)
        yield Labelled(row["set"], passage, _triples(row["facts"]), _triples(row.get("doubtful", [])))


def _written() -> Iterator[Labelled]:
    """Sentences about made-up parties, whose names are drawn anew for each."""
    pools = read_toml(LABELS / "made_up_names.toml")
    for row in read_rows(LABELS / "written.jsonl"):
        random, names = Random(row["text"]), {}
        for slots, pool in pools.items():
            firsts = random.sample(pool["first"], len(slots))
            names |= {
                s: f"{first} {random.choice(pool['last'])}".strip()
                for s, first in zip(slots, firsts, strict=True)
            }
        passage = Passage(
            content=row["text"].format_map(names), header_path=AUTHOR_NAME * ("in_a_filing" in row)
        )
        facts, doubtful = (
            tuple((_mark(s, names) or "", type_, _mark(o, names)) for s, type_, o in row.get(key, ()))
            for key in ("facts", "doubtful")
        )
        yield Labelled("written", passage, facts, doubtful)


def _mark(name: str | None, names: dict[str, str]) -> str | None:
    return name if name in (None, AUTHOR) else _mark_of(str(name).format_map(names))


def _mark_of(name: str) -> str:
    """Of its first two words, since labels differ on where a name ends."""
    words = [
        word
        for word in name.split(" (")[0].split(" ,")[0].split()
        if word not in ("The", "Mr.", "Ms.", "Dr.")
    ]
    return fingerprint(" ".join(words[:2]).removesuffix(" 's"))


def fire_triples(row: Row) -> list[tuple[Row, str, Row]]:
    """The subject's entity, the type and the object's entity."""
    triples = []
    for relation in row["relations"]:
        if relation["type"] in FIRE_TYPES:
            type_, forwards = FIRE_TYPES[relation["type"]]
            ends = [row["entities"][relation[end]] for end in ("head", "tail")]
            subject, object_ = ends if forwards else ends[::-1]
            takes_object = type_ != "ACQUIRED" or object_["type"] == "Company"
            if takes_object and subject["type"] == ("Person" if type_ == "HOLDS_ROLE" else "Company"):
                triples.append((subject, type_, object_))
    return triples


def _fire(data: Path) -> Iterator[Labelled]:
    types = frozenset(type_ for type_, _ in FIRE_TYPES.values())
    for row in read_rows(data / "fire" / "train_early.jsonl.gz"):
        named = [(s["text"], t, o["text"]) for s, t, o in fire_triples(row) if is_name(o["text"])]
        # FIRE takes a contract in a list of exhibits for employment.
        if named and "Exhibit" not in row["text"]:
            facts = tuple((_mark_of(subject), type_, _mark_of(object_)) for subject, type_, object_ in named)
            yield Labelled("fire's own", Passage(content=row["text"]), facts, types=types)


def _core(data: Path) -> Iterator[Labelled]:
    types = frozenset(type_ for type_, _ in CORE_TYPES.values())
    for row in read_rows(data / "core" / "train.jsonl.gz"):
        passage, ends = Passage(content=row["text"]), (row["head"]["text"], row["tail"]["text"])
        is_short = len(row["text"].split()) <= _MOST_CORE_WORDS and len(read_sentences(passage)) == 1
        if is_short and all(map(is_name, ends)) and row["relation"] not in ("merged_with", "regulated_by"):
            head, tail = map(_mark_of, ends)
            facts: tuple[Triple, ...] = ()
            if row["relation"] in CORE_TYPES:
                type_, forwards = CORE_TYPES[row["relation"]]
                facts = ((head, type_, tail) if forwards else (tail, type_, head),)
            yield Labelled("core's own", passage, facts, types=types, only_pair=(head, tail))
