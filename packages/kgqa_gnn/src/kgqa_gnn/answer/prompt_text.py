"""The prompt that GNN-RAG's tuned reader expects."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence

from evigraph_common.llm import BadReplyError, ChatModel
from kgqa_gnn.data.kb import KbVocabulary
from kgqa_gnn.data.queries import split_brackets
from kgqa_gnn.data.records import Prediction, Triple

logger = logging.getLogger(__name__)

PATH_CHARACTERS = 12_000  # About 4,000 tokens with the rest, which is that reader's window.

_INSTRUCTION = (
    "Based on the reasoning paths, please answer the given question. Please keep the answer as simple as"
    " possible and return all the possible answers as a list."
)


def chains(path: Sequence[Triple]) -> Iterator[list[Triple]]:
    """Cut a path into runs where each tail is the next head, so that every arrow is true."""
    run: list[Triple] = []
    forward: bool | None = None
    for triple in path:
        if run and forward is not False and run[-1][2] == triple[0]:
            run, forward = [*run, triple], True
        elif run and forward is not True and triple[2] == run[0][0]:
            run, forward = [triple, *run], False
        else:
            if run:
                yield run
            run, forward = [triple], None
    if run:
        yield run


def path_lines(
    paths: Iterable[Sequence[Triple]], name_of: Callable[[str], str], budget: int = PATH_CHARACTERS
) -> tuple[list[str], bool]:
    """Distinct lines `head -> relation -> tail -> …` for the paths in order, and whether all of them fit."""
    lines: dict[str, None] = {}
    for path in paths:
        parts = (
            [name_of(run[0][0]), *(part for _, relation, tail in run for part in (relation, name_of(tail)))]
            for run in chains(path)
        )
        new = [line for words in parts if (line := " ".join(" -> ".join(words).split())) not in lines]
        budget -= sum(len(line) + 1 for line in new)
        if budget < 0:
            return list(lines), False
        lines.update(dict.fromkeys(new))
    return list(lines), True


def chat_prompt(question: str, lines: Sequence[str]) -> str:
    asked = question.strip().removesuffix("?") + "?"
    return "\n".join([_INSTRUCTION, "", "Reasoning Paths:", "\n".join(lines), "", "Question:", asked])


def llama_prompt(prompt: str) -> str:
    """With the markers that a chat server would add by itself."""
    return f"[INST] <<SYS>>\n<</SYS>>\n{prompt} [/INST]"


def llm_reply(llm: ChatModel, prediction: Prediction, vocabulary: KbVocabulary) -> str | None:
    """An LLM's answer from a prediction's paths. With no paths it is not asked, since it could only guess."""
    paths = (path for answer in prediction.answers for path in answer.paths)
    lines, _ = path_lines(paths, vocabulary.name_of)
    if not lines:
        return None
    best = prediction.answers[0]
    if not any(best.entity in triple for path in best.paths for triple in path):
        # A count, a sum or a "no" does not follow from the few paths that are shown.
        lines.append(f"{prediction.program} -> {best.name}")
    question = split_brackets(prediction.question)[0]
    return reply_or_none(llm, question, chat_prompt(question, lines))


def reply_or_none(llm: ChatModel, question: str, prompt: str) -> str | None:
    """A bad reply costs a warning. A question that is always refused must not stop the others for good."""
    try:
        return llm.reply(prompt)
    except BadReplyError as error:
        logger.warning("No reply to %r: %s", question, error)
        return None
