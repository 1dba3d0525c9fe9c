"""The `show` command."""

import shutil
import sys
from pathlib import Path

import click

from chunk_kg.cli.options import counted
from evigraph_common.cli import PATH, json_option, print_json, print_text


@click.command()
@click.argument("file", type=PATH)
@json_option
def show(file: Path, as_json: bool) -> None:
    """Print a file as it is read. It shows each block with its page, and where chunks are cut."""
    from chunk_kg.views.reading import view_file
    from chunk_kg.views.reading_text import render_file

    view = view_file(file)
    if as_json:
        print_json(view)
        return
    counts = [counted(len(view.blocks), "block"), counted(len(view.chunks), "chunk")]
    pages = [counted(len(view.page_starts), "page")] if view.page_starts else []
    date = f"dated {view.document_date}" if view.document_date else "no date"
    print_text(f"{view.file}: {', '.join([*pages, *counts, date])}")
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    for line in render_file(view, width):
        print_text(line)
