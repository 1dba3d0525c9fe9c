"""Documents to a knowledge graph whose every edge has a quote. docs/chunk_kg.md describes these names."""

from typing import TYPE_CHECKING

from evigraph_common.lazy import lazy_exports

if TYPE_CHECKING:
    from chunk_kg.answer.answerer import Answerer
    from chunk_kg.answer.asking import ask
    from chunk_kg.answer.config import AskConfig
    from chunk_kg.answer.records import Answer, EntityAnswer, Quote
    from chunk_kg.extract import ExtractionConfig, extract_file, make_extractor
    from chunk_kg.graph.graph import Graph, open_graph
    from chunk_kg.intake.ingestion import ingest
    from chunk_kg.ontology import Ontology, load_ontology
    from chunk_kg.records.extraction import Extraction, Passage
    from chunk_kg.records.results import (
        Causation,
        Chunk,
        ChunkView,
        DocumentInfo,
        Entity,
        Fact,
        Hit,
        IngestReport,
        MigrationReport,
        Stats,
        Suggestion,
    )
    from chunk_kg.transfer.exporting import export_graph
    from chunk_kg.transfer.importing import import_graph
    from chunk_kg.transfer.migration import migrate_v1
    from chunk_kg.upkeep.identity import merge, split, suggest_merges
    from chunk_kg.upkeep.reembedding import reembed
    from chunk_kg.upkeep.removal import remove
    from chunk_kg.upkeep.verification import verify
    from chunk_kg.views.explorer import explore
    from chunk_kg.views.mcp_server import serve_mcp
    from chunk_kg.views.timelines import Timeline, timeline

__all__ = [
    "Answer",
    "Answerer",
    "AskConfig",
    "Causation",
    "Chunk",
    "ChunkView",
    "DocumentInfo",
    "Entity",
    "EntityAnswer",
    "Extraction",
    "ExtractionConfig",
    "Fact",
    "Graph",
    "Hit",
    "IngestReport",
    "MigrationReport",
    "Ontology",
    "Passage",
    "Quote",
    "Stats",
    "Suggestion",
    "Timeline",
    "ask",
    "explore",
    "export_graph",
    "extract_file",
    "import_graph",
    "ingest",
    "load_ontology",
    "make_extractor",
    "merge",
    "migrate_v1",
    "open_graph",
    "reembed",
    "remove",
    "serve_mcp",
    "split",
    "suggest_merges",
    "timeline",
    "verify",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "answer.answerer": ["Answerer"],
        "answer.asking": ["ask"],
        "answer.config": ["AskConfig"],
        "answer.records": ["Answer", "EntityAnswer", "Quote"],
        "extract": ["ExtractionConfig", "extract_file", "make_extractor"],
        "records.extraction": ["Extraction", "Passage"],
        "graph.graph": ["Graph", "open_graph"],
        "intake.ingestion": ["ingest"],
        "ontology": ["Ontology", "load_ontology"],
        "records.results": [
            "Causation",
            "Chunk",
            "ChunkView",
            "DocumentInfo",
            "Entity",
            "Fact",
            "Hit",
            "IngestReport",
            "MigrationReport",
            "Stats",
            "Suggestion",
        ],
        "transfer.exporting": ["export_graph"],
        "transfer.importing": ["import_graph"],
        "transfer.migration": ["migrate_v1"],
        "upkeep.identity": ["merge", "split", "suggest_merges"],
        "upkeep.reembedding": ["reembed"],
        "upkeep.removal": ["remove"],
        "upkeep.verification": ["verify"],
        "views.explorer": ["explore"],
        "views.mcp_server": ["serve_mcp"],
        "views.timelines": ["Timeline", "timeline"],
    },
)
