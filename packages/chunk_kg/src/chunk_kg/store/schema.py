"""The nodes and edges that every store holds. Properties are text, numbers, bytes or null."""

from typing import Any, NamedTuple

from evigraph_common.saved import Format

STORE_FORMAT = Format("chunk-kg store", 5)

Node = dict[str, Any]


def check_version(version: object, location: str) -> int:
    """The stored format `version` as a number. A newer one than this release's raises `InputError`."""
    return STORE_FORMAT.check(STORE_FORMAT.stamp | {"format_version": version}, location)


class Label(NamedTuple):
    """A kind of node. Each has `uuid` and `group_id` besides its `properties`."""

    name: str
    properties: tuple[str, ...]
    indexed: tuple[str, ...] = ()

    def fields(self) -> tuple[str, ...]:
        """What a look-up returns unless it asks for others: all but the large properties."""
        return ("uuid", *(name for name in self.properties if name not in _LARGE))


_LARGE = {"text", "ontology", "embedding", "search_vector", "names", "terms"}


def _label(name: str, properties: str, indexed: str = "") -> Label:
    return Label(name, tuple(properties.split()), tuple(indexed.split()))


DOCUMENT = _label(
    "DocumentNode",
    "name source file_type document_date metadata page_starts extractor encoder text_digest fingerprint "
    "chunks definitions text reader",
    "name source",
)
CHUNK = _label(
    "EpisodicNode",
    "source header_path order start end page valid_at content search_vector kind lead names terms",
)
FACT = _label(
    "FactNode",
    "chunk position fact_type passive subject object subject_kind object_kind subject_name object_name "
    "amount confidence start end page valid_at paraphrased v1 quote content embedding "
    "event_date role supersedes",
    "fact_type passive valid_at",
)
ENTITY = _label("EntityNode", "name summary summary_facts embedding", "name")
TOPIC = _label("TopicNode", "name fibo_id chunks embedding", "name")

# The graph of names. Each of these nodes lasts as long as a chunk has an edge to it.
KEY = _label("KeyNode", "key")
CONFIRMED = _label("ConfirmedNameNode", "spelling kind key first_word", "key first_word")

# Book-keeping, with no edges: a group's settings, each spelling of a name, and what joins or parts two.
GROUP = _label(
    "GroupNode",
    "format_version revision encoder next_encoder migration own_ontology ontology_fingerprint ontology "
    "encoder_revision",
)
NAME = _label("NameNode", "spelling key entity facts best_facts", "key entity")
NAME_LINK = _label("NameLinkNode", "kind first second first_key second_key weight", "first_key second_key")

LABELS = (GROUP, DOCUMENT, CHUNK, FACT, ENTITY, TOPIC, KEY, CONFIRMED, NAME, NAME_LINK)


class Route(NamedTuple):
    """A kind of edge, from nodes of one label to nodes of another.

    Without `types` it takes an ontology's: any type that no other route between these labels has.
    """

    name: str
    source: Label
    target: Label
    types: tuple[str, ...] = ()


HAS_CHUNK = Route("has_chunk", DOCUMENT, CHUNK, ("HAS_CHUNK",))
ABOUT = Route("about", TOPIC, CHUNK, ("ABOUT",))
ACTIVE = Route("active", ENTITY, CHUNK)
PASSIVE = Route("passive", CHUNK, ENTITY)
MENTIONED_IN = Route("mentioned_in", FACT, CHUNK, ("MENTIONED_IN",))
CAUSAL = Route("causal", FACT, FACT, ("CAUSES", "PREVENTED"))
MENTIONS = Route("mentions", CHUNK, KEY, ("MENTIONS",))
IS_ABOUT = Route("is_about", CHUNK, KEY, ("IS_ABOUT",))
CONFIRMS = Route("confirms", CHUNK, CONFIRMED, ("CONFIRMS",))

FACT_ROUTES = (HAS_CHUNK, ABOUT, ACTIVE, PASSIVE, MENTIONED_IN, CAUSAL)
"""The graph of facts, which is all that version 1 has."""
NAME_ROUTES = (MENTIONS, IS_ABOUT, CONFIRMS)
ROUTES = (*FACT_ROUTES, *NAME_ROUTES)


class Edge(NamedTuple):
    """Its ends, its type and `fact_uuid` tell an edge from all others."""

    source: str
    target: str
    type: str
    fact_uuid: str | None = None
    confidence: float | None = None
    valid_at: str | None = None
    kind: str | None = None
    reasoning: str | None = None
    inferred: int | None = None
