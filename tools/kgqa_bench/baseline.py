"""GNN-RAG's method, written plainly: dictionaries for ids, padded batches and one message an edge.

It spares itself what GNN-RAG spends for nothing: it keeps no parsed JSON and builds no unused tensors.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from kgqa_bench.webqsp_like import LARGEST_SUBGRAPH

_MASKED = -1e9


@dataclass
class PaddedSplit:
    questions: list[str]
    candidate_entities: np.ndarray
    seed_dist: np.ndarray
    answer_dists: np.ndarray
    answer_lists: list[list[int]]
    facts: list[np.ndarray]  # [3, triples] for each question
    pad_id: int


def load(folder: Path) -> dict[str, PaddedSplit]:
    with (folder / "entities.txt").open(encoding="utf-8") as stream:
        entity2id = {line.strip(): number for number, line in enumerate(stream)}
    return {split: _load_split(folder / f"{split}.json", entity2id) for split in ("train", "dev", "test")}


def _load_split(path: Path, entity2id: dict[str, int]) -> PaddedSplit:
    questions, candidates, seeds, answer_dists, answer_lists, facts = [], [], [], [], [], []
    with path.open(encoding="utf-8") as stream:
        for line in stream:
            sample = json.loads(line)
            global2local: dict[int, int] = {}
            for entity in sample["entities"] + sample["subgraph"]["entities"]:
                if entity not in global2local:
                    global2local[entity] = len(global2local)
            heads, relations, tails = [], [], []
            for head, relation, tail in sample["subgraph"]["tuples"]:
                heads.append(global2local[head])
                relations.append(relation)
                tails.append(global2local[tail])
            facts.append(np.array([heads, relations, tails]))
            questions.append(sample["question"])
            candidates.append(np.full(LARGEST_SUBGRAPH, len(entity2id)))
            candidates[-1][: len(global2local)] = list(global2local)
            answer_lists.append([entity2id[answer["kb_id"]] for answer in sample["answers"]])
            seeds.append(_uniform(sample["entities"], global2local))
            answer_dists.append(_uniform(answer_lists[-1], global2local))
    return PaddedSplit(
        questions,
        np.stack(candidates),
        np.stack(seeds),
        np.stack(answer_dists),
        answer_lists,
        facts,
        len(entity2id),
    )


def _uniform(entities: list[int], global2local: dict[int, int]) -> np.ndarray:
    distribution = np.zeros(LARGEST_SUBGRAPH, dtype=np.float32)
    distribution[[global2local[entity] for entity in entities if entity in global2local]] = 1
    return distribution / max(distribution.sum(), 1)


class PaddedReaRev:
    """Runs on the layers of our `network`, so that both sides have the same weights.

    As in GNN-RAG, the transformer's states for the relation texts are computed once. Each batch then
    projects and pools them for all relations, and runs its questions through the transformer.
    """

    def __init__(
        self, network: torch.nn.Module, pretrained: tuple, relation_states: Tensor, relation_mask: Tensor
    ) -> None:
        self.network = network
        self._tokenizer, self._transformer = pretrained
        self._relation_states, self._relation_mask = relation_states, relation_mask

    def probabilities(self, split: PaddedSplit, batch: Sequence[int]) -> Tensor:
        """`[questions, 2000]`."""
        net, shape = self.network, self.network.shape
        tokens = net.reader.project(self._relation_states)
        vectors = _pool(net.relation_attention(tokens), tokens, self._relation_mask)
        along, against = vectors[0::2], vectors[1::2]
        instructions = self._instructions([split.questions[at] for at in batch])

        real = torch.from_numpy(split.candidate_entities[batch] != split.pad_id)
        heads, relations, tails = self._edges(split, batch, real, self_loop=len(along) - 1)
        owners, seed = heads // LARGEST_SUBGRAPH, torch.from_numpy(split.seed_dist[batch])

        def summed(targets: Tensor, messages: Tensor) -> Tensor:
            return torch.zeros(real.numel(), shape.dim).index_add_(0, targets, messages)

        types = net.initial(along.index_select(0, relations))
        nodes = (summed(heads, types) + summed(tails, types)).relu()
        for _ in range(shape.iterations):
            p = seed
            for relation_layer, update in zip(net.relation_layers, net.updates, strict=True):
                parts = [nodes]
                for instruction in instructions:
                    for table, sources, targets in ((along, heads, tails), (against, tails, heads)):
                        facts = relation_layer(table.index_select(0, relations))
                        messages = (facts * instruction.index_select(0, owners)).relu()
                        parts.append(
                            summed(targets, messages * p.flatten().index_select(0, sources)[:, None])
                        )
                nodes = torch.nn.functional.linear(
                    net.drop(torch.cat(parts, dim=1)), update.weight, update.bias
                ).relu()
                p = net.score(net.drop(nodes)).view(real.shape).masked_fill(~real, _MASKED).softmax(dim=1)
            topics = ((seed > 0).float()[:, None] @ nodes.view(*real.shape, -1))[:, 0]
            instructions = [
                revise(old, topics) for revise, old in zip(net.revisions, instructions, strict=True)
            ]
        return p

    def loss(self, split: PaddedSplit, batch: Sequence[int]) -> Tensor:
        log_p = (self.probabilities(split, batch) + 1e-12).log()
        return torch.nn.functional.kl_div(
            log_p, torch.from_numpy(split.answer_dists[batch]), reduction="batchmean"
        )

    def _instructions(self, questions: list[str]) -> list[Tensor]:
        net, inputs = self.network, self._tokenizer(questions, padding=True, return_tensors="pt")
        with torch.no_grad():
            states = self._transformer(**inputs).last_hidden_state
        tokens = net.reader.project(states)
        instructions = [torch.zeros_like(tokens[:, 0])]
        for view in net.question_views:
            last, seen = instructions[-1], view(net.drop(tokens[:, 0]))
            context = net.context(net.drop(torch.cat([last, seen, seen - last, seen * last], dim=1)))
            scores = net.word_attention(net.drop(context[:, None] * tokens))
            instructions.append(_pool(scores, tokens, inputs["attention_mask"].bool()))
        return instructions[1:]

    @staticmethod
    def _edges(split: PaddedSplit, batch: Sequence[int], real: Tensor, self_loop: int) -> Tensor:
        shifted = [
            split.facts[at] + np.array([[1], [0], [1]]) * row * LARGEST_SUBGRAPH
            for row, at in enumerate(batch)
        ]
        nodes = np.flatnonzero(real.numpy())
        return torch.from_numpy(
            np.concatenate([*shifted, [nodes, np.full_like(nodes, self_loop), nodes]], axis=1)
        )


def _pool(scores: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
    return (scores.masked_fill(~mask[..., None], _MASKED).softmax(dim=1) * tokens).sum(dim=1)
