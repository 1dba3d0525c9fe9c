"""Score extraction with a user's own ontology on Re-DocRED's articles, perhaps beside a release.

uv run tools/eval_ontology.py DATA/chunk_kg [--baseline CHECKOUT]
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from evigraph_common.cli import PATH, print_table
from evigraph_common.files import read_json
from evigraph_common.outputs import write_jsonl
from fact_bench.labels import Row, read_rows
from fact_bench.scores import same_name

_ONTOLOGY = Path(__file__).parent / "fact_bench" / "biographies.toml"
_TYPES = {"P19": "BORN_IN", "P20": "DIED_IN", "P69": "STUDIED_AT", "P26": "MARRIED", "P54": "PLAYED_FOR"}

Triple = tuple[int, str, int]
"""Entities are positions in an article's `vertexSet`."""


def extract(articles: Sequence[Row], checkout: Path) -> list[Row]:
    """Through the command, which every release has."""
    sources = os.pathsep.join(map(str, checkout.resolve().glob("packages/*/src")))
    with tempfile.TemporaryDirectory() as folder:
        texts, out = Path(folder, "articles.jsonl"), Path(folder, "facts.jsonl")
        write_jsonl(texts, ({"text": " ".join(map(" ".join, article["sents"]))} for article in articles))
        program = [sys.executable, "-c", "from chunk_kg.cli import main; main()"]
        arguments = ["extract", str(texts), "--ontology", str(_ONTOLOGY), "--out", str(out)]
        environment = os.environ | {"PYTHONPATH": sources}
        subprocess.run([*program, *arguments], env=environment, stdout=subprocess.DEVNULL, check=True)
        return read_rows(out)


def gold_triples(article: Row) -> set[Triple]:
    labels = (label for label in article["labels"] if label["r"] in _TYPES)
    return {_ordered(label["h"], _TYPES[label["r"]], label["t"]) for label in labels}


def _ordered(subject: int, type_: str, object_: int) -> Triple:
    return (
        (object_, type_, subject) if type_ == "MARRIED" and object_ < subject else (subject, type_, object_)
    )


def _readings(article: Row, fact: Row) -> Iterator[Triple]:
    """A name may fit several of the article's entities."""
    subjects, objects = (
        [
            at
            for at, mentions in enumerate(article["vertexSet"])
            if any(same_name(name, m["name"]) for m in mentions)
        ]
        for name in (fact["subject"], fact["object"])
    )
    for subject in subjects:
        yield from (_ordered(subject, fact["type"], object_) for object_ in objects)


def score(articles: Sequence[Row], extracted: Sequence[Row]) -> list[float]:
    """The number of facts, their precision, and the recall."""
    facts = right = found = wanted = 0
    for article, line in zip(articles, extracted, strict=True):
        gold = gold_triples(article)
        matches = [gold.intersection(_readings(article, fact)) for fact in line["facts"] if fact["object"]]
        facts += len(matches)
        right += sum(map(bool, matches))
        found += len(set().union(*matches))
        wanted += len(gold)
    return [facts, right / max(facts, 1), found / wanted]


@click.command(help=__doc__)
@click.argument("data", type=PATH)
@click.option(
    "--articles", "most", default=100, show_default=True, help="Of those that have such a relation."
)
@click.option("--baseline", type=PATH, help="A release's checkout.")
def main(data: Path, most: int, baseline: Path | None) -> None:
    articles = list(filter(gold_triples, read_json(data / "redocred" / "dev_revised.json.gz")))[:most]
    checkouts = {"ours": Path(__file__).parents[1], "baseline": baseline}
    rows = [[name, *score(articles, extract(articles, path))] for name, path in checkouts.items() if path]
    print_table(["", "facts", "precision", "recall"], rows)


if __name__ == "__main__":
    main()
