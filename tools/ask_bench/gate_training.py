"""The gate's two networks, fitted on what `ask` finds for questions that the reader never saw."""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch

from ask_bench import corpora, trials
from ask_bench.labelled import QUESTIONS, read_labelled
from ask_bench.reader_examples import is_for_the_reader
from ask_bench.trials import Session, Trial
from chunk_kg import AskConfig
from chunk_kg.answer.context import AnswerContext, Request
from chunk_kg.answer.text.features import Features
from chunk_kg.answer.text.findings import Findings
from chunk_kg.answer.text.gate import cite
from chunk_kg.answer.text.models import GateWeights, Network
from chunk_kg.answer.text.quoting import quotes_of
from chunk_kg.records.period import ALWAYS
from evigraph_common.progress import track

# The most questions to take from each corpus, and how many of them to ask again with a passage left out.
_CORPORA = {
    "2wiki": (70, 30),
    "hotpotqa": (120, 50),
    "musique": (40, 20),
    "natural_questions": (240, 0),
    "squad": (60, 0),
}
_SMALL_STORES = 70
_REPORT_QUESTIONS = 160
_POOLED_QUESTIONS = 70
_FOLDS = 4
_HIDDEN, _MEMBERS, _STEPS = 8, 3, 200
_DIRECT_PENALTY, _HIDDEN_PENALTY = 2.0, 6.0


class Episode(NamedTuple):
    source: str
    trial: Trial
    findings: Findings


def training_sessions(data: Path, stores: Path, seed: int) -> Iterator[tuple[str, Session]]:
    random = Random(seed)

    def unseen(corpus: corpora.Corpus) -> list[corpora.Question]:
        questions = [q for q in corpus.questions if not q.is_held_out and not is_for_the_reader(q.text)]
        return random.sample(questions, len(questions))

    for name, (most, broken) in _CORPORA.items():
        corpus = corpora.read_corpus(data, name)
        questions = unseen(corpus)[:most]
        yield name, trials.corpus_session(corpus, questions, stores)
        if broken:
            yield f"{name}, broken", trials.broken_chains(corpus, questions[:broken])
        for session in trials.small_stores(corpus, questions[-_SMALL_STORES:]) if name == "hotpotqa" else ():
            yield "small stores", session

    tatqa = corpora.read_corpus(data, "tatqa")
    questions = unseen(tatqa)
    for session in trials.report_sessions(tatqa, questions[:_REPORT_QUESTIONS]):
        yield "tatqa", session
    on_text = [question for question in questions if question.kind.startswith("text")]
    for session in trials.half_sessions(tatqa, on_text[:_POOLED_QUESTIONS]):
        yield "tatqa, halves", session

    labelled = read_labelled(QUESTIONS / "training.jsonl")
    unread = [q for q in labelled if not is_for_the_reader(q.text) or q.kind in ("yesno", "choice")]
    for session in trials.labelled_sessions(data, unread, stores):
        yield "model-labelled", session
    for session in trials.labelled_sessions(data, read_labelled(QUESTIONS / "manuals.jsonl"), stores):
        yield "manuals", session


def run_episodes(source: str, session: Session, weights: GateWeights) -> list[Episode]:
    open_store, own_trials = session
    episodes = []
    with open_store() as graph:
        context = AnswerContext(graph, AskConfig())
        context.models.weights = weights
        for trial in track(own_trials, source):
            if findings := context.read_text(Request(" ".join(trial.question.split()), ALWAYS)):
                episodes.append(Episode(source, trial, findings))
    return episodes


def fit_gate(episodes: Sequence[Episode], seed: int) -> tuple[Network, Network]:
    """The second network learns from the first one's scores on questions that it was not fitted on."""
    features = [Features(episode.findings) for episode in episodes]
    rows = [each.of_proposals() for each in features]
    labels = [[e.trial.is_right(proposal.text) for proposal in e.findings.proposals] for e in episodes]
    folds = [zlib.crc32(episode.trial.question.encode()) // 4 % _FOLDS for episode in episodes]

    def fit_answers(left_out: int | None) -> Network:
        kept = [at for at, fold in enumerate(folds) if fold != left_out and labels[at]]
        return fit_network(
            np.concatenate([rows[at] for at in kept]), [label for at in kept for label in labels[at]], seed
        )

    networks = [fit_answers(fold) for fold in range(_FOLDS)]
    evidence_rows, evidence_labels = [], []
    for at, episode in enumerate(episodes):
        p_proposals = networks[folds[at]].probabilities(rows[at]).tolist() if labels[at] else []
        if citations := cite(episode.findings, p_proposals):
            evidence_rows.append(features[at].of_evidence(p_proposals, [each.sentence for each in citations]))
            is_right = bool(p_proposals) and labels[at][int(np.argmax(p_proposals))]
            evidence_labels.append(is_right or episode.trial.is_supported_by(quotes_of(citations)))
    return fit_answers(None), fit_network(np.concatenate(evidence_rows), evidence_labels, seed)


def fit_network(features: np.ndarray, labels: Sequence[bool], seed: int) -> Network:
    """The mean of a few penalised networks, with the features' scaling folded into its weights."""
    torch.manual_seed(seed)
    mean, scale = features.mean(axis=0), np.maximum(features.std(axis=0), 0.25)
    inputs = torch.tensor(np.column_stack([(features - mean) / scale, np.ones(len(features))])).float()
    targets = torch.tensor(labels).float()[:, None].expand(-1, _MEMBERS)
    direct = torch.zeros(inputs.shape[1], _MEMBERS, requires_grad=True)
    hidden = (0.1 * torch.randn(inputs.shape[1], _MEMBERS * _HIDDEN)).requires_grad_()
    output = (0.1 * torch.randn(_MEMBERS * _HIDDEN)).requires_grad_()
    optimiser = torch.optim.Adam([direct, hidden, output], 0.03)
    for _ in range(_STEPS):
        units = (torch.tanh(inputs @ hidden) * output).reshape(-1, _MEMBERS, _HIDDEN)
        logits = inputs @ direct + units.sum(dim=2)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum")
        loss += _DIRECT_PENALTY * direct[:-1].square().sum()
        loss += _HIDDEN_PENALTY * (hidden[:-1].square().sum() + output.square().sum())
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

    def on_raw_features(weights: torch.Tensor) -> np.ndarray:
        slopes = weights.detach().numpy()[:-1] / scale[:, None]
        return np.vstack([slopes, weights.detach().numpy()[-1] - mean @ slopes]).astype(np.float32)

    return Network(
        on_raw_features(direct).mean(axis=1), on_raw_features(hidden), output.detach().numpy() / _MEMBERS
    )
