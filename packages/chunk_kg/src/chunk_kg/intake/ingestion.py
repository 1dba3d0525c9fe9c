"""Files into a graph, one transaction a document."""

from collections.abc import Iterable
from contextlib import closing
from os import PathLike
from typing import TYPE_CHECKING

from chunk_kg.graph.embedding import Encoder, encoder_of_group
from chunk_kg.graph.graph import Graph
from chunk_kg.intake.analysis import Analyst
from chunk_kg.intake.chunking import CHUNK_CHARACTERS
from chunk_kg.intake.executors import open_executor
from chunk_kg.intake.placement import Naming
from chunk_kg.intake.pruning import prune_documents, warn_of_kept_documents
from chunk_kg.intake.run import Run
from chunk_kg.intake.sources import MetadataTable, SourceReader, find_sources
from chunk_kg.ontology import Ontology, load_ontology
from chunk_kg.records.dates import DateLike, parse_date
from chunk_kg.records.extraction import Extractor
from chunk_kg.records.results import IngestReport
from chunk_kg.upkeep.identity import judge_suggestions
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.llm import ChatModel

if TYPE_CHECKING:
    from chunk_kg.extract import ExtractionConfig


def ingest(
    graph: Graph,
    paths: StrPath | Iterable[StrPath],
    *,
    date: DateLike | None = None,
    metadata: StrPath | None = None,
    ontology: Ontology | StrPath | None = None,
    llm: ChatModel | str | None = None,
    prefix: str = "",
    replace: bool = False,
    prune: bool = False,
    config: "ExtractionConfig | None" = None,
    extractor: Extractor | None = None,
    encoder: Encoder | str | None = None,
    chunk_characters: int = CHUNK_CHARACTERS,
    exclude: Iterable[StrPath] = (),
    facts: bool = True,
    workers: int = 1,
    scheduler: str | None = None,
) -> IngestReport:
    """Bring a graph up to date with documents, folders of them, and JSON Lines files.

    Every file is read, and replaces its stored document if a change to the file or to its reader gives other
    text or chunks. What is stored already costs no model, so an interrupted run is resumed by running it
    again. Of an edited document the models read only what is new. A file that cannot be read is reported and
    stops nothing else.

    Args:
        graph: An open graph.
        paths: One or more files and folders.
        date: The date of the documents for which the user gives no other.
        metadata: A table with a `document` column, an optional `date` and any others.
        ontology: The types, or their file. The default is the group's.
        llm: A chat model or its name, to propose further facts and to judge close names.
        prefix: Text to put before each document's name.
        replace: Whether a file may take the place of another file's document of that name.
        prune: Whether to remove the group's other documents, those of an emptied file too. Those of a file
            that cannot be read stay, and the report names them.
        config: The models and thresholds of extraction.
        extractor: Stands in for the one that `config` and `llm` describe.
        encoder: A sentence model, or its name or folder. The default is the group's.
        chunk_characters: The most characters in a chunk. A longer paragraph is cut between sentences.
        exclude: Files among `paths` that are no documents, such as a table of questions.
        facts: Whether to look for facts. Search and answers from text need none, and a later run adds them.
            Without, an unchanged document keeps the facts that it has.
        workers: How many local processes run the models. With more than one, a script must call this under
            `if __name__ == "__main__"`.
        scheduler: The address of a Dask scheduler, whose workers run the models. It needs the extra `dask`.

    Returns:
        How many documents were added, replaced, unchanged and removed, and each failure with its cause.

    Raises:
        InputError: If the paths hold no document, an option is not valid, or the encoder is not the group's.
        ServiceError: If the database, the LLM server, the model hub or the workers fail.
    """
    if chunk_characters < 1:
        raise InputError("chunk_characters must be at least 1")
    if not facts and not (llm is None and extractor is None):
        raise InputError("an LLM or an extractor looks for facts, so it cannot be used without them")
    excluded = [*exclude] if metadata is None else [*exclude, metadata]
    files = find_sources([paths] if isinstance(paths, str | PathLike) else paths, excluded)
    table = None if metadata is None else MetadataTable(metadata)
    reader = SourceReader(None if date is None else parse_date(date), table, chunk_characters)
    if not isinstance(ontology, Ontology):
        ontology = graph.ontology if ontology is None else load_ontology(ontology)
    llm = ChatModel(llm) if isinstance(llm, str) else llm
    if facts and extractor is None:
        from chunk_kg.extract import ExtractionConfig, make_extractor

        extractor = make_extractor(ontology, config or ExtractionConfig(), llm=llm)
    encoder = encoder_of_group(graph.store, encoder, config.device if config else None)
    analyst = Analyst(extractor, encoder, ontology)

    with closing(open_executor(analyst, workers, scheduler)) as executor:
        run = Run(graph.store, analyst, executor, reader, Naming(prefix, replace))
        run.take(files, unchanged={})
    removed = prune_documents(graph.store, run) if prune else 0
    kept = warn_of_kept_documents(graph.store, run)
    if table is not None:
        table.warn_of_unused_rows()
    if llm is not None:
        judge_suggestions(graph, llm)
    return run.report(removed).model_copy(update={"kept": kept})
