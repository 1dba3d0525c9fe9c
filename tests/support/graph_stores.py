"""Graphs for tests: a group of its own in each store, filled by an extractor and an encoder with no model."""

import json
import re
import secrets
import tempfile
import zlib
from pathlib import Path

import numpy as np

from chunk_kg import ingest
from chunk_kg.records.extraction import STATEMENT, CausalLink, ExtractedFact, Extraction
from chunk_kg.store.schema import GROUP, LABELS, ROUTES

_VERBS = {
    "sued": "SUED",
    "acquired": "ACQUIRED",
    "invested in": "INVESTED",
    "hired": "HIRED",
    "partnered with": "PARTNERED",
    "filed for bankruptcy": "FILED_BANKRUPTCY",
}
_LINKS = {" because ": "CAUSED", " partly because ": "CONTRIBUTED_TO", " was prevented by ": "PREVENTED"}
_SENTENCE = re.compile(r"\S.*?(?:(?<!Inc)(?<!Corp)\.(?=\s|$)|$)", re.MULTILINE)
_CLAUSE = re.compile(
    rf"(?P<subject>.+?) (?P<verb>{'|'.join(_VERBS)})(?: (?P<object>.+?))?"
    r"(?: for (?P<amount>\$.+?))?(?<!Inc)\.?$"
)
_TOPICS = ("Inflation", "Tariffs", "Wages")


class RuleExtractor:
    """Reads "A sued B for $1.", "X because Y." and topic words. A name in lower case is a `fruit`."""

    def __init__(self, fingerprint="rules"):
        self.fingerprint = fingerprint
        self.calls = 0

    def extract(self, passages):
        self.calls += 1
        return [self._read(passage.content) for passage in passages]

    def _read(self, text):
        facts, links = [], []
        for sentence in _SENTENCE.finditer(text):
            start, end = sentence.span()
            if cue := re.search("|".join(_LINKS), sentence[0]):
                links.append(
                    CausalLink(cause=len(facts) + 1, effect=len(facts), kind=_LINKS[cue[0]], confidence=0.8)
                )
                facts += [_fact(text, start, start + cue.start()), _fact(text, start + cue.end(), end)]
            elif _CLAUSE.match(sentence[0]):
                facts.append(_fact(text, start, end))
        topics = [topic for topic in _TOPICS if topic.lower() in text.lower()]
        return Extraction(facts=facts, links=links, topics=topics)


def _fact(text, start, end):
    place = {"quote": text[start:end], "start": start, "end": end, "confidence": 0.9}
    if not (clause := _CLAUSE.match(text[start:end])):
        return ExtractedFact(type=STATEMENT, subject=None, **place)
    names = {role: clause[role] for role in ("subject", "object") if clause[role]}
    kinds = {f"{role}_kind": "fruit" if name.islower() else "organization" for role, name in names.items()}
    return ExtractedFact(type=_VERBS[clause["verb"]], amount=clause["amount"], **names, **kinds, **place)


class WordEncoder:
    """Hashed bags of words."""

    def __init__(self, name="words", dimension=64):
        self.name = name
        self.dimension = dimension

    def encode(self, texts):
        rows = np.full((len(texts), self.dimension), 1e-3, dtype=np.float32)
        for row, text in zip(rows, texts, strict=True):
            for word in re.findall(r"\w+", text.lower()):
                row[zlib.crc32(word.encode()) % self.dimension] += 1
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def ingest_files(graph, paths, **options):
    return ingest(graph, paths, **{"extractor": RuleExtractor(), "encoder": WordEncoder()} | options)


def add_texts(graph, texts, dates=None, form="markdown", **options):
    """Ingest texts by name. Pass `encoder=None` or `extractor=None` for the real ones."""
    lines = (
        {"doc_id": name, form: text, "document_date": (dates or {}).get(name)} for name, text in texts.items()
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "texts.jsonl")
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        report = ingest_files(graph, path, **options)
    assert not report.failures
    return report


def contents(graph):
    """Every node and edge, with all properties, in a form that compares across stores."""
    store = graph.store

    def read():
        nodes = {
            label.name: sorted(
                store.nodes(label, fields=["uuid", *label.properties]), key=lambda node: node["uuid"]
            )
            for label in LABELS
            if label != GROUP
        }
        return nodes | {route.name: sorted(store.edges(route), key=repr) for route in ROUTES}

    return store.read(read)


def new_group():
    return f"test-{secrets.token_hex(6)}"


def flags(graph):
    """The CLI options that name this graph."""
    return ["--store", graph.store.location, "--group", graph.group]


NEWS = {
    "courts": "# Courts\n\n## Suits\n\nApple Inc. sued Intel for $2 million. Google sued Oracle.\n\n"
    "Wages and inflation were not discussed.",
    "deals": "# Deals\n\nApple acquired Beats because Beats hired Ann Lowe.\n\n"
    "Intel acquired Altera was prevented by a veto.",
    "undated": "Altera filed for bankruptcy partly because tariffs rose.",
}
NEWS_DATES = {"courts": "2024-03-01", "deals": "2025-01-20"}


def add_news(graph):
    """Three documents with every kind of node and edge."""
    return add_texts(graph, NEWS, NEWS_DATES)


def triples(facts):
    return [(fact.subject, fact.type, fact.object) for fact in facts]


def entity_sets(graph):
    return {entity.name: set(entity.aliases) for entity in graph.entities()}


def cypher(server, query, **parameters):
    """Run a query as a user's own program would, and return its records as dicts."""
    import neo4j

    with neo4j.GraphDatabase.driver(server.address, auth=server.login, telemetry_disabled=True) as driver:
        return [record.data() for record in driver.execute_query(query, parameters).records]
