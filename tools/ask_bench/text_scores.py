"""Search and abstention on sets of passages, beside the baselines. Each function returns a table's rows."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
from sklearn.metrics import roc_auc_score

from ask_bench.baselines import BASELINES, first_stage
from ask_bench.episodes import all_episodes, halves
from ask_bench.passages import NoFacts, PassageSet, build_graph
from chunk_kg import Answerer, AskConfig
from chunk_kg.answer.strategies import STRATEGIES, from_text
from evidence_gnn.general.training import Episode, train_general_model
from evigraph_common.progress import track

FOLDS = 3
LEAST_ABSTENTIONS = 0.65


def score_search(passages: PassageSet) -> list[dict]:
    with build_graph(passages.documents.values(), NoFacts()) as graph:
        answerer = Answerer(graph)
        systems = {
            name: lambda text, rank=rank: [c for c, _ in rank(graph, text)]
            for name, rank in BASELINES.items()
        }
        systems["keywords and vectors"] = lambda text: [chunk for chunk, _ in first_stage(graph, text)]
        systems["search"] = lambda text: answerer.search(text, 5)
        rows = []
        for name, search in systems.items():
            found = [(question, search(question.text)[:5]) for question in track(passages.questions, name)]
            hits = [any(q.is_gold(chunk.document, chunk.content) for chunk in top) for q, top in found]
            recall = [
                np.mean([any(gold in c.content for c in top) for gold in q.passages]) for q, top in found
            ]
            rows.append({"system": name, "gold in top 5": np.mean(hits), "recall@5": np.mean(recall)})
    return rows


def score_abstention(tatqa: PassageSet, data: Path, seed: int) -> dict[str, list[dict]]:
    """Every question is put to both halves, and judged by a model that never saw its report."""
    stores = halves(tatqa, seed)
    episodes = all_episodes(tatqa, stores, data, seed)
    cases = [(q, graph) for graph in stores for q in tatqa.questions]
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

    with tempfile.TemporaryDirectory() as folder:
        models, find_rows = _cross_validate(episodes, Path(folder), seed)
        for name, strategies in (("ask, reasoner off", [from_text]), ("ask", STRATEGIES)):
            answerers = {
                (graph, model): Answerer(graph, AskConfig(evidence_model=model), strategies=strategies)
                for graph in stores
                for model in set(models.values())
            }
            answers = [answerers[graph, models[q.document]].ask(q.text) for q, graph in track(cases, name)]
            hits = [
                any(q.is_gold(quote.document, quote.quote) for quote in answer.evidence[:3])
                for (q, _), answer in zip(cases, answers, strict=True)
            ]
            rows.append(row(name, [a.p_evidence for a in answers], hits, [a.has_evidence for a in answers]))
    return {"TAT-QA dev, half the reports left out": rows, "One document at a time, as in find": find_rows}


def _cross_validate(episodes: list[Episode], folder: Path, seed: int) -> tuple[dict[str, Path], list[dict]]:
    """For each group, the folder of a model that left it out; and the figures on single documents."""
    groups = sorted({episode.group for episode in episodes})
    Random(seed).shuffle(groups)
    folders = {group: folder / str(at % FOLDS) for at, group in enumerate(groups)}
    judged = []
    for fold in track(sorted(set(folders.values())), "Folds"):
        model = train_general_model([e for e in episodes if folders[e.group] != fold], seed=seed)
        model.save(fold)
        held = [e for e in episodes if folders[e.group] == fold and e.source == "sentences"]
        judged += zip(held, model.decide([e.candidates for e in held], model.card.for_sentences), strict=True)
    return folders, list(_single_document_rows(judged))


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
