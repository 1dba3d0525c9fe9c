"""The `mcp` command."""

import io
import os
import stat
import sys
from pathlib import Path
from typing import Any

import click

from chunk_kg.cli.options import existing_graph, store_options
from evigraph_common.cli import model_options, print_json


@click.command()
@model_options
@store_options
def mcp(config_path: Path | None, store: str | None, group: str, as_json: bool, **settings: Any) -> None:
    """Serve the graph to an MCP client, read-only, over stdio.

    At a terminal, --json prints the setting with which a client starts this server.
    """
    from chunk_kg.answer.config import AskConfig
    from evigraph_common.schemas import load_config

    config = load_config(AskConfig, config_path, **settings)
    if as_json and not _may_have_client():
        with existing_graph(store, group) as graph:
            location = graph.store.location
        options = {
            "store": location if "://" in location else Path(location).resolve(),
            "group": group,
            "config": config_path and config_path.resolve(),
        }
        print_json(_client_setting(options | settings))
        return

    from chunk_kg.views.mcp_server import serve_mcp

    serve_mcp(store, group, config)


def _may_have_client() -> bool:
    """No client writes through a terminal or the null device. One that passes --json is served as ever."""
    try:
        return not stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode)
    except io.UnsupportedOperation:
        return False


def _client_setting(options: dict[str, object]) -> dict[str, object]:
    arguments = ["mcp"]
    for name, value in options.items():
        if value is not None:
            arguments += [f"--{name}", str(value)]
    return {"mcpServers": {"evigraph": {"command": "chunk-kg", "args": arguments}}}
