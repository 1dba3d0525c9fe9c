"""Score chunk_kg's extraction and entity resolution on public data.

uv run tools/eval_chunk_kg.py DATA/chunk_kg [--only fire --only fomc] [--json]
"""

import datetime as dt
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Hashable
from pathlib import Path

import click
from rapidfuzz import fuzz

import chunk_kg
import eval_entities
import train_causes
from chunk_kg import ExtractionConfig, Fact, load_ontology, make_extractor
from evigraph_common.cli import json_option, print_json, print_table
from evigraph_common.progress import show_progress
from fact_bench.labels import read_rows
from fact_bench.scores import NOBODY, Figures, Tally, Triple, extract_rows, score_core, score_fire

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


def score_news(_: Path) -> Figures:
    """Model-labelled sentences about fictional firms, over all event types."""
    rows, tally = read_rows(_NEWS), Tally()
    types = {type_.name: type_ for type_ in load_ontology().types if type_.family == "event"}

    def triple(subject: str, type_: str, object_: str | None) -> Triple:
        names = [subject, object_ or NOBODY]
        first, second = sorted(names) if types[type_].symmetric else names
        return first, type_, second

    for row, found in zip(rows, extract_rows(rows, make_extractor()), strict=True):
        own = [triple(f.subject or "", f.type, f.object) for f in found.facts if f.type in types]
        tally.add(own, [triple(*fact) for fact in row["facts"]])
    return tally.figures("events", list(types))


def score_fomc(data: Path) -> Figures:
    rows = read_rows(data / "fomc" / "statements.jsonl.gz")
    right = sum(
        {fact.type for fact in result.facts} & set(_DECISIONS.values())
        == {type_ for decision, type_ in _DECISIONS.items() if decision == row["decision"]}
        for row, result in zip(rows, extract_rows(rows, make_extractor()), strict=True)
    )
    return {"statements": len(rows), "accuracy": right / len(rows)}


def score_signals(data: Path) -> Figures:
    rows = read_rows(data / "beige_signals" / "dev.jsonl")
    found = {
        (row, fact.type)
        for row, result in enumerate(extract_rows(rows, make_extractor()))
        for fact in result.facts
    }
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
            results = extract_rows(
                own, make_extractor(config=ExtractionConfig(cause_model=model, implied_causes=True))
            )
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
    "fire": lambda data: score_fire(data, make_extractor()),
    "core": lambda data: score_core(data, make_extractor()),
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
