"""GNN-RAG's padded view of a batch, for code that expects it. The models here run on packed batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from evigraph_common.encoders import SENTENCE_MODEL, choose_device, load_transformer
from evigraph_common.ids import MISSING
from kgqa_gnn.data.arrays import Floats, Ints
from kgqa_gnn.data.dataset import Dataset


@dataclass(frozen=True)
class PaddedBatch:
    """GNN-RAG's arrays for a batch: `[questions, width]`, where `width` is the split's largest subgraph.

    Attributes:
        candidate_entities: Global ids, padded with the number of entities.
        query_entities: 1 at the topic entities.
        seed_dist: Uniform over the topic entities.
        kb_adj_mats: Heads, relations, tails, questions, fact ids and weights (1 / the head's degree).
            Nodes are numbered `question * width + local id`, and each has a self-loop with the last
            relation id + 1.
        query_text: `[questions, tokens]` token ids.
        answer_dists: 1 at the gold answers.
        answer_lists: The gold answers' global ids, also of those outside the subgraph.
    """

    candidate_entities: Ints
    query_entities: Floats
    seed_dist: Floats
    kb_adj_mats: tuple[Ints, Ints, Ints, Ints, Ints, Floats]
    query_text: Ints
    answer_dists: Floats
    answer_lists: list[list[int]]

    @classmethod
    def of(
        cls, dataset: Dataset, split: str, questions: Sequence[int], encoder: str = SENTENCE_MODEL
    ) -> Self:
        """Pad some questions of a dataset.

        Args:
            dataset: The dataset.
            split: `train`, `dev` or `test`.
            questions: Positions in the split.
            encoder: The transformer whose tokenizer gives `query_text`.

        Returns:
            The batch, in the order of `questions`.

        Raises:
            InputError: The dataset lacks the split.
            ServiceError: The pretrained encoder cannot be loaded.
        """
        import torch

        samples = [dataset.split(split)[at] for at in questions]
        width = max(dataset.split(split).largest_subgraph, 1)
        candidates = np.full((len(samples), width), dataset.entities.pad_id)
        topics, answers = np.zeros((2, len(samples), width), dtype=np.float32)
        facts = []
        for row, sample in enumerate(samples):
            subgraph = sample.subgraph
            local = np.arange(len(subgraph.nodes))
            candidates[row, local] = subgraph.nodes
            topics[row, : subgraph.topics] = 1
            answers[row, local] = sample.is_answer
            loops = np.stack([local, np.full_like(local, len(dataset.relations)), local], axis=1)
            facts.append(np.concatenate([subgraph.triples, loops]) + np.array([1, 0, 1]) * row * width)
        heads, relations, tails = np.concatenate(facts).T
        weights = 1 / np.bincount(heads)[heads]
        tokenizer, _ = load_transformer(encoder, "AutoModel", choose_device("cpu"), torch.float32)
        return cls(
            candidates,
            topics,
            topics / np.maximum(topics.sum(axis=1, keepdims=True), 1),
            (heads, relations, tails, heads // width, np.arange(len(heads)), weights),
            np.array(tokenizer([s.text for s in samples], padding=True, truncation=True)["input_ids"]),
            answers,
            [sample.answer_ids[sample.answer_ids != MISSING].tolist() for sample in samples],
        )

    def pred_dist(self, probabilities: Sequence[ArrayLike]) -> Floats:
        """Pad a model's probabilities to the batch's shape.

        Args:
            probabilities: An array for each question, by local id, as `Reasoner.distributions` gives them.

        Returns:
            `[questions, width]`, with 0 for padding.
        """
        padded = np.zeros(self.candidate_entities.shape, dtype=np.float32)
        for row, p in zip(padded, map(np.asarray, probabilities), strict=True):
            row[: len(p)] = p
        return padded
