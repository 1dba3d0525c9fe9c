"""The `serve` command."""

import os
import threading
from pathlib import Path
from typing import Any

import click

from chunk_kg.cli.options import show, store_options
from evigraph_common.cli import PATH, model_options


@click.command()
@click.option(
    "--docs", type=PATH, multiple=True, help="Read this file or folder in the background. May be repeated."
)
@click.option("--port", type=int, metavar="P", help="0 takes any free one.  [default: 8765]")
@click.option("--ontology", type=PATH, metavar="FILE", help="Your own types, for reading --docs.")
@click.option("--llm", metavar="MODEL_NAME", help="Have this model write a short answer from the quotes.")
@click.option("--threshold", type=float, help="The least p_evidence at which text counts as evidence.")
@model_options
@store_options
def serve(
    docs: tuple[Path, ...],
    port: int | None,
    ontology: Path | None,
    llm: str | None,
    config_path: Path | None,
    store: str | None,
    group: str,
    as_json: bool,
    **settings: Any,
) -> None:
    """Ask, search and browse in a web page. Only this machine can reach it."""
    from chunk_kg.answer.config import AskConfig
    from chunk_kg.server import serving
    from evigraph_common.schemas import load_config

    serving.serve(
        docs=docs,
        store=store,
        group=group,
        port=serving.DEFAULT_PORT if port is None else port,
        llm=llm,
        ontology=ontology,
        config=load_config(AskConfig, config_path, **settings),
        on_ready=lambda url: show({"url": url}, f"Open {url} in a browser. Ctrl-C ends.", as_json),
    )
    if any(not thread.daemon for thread in threading.enumerate() if thread is not threading.main_thread()):
        os._exit(0)  # A model is still loading, and Python would wait for it.
