"""Facts, causes and topics from text. Importing this loads no model. See docs/extraction.md."""

from chunk_kg.extract.config import ExtractionConfig
from chunk_kg.extract.running import ExtractReport, extract_file, make_extractor

__all__ = ["ExtractReport", "ExtractionConfig", "extract_file", "make_extractor"]
