"""Score `ask` on questions that no model was trained on, beside plain rankers.

DATA is the folder of public data sets. `eval_search.py` scores `search`.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from evigraph_common.cli import PATH, json_option, print_json, print_table, print_text
from evigraph_common.progress import show_progress

MULTI_HOP = ("2wiki", "hotpotqa", "musique")
PARTS = (*MULTI_HOP, "natural_questions", "broken", "cells", "pdfs", "abstention", "find", "news", "latency")
LONG_PDFS = Path(__file__).parent / "ask_questions" / "long_pdfs_test.jsonl"


@click.command(help=__doc__)
@click.argument("data", type=PATH)
@click.option("--only", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--stores", type=PATH, help="Keep the stores in this folder for the next run.")
@click.option("--questions", type=PATH, default=LONG_PDFS, help="Other labelled questions for `pdfs`.")
@click.option("--most", type=click.IntRange(1), help="Draw at most so many of a corpus's questions.")
@click.option("--seed", default=0, show_default=True)
@json_option
def main(
    data: Path,
    parts: tuple[str, ...],
    stores: Path | None,
    questions: Path,
    most: int | None,
    seed: int,
    as_json: bool,
) -> None:
    tables = {}
    with show_progress(), tempfile.TemporaryDirectory() as scratch:
        for part in parts:
            for title, rows in _score(part, data, stores or Path(scratch), questions, most, seed):
                tables[title] = rows
                if not as_json:
                    print_table(list(rows[0]), (list(row.values()) for row in rows), title)
                    print_text()
    if as_json:
        print_json(tables)


def _score(
    part: str, data: Path, stores: Path, questions: Path, most: int | None, seed: int
) -> Iterator[tuple[str, list[dict]]]:
    from ask_bench import answer_scores, latency, news_scores, text_scores
    from ask_bench.passages import read_tatqa

    match part:
        case "broken":
            yield "Broken chains", [answer_scores.score_broken_chains(data, name, most) for name in MULTI_HOP]
        case "cells":
            yield "TAT-QA, one numeric cell", answer_scores.score_cells(data)
        case "pdfs":
            yield questions.name, answer_scores.score_labelled(data, questions, stores)
        case "abstention":
            yield (
                "TAT-QA dev, half the reports left out",
                text_scores.score_abstention(read_tatqa(data), seed),
            )
        case "find":
            yield "One document at a time, as in find", text_scores.score_find(read_tatqa(data), data, seed)
        case "news":
            yield "Generated news", news_scores.score_news(seed)
        case "latency":
            yield "One question", latency.measure_latency(data, stores)
        case _:
            yield part, answer_scores.score_corpus(data, part, stores, most)


if __name__ == "__main__":
    main()
