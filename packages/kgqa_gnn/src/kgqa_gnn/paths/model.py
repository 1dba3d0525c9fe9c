"""The path model: list a topic's relation paths, score them, and answer with the best one's ends."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor

from evigraph_common.encoders import choose_device
from evigraph_common.schemas import Schema
from kgqa_gnn.data.arrays import Floats, Ints, blocks, contains, shared_by
from kgqa_gnn.data.dataset import Dataset, Split
from kgqa_gnn.data.graph import Returns
from kgqa_gnn.data.kb import KnowledgeBase
from kgqa_gnn.data.queries import Query
from kgqa_gnn.data.settings import Settings
from kgqa_gnn.data.wording import Wording
from kgqa_gnn.paths.network import VIEWS, PathBatch, PathScorer
from kgqa_gnn.paths.tokens import QUESTIONS_PER_ENCODING, TokenEncoder
from kgqa_gnn.programs.model import ProgramModel
from kgqa_gnn.retrieve.outcome import Distribution, Outcome
from kgqa_gnn.retrieve.walks import Walk, follow, list_paths

_QUESTIONS_PER_BATCH = 64
_COMBINATIONS = 16
_NEGLIGIBLE_LOGIT_GAP = 7.0


class PathCard(Schema):
    """All that a path model holds beside its weights."""

    model: Literal["paths"] = "paths"
    settings: Settings
    width: int
    dim: int
    hops: int
    returns: Returns
    most_topics: int
    relations: list[str]


@dataclass(frozen=True)
class PathRanking:
    """One topic's paths, best first."""

    steps: Ints
    logits: Floats
    complete: bool


class PathChoice(NamedTuple):
    """One path from each topic, the ends that they share, and its log-odds against no answer."""

    logit: float
    ends: Ints
    walks: Sequence[Walk]


class PathModel:
    """A `PathScorer` with all that it needs to answer from a graph."""

    def __init__(self, card: PathCard, device: str | None = None) -> None:
        self.card = card
        self.device = choose_device(device)
        self.encoder = TokenEncoder(card.settings.encoder, self.device)
        self.network = PathScorer(card.width, card.dim, card.hops, card.settings.dropout).to(self.device)
        self.most_topics = card.most_topics
        self.topics_may_answer = card.returns.at_end
        self.programs: ProgramModel | None = None  # Takes over the questions that a path cannot answer.
        self._vectors: dict[str, Tensor] = {}

    def step_vectors(self, wordings: Sequence[Wording]) -> Tensor:
        """`[2 * relations, VIEWS, width]`. Vectors are kept, so a KB built for one question costs little."""
        texts = []
        for wording in wordings:
            for text in (wording.forward, wording.backward):
                texts += [text, f"{wording.context} {text}".strip()]
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            vectors = torch.nn.functional.normalize(self.encoder.encode(new, cached=True).means(), dim=-1)
            self._vectors.update(zip(new, vectors, strict=True))
        if not texts:
            return torch.zeros(2, VIEWS, self.card.width)
        return torch.unflatten(torch.stack([self._vectors[text] for text in texts]), 0, (-1, VIEWS))

    def rank(self, queries: Sequence[Query], wordings: Sequence[Wording]) -> Iterator[list[PathRanking]]:
        """For each query, a ranking for each of its topics."""
        vectors = self.step_vectors(wordings)
        for block in blocks(queries, QUESTIONS_PER_ENCODING):
            rankings = self._rank_topics([(q, at) for q in block for at in range(len(q.topics))], vectors)
            for query in block:
                yield [next(rankings) for _ in query.topics]

    def _rank_topics(self, topics: Sequence[tuple[Query, int]], vectors: Tensor) -> Iterator[PathRanking]:
        tokens = self.encoder.encode([query.masked(at) for query, at in topics])
        self.network.eval()
        for start in range(0, len(topics), _QUESTIONS_PER_BATCH):
            listings = []
            for query, at in topics[start : start + _QUESTIONS_PER_BATCH]:
                listings.append(list_paths(query.graph, query.topics[at], self.card.hops, self.card.returns))
            texts = start + np.arange(len(listings))
            batch = PathBatch.of(tokens, texts, [listing.steps for listing in listings], vectors, self.device)
            with torch.no_grad():
                logits = (self.network(batch) - self.network.no_answer).cpu().double().numpy()
            for listing, row in zip(listings, logits, strict=True):
                order = np.argsort(-row[: len(listing.steps)], kind="stable")
                yield PathRanking(listing.steps[order], row[order], listing.complete)

    def walks(self, query: Query, at: int, ranking: PathRanking) -> Iterator[Walk]:
        return (follow(query.graph, query.topics[at], path, self.card.returns) for path in ranking.steps)

    def answer(
        self, kb: KnowledgeBase, queries: Sequence[Query], *, abstain: bool = True
    ) -> Iterator[Outcome]:
        for query, rankings in zip(queries, self.rank(queries, kb.vocabulary.wordings), strict=True):
            yield self.decide(query, rankings, abstain=abstain)

    def distributions(
        self, dataset: Dataset, split: Split, *, explain: bool = False
    ) -> Iterator[Distribution]:
        """Over the predicted set, on the dataset's whole KB where it has one."""
        for samples in split.blocks(QUESTIONS_PER_ENCODING):
            queries = [sample.query(dataset.kb) for sample in samples]
            ranked = self.rank(queries, dataset.vocabulary.wordings)
            for sample, query, rankings in zip(samples, queries, ranked, strict=True):
                programs, kb = self.programs, dataset.kb
                if programs and kb and (found := programs.take_over(kb, query, [query])):
                    yield found.distribution()
                    continue
                outcome = self.decide(query, rankings)
                entities = sample.subgraph.nodes[outcome.nodes] if dataset.kb is None else outcome.nodes
                yield Distribution(
                    entities, outcome.p / outcome.p.sum(), [step // 2 for step in outcome.steps]
                )

    def decide(self, query: Query, rankings: Sequence[PathRanking], *, abstain: bool = True) -> Outcome:
        """The likeliest end set, or no answer."""
        complete = all(ranking.complete for ranking in rankings)
        choices = self._choices(query, rankings) if rankings else []
        logits = np.array([0.0, *(choice.logit for choice in choices)])
        p_no_answer, *shares = np.exp(logits - np.logaddexp.reduce(logits)).tolist()
        if not choices or (abstain and p_no_answer > 0.5):
            return Outcome(p_no_answer, complete=complete)

        pooled: dict[bytes, float] = defaultdict(float)
        for share, choice in zip(shares, choices, strict=True):
            pooled[choice.ends.tobytes()] += share
        _, nodes, walks = max(choices, key=lambda choice: (pooled[choice.ends.tobytes()], choice.logit))
        p = np.sum([s * contains(c.ends, nodes) for s, c in zip(shares, choices, strict=True)], axis=0)
        order = np.lexsort((-query.graph.adjacency.degrees(nodes), -p))
        routes = [walk.route for walk in walks]
        steps = [step for walk in walks for step in walk.steps]
        return Outcome(p_no_answer, nodes[order], np.minimum(p[order], 1), routes, complete, steps)

    def _choices(self, query: Query, rankings: Sequence[PathRanking]) -> list[PathChoice]:
        """Each likely choice of one path a topic whose ends overlap."""
        per_topic = max(int(_COMBINATIONS ** (1 / len(rankings))), 1)
        options = []
        for at, ranking in enumerate(rankings):
            logits = ranking.logits[:per_topic]
            likely = logits[logits > logits.max(initial=-np.inf) - _NEGLIGIBLE_LOGIT_GAP]
            options.append(list(zip(likely.tolist(), self.walks(query, at, ranking), strict=False)))
        choices = []
        for chosen in product(*options):
            walks = [walk for _, walk in chosen]
            ends = shared_by([walk.ends for walk in walks])
            if len(ends):
                # Every topic's path must hold, so the odds of failing add up.
                failing = np.logaddexp.reduce([-logit for logit, _ in chosen])
                choices.append(PathChoice(-float(failing), ends, walks))
        return choices
