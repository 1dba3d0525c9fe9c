"""A graph as GraphML, for Gephi, yEd, NetworkX and the like."""

import re
from collections.abc import Iterator, Mapping
from xml.sax.saxutils import escape

from chunk_kg.graph.facts import entity_uuid
from chunk_kg.graph.names import read_entities
from chunk_kg.store import Store
from chunk_kg.store.schema import CHUNK, DOCUMENT, ENTITY, FACT, FACT_ROUTES, TOPIC, Label, Node

_NODE_PROPERTIES = {
    DOCUMENT: ("name", "file_type", "document_date", "metadata"),
    CHUNK: ("content", "header_path", "source", "valid_at", "page", "kind", "lead"),
    ENTITY: ("name", "summary"),
    FACT: (
        *("content", "fact_type", "quote", "start", "end", "amount", "confidence", "valid_at", "page"),
        *("event_date", "role"),
    ),
    TOPIC: ("name", "fibo_id"),
}
_EDGE_PROPERTIES = ("fact_uuid", "confidence", "valid_at", "kind", "reasoning", "inferred")
_NUMBER_TYPES = {"confidence": "double", "start": "long", "end": "long", "page": "long", "inferred": "long"}
_CAPTION_CHARACTERS = 60
# XML 1.0 cannot hold these, even escaped. Each becomes one character, so that offsets stay true.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def graphml_lines(store: Store) -> Iterator[str]:
    """A node has its kind as `type` and a caption as `label`; an edge has its type as both."""
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    node_properties = dict.fromkeys(name for names in _NODE_PROPERTIES.values() for name in names)
    for element, names in (("node", tuple(node_properties)), ("edge", _EDGE_PROPERTIES)):
        for name in ("type", "label", *names):
            kind = _NUMBER_TYPES.get(name, "string")
            yield f'<key id="{element}_{name}" for="{element}" attr.name="{name}" attr.type="{kind}"/>\n'
    yield '<graph edgedefault="directed">\n'
    for label, names in _NODE_PROPERTIES.items():
        for node in sorted(_nodes(store, label, names), key=lambda node: node["uuid"]):
            uuid, caption = node.pop("uuid"), node.get("name") or node["content"][:_CAPTION_CHARACTERS]
            yield f'<node id="{uuid}">{_data("node", {"type": label.name, "label": caption} | node)}</node>\n'
    edges = (edge for route in FACT_ROUTES for edge in sorted(store.edges(route), key=lambda edge: edge[:4]))
    for number, edge in enumerate(edges):
        values = {"type": edge.type, "label": edge.type} | {n: getattr(edge, n) for n in _EDGE_PROPERTIES}
        ends = f'source="{edge.source}" target="{edge.target}"'
        yield f'<edge id="e{number}" {ends}>{_data("edge", values)}</edge>\n'
    yield "</graph>\n</graphml>\n"


def _nodes(store: Store, label: Label, properties: tuple[str, ...]) -> list[Node]:
    if label != ENTITY:
        return store.nodes(label, fields=["uuid", *properties])
    entities = read_entities(store, None).values()  # Only those in facts are stored as nodes.
    return [{"uuid": entity_uuid(store, e.name), "name": e.name, "summary": e.summary} for e in entities]


def _data(element: str, values: Mapping[str, object]) -> str:
    texts = {name: _NOT_XML.sub("\ufffd", str(value)) for name, value in values.items() if value is not None}
    return "".join(f'<data key="{element}_{name}">{escape(text)}</data>' for name, text in texts.items())
