"""A model on a KB file: one question, or a file of them."""

import logging
from collections.abc import Sequence

import polars as pl

from evigraph_common.errors import preview
from evigraph_common.files import StrPath, format_suffix
from evigraph_common.llm import ChatModel
from evigraph_common.outputs import write_jsonl
from evigraph_common.schemas import Schema
from evigraph_common.tables import is_table, write_table
from kgqa_gnn.answer.prompt_text import llm_reply
from kgqa_gnn.answer.reasoner import Reasoner
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.kb_files import read_kb
from kgqa_gnn.data.question_files import read_questions
from kgqa_gnn.data.records import Prediction
from kgqa_gnn.data.settings import Settings

logger = logging.getLogger(__name__)


class PredictionSummary(Schema):
    """Counts of questions. `no_answer` leaves out those with no topic entity."""

    questions: int
    answered: int
    no_answer: int
    no_topic_entity: int


def ask_file(
    model: StrPath | None,
    kb: StrPath,
    question: str,
    *,
    columns: Sequence[str] | None = None,
    llm: str | None = None,
    device: str | None = None,
    settings: Settings | None = None,
) -> Prediction:
    """Answer one question from a KB file.

    Args:
        model: A model folder, or None for the shipped ranker.
        kb: A file that `read_kb` reads.
        question: The question. Brackets may mark its topic entity.
        columns: The head, relation and tail columns of a KB table, if their names are unusual.
        llm: A chat model that also writes a `reply` from the paths.
        device: Such as `cpu`, `cuda` or `mps`. By default the best one present.
        settings: For the shipped ranker: see `Reasoner.shipped`.

    Returns:
        The answers with their paths, best first.

    Raises:
        InputError: The model or the KB cannot be read, or the KB lacks a topic that the question marks.
        ServiceError: The pretrained encoder cannot be loaded, or the LLM's server fails.
    """
    reader = ChatModel(llm) if llm else None
    reasoner, base = _open(model, kb, columns, device, settings)
    prediction = reasoner.ask(base, question)
    if reader is None:
        return prediction
    return prediction.model_copy(update={"reply": llm_reply(reader, prediction, base.vocabulary)})


def predict_file(
    model: StrPath | None,
    kb: StrPath,
    questions: StrPath,
    out: StrPath,
    *,
    columns: Sequence[str] | None = None,
    device: str | None = None,
    settings: Settings | None = None,
) -> PredictionSummary:
    """Answer a file of questions, and write a line for each, in order.

    Args:
        model: A model folder, or None for the shipped ranker.
        kb: A file that `read_kb` reads.
        questions: A file that `read_questions` reads.
        out: The file to write: the table that its suffix names, or else JSON Lines.
        columns: The head, relation and tail columns of a KB table, if their names are unusual.
        device: Such as `cpu`, `cuda` or `mps`. By default the best one present.
        settings: For the shipped ranker: see `Reasoner.shipped`.

    Returns:
        How many questions were answered, had no answer, or had no topic entity.

    Raises:
        InputError: The model, the KB or the questions cannot be read.
        ServiceError: The pretrained encoder cannot be loaded.
    """
    by_line = read_questions(questions)
    reasoner, base = _open(model, kb, columns, device, settings)
    predictions = reasoner.predict(base, list(by_line.values()))
    unlinked = {
        line: found.note
        for line, found in zip(by_line, predictions, strict=True)
        if not (found.topics or found.program)
    }
    if unlinked:
        message = "%s: no topic entity, so no answer, on line %s (the first: %s)"
        logger.warning(message, questions, preview(unlinked), unlinked[min(unlinked)])
    if is_table(out) and format_suffix(out) != ".jsonl":
        write_table(out, pl.DataFrame(map(_row, predictions), infer_schema_length=None))
    else:
        write_jsonl(out, predictions)
    answered = sum(bool(prediction.answers) for prediction in predictions)
    return PredictionSummary(
        questions=len(predictions),
        answered=answered,
        no_answer=len(predictions) - answered - len(unlinked),
        no_topic_entity=len(unlinked),
    )


def _open(
    model: StrPath | None,
    kb: StrPath,
    columns: Sequence[str] | None,
    device: str | None,
    settings: Settings | None,
) -> tuple[Reasoner, KnowledgeBase]:
    base = read_kb(kb, columns)
    if model is None:
        return Reasoner.shipped(settings), base
    from kgqa_gnn.rearev.saved import load_model, warn_of_new_relations  # These load torch.

    trained = load_model(model, device)
    warn_of_new_relations(trained, base.vocabulary)
    return Reasoner(trained), base


def _row(prediction: Prediction) -> dict[str, object]:
    """A flat row: the names, and the best answer's probability and first path."""
    best = prediction.answers[0] if prediction.answers else None
    return {
        "id": prediction.id,
        "question": prediction.question,
        "topics": "|".join(topic.name for topic in prediction.topics),
        "answers": "|".join(answer.name for answer in prediction.answers),
        "p": best and best.p,
        "path": "; ".join(map(" -> ".join, best.named_paths[0])) if best and best.paths else None,
        "note": prediction.note,
        "program": prediction.program,
    }
