"""Facts, causes and topics from text. Importing this loads no model. See docs/extraction.md."""

from chunk_kg.extract.config import ExtractionConfig
from chunk_kg.extract.local import LocalExtractor


def make_extractor(ontology, config, llm=None):
    return LocalExtractor(ontology, config)


__all__ = ["ExtractionConfig", "make_extractor"]
