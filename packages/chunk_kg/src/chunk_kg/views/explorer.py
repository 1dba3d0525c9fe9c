"""The graph as one HTML page that needs no server and no network."""

from collections.abc import Iterable
from importlib.resources import files

from chunk_kg.graph.graph import Graph
from chunk_kg.records.dates import DateLike
from chunk_kg.records.extraction import STATEMENT
from chunk_kg.records.results import Causation, Fact
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, format_suffix
from evigraph_common.limits import EXPLORER_FACTS
from evigraph_common.outputs import write_text

_ASSETS = {"library": "vendor/cytoscape-3.35.1.min.js", "script": "explorer.js", "style": "explorer.css"}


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
        The number of facts on the page.

    Raises:
        InputError: If an argument is not valid, or there are no facts to show or too many.
    """
    if format_suffix(out) not in (".html", ".htm"):
        raise InputError("is the name for a page, so it must end in .html", out)
    if hops < 1:
        raise InputError(f"hops must be 1 or more, not {hops}")
    if entity is None:
        facts = graph.facts(since=since, until=until)
    else:
        facts = _facts_around(graph, entity, hops, since, until)
    if not facts:
        raise InputError("there are no facts to show; ingest documents, or widen the period")
    if len(facts) > EXPLORER_FACTS:
        raise InputError(
            f"{len(facts):,} facts are past the limit of {EXPLORER_FACTS:,}; name an entity or a period"
        )
    links = graph.causal_links([fact.uuid for fact in facts])
    claims = [*(_fact_claim(fact) for fact in facts if fact.type != STATEMENT), *map(_causal_claim, links)]
    cited = {fact.chunk for fact in [*facts, *(end for link in links for end in (link.cause, link.effect))]}
    fields = {"document", "header_path", "page", "content"}
    centre = None if entity is None else graph.find_entities([entity])[entity].name
    data = {
        "centre": centre,
        "claims": claims,
        "chunks": {chunk.uuid: chunk.model_dump(include=fields) for chunk in graph.chunks(sorted(cited))},
    }
    write_text(out, _render(centre or "Knowledge graph", data))
    return len(facts)


def _facts_around(
    graph: Graph, entity: str, hops: int, since: DateLike | None, until: DateLike | None
) -> list[Fact]:
    names = {entity}
    for _ in range(hops):
        facts = graph.facts(entity=names, since=since, until=until)
        names |= {name for fact in facts for name in (fact.subject, fact.object) if name}
    return facts


def _claim(
    type_: str, ends: Iterable[str | None], facts: list[Fact], confidence: float, notes: Iterable[str | None]
) -> dict[str, object]:
    """What one edge of the drawing says, and the quotes that it rests on."""
    source, target = ends
    date = facts[-1].valid_at
    return {
        "type": type_,
        "source": source,
        "target": target,
        "causal": len(facts) > 1,
        "date": date and date.isoformat(),
        "notes": list(filter(None, notes)),
        "confidence": round(confidence, 2),
        "quotes": [{"chunk": fact.chunk, "start": fact.start, "end": fact.end} for fact in facts],
    }


def _fact_claim(fact: Fact) -> dict[str, object]:
    notes = (
        fact.role,
        fact.event_date and f"event date {fact.event_date}",
        fact.superseded_by and "superseded",
    )
    return _claim(fact.type, (fact.subject, fact.object), [fact], fact.confidence, notes)


def _causal_claim(link: Causation) -> dict[str, object]:
    facts = [link.cause, link.effect]
    return _claim(
        link.kind, (fact.content for fact in facts), facts, link.confidence, ["inferred"] * link.inferred
    )


def _render(title: str, data: object) -> str:
    from jinja2 import Environment

    folder = files("chunk_kg.views") / "page"
    assets = {name: (folder / path).read_text("utf-8") for name, path in _ASSETS.items()}
    template = Environment(autoescape=True).from_string((folder / "explorer.html").read_text("utf-8"))
    return template.render(title=title, data=data, **assets)
