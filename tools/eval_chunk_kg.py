"""Score chunk_kg's extraction and entity resolution on public data.

uv run tools/eval_chunk_kg.py DATA/chunk_kg [--only fire --only fomc] [--json]
"""

import datetime as dt
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable
from pathlib import Path

import click
from rapidfuzz import fuzz

import chunk_kg
import eval_entities
import train_causes
from chunk_kg import Extraction, ExtractionConfig, Fact, Passage, load_ontology, make_extractor
from chunk_kg.records.extraction import Extractor
from evigraph_common.cli import json_option, print_json, print_table
from evigraph_common.progress import show_progress, track
from train_causes import Row, read_rows

Figures = dict[str, float]

_NEWS = Path(__file__).parent / "news_sentences.jsonl"
_DECISIONS = {"raise": "RAISED_POLICY_RATE", "lower": "LOWERED_POLICY_RATE"}
# As each filing's cover states it.
_REPORT_DATES = {
    "AMCOR": dt.date(2022, 7, 1),
    "COSTCO": dt.date(2023, 1, 19),
    "FOOTLOCKER": dt.date(2022, 8, 19),
    "JOHNSON": dt.date(2023, 8, 23),
}
_SAME_QUOTE = 90


def _extract(rows: list[Row], extractor: Extractor | None = None) -> list[Extraction]:
    """Each row alone, as `chunk-kg extract` takes it."""
    extractor = extractor or make_extractor()
    passages = [Passage(content=row["text"], header_path=row.get("header_path", "")) for row in rows]
    return [extractor.extract([passage])[0] for passage in track(passages, "Extracting")]


def _ingest(path: Path) -> tuple[list[Fact], dict[str, dt.date | None]]:
    """The facts, and each document's date."""
    with tempfile.TemporaryDirectory() as folder, chunk_kg.open_graph(Path(folder) / "graph.db") as graph:
        chunk_kg.ingest(graph, path)
        return graph.facts(), {document.name: document.document_date for document in graph.documents()}


def precision_recall(found: Collection[Hashable], gold: Collection[Hashable], prefix: str = "") -> Figures:
    right = len(set(found) & set(gold))
    figures = {
        "gold": len(gold),
        "precision": right / max(len(found), 1),
        "recall": right / max(len(gold), 1),
        "f1": 2 * right / max(len(found) + len(gold), 1),
    }
    return {prefix + name: value for name, value in figures.items()}


def _same_name(one: str, other: str) -> bool:
    """Labels differ on whether a name includes its legal form or its abbreviation."""
    one, other = (re.sub(r"\W", "", name.casefold()) for name in (one, other))
    return one == other or (bool(one and other) and (one in other or other in one))


def _score_triples(found: Iterable[Iterable[tuple[str, ...]]], gold: list[list[tuple[str, ...]]]) -> Figures:
    """Row by row. A gold triple is matched once, so a second spelling of it counts as wrong."""
    predicted = []
    for row, triples in enumerate(found):
        left = list(gold[row])
        for triple in dict.fromkeys(triples):
            match = next((other for other in left if all(map(_same_name, triple, other))), None)
            left = [other for other in left if other != match]
            predicted.append((row, match or ("wrong", *triple)))
    return precision_recall(predicted, {(row, triple) for row, own in enumerate(gold) for triple in own})


def score_fire(data: Path) -> Figures:
    """Every ACQUIRED with an object counts, against ActionBuy between two companies."""
    rows = read_rows(data / "fire" / "dev.jsonl.gz")
    gold: list[list[tuple[str, ...]]] = []
    for row in rows:
        pairs = [
            [row["entities"][r[end]] for end in ("head", "tail")]
            for r in row["relations"]
            if r["type"] == "ActionBuy"
        ]
        gold.append([(a["text"], b["text"]) for a, b in pairs if a["type"] == b["type"] == "Company"])
    found = (
        [(f.subject, f.object) for f in result.facts if f.type == "ACQUIRED" and f.subject and f.object]
        for result in _extract(rows)
    )
    return _score_triples(found, gold)


def score_news(_: Path) -> Figures:
    """Model-labelled sentences about fictional firms, over all event types."""
    rows = read_rows(_NEWS)
    types = {type_.name: type_ for type_ in load_ontology().types if type_.family == "event"}

    def triple(subject: str, type_: str, object_: str | None) -> tuple[str, ...]:
        names = [subject, object_ or ""]
        return (type_, *(sorted(names) if types[type_].symmetric else names))

    found = (
        [triple(f.subject or "", f.type, f.object) for f in r.facts if f.type in types]
        for r in _extract(rows)
    )
    return _score_triples(found, [[triple(*fact) for fact in row["facts"]] for row in rows])


def score_fomc(data: Path) -> Figures:
    rows = read_rows(data / "fomc" / "statements.jsonl.gz")
    right = sum(
        {fact.type for fact in result.facts} & set(_DECISIONS.values())
        == {type_ for decision, type_ in _DECISIONS.items() if decision == row["decision"]}
        for row, result in zip(rows, _extract(rows), strict=True)
    )
    return {"statements": len(rows), "accuracy": right / len(rows)}


def score_signals(data: Path) -> Figures:
    rows = read_rows(data / "beige_signals" / "dev.jsonl")
    found = {(row, fact.type) for row, result in enumerate(_extract(rows)) for fact in result.facts}
    gold = {(index, type_) for index, row in enumerate(rows) for type_ in row["types"]}
    figures: Figures = {}
    for family in ("signal", "category"):
        names = {type_.name for type_ in load_ontology().types if type_.family == family}
        ours, theirs = ({pair for pair in pairs if pair[1] in names} for pairs in (found, gold))
        figures |= precision_recall(ours, theirs, f"{family}_")
    return figures


def score_fincausal(data: Path) -> Figures:
    """The shipped model has seen every article, so each fold is scored by a model trained without it."""
    folder = data / "fincausal"
    rows = read_rows(folder / "detect_train.jsonl.gz")
    found = []
    for fold in range(train_causes.FOLDS):
        own = [row for row in rows if train_causes.fold_of(row) == fold]
        with tempfile.TemporaryDirectory() as model:
            train_causes.train(folder, fold).save(Path(model), train_causes.CREDIT)
            results = _extract(own, make_extractor(config=ExtractionConfig(cause_model=model)))
        found += [row["id"] for row, result in zip(own, results, strict=True) if result.links]
    return precision_recall(found, [row["id"] for row in rows if row["causal"]])


def score_aliases(data: Path) -> Figures:
    scores = eval_entities.score_aliases(data.parent)
    return {f"{pairs}_{name}": value for pairs, figures in scores.items() for name, value in figures.items()}


def score_filings(data: Path) -> Figures:
    facts, dates = _ingest(data / "sec_8k")
    dividends = [f for f in facts if f.type == "DECLARED_DIVIDEND" and "COSTCO" in f.document]
    return {
        "right_dates": sum(date == _REPORT_DATES[Path(n).name.split("_")[0]] for n, date in dates.items()),
        "costco_dividends": len(dividends),
        "with_costco_as_subject": sum("costco" in (fact.subject or "").casefold() for fact in dividends),
    }


def score_pdf(data: Path) -> Figures:
    """A fact of the Markdown is in the PDF if type, subject and object agree and the quotes nearly do."""
    files = ("beigebook_20251015.md", "BeigeBook_20251015.pdf")
    markdown, pdf = (_ingest(data / "beige_book" / name)[0] for name in files)
    quotes: dict[object, Counter[str]] = {}
    for fact in pdf:
        quotes.setdefault((fact.type, fact.subject, fact.object), Counter())[fact.quote] += 1
    shared = 0
    for fact in markdown:
        left = quotes.get((fact.type, fact.subject, fact.object), Counter())
        match = max(+left, key=lambda quote: fuzz.ratio(quote, fact.quote), default="")
        if fuzz.ratio(match, fact.quote) >= _SAME_QUOTE:
            left[match] -= 1
            shared += 1
    districts = [
        {f.subject for f in facts if "Reserve Bank of" in (f.subject or "")} for facts in (markdown, pdf)
    ]
    return {
        "markdown_facts": len(markdown),
        "pdf_facts": len(pdf),
        "share_also_in_pdf": shared / len(markdown),
        "districts_in_both": len(districts[0] & districts[1]),
        "districts_in_one": len(districts[0] ^ districts[1]),
    }


MEASURES: dict[str, Callable[[Path], Figures]] = {
    "fire": score_fire,
    "news": score_news,
    "fomc": score_fomc,
    "signals": score_signals,
    "fincausal": score_fincausal,
    "aliases": score_aliases,
    "filings": score_filings,
    "pdf": score_pdf,
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(list(MEASURES)), help="Run just this measure.")
@json_option
def main(data: Path, only: tuple[str, ...], as_json: bool) -> None:
    with show_progress():
        results = {name: MEASURES[name](data) for name in only or MEASURES}
    if as_json:
        print_json(results)
    else:
        rows = [(name, *figure) for name, figures in results.items() for figure in figures.items()]
        print_table(["measure", "figure", "value"], rows)


if __name__ == "__main__":
    main()
