"""The `extract` command."""

from pathlib import Path

import click

from chunk_kg.cli.options import counted
from evigraph_common.cli import PATH, json_option, model_options, print_json, print_text


@click.command()
@click.argument("file", type=PATH, metavar="FILE.jsonl")
@click.option("--out", type=PATH, required=True, metavar="FILE.jsonl", help="Where to write the lines.")
@click.option("--llm", metavar="MODEL_NAME", help="Also use this model at $OPENAI_BASE_URL.")
@click.option("--ontology", type=PATH, metavar="FILE", help="Your own types.")
@model_options
@json_option
def extract(
    file: Path,
    out: Path,
    llm: str | None,
    ontology: Path | None,
    seed: int | None,
    device: str | None,
    config_path: Path | None,
    as_json: bool,
) -> None:
    """Add facts, causes and topics to each line's `text`, without a store."""
    from chunk_kg.extract import ExtractionConfig, extract_file, make_extractor
    from evigraph_common.schemas import load_config

    config = load_config(ExtractionConfig, config_path, seed=seed, device=device)
    report = extract_file(file, out, make_extractor(ontology, config, llm))
    if as_json:
        print_json(report)
    else:
        found = f"{counted(report.facts, 'fact')} and {counted(report.causes, 'cause')}"
        print_text(f"Wrote {counted(report.lines, 'line')} with {found} to {out}")
