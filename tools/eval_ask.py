"""Score `search` and `ask` beside BM25, vectors and the cross-encoder, and with each model switched off.

DATA is the folder of public data sets.
"""

from pathlib import Path

import click

from evigraph_common.cli import PATH, json_option, print_json, print_table, print_text
from evigraph_common.progress import show_progress

PARTS = ("search", "abstention", "news", "latency")


@click.command(help=__doc__)
@click.argument("data", type=PATH)
@click.option("--only", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--stores", type=PATH, help="Keep the Beige Book stores in this folder.")
@click.option("--seed", default=0, show_default=True)
@json_option
def main(data: Path, parts: tuple[str, ...], stores: Path | None, seed: int, as_json: bool) -> None:
    from ask_bench.latency import measure_latency
    from ask_bench.news_scores import score_news
    from ask_bench.passages import read_beige_qa, read_tatqa
    from ask_bench.text_scores import score_abstention, score_search

    tables = {}
    with show_progress():
        if "search" in parts:
            tables |= {
                "TAT-QA dev": score_search(read_tatqa(data)),
                "beige_qa": score_search(read_beige_qa(data)),
            }
        if "abstention" in parts:
            tables |= score_abstention(read_tatqa(data), data, seed)
        if "news" in parts:
            tables["Generated news"] = score_news(seed)
        if "latency" in parts:
            tables["One question"] = measure_latency(data, stores)
    if as_json:
        print_json(tables)
        return
    for title, rows in tables.items():
        print_table(list(rows[0]), (list(row.values()) for row in rows), title)
        print_text()


if __name__ == "__main__":
    main()
