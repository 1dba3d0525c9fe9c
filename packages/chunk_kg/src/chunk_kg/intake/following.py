"""Bringing a graph in line with some files before a question, at little cost when few have changed."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from chunk_kg.extract import ExtractionConfig, make_extractor
from chunk_kg.graph.embedding import encoder_of_group
from chunk_kg.graph.graph import Graph
from chunk_kg.graph.group import change
from chunk_kg.graph.writing import delete_documents
from chunk_kg.intake.analysis import Analyst
from chunk_kg.intake.chunking import reading_version
from chunk_kg.intake.executors import InProcess
from chunk_kg.intake.placement import Naming
from chunk_kg.intake.run import Run, group_key
from chunk_kg.intake.sheet_looks import RememberedLooks
from chunk_kg.intake.sources import SourceReader, find_sources
from chunk_kg.intake.stamps import FileStamps, stamp_of
from chunk_kg.ontology import Ontology
from chunk_kg.records.documents import digest
from chunk_kg.records.results import IngestReport
from chunk_kg.records.sources import concealed, file_of, is_concealed
from chunk_kg.store.schema import DOCUMENT, Node
from evigraph_common.documents import DOCUMENT_SUFFIXES
from evigraph_common.files import StrPath


class Followed(NamedTuple):
    report: IngestReport
    outdated: frozenset[str]
    """The stored documents that came from the paths and that they no longer hold. None may be quoted."""


def follow_files(
    graph: Graph,
    paths: Sequence[Path],
    *,
    is_private: bool,
    ontology: Ontology | None = None,
    device: str | None = None,
    exclude: Collection[StrPath] = (),
) -> Followed:
    """Ingest the files that have changed, and read no other.

    Args:
        graph: An open graph.
        paths: Files and folders.
        is_private: Whether the graph only mirrors `paths`. Then it loses every document that they do not
            hold now, and that of a file that failed too. Any other graph loses nothing.
        ontology: The types. The default is the group's.
        device: Where the models run.
        exclude: Files among `paths` that are no documents.

    Returns:
        The counts and failures, and the outdated documents that the graph keeps.
    """
    roots = [str(path.resolve()) for path in paths]
    sheets = RememberedLooks(digest(sorted(roots)))
    files = find_sources(paths, exclude, sheets.look)
    sheets.save()
    store, ontology = graph.store, ontology or graph.ontology
    extractor = make_extractor(ontology, ExtractionConfig(device=device))
    analyst = Analyst(extractor, encoder_of_group(store, None, device), ontology)
    run = Run(store, analyst, InProcess(analyst), SourceReader(), Naming("", replace=is_private))

    stored = store.read(lambda: store.nodes(DOCUMENT, fields=["uuid", "name", "source", "fingerprint"]))
    stamps = FileStamps(
        key=digest(group_key(store), sorted(roots)),
        settings=digest(analyst.fingerprint, [reading_version(f"a{suffix}") for suffix in DOCUMENT_SUFFIXES]),
        # The file of an imported document is read once, so that the store learns its path.
        stored={node["name"]: node["fingerprint"] for node in stored if not is_concealed(node["source"])},
    )
    before = {file: stamp_of(file) for file in files}
    run.take(files, {file: known for file in files if (known := stamps.unchanged(file, before[file]))})
    for file, documents in run.taken.items():
        stamps.note(file, None if file in run.failed_files else before[file], documents)
    stamps.save()

    others = [node for node in stored if node["name"] not in run.names]
    if is_private:
        if others:
            change(store, lambda: delete_documents(store, {node["uuid"] for node in others}))
        return Followed(run.report(removed=len(others)), frozenset())
    outdated = (node["name"] for node in others if node["name"] in stamps.ever_read or _is_from(node, roots))
    return Followed(run.report(removed=0), frozenset(outdated))


def _is_from(document: Node, roots: Sequence[str]) -> bool:
    file = file_of(document["source"] or "")
    if is_concealed(file):  # Only its name, the path from the folder given, can lead back to it.
        paths = (str(Path(root).parent / file_of(document["name"])) for root in roots)
        file = next((path for path in paths if concealed(path) == file), "")
    return any(file == root or file.startswith(root.rstrip(os.sep) + os.sep) for root in roots)
