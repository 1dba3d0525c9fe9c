"""The RAG stage on a dataset: each question's candidates, with their shortest paths, as a prompt."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, product
from os import PathLike
from pathlib import Path

from rapidfuzz import fuzz

from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.ids import MISSING, LocalIds
from evigraph_common.llm import ChatModel
from evigraph_common.outputs import write_jsonl
from evigraph_common.progress import track
from evigraph_common.schemas import Schema
from kgqa_gnn.answer.prompt_text import PATH_CHARACTERS, chat_prompt, llama_prompt, path_lines, reply_or_none
from kgqa_gnn.data.dataset import Dataset, Sample
from kgqa_gnn.data.kb import KbVocabulary
from kgqa_gnn.data.records import Triple
from kgqa_gnn.evaluate.info import InfoLine, read_info
from kgqa_gnn.retrieve.routes import routes_from_topics, trace

_SAME_QUESTION = 80

Candidates = Sequence[tuple[str, float]]


class PromptSummary(Schema):
    """`cut_to_budget` counts prompts that could not hold all their paths."""

    questions: int
    without_paths: int
    cut_to_budget: int


def write_prompts(
    source: StrPath | Sequence[StrPath],
    dataset: StrPath,
    out: StrPath,
    split: str | None = None,
    *,
    llm: str | None = None,
    budget: int = PATH_CHARACTERS,
    device: str | None = None,
) -> PromptSummary:
    """Write `id`, `question`, `ground_truth` and the prompt `input` for each question of a split.

    Args:
        source: A model folder or a `.info` file, which gives each question's candidates. Several give
            the union of theirs, each candidate ranked by its highest probability.
        dataset: The dataset's folder.
        out: The JSON Lines file to write.
        split: `train`, `dev` or `test`. By default the last that the dataset has.
        llm: A chat model whose reply is added to each line as `prediction`. That is null where the reply
            was empty, refused or cut off.
        budget: The most characters of paths in a prompt.
        device: Such as `cpu`, `cuda` or `mps`. By default the best one present.

    Returns:
        How many prompts were written, had no paths, or were cut to the budget.

    Raises:
        InputError: There is no source, an input cannot be read, or a `.info` file is about other questions.
        ServiceError: The pretrained encoder cannot be loaded, or the LLM's server fails.
    """
    sources = [source] if isinstance(source, str | PathLike) else source
    if not sources:
        raise InputError("prompts need a model or a .info file")
    reader = ChatModel(llm) if llm else None
    data = Dataset(dataset)
    split = split or next(reversed(data.splits), "test")
    samples, vocabulary = data.split(split).samples(), data.vocabulary
    by_source = [
        _from_model(path, data, split, device) if Path(path).is_dir() else _from_info(path, samples)
        for path in sources
    ]
    candidates = map(_union, zip(*by_source, strict=True))
    records, without_paths, cut = [], 0, 0
    for sample, entities in zip(track(samples, "Writing prompts"), candidates, strict=True):
        lines, whole = path_lines(_shortest_paths(sample, entities, vocabulary), vocabulary.name_of, budget)
        without_paths, cut = without_paths + (not lines), cut + (not whole)
        prompt = chat_prompt(sample.text, lines)
        gold = [
            text or vocabulary.name_of(answer)
            for answer, text in zip(sample.answers, sample.answer_texts, strict=True)
        ]
        record: dict[str, object] = {
            "id": sample.id,
            "question": sample.text,
            "ground_truth": gold,
            "input": llama_prompt(prompt),
        }
        if reader:
            record["prediction"] = reply_or_none(reader, sample.text, prompt)
        records.append(record)
    write_jsonl(out, records)
    return PromptSummary(questions=len(records), without_paths=without_paths, cut_to_budget=cut)


def _union(by_source: Sequence[Candidates]) -> list[str]:
    """Best first, so that the budget cuts the least likely whichever source they came from."""
    ranked = sorted(chain(*by_source), key=lambda candidate: -candidate[1])
    return list(dict.fromkeys(entity for entity, _ in ranked))


def _shortest_paths(
    sample: Sample, candidates: Sequence[str], vocabulary: KbVocabulary
) -> Iterator[list[Triple]]:
    subgraph = sample.subgraph
    triples, ids, routes = subgraph.global_triples, LocalIds(subgraph.nodes), routes_from_topics(subgraph)
    for entities in vocabulary.entities_called(candidates):
        nodes = ids.find(entities)
        for node, route in product(nodes[nodes != MISSING].tolist(), routes):
            yield from (vocabulary.spell(triples[rows]) for rows in trace(route, node))


def _from_model(folder: StrPath, dataset: Dataset, split: str, device: str | None) -> list[Candidates]:
    from kgqa_gnn.evaluate.splits import judge_split  # Only this source needs torch.
    from kgqa_gnn.rearev.saved import load_model

    results = judge_split(load_model(folder, device), dataset, split)
    return [result.candidates for result in results]


def _from_info(path: StrPath, samples: Sequence[Sample]) -> list[Candidates]:
    """Lines pair with questions in order. GNN-RAG writes none for a question with no topic entity."""
    lines = read_info(path)
    paired = [at for at, sample in enumerate(samples) if len(lines) == len(samples) or sample.subgraph.topics]
    if len(lines) != len(paired):
        raise InputError(
            f"has {len(lines):,} lines and the split has {len(samples):,} questions; check --split", path
        )
    candidates: list[Candidates] = [[] for _ in samples]
    for at, (number, line) in zip(paired, lines.items(), strict=True):
        if not _is_about(line, samples[at]):
            cause = f"is not about the question {samples[at].id!r}, which has this place in the split"
            raise InputError(cause, path, number)
        candidates[at] = line.cand
    return candidates


def _is_about(line: InfoLine, sample: Sample) -> bool:
    if line.id is not None:
        return line.id == sample.id
    # GNN-RAG writes a question as word pieces, and may cut it short.
    written, whole = (re.sub(r"\W", "", text.lower()) for text in (line.question, sample.text))
    return not written or fuzz.partial_ratio(written, whole) >= _SAME_QUESTION
