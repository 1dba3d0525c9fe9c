"""Abstention on sets of passages, beside the baselines. Each function returns a table's rows."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
from sklearn.metrics import roc_auc_score

from ask_bench.baselines import BASELINES
from ask_bench.episodes import all_episodes, halves
from ask_bench.passages import PassageSet
from chunk_kg import Answerer
from evidence_gnn.general.training import train_general_model
from evigraph_common.progress import track

FOLDS = 3
LEAST_ABSTENTIONS = 0.65


def score_abstention(tatqa: PassageSet, seed: int) -> list[dict]:
    """Every held-out question is put to both halves of the reports."""
    stores = halves(tatqa, seed)
    cases = [(q, graph) for graph in stores for q in tatqa.questions if zlib.crc32(q.text.encode()) % 4 == 0]
    names = {graph: {document.name for document in graph.documents()} for graph in stores}
    answerable = np.array([q.document in names[graph] for q, graph in cases])

    def row(system: str, scores, hits, answered=None) -> dict:
        if answered is None:  # A baseline gets the threshold that suits these very questions.
            answered = np.array(scores) > np.quantile(np.array(scores)[~answerable], LEAST_ABSTENTIONS)
        return {
            "system": system,
            "AUROC": roc_auc_score(answerable, scores),
            "gold in 3 quotes": np.mean((np.array(hits) & answered)[answerable]),
            "abstains on the others": np.mean(~np.array(answered)[~answerable]),
        }

    rows = []
    for name, rank in BASELINES.items():
        tops = [rank(graph, q.text)[:3] for q, graph in track(cases, name)]
        hits = [
            any(q.is_gold(c.document, c.content) for c, _ in top)
            for (q, _), top in zip(cases, tops, strict=True)
        ]
        rows.append(row(name, [top[0][1] if top else 0 for top in tops], hits))

    answerers = {graph: Answerer(graph) for graph in stores}
    answers = [answerers[graph].ask(q.text) for q, graph in track(cases, "ask")]
    hits = [
        any(q.is_gold(quote.document, quote.quote) for quote in answer.evidence[:3])
        for (q, _), answer in zip(cases, answers, strict=True)
    ]
    return [*rows, row("ask", [a.p_evidence for a in answers], hits, [a.has_evidence for a in answers])]


def score_find(tatqa: PassageSet, data: Path, seed: int) -> list[dict]:
    """The evidence model on single documents, each judged by a model that never saw it."""
    episodes = all_episodes(tatqa, halves(tatqa, seed), data, seed)
    groups = sorted({episode.group for episode in episodes})
    Random(seed).shuffle(groups)
    folds = {group: at % FOLDS for at, group in enumerate(groups)}
    judged = []
    for fold in track(range(FOLDS), "Folds"):
        model = train_general_model([e for e in episodes if folds[e.group] != fold], seed=seed)
        held = [e for e in episodes if folds[e.group] == fold and e.source == "sentences"]
        judged += zip(held, model.decide([e.candidates for e in held], model.card.for_sentences), strict=True)
    return list(_single_document_rows(judged))


def _single_document_rows(judged: list) -> Iterator[dict]:
    for name, is_contract in (("TAT-QA dev", False), ("ContractNLI", True)):
        part = [(e, j) for e, j in judged if e.group.startswith("contract") == is_contract]
        truth = np.array([e.gold_count > 0 for e, _ in part])
        said = np.array([j.has_evidence for _, j in part])
        right = sum(e.gold[sentence.passage] for e, j in part for sentence in j.chosen)
        yield {
            "data": name,
            "AUROC": roc_auc_score(truth, [j.p_evidence for _, j in part]),
            "cross-encoder's AUROC": roc_auc_score(
                truth, [max(e.candidates.sentence_scores) for e, _ in part]
            ),
            "answers the answerable": said[truth].mean(),
            "abstains on the others": 1 - said[~truth].mean(),
            "sentence F1": 2 * right / sum(e.gold_count + len(j.chosen) for e, j in part),
        }
