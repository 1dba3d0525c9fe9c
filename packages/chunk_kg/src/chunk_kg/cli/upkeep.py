"""Commands that keep the graph in order."""

from typing import TYPE_CHECKING

import click

from chunk_kg.cli.options import counted, device_option, pass_graph, show

if TYPE_CHECKING:
    from chunk_kg.graph.graph import Graph
    from chunk_kg.records.results import Entity

_VIOLATIONS_SHOWN = 50


def _describe(entity: "Entity") -> str:
    aliases = f" (also {'; '.join(entity.aliases)})" if entity.aliases else ""
    return f"{entity.name}{aliases}: {counted(entity.facts, 'fact')}"


@click.command()
@click.argument("keep")
@click.argument("other")
@pass_graph
def merge(graph: "Graph", keep: str, other: str, as_json: bool) -> None:
    """Make OTHER an alias of KEEP, now and in later ingests."""
    from chunk_kg.upkeep import identity

    entity = identity.merge(graph, keep, other)
    show(entity, _describe(entity), as_json)


@click.command()
@click.argument("entity")
@click.argument("alias")
@pass_graph
def split(graph: "Graph", entity: str, alias: str, as_json: bool) -> None:
    """Take ALIAS out of ENTITY, now and in later ingests."""
    from chunk_kg.upkeep import identity

    entities = identity.split(graph, entity, alias)
    show(entities, "\n".join(map(_describe, entities)), as_json)


@click.command()
@click.argument("documents", nargs=-1, required=True, metavar="DOCUMENT...")
@pass_graph
def remove(graph: "Graph", documents: tuple[str, ...], as_json: bool) -> None:
    """Remove documents and their facts. Give their names or paths."""
    from chunk_kg.upkeep import removal

    names = removal.remove(graph, *documents)
    show({"removed": names}, "\n".join(f"Removed {name}" for name in names), as_json)


@click.command()
@pass_graph
def verify(graph: "Graph", as_json: bool) -> None:
    """Check the graph against its documents' text. Exit 1 on any fault."""
    from chunk_kg.upkeep import verification

    violations, counts = verification.verify(graph), graph.stats()
    checked = f"{counted(counts.documents, 'document')} and {counted(counts.facts, 'fact')}"
    lines = [
        *map(str, violations[:_VIOLATIONS_SHOWN]),
        f"{counted(len(violations), 'violation')} in {checked}",
    ]
    show({"ok": not violations, "violations": violations}, "\n".join(lines), as_json)
    if violations:
        raise click.exceptions.Exit(1)


@click.command()
@click.option("--encoder", metavar="MODEL", help="A sentence model's name or folder.  [default: the group's]")
@device_option
@pass_graph
def reembed(graph: "Graph", encoder: str | None, device: str | None, as_json: bool) -> None:
    """Compute the vectors again, to change the sentence encoder."""
    from chunk_kg.upkeep import reembedding

    done = {"documents": reembedding.reembed(graph, encoder, device=device), "encoder": graph.encoder}
    show(done, f"Documents embedded with {done['encoder']}: {done['documents']:,}", as_json)
