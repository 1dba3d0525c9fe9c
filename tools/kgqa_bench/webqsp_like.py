"""Generated data of WebQSP's size and shape, in GNN-RAG's layout."""

import json
from pathlib import Path

import numpy as np

ENTITIES = 1_441_420
RELATIONS = 6_102
QUESTIONS = {"train": 2_848, "dev": 250, "test": 1_639}
LARGEST_SUBGRAPH = 2_000

# These give WebQSP's means of 1,428 nodes and 4,275 triples, with about 290 relations a subgraph.
_SHARE_OF_FULL_SUBGRAPHS = 0.42
_TRIPLES_PER_NODE = 3
_RELATIONS_PER_NODE = 0.21

_WORDS = [
    "album",
    "area",
    "artist",
    "author",
    "award",
    "birth",
    "book",
    "capital",
    "character",
    "city",
    "coach",
    "company",
    "country",
    "currency",
    "date",
    "death",
    "degree",
    "director",
    "education",
    "event",
    "film",
    "founder",
    "game",
    "genre",
    "government",
    "group",
    "history",
    "language",
    "league",
    "location",
    "member",
    "music",
    "name",
    "office",
    "parent",
    "party",
    "people",
    "person",
    "place",
    "player",
    "position",
    "producer",
    "program",
    "region",
    "release",
    "religion",
    "role",
    "school",
    "season",
    "series",
    "sport",
    "state",
    "team",
    "title",
    "topic",
    "type",
    "venue",
    "work",
    "writer",
]
_OPENINGS = ("what is the", "who was the", "where is the", "which", "what", "when did the")


def write_dataset(
    folder: Path,
    *,
    entities: int = ENTITIES,
    relations: int = RELATIONS,
    questions: dict[str, int] = QUESTIONS,
    seed: int = 0,
) -> None:
    random = np.random.default_rng(seed)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "entities.txt").open("w") as stream:
        stream.writelines(f"{_mid(entity)}\n" for entity in range(entities))
    names: dict[str, None] = {}
    while len(names) < relations:
        names[".".join("_".join(random.choice(_WORDS, random.integers(1, most))) for most in (2, 4, 4))] = (
            None
        )
    (folder / "relations.txt").write_text("\n".join(names) + "\n")
    for split, count in questions.items():
        with (folder / f"{split}.json").open("w") as stream:
            for number in range(count):
                stream.write(
                    json.dumps({"id": f"{split}-{number}"} | _question(random, entities, relations)) + "\n"
                )


def _mid(entity: int) -> str:
    return f"m.0{entity * 2_654_435_761 % 2**32:x}"  # Distinct, and in no order.


def _skewed(random: np.random.Generator, limit: int, count: int) -> np.ndarray:
    """Low numbers are far more frequent, as hubs and common relations are."""
    return (limit * random.random(count) ** 3).astype(np.int64)


def _question(random: np.random.Generator, entities: int, relations: int) -> dict[str, object]:
    full = random.random() < _SHARE_OF_FULL_SUBGRAPHS
    size = LARGEST_SUBGRAPH if full else int(random.integers(30, LARGEST_SUBGRAPH))
    nodes = random.choice(entities, size, replace=False)
    count = size * _TRIPLES_PER_NODE
    own_relations = _skewed(random, relations, int(size * _RELATIONS_PER_NODE * 1.15) + 1)
    ends = np.stack([_skewed(random, size, count), np.arange(count) % size], axis=1)
    heads, tails = nodes[random.permuted(ends, axis=1)].T
    triples = np.stack([heads, own_relations[_skewed(random, len(own_relations), count)], tails], axis=1)
    answers = random.choice(nodes[1:], random.integers(1, 6), replace=False).tolist()
    return {
        "question": " ".join([random.choice(_OPENINGS), *random.choice(_WORDS, random.integers(3, 8))]),
        "entities": nodes[:1].tolist(),
        "answers": [{"kb_id": _mid(answer), "text": f"Answer {answer}"} for answer in answers],
        "subgraph": {
            "tuples": random.permutation(triples).tolist(),
            "entities": random.permutation(nodes).tolist(),
        },
    }
