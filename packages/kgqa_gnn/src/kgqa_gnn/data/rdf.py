"""N-Triples and Turtle. A node's id is its IRI or a literal's value, and `rdfs:label` gives its name."""

from typing import Any

import polars as pl

from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, format_suffix, read_text
from kgqa_gnn.data.kb import TRIPLE_COLUMNS
from kgqa_gnn.data.wording import local_name

RDF_SUFFIXES = (".nt", ".ttl")

_LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
_BASE = "http://example.org/"  # For relative IRIs, so that ids do not depend on where the file lies.


def read_rdf(path: StrPath) -> tuple[pl.DataFrame, dict[str, str], dict[str, tuple[str, str]]]:
    """The triples other than labels, the names of entities, and the wordings of labelled relations."""
    import pyoxigraph as rdf

    blanks: dict[str, str] = {}
    names: dict[str, str] = {}
    labels: dict[str, tuple[bool, str]] = {}

    def node(term: Any) -> str:
        if isinstance(term, rdf.BlankNode):  # The parser's own ids are random.
            return blanks.setdefault(term.value, f"_:b{len(blanks)}")
        if isinstance(term, rdf.NamedNode):
            if term.value not in names:
                names[term.value] = local_name(term.value).replace("_", " ")
            return str(term.value)
        return " ".join((term.value if isinstance(term, rdf.Literal) else str(term)).split()) or '""'

    syntax = rdf.RdfFormat.N_TRIPLES if format_suffix(path) == ".nt" else rdf.RdfFormat.TURTLE
    triples = []
    try:
        for statement in rdf.parse(read_text(path), syntax, base_iri=_BASE):
            head, relation, tail = node(statement.subject), statement.predicate.value, statement.object
            if relation == _LABEL and isinstance(tail, rdf.Literal):
                foreign = (tail.language or "en").split("-")[0] != "en"
                if head not in labels or foreign < labels[head][0]:
                    labels[head] = foreign, node(tail)
            else:
                triples.append((head, relation, node(tail)))
    except SyntaxError as error:
        raise InputError(f"is not valid {syntax.name} ({error.msg})", path, error.lineno) from error
    frame = pl.DataFrame(triples, schema=dict.fromkeys(TRIPLE_COLUMNS, pl.String), orient="row")
    names |= {entity: label for entity, (_, label) in labels.items()}
    labelled = [relation for relation in frame["relation"].unique(maintain_order=True) if relation in labels]
    return frame, names, {relation: (names[relation], names[relation]) for relation in labelled}
