"""The `extract` command."""

from pathlib import Path
from typing import Any

import click

from chunk_kg.cli.options import counted, llm_option, show
from evigraph_common.cli import PATH, json_option, model_options


@click.command()
@click.argument("file", type=PATH, metavar="FILE.jsonl")
@click.option("--out", type=PATH, required=True, metavar="FILE.jsonl", help="Where to write the lines.")
@llm_option
@click.option("--ontology", type=PATH, metavar="FILE", help="Your own types of fact.")
@model_options
@json_option
def extract(
    file: Path,
    out: Path,
    llm: str | None,
    ontology: Path | None,
    config_path: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Add facts to the lines of a JSON Lines file, with no store.

    Each line needs a `text`, and gains `facts`, `causes` and `topics`.
    """
    from chunk_kg.extract import ExtractionConfig, extract_file, make_extractor
    from evigraph_common.schemas import load_config

    config = load_config(ExtractionConfig, config_path, **settings)
    report = extract_file(file, out, make_extractor(ontology, config, llm))
    found = f"{counted(report.facts, 'fact')} and {counted(report.causes, 'cause')}"
    show(report, f"Wrote {counted(report.lines, 'line')} with {found} to {out}", as_json)
