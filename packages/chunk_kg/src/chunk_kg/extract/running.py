"""Choosing an extractor, and running it without a store."""

import datetime as dt
import logging
from collections.abc import Iterator
from typing import Any

from chunk_kg.extract.config import ExtractionConfig
from chunk_kg.extract.llm.extractor import LlmExtractor
from chunk_kg.extract.local import LocalExtractor
from chunk_kg.ontology import Ontology, load_ontology
from chunk_kg.records.dates import DateColumn
from chunk_kg.records.extraction import HEADING_SEPARATOR, Extraction, Extractor, Passage
from evigraph_common import limits
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, read_jsonl
from evigraph_common.llm import ChatModel
from evigraph_common.outputs import write_jsonl
from evigraph_common.progress import track
from evigraph_common.schemas import Schema

logger = logging.getLogger(__name__)

_FIELDS_FOR_THE_STORE = {"subject_kind", "object_kind", "supersedes"}


class ExtractReport(Schema):
    """How many lines `extract_file` wrote, and how many facts and causes they hold."""

    lines: int
    facts: int
    causes: int


def make_extractor(
    ontology: Ontology | StrPath | None = None,
    config: ExtractionConfig | None = None,
    llm: ChatModel | str | None = None,
) -> Extractor:
    """Build an extractor. Its models load when they are first needed.

    Args:
        ontology: The types, or their file. The default is the built-in ontology.
        config: The models and thresholds.
        llm: A chat model or its name. Its proposals join the local findings once each is held to its quote.

    Returns:
        An object whose `extract(passages)` gives an `Extraction` for each passage of one document.

    Raises:
        InputError: If the ontology's file is not valid.
    """
    ontology = ontology if isinstance(ontology, Ontology) else load_ontology(ontology)
    local = LocalExtractor(ontology, config or ExtractionConfig())
    return local if llm is None else LlmExtractor(local, ChatModel(llm) if isinstance(llm, str) else llm)


def extract_file(path: StrPath, out: StrPath, extractor: Extractor | None = None) -> ExtractReport:
    """Copy a JSON Lines file, adding `facts`, `causes` and `topics` for each line's `text`.

    Each line stands alone, as a document does. Every line is checked before any model runs.

    Args:
        path: The lines, each with `text` and an optional `header_path` and `document_date`.
        out: The file to write.
        extractor: The default is `make_extractor()`.

    Returns:
        The counts of lines, facts and causes.

    Raises:
        InputError: If the file is empty, or a line has no text or too much.
    """
    records = list(read_jsonl(path))
    dates = DateColumn(((number, str(record.get("document_date"))) for number, record in records), path)
    lines = [(record, _passage(record, dates, path, number)) for number, record in records]
    if not lines:
        raise InputError("has no lines", path)
    extractor = extractor or make_extractor()
    counts = {"facts": 0, "causes": 0}

    def extracted() -> Iterator[dict[str, Any]]:
        for record, passage in track(lines, "Lines"):
            added = _fields(extractor.extract([passage])[0])
            counts.update({name: count + len(added[name]) for name, count in counts.items()})
            yield record | added

    write_jsonl(out, extracted())
    return ExtractReport(lines=len(lines), **counts)


def _passage(record: dict[str, Any], dates: DateColumn, path: StrPath, line: int) -> Passage:
    text, headings = record.get("text"), record.get("header_path") or ""
    if isinstance(headings, list) and all(isinstance(heading, str) for heading in headings):
        headings = HEADING_SEPARATOR.join(headings)
    if not isinstance(text, str):
        raise InputError("needs `text`, as a string", path, line)
    if not isinstance(headings, str):
        raise InputError("`header_path` must be a string or a list of strings", path, line)
    if len(text) + len(headings) > limits.EXTRACT_CHARACTERS:
        cause = f"has more than the limit of {limits.EXTRACT_CHARACTERS:,} characters; use `ingest`"
        raise InputError(cause, path, line)
    return Passage(content=text, header_path=headings, document_date=_date(record, dates, line))


def _date(record: dict[str, Any], dates: DateColumn, line: int) -> dt.date | None:
    """A line's other fields are the user's own, so one that is no date stops nothing."""
    try:
        return dates.parse(str(record["document_date"]), line) if record.get("document_date") else None
    except InputError as error:
        logger.warning("%s, so relative dates are left out", error)
        return None


def _fields(extraction: Extraction) -> dict[str, list[Any]]:
    facts = extraction.facts
    causes = {
        (facts[link.cause].quote, facts[link.effect].quote, link.kind): link for link in extraction.links
    }
    return {
        "facts": [fact.model_dump(exclude=_FIELDS_FOR_THE_STORE) for fact in facts],
        "causes": [
            {"cause": cause, "effect": effect} | link.model_dump(exclude={"cause", "effect"})
            for (cause, effect, _), link in causes.items()
        ],
        "topics": list(extraction.topics),
    }
