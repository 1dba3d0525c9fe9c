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
@click.option("--ontology", type=PATH, metavar="FILE", help="Your own types.")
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
    """Add facts, causes and topics to each line's `text`, without a store."""
    from chunk_kg.extract import ExtractionConfig, extract_file, make_extractor
    from evigraph_common.schemas import load_config

    config = load_config(ExtractionConfig, config_path, **settings)
    report = extract_file(file, out, make_extractor(ontology, config, llm))
    found = f"{counted(report.facts, 'fact')} and {counted(report.causes, 'cause')}"
    show(report, f"Wrote {counted(report.lines, 'line')} with {found} to {out}", as_json)
