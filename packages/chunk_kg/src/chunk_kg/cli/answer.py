"""The `search` and `ask` commands."""

from pathlib import Path
from typing import Any

import click

from chunk_kg.cli.asking_loop import ask_until_end, check_can_ask_on
from chunk_kg.cli.options import counted, existing_graph, period_options, show, store_options, table_option
from evigraph_common.cli import PATH, model_options, print_json, print_text


@click.command()
@click.argument("text")
@click.option("--limit", default=10, show_default=True, help="How many passages.")
@period_options
@model_options
@store_options
def search(
    text: str,
    limit: int,
    since: str | None,
    until: str | None,
    config_path: Path | None,
    store: str | None,
    group: str,
    as_json: bool,
    **settings: Any,
) -> None:
    """Find the passages that are most relevant to a text."""
    from chunk_kg.answer.config import AskConfig, check_question
    from evigraph_common.schemas import load_config

    check_question(text)
    config = load_config(AskConfig, config_path, **settings)
    with existing_graph(store, group) as graph:
        from chunk_kg.answer.answerer import Answerer
        from chunk_kg.answer.rendering import render_hits

        hits = Answerer(graph, config).search(text, limit, since=since, until=until)
    show(hits, render_hits(hits), as_json)


@click.command()
@click.argument("question", required=False)
@click.option("--questions", type=PATH, metavar="TABLE", help="Answer each row's `question`.")
@click.option("--docs", type=PATH, multiple=True, help="Read this file or folder first. May be repeated.")
@click.option("--ontology", type=PATH, metavar="FILE", help="Your own types of fact, for reading --docs.")
@click.option("--llm", metavar="MODEL_NAME", help="Have this model write a short answer from the quotes.")
@click.option("--threshold", type=float, help="Refuse if evidence is less likely than this.  [default: 0.5]")
@period_options
@table_option
@model_options
@store_options
def ask(
    question: str | None,
    questions: Path | None,
    docs: tuple[Path, ...],
    ontology: Path | None,
    llm: str | None,
    since: str | None,
    until: str | None,
    out: Path | None,
    config_path: Path | None,
    store: str | None,
    group: str,
    as_json: bool,
    **settings: Any,
) -> None:
    """Answer with quotes, or say that the documents do not.

    With no QUESTION, at a terminal, it keeps the models loaded and asks until the end of input.
    """
    from chunk_kg.answer.config import AskConfig, check_question
    from chunk_kg.records.period import Period
    from evigraph_common.progress import track
    from evigraph_common.schemas import load_config

    if question is None and questions is None:
        check_can_ask_on(out, as_json)
        config = load_config(AskConfig, config_path, **settings)
        ask_until_end(docs, store, group, llm, ontology, config, Period.of(since, until))
        return
    if question is not None and questions is not None:
        raise click.UsageError("Give either a QUESTION or --questions.")
    config = load_config(AskConfig, config_path, **settings)
    if questions is not None or out is not None:  # Only tables need polars.
        from chunk_kg.answer.tables import read_questions, write_answers
        from evigraph_common.tables import check_table_path
    table = None if questions is None else read_questions(questions)
    texts = [check_question(question or "")] if table is None else table["question"].to_list()
    period = Period.of(since, until)
    if out is not None:
        check_table_path(out)

    from chunk_kg.answer.asking import open_answerer

    own_tables = [path for path in (questions, out) if path is not None]
    with open_answerer(docs, store, group, llm, ontology, config, exclude=own_tables) as answerer:
        answers = [
            answerer.ask(text, since=period.since, until=period.until) for text in track(texts, "Questions")
        ]
    if out is not None:
        write_answers(out, answers, table)
    if as_json:
        print_json(answers[0] if table is None else answers)
    elif out is not None:
        print_text(f"Wrote {counted(len(answers), 'answer')} to {out}")
    elif table is None:
        print_text(answers[0])
    else:
        print_text("\n\n".join(f"Question: {answer.question}\n{answer}" for answer in answers))
