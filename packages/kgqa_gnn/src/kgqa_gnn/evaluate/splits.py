"""A model's results on a dataset's split."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.progress import track
from kgqa_gnn.data.candidates import kept_candidates
from kgqa_gnn.data.dataset import Dataset, Sample
from kgqa_gnn.data.settings import EPS, EngineName
from kgqa_gnn.evaluate.info import QuestionResult, write_info
from kgqa_gnn.evaluate.metrics import Metrics, summarise
from kgqa_gnn.programs.examples import same_answers
from kgqa_gnn.rearev.saved import Model, load_model, warn_of_new_relations
from kgqa_gnn.retrieve.outcome import Distribution


def evaluate_model(
    model: StrPath,
    dataset: StrPath,
    split: str = "test",
    *,
    info: StrPath | None = None,
    names: bool = False,
    eps: float = EPS,
    device: str | None = None,
    engine: EngineName = "torch",
) -> Metrics:
    """Score a saved model on every question of a split.

    Args:
        model: A model folder.
        dataset: The dataset's folder.
        split: `train`, `dev` or `test`.
        info: A `.info` file to write, with a line for each question.
        names: Whether to write names into it in place of ids.
        eps: A question's answers are its likeliest entities, until their probabilities add up to this.
        device: Such as `cpu`, `cuda` or `mps`. By default the best one present.
        engine: What passes a graph network's messages: `torch` or `dgl`.

    Returns:
        GNN-RAG's metrics, as means over the questions.

    Raises:
        InputError: `eps` is out of range, the model or dataset cannot be read, or the split is absent.
        ServiceError: The pretrained encoder cannot be loaded.
    """
    if not 0 < eps <= 1:
        raise InputError(f"eps must be above 0 and at most 1, not {eps}")
    data = Dataset(dataset)
    questions = data.split(split).questions
    results = judge_split(load_model(model, device, engine), data, split, eps, explain=info is not None)
    if info is not None:
        write_info(info, results, data.vocabulary.name_of if names else str)
    no_gold = sum(not result.answers for result in results)
    no_topic = int((questions["topics"] == 0).sum())
    return summarise([result.scores for result in results], no_gold=no_gold, no_topic_entity=no_topic)


def judge_split(
    model: Model, dataset: Dataset, name: str, eps: float = EPS, *, explain: bool = False
) -> list[QuestionResult]:
    split = dataset.split(name)
    warn_of_new_relations(model, dataset.vocabulary)
    found = track(model.distributions(dataset, split, explain=explain), "Evaluating", len(split))
    return list(judge(dataset, split.samples(), found, model.topics_may_answer, eps))


def judge(
    dataset: Dataset,
    samples: Sequence[Sample],
    distributions: Iterable[Distribution],
    topics_may_answer: bool,
    eps: float,
) -> Iterator[QuestionResult]:
    largest = max(len(sample.subgraph.nodes) for sample in samples)
    relations = dataset.vocabulary.relation_ids
    for sample, found in zip(samples, distributions, strict=True):
        barred = sample.subgraph.nodes[: 0 if topics_may_answer else sample.subgraph.topics]
        kept = kept_candidates(found.p, np.isin(found.entities, barred), max(largest, len(found.p)), eps)
        entities = dataset.entities.to_external(found.entities[kept])
        candidates = list(zip(entities, found.p[kept].tolist(), strict=True))
        if found.value:
            candidates.append((_spelled_as_gold(found.value, sample.answers), 1.0))
        steps = [None if step is None else (relations[step], step) for step in found.relations]
        yield QuestionResult(sample.id, sample.text, steps, sample.answers, candidates)


def _spelled_as_gold(value: str, gold: Sequence[str]) -> str:
    """The metrics compare texts, and people write "Yes" or "3.0" for a computed "yes" or "3"."""
    return gold[0] if same_answers([value], gold) else value
