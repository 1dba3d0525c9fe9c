"""Question files with answers, linked to a KB."""

import logging
import re
from dataclasses import dataclass, replace

import numpy as np

from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath
from evigraph_common.progress import track
from kgqa_gnn.data.arrays import distinct
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.linking import UnknownTopicError, link
from kgqa_gnn.data.queries import Query, split_brackets
from kgqa_gnn.data.question_files import read_questions

logger = logging.getLogger(__name__)

_COMPUTED = re.compile(r"-?\d+(\.\d+)?|yes|no", re.IGNORECASE)


@dataclass(frozen=True)
class LabelledQuestion:
    """`answers` holds external ids, and as they were written the answers that the KB lacks."""

    id: str
    query: Query
    answers: list[str]


def read_labelled(kb: KnowledgeBase, path: StrPath, split: str) -> list[LabelledQuestion]:
    """A question whose topic entity or answer the KB lacks is kept, with a warning, and counts as a miss."""
    questions = read_questions(path, need_answers=True)
    names = list({answer: None for question in questions.values() for answer in question.answers})
    meanings = dict(zip(names, kb.vocabulary.entities_called(names), strict=True))
    labelled, unlinked = [], {}
    for at, (line, question) in enumerate(track(questions.items(), f"Linking {split}")):
        try:
            query = link(kb, question)[0].query
        except UnknownTopicError as error:
            if question.topics or split_brackets(question.text)[1]:  # A program needs no topic.
                unlinked[line] = error.cause
            query = Query(split_brackets(question.text)[0], kb.graph, ())
        except InputError as error:
            raise InputError(error.cause, path, line) from error
        known = [node for name in question.answers for node in meanings[name]]
        nodes = distinct(np.array(known, dtype=np.int64))
        answers = kb.vocabulary.entities.to_external(nodes)
        answers += [name for name in question.answers if not meanings[name]]
        query = replace(query, answers=nodes, answerable=bool(answers))
        labelled.append(LabelledQuestion(question.id or f"{split}-{at}", query, answers))

    if unlinked:
        line, cause = next(iter(unlinked.items()))
        if len(unlinked) == len(questions):
            raise InputError(f"{cause}; no other question has a topic entity either", path, line)
        logger.warning("%s: no topic entity on line %s (the first: %s)", path, preview(unlinked), cause)
    if unknown := [name for name in names if not meanings[name] and not _COMPUTED.fullmatch(name)]:
        logger.warning("%s: the KB has no entity for the answer %s", path, preview(unknown))
    return labelled
