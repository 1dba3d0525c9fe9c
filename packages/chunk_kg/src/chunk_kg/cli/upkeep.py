"""Commands that keep the graph in order."""

from typing import TYPE_CHECKING

import click

from chunk_kg.cli.options import counted, device_option, existing_graph, show, store_options

if TYPE_CHECKING:
    from chunk_kg.records.results import Entity

_VIOLATIONS_SHOWN = 50


def _describe(entity: "Entity") -> str:
    aliases = f" (also {'; '.join(entity.aliases)})" if entity.aliases else ""
    return f"{entity.name}{aliases}: {counted(entity.facts, 'fact')}"


@click.command()
@click.argument("keep")
@click.argument("other")
@store_options
def merge(keep: str, other: str, store: str | None, group: str, as_json: bool) -> None:
    """Make OTHER an alias of KEEP, now and in later ingests."""
    from chunk_kg.upkeep import identity

    with existing_graph(store, group) as graph:
        entity = identity.merge(graph, keep, other)
    show(entity, _describe(entity), as_json)


@click.command()
@click.argument("entity")
@click.argument("alias")
@store_options
def split(entity: str, alias: str, store: str | None, group: str, as_json: bool) -> None:
    """Take ALIAS out of ENTITY, now and in later ingests."""
    from chunk_kg.upkeep import identity

    with existing_graph(store, group) as graph:
        entities = identity.split(graph, entity, alias)
    show(entities, "\n".join(map(_describe, entities)), as_json)


@click.command()
@click.argument("documents", nargs=-1, required=True, metavar="DOCUMENT...")
@store_options
def remove(documents: tuple[str, ...], store: str | None, group: str, as_json: bool) -> None:
    """Remove documents, by name or by path, with all that rests on them alone."""
    from chunk_kg.upkeep import removal

    with existing_graph(store, group) as graph:
        names = removal.remove(graph, *documents)
    show({"removed": names}, "\n".join(f"Removed {name}" for name in names), as_json)


@click.command()
@store_options
def verify(store: str | None, group: str, as_json: bool) -> None:
    """Check that every edge has its quote and every quote its place; exit 1 if not."""
    from chunk_kg.upkeep import verification

    with existing_graph(store, group) as graph:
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
@store_options
def reembed(encoder: str | None, device: str | None, store: str | None, group: str, as_json: bool) -> None:
    """Compute the group's vectors again, as a change of encoder needs."""
    from chunk_kg.upkeep import reembedding

    with existing_graph(store, group) as graph:
        done = {"documents": reembedding.reembed(graph, encoder, device=device), "encoder": graph.encoder}
    show(done, f"Documents embedded with {done['encoder']}: {done['documents']:,}", as_json)
