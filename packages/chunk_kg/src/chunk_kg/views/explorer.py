"""The graph as one HTML page that needs no server and no network."""

from chunk_kg.graph.graph import Graph
from chunk_kg.records.dates import DateLike
from chunk_kg.views.graph_view import view_graph
from chunk_kg.views.pages import render_page
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, format_suffix
from evigraph_common.outputs import write_text


def explore(
    graph: Graph,
    out: StrPath,
    entity: str | None = None,
    *,
    hops: int = 2,
    since: DateLike | None = None,
    until: DateLike | None = None,
) -> int:
    """Write one HTML page that shows the graph with its quotes.

    Args:
        graph: An open graph.
        out: The file to write, whose name ends in `.html`.
        entity: A name or an alias, to show only the part around it.
        hops: How far from `entity` to go.
        since: The first day, month or year to include. It leaves out what has no date.
        until: The last one, likewise.

    Returns:
        The number of facts on the page. The statements that only causes join are not among them.

    Raises:
        InputError: If an argument is not valid, or there are no facts to show or too many.
    """
    if format_suffix(out) not in (".html", ".htm"):
        raise InputError("is the name for a page, so it must end in .html", out)
    view = view_graph(graph, entity, hops=hops, since=since, until=until)
    if not view.facts and not view.causes:
        raise InputError("there are no facts to show; ingest documents, or widen the period")
    title = f"{view.centre or 'Knowledge graph'} · Evigraph"
    write_text(out, render_page(title, "standalone", data=view.model_dump(mode="json")))
    return len(view.facts)
