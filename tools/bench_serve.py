"""Many clients of `chunk-kg serve` during an ingestion: `uv run tools/bench_serve.py DATA`

The server reads 2Wiki's passages, and the clients ask different questions at once. Each reply says how many
documents it was answered from. A second server, with an empty cache, then gets the same questions from one
client, each with the store cut back to those documents. It exits with 1 on an error or another answer.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from chunk_kg import open_graph, remove
from evigraph_common.cli import json_option, print_json, print_table
from evigraph_common.files import read_jsonl
from evigraph_common.outputs import write_jsonl

Json = dict[str, Any]

_SERVE = [sys.executable, "-c", "from chunk_kg.cli import main; main()", "serve", "--port", "0", "--json"]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--clients", default=20, show_default=True)
@click.option("--each", default=2, show_default=True, help="Questions for each client.")
@json_option
def main(data: Path, clients: int, each: int, as_json: bool) -> None:
    rows = [row for _, row in read_jsonl(data / "ask/2wiki/questions.jsonl.gz")][: clients * each]
    questions = [row["question"] for row in rows]
    gold = {passage["pid"] for row in rows for passage in row["gold"]}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        names = _write_documents(data, gold, folder / "passages.jsonl")
        with _server(folder, "many", "--docs", str(folder / "passages.jsonl")) as address:
            _wait_for_documents(address, len(gold))
            with ThreadPoolExecutor(clients) as pool:
                replies = list(pool.map(lambda question: _ask(address, question), questions))
        answered = [reply for reply in replies if reply is not None]
        with _server(folder, "one") as address:
            pairs = list(_with_lone_replies(address, folder / "graph.db", names, answered))

    counts = [reply["documents"] for reply in answered]
    figures = {
        "clients": clients,
        "questions": len(questions),
        "errors": len(questions) - len(answered),
        "answered_during_ingestion": sum(reply["partial"] for reply in answered),
        "with_evidence": sum(reply["has_evidence"] for reply in answered),
        "states_of_the_store": len(set(counts)),
        "fewest_documents": min(counts),
        "most_documents": max(counts),
        "same_as_one_client": sum(_substance(many) == _substance(one) for many, one in pairs),
        "largest_gap_in_p_evidence": max(abs(many["p_evidence"] - one["p_evidence"]) for many, one in pairs),
    }
    if as_json:
        print_json(figures)
    else:
        print_table(["measure", "figure"], figures.items())
    sys.exit(figures["same_as_one_client"] != len(questions))


def _write_documents(data: Path, first: set[str], out: Path) -> list[str]:
    """Every passage as a document, with those that the questions need first. Returns their names in order."""
    passages = [row for _, row in read_jsonl(data / "ask/2wiki/passages.jsonl.gz")]
    passages.sort(key=lambda row: row["pid"] not in first)
    texts = {row["pid"]: f"# {row['title']}\n\n{' '.join(row['sentences'])}" for row in passages}
    write_jsonl(out, ({"doc_id": name, "markdown": text} for name, text in texts.items()))
    return list(texts)


@contextmanager
def _server(folder: Path, cache: str, *options: str) -> Iterator[str]:
    environment = os.environ | {"EVIGRAPH_CACHE": str(folder / cache)}
    command = [*_SERVE, "--store", str(folder / "graph.db"), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        try:
            yield urlsplit(json.loads(process.stdout.readline())["url"]).netloc
        finally:
            process.terminate()


def _call(address: str, route: str, body: Json | None = None) -> Json:
    with closing(HTTPConnection(address)) as connection:
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
        connection.request(method, f"/api/{route}", content, {"Content-Type": "application/json"})
        response = connection.getresponse()
        if response.status != 200:
            raise HTTPException(f"{response.status}: {response.read()!r}")
        return json.load(response)


def _wait_for_documents(address: str, count: int) -> None:
    while (status := _call(address, "status"))["documents"] < count:
        if status["ingestion"]["state"] != "reading":
            raise click.ClickException(f"the ingestion ended early: {status['ingestion']}")
        time.sleep(0.5)


def _ask(address: str, question: str) -> Json | None:
    try:
        return _call(address, "ask", {"question": question})
    except (HTTPException, OSError) as error:
        click.echo(f"{question}: {error}", err=True)
        return None


def _with_lone_replies(
    address: str, store: Path, names: Sequence[str], replies: Sequence[Json]
) -> Iterator[tuple[Json, Json]]:
    with open_graph(store, create=False) as graph:
        for reply in sorted(replies, key=lambda reply: -reply["documents"]):
            stored = {document.name for document in graph.documents()}
            for name in stored.difference(names[: reply["documents"]]):
                remove(graph, name)
            yield reply, _call(address, "ask", {"question": reply["question"]})


def _substance(reply: Json) -> object:
    """All but the probabilities, whose last digits depend on what the cache held."""
    quotes = [(quote["chunk"], quote["start"], quote["end"], quote["hop"]) for quote in reply["evidence"]]
    entities = [(entity["name"], entity["paths"]) for entity in reply["answers"]]
    return reply["documents"], reply["has_evidence"], reply["answer"], reply["note"], entities, quotes


if __name__ == "__main__":
    main()
