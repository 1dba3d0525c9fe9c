"""What labelling in the order of `evidence-gnn suggest` gains over a random order."""

from dataclasses import replace

import numpy as np

import evidence_gnn
from evidence_bench.cuad import Cuad
from evidence_bench.new_criteria import split
from evidence_gnn.data.dataset import Dataset

_SUGGESTED, _RANDOM, _ROUND = 30, 40, 10


def suggested_posts(pool: Dataset, count: int):
    """As a reviewer would: label the first ten, ask again, and so on."""
    chosen = []
    while len(chosen) < count:
        reviewed = np.isin(pool.post, chosen)
        known = replace(pool, reviewed=reviewed, gold=pool.gold & reviewed[pool.pair_query])
        chosen += [pool.posts.ids.index(found.post_id) for found in evidence_gnn.suggest(known, _ROUND)]
    return chosen


def label_order_rows(cuad: Cuad, draws: int):
    """Short contracts. Every model is scored on the same ones, which no order could pick."""
    pool, test = split(cuad.dataset.select(cuad.is_short(cuad.dataset)))
    lengths = np.diff(pool.posts.starts)
    orders = [(f"{_SUGGESTED} suggested", suggested_posts(pool, _SUGGESTED))]
    for count in (_RANDOM, _SUGGESTED):
        for seed in range(draws):
            shuffled = np.random.default_rng(seed).permutation(len(lengths))
            orders.append((f"{count} random, seed {seed}", shuffled[:count]))
    orders.append((f"{_SUGGESTED} longest", np.argsort(-lengths)[:_SUGGESTED]))
    for name, posts in orders:
        model = evidence_gnn.train(pool.select(np.isin(pool.post, posts)))
        yield {
            "row": name,
            **cuad.measure(test, model.judge(test)),
            "sentences_read": int(lengths[posts].sum()),
        }
