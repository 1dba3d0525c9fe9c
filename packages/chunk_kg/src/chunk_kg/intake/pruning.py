"""What becomes of the stored documents that a run of ingestion did not meet."""

import logging
from collections.abc import Iterable

from chunk_kg.graph.group import change
from chunk_kg.graph.writing import delete_documents
from chunk_kg.intake.run import Run
from chunk_kg.intake.sources import is_json_lines
from chunk_kg.records.sources import file_of, forms_of
from chunk_kg.store import Store
from chunk_kg.store.schema import DOCUMENT, Node
from evigraph_common.documents import FoundFile
from evigraph_common.errors import InputError, preview
from evigraph_common.files import read_text

logger = logging.getLogger(__name__)

_LARGEST_EMPTY_BYTES = 4096


def prune_documents(store: Store, run: Run) -> int:
    """Remove them, but none that a file which failed may hold. An empty file holds none."""
    unread = [file for file in run.failed_files if not _is_empty(file)]
    sources = _sources(unread)
    stale = [node for node in _not_met(store, run) if file_of(node["source"] or "") not in sources]
    if any(map(is_json_lines, unread)) and not all(node["source"] for node in stale):
        logger.warning("No document with a doc_id is pruned, since a JSON Lines file that failed may hold it")
        stale = [node for node in stale if node["source"]]
    if stale:
        change(store, lambda: delete_documents(store, {node["uuid"] for node in stale}))
    return len(stale)


def warn_of_kept_documents(store: Store, run: Run) -> tuple[str, ...]:
    """The names of those whose files failed, and which so stay as they were read earlier."""
    if not (sources := _sources(run.failed_files)):
        return ()
    kept = sorted(node["name"] for node in _not_met(store, run) if file_of(node["source"] or "") in sources)
    if kept:
        message = "Kept as read earlier, since their files failed: %s; `chunk-kg remove` takes them out"
        logger.warning(message, preview(kept, 20))
    return tuple(kept)


def _not_met(store: Store, run: Run) -> list[Node]:
    stored = store.read(lambda: store.nodes(DOCUMENT, fields=["uuid", "name", "source"]))
    return [node for node in stored if node["name"] not in run.names]


def _sources(files: Iterable[FoundFile]) -> set[str]:
    return {form for file in files for form in forms_of(str(file.path.resolve()))}


def _is_empty(file: FoundFile) -> bool:
    try:
        return not read_text(file.path, _LARGEST_EMPTY_BYTES).strip()
    except InputError:
        return False
