"""The relationship types and topics of a graph, as data. Loading them imports no model."""

from chunk_kg.ontology.loading import load_ontology
from chunk_kg.ontology.model import Kind, Ontology, RelationType, Topic

__all__ = ["Kind", "Ontology", "RelationType", "Topic", "load_ontology"]
