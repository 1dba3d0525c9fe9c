"""Short answers on questions that no model was trained on, beside a plain ranker with the same reader."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from ask_bench import corpora, trials
from ask_bench.baselines import BASELINES, Ranking
from ask_bench.labelled import read_labelled
from ask_bench.trials import Session, Trial
from chunk_kg import Answerer, Graph, Quote
from chunk_kg.answer.text.excerpts import CHAIN_CHARACTERS, Excerpt, choose_sentences, read_sentences
from chunk_kg.answer.text.grid import is_figure
from chunk_kg.answer.text.reader import Reader
from evigraph_common.progress import track

_RIVALS = ("BM25", "cross-encoder")
_CHUNKS_READ = 2


class Reply(NamedTuple):
    trial: Trial
    answer: str | None
    quotes: list[Quote]
    confidence: float


def score_corpus(data: Path, name: str, stores: Path, most: int | None) -> list[dict]:
    corpus = corpora.read_corpus(data, name)
    return score([trials.corpus_session(corpus, _held_out(corpus, most), stores)])


def score_broken_chains(data: Path, name: str, most: int | None) -> dict:
    """Each question over its own passages, less one that it needs. Any short answer lacks its evidence."""
    corpus, answers = corpora.read_corpus(data, name), []
    for question in track(_held_out(corpus, most), "Questions"):
        open_store, own_trials = trials.broken_chains(corpus, [question])
        if own_trials:
            with open_store() as graph:
                answers.append(Answerer(graph).ask(question.text))
    return {
        "set": name,
        "questions": len(answers),
        "short answer": np.mean([answer.answer is not None for answer in answers]),
        "refused": np.mean([not answer.has_evidence for answer in answers]),
    }


def _held_out(corpus: corpora.Corpus, most: int | None) -> list[corpora.Question]:
    questions = [question for question in corpus.questions if question.is_held_out]
    return Random(0).sample(questions, most) if most is not None and most < len(questions) else questions


def score_cells(data: Path) -> list[dict]:
    """TAT-QA's questions whose answer is one figure of the table, each on its own report."""
    tatqa = corpora.read_corpus(data, "tatqa")
    questions = []
    for question in tatqa.questions:
        is_look_up = question.kind in ("table span", "table-text span") and not question.row["req_comparison"]
        if is_look_up and question.is_held_out and is_figure(question.answers[0]):
            questions.append(question)
    return score(trials.report_sessions(tatqa, questions))


def score_labelled(data: Path, questions: Path, stores: Path) -> list[dict]:
    """Each document is ingested as a user would, typed facts included."""
    return score(trials.labelled_sessions(data, read_labelled(questions), stores, with_facts=True))


def score(sessions: Iterable[Session]) -> list[dict]:
    replies = defaultdict(list)
    for open_store, own_trials in sessions:
        with open_store() as graph:
            answerer = Answerer(graph)
            for trial in track(own_trials, "Questions"):
                answer = answerer.ask(trial.question)
                replies["ask"].append(Reply(trial, answer.answer, answer.evidence, answer.p_evidence))
                for name in _RIVALS:
                    replies[f"{name} and reader"].append(_read_best(BASELINES[name], graph, trial))
    return [{"system": system, **_measures(own)} for system, own in replies.items()]


def _read_best(rank: Callable[[Graph, str], Ranking], graph: Graph, trial: Trial) -> Reply:
    """It quotes its best three chunks whole, and always answers."""
    ranking = rank(graph, trial.question)[:3]
    sentences = []
    for chunk, _ in ranking[:_CHUNKS_READ]:
        sentences += choose_sentences(read_sentences(chunk), trial.question, CHAIN_CHARACTERS // _CHUNKS_READ)
    (spans,) = Reader().read([(trial.question, Excerpt.of(sentences).text)])
    quotes = [Quote.of_span(chunk, 0, len(chunk.content), 1) for chunk, _ in ranking]
    return Reply(trial, spans[0].text if spans else None, quotes, ranking[0][1] if ranking else 0)


def _measures(replies: list[Reply]) -> dict:
    short = [reply for reply in replies if reply.trial.answers]
    answerable = [reply for reply in replies if reply.trial.evidence]
    others = [reply for reply in replies if not reply.trial.evidence]
    row = {
        "questions": len(replies),
        "F1": np.mean([reply.trial.f1(reply.answer) for reply in short]),
        "right": np.mean([reply.trial.is_right(reply.answer) for reply in short]),
        "precision": np.mean([reply.trial.is_right(reply.answer) for reply in replies if reply.answer]),
        "evidence in 3 quotes": np.mean([reply.trial.is_supported_by(reply.quotes) for reply in answerable]),
    }
    if others:
        truth = [reply.trial.evidence is not None for reply in replies]
        row["refuses the others"] = np.mean([not reply.quotes for reply in others])
        row["AUROC"] = roc_auc_score(truth, [reply.confidence for reply in replies])
    return row
