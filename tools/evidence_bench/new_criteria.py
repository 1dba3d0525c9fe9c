"""Figures of `find` on kinds of clause, and on contracts, that its ranker was not trained on."""

from dataclasses import replace

import numpy as np

from evidence_bench.cuad import Cuad, part_of
from evidence_gnn.checklist.folder.training import Lessons, draw_examples, train_folder_ranker
from evidence_gnn.checklist.metrics import Outcomes
from evidence_gnn.data.dataset import Dataset
from evidence_gnn.nn.verdicts import Verdicts

KIND_PARTS = 3
_EXAMPLES, _DRAWS = 3, 3


def training_sets(cuad: Cuad, contractnli: Dataset) -> list[Dataset]:
    """What the shipped ranker learns from. Long contracts would take five times as long to encode."""
    return [cuad.dataset.select(cuad.is_short(cuad.dataset)), contractnli]


def split(dataset: Dataset):
    tested = (part_of(dataset.posts.ids, 4) == 0)[dataset.post]
    return dataset.select(~tested), dataset.select(tested)


def rankers_without_each_part(lessons: Lessons, datasets, **options):
    def texts(part):
        return [
            text
            for dataset in datasets
            for text, own in zip(dataset.criteria, part_of(dataset.criterion_ids, KIND_PARTS), strict=True)
            if own == part
        ]

    return [train_folder_ranker(lessons.without(texts(part)), **options) for part in range(KIND_PARTS)]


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


def sentence_measures(dataset: Dataset, verdicts: Verdicts, queries=True):
    measures = Outcomes.of_verdicts(dataset, verdicts).select(np.ones(len(dataset), bool) & queries).measure()
    return {name: measures[name] for name in ("auroc", "f1", "precision", "recall")}


def find_rows(cuad: Cuad, contractnli: Dataset):
    training, tests = zip(*map(split, training_sets(cuad, contractnli)), strict=True)
    rankers = rankers_without_each_part(Lessons.draw(training), training)
    names, measures = ("CUAD", "ContractNLI"), (cuad.measure, sentence_measures)
    for name, measure, known, test in zip(names, measures, training, tests, strict=True):
        plain = [judge_unseen(rankers, test)]
        helped = [judge_unseen(rankers, with_examples(test, known, seed)) for seed in range(_DRAWS)]
        alone = [in_small_folders(lambda folder: judge_unseen(rankers, folder), test, 1)]
        for title, draws in {
            "": plain,
            ", three examples": helped,
            ", one contract at a time": alone,
        }.items():
            for kinds, queries in {"": True, ", kinds never tuned on": kind_parts(test) == 0}.items():
                rows = [measure(test, verdicts, queries) for verdicts in draws]
                yield {"row": name + title + kinds} | {
                    key: np.mean([row[key] for row in rows]) for key in rows[0]
                }
