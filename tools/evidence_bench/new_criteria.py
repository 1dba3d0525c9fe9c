"""Figures of `find` on kinds of clause, and on contracts, that its ranker was not trained on."""

from dataclasses import replace
from functools import partial

import numpy as np

from evidence_bench.cuad import SAMPLE, Cuad, part_of
from evidence_gnn import Config
from evidence_gnn.checklist.first_stage.relatedness import similarity
from evidence_gnn.checklist.folder.training import Lessons, draw_examples, train_folder_ranker
from evidence_gnn.checklist.metrics import Outcomes
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.evaluation.baselines import by_scores
from evidence_gnn.nn.verdicts import Verdicts
from evigraph_common.encoders import SentenceEncoder

KIND_PARTS = 3
_EXAMPLES, _DRAWS = 3, 3


def training_sets(cuad: Cuad, contractnli: Dataset) -> list[Dataset]:
    """What the shipped ranker learns from. Long contracts would take five times as long to encode."""
    return [cuad.dataset.select(cuad.is_short(cuad.dataset)), contractnli]


def split(dataset: Dataset):
    tested = (part_of(dataset.posts.ids, 4) == 0)[dataset.post]
    return dataset.select(~tested), dataset.select(tested)


def rankers_without_each_part(lessons: Lessons, datasets):
    def texts(part):
        return [
            text
            for dataset in datasets
            for text, own in zip(dataset.criteria, part_of(dataset.criterion_ids, KIND_PARTS), strict=True)
            if own == part
        ]

    return [train_folder_ranker(lessons.without(texts(part))) for part in range(KIND_PARTS)]


def judge_unseen(rankers, dataset: Dataset) -> Verdicts:
    """Each query by the ranker that never saw its kind."""
    parts, verdicts = kind_parts(dataset), Verdicts.empty(len(dataset))
    for part, ranker in enumerate(rankers):
        verdicts = verdicts.with_rows(parts == part, ranker.judge(dataset).select(parts == part))
    return verdicts


def kind_parts(dataset: Dataset):
    return part_of(dataset.criterion_ids, KIND_PARTS)[dataset.criterion]


def with_examples(test: Dataset, training: Dataset, seed: int) -> Dataset:
    counts = np.full(len(training.criteria), _EXAMPLES)
    examples = {}
    for row, criterion in zip(*draw_examples(training, counts, np.random.default_rng(seed)), strict=True):
        examples.setdefault(training.criterion_ids[criterion], []).append(training.posts.sentences[row])
    return replace(test, examples=examples)


def in_small_folders(judge, dataset: Dataset, size: int) -> Verdicts:
    verdicts = Verdicts.empty(len(dataset))
    for folder in np.unique(dataset.post // size):
        inside = dataset.post // size == folder
        verdicts = verdicts.with_rows(inside, judge(dataset.select(inside)))
    return verdicts


def sentence_measures(dataset: Dataset, verdicts: Verdicts):
    measures = Outcomes.of_verdicts(dataset, verdicts).measure()
    return {name: measures[name] for name in ("auroc", "f1", "precision", "recall")}


def by_cosine(known: Dataset, test: Dataset) -> Verdicts:
    """The embeddings alone, with thresholds that are tuned on the same kinds."""
    encoder = SentenceEncoder()
    criteria = encoder.encode(known.criteria)
    tuning, scores = (
        similarity(part, encoder.encode(part.posts.sentences), criteria) for part in (known, test)
    )
    return by_scores(known, tuning, test, scores, Config())


def find_rows(cuad: Cuad, contractnli: Dataset):
    training, tests = zip(*map(split, training_sets(cuad, contractnli)), strict=True)
    lessons = Lessons.draw(training)
    judge = partial(judge_unseen, rankers_without_each_part(lessons, training))
    names, measures = ("CUAD", "ContractNLI"), (cuad.measure, sentence_measures)
    for name, measure, known, test in zip(names, measures, training, tests, strict=True):
        stranger = train_folder_ranker(lessons.without(known.criteria))
        studies = {
            "wording": [judge(test)],
            "three examples": [judge(with_examples(test, known, seed)) for seed in range(_DRAWS)],
            "one contract at a time": [in_small_folders(judge, test, 1)],
            "trained on the other set alone": [stranger.judge(test)],
            "cosine of embeddings": [by_cosine(known, test)],
        }
        for title, draws in studies.items():
            rows = [measure(test, verdicts) for verdicts in draws]
            means = {key: np.mean([row[key] for row in rows]) for key in rows[0]}
            yield {"row": f"{name}, {title}", "contracts": len(test.posts), **means}
    everything = cuad.dataset
    sample = everything.select(np.isin(everything.posts.ids, cuad.first_tested(SAMPLE))[everything.post])
    yield {"row": "CUAD, any length", "contracts": len(sample.posts), **cuad.measure(sample, judge(sample))}
