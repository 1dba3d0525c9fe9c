"""Questions as `ask` meets them: each with its store, and what would count as right."""

import re
import string
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from ask_bench import corpora
from ask_bench.labelled import LabelledQuestion, document_markdown, holds_any
from ask_bench.passages import NoFacts, build_graph
from chunk_kg import Graph, Quote, ingest, open_graph
from chunk_kg.answer.questions.question import content_stems
from evigraph_common.encoders import SentenceEncoder

_ARTICLE = re.compile(r"\b(?:a|an|the)\b")
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_MOST_EXTRA_WORDS = 8
_REPORTS_PER_STORE = 4
# Model-written, and not among the questions that the reader was taught to refuse.
_UNANSWERED = (
    "What is {}'s income?|Who financed {}?|What is {}'s phone number?|How many staff does {} have?"
    "|Who bought {}?"
    "|What is {}'s religion?|Who is {}'s neighbour?|When did {} go bankrupt?|What did {} spend in 2015?"
    "|Who regulates {}?|What is the logo of {}?|Where does {} bank?|Who fired {}?|What is {}'s blood type?"
    "|How tall is {}?|Is {} profitable?|Did {} pay a fine?|Why was {} investigated?|Who is {}'s landlord?"
)


@dataclass(frozen=True)
class Trial:
    question: str
    kind: str
    answers: tuple[str, ...]
    """The right short answers. There are none where quotes alone are right, or nothing is."""
    evidence: Callable[[str, str], bool] | None
    """Whether a document's name and a quote are what was asked for. None if the store has no answer."""

    def f1(self, answer: str | None) -> float:
        """SQuAD's F1 against the closest right answer."""
        return max((_f1(_words(answer or ""), _words(right)) for right in self.answers), default=0.0)

    def is_supported_by(self, quotes: Sequence[Quote]) -> bool:
        """Whether one of the first three quotes is evidence."""
        texts = [(quote.document, quote.quote) for quote in quotes[:3]]
        return self.evidence is not None and any(self.evidence(*text) for text in texts)

    def is_right(self, answer: str | None) -> bool:
        """Whether it holds a right answer and little else, or is most of one, with the same figures."""
        words = _words(answer or "")
        for right in map(_words, self.answers):
            holds = set(right) <= set(words) and len(words) <= len(right) + _MOST_EXTRA_WORDS
            figures = {word for word in right if word.isdecimal()}
            if right and (holds or (_f1(words, right) >= 0.66 and figures <= set(words))):
                return True
        return False


Session = tuple[Callable[[], Graph], list[Trial]]
"""How to open a store, and the trials on it."""


def corpus_session(corpus: corpora.Corpus, questions: Sequence[corpora.Question], stores: Path) -> Session:
    return partial(corpus.open, stores), [_corpus_trial(question) for question in questions]


def broken_chains(corpus: corpora.Corpus, questions: Sequence[corpora.Question]) -> Session:
    """The questions over their own passages, less one that each needs: a passage that nearly answers."""
    left_out = {q.gold[zlib.crc32(q.text.encode()) // 4 % len(q.gold)].document for q in questions}
    names = {pid for question in questions for pid in question.row["context"]} - left_out
    documents = {name: corpus.documents[name] for name in sorted(names)}
    trials = []
    for question in questions:
        # A chain with its last link still in place is often answered rightly, and teaches no refusal.
        kept = [gold.text for gold in question.gold if gold.document not in left_out]
        if "comparison" in question.kind or not any(question.answers[0] in text for text in kept):
            trials.append(Trial(question.text, "broken chain", (), None))
    return partial(_memory_store, documents), trials


def small_stores(corpus: corpora.Corpus, questions: Sequence[corpora.Question]) -> Iterator[Session]:
    """A question's passages and two others, as in a small folder, with questions that they do not answer."""
    for question in questions:
        random = Random(question.text)
        names = [gold.document for gold in question.gold] + question.row["context"][:2]
        documents = {name: corpus.documents[name] for name in names}
        trials = [_corpus_trial(question)]
        for gold in question.gold[:2]:
            title = documents[gold.document][2:].partition("\n")[0].partition(" (")[0]
            text = random.choice(_UNANSWERED.split("|")).format(title)
            if (content_stems(text) - content_stems(title)).isdisjoint(
                content_stems(" ".join(documents.values()))
            ):
                trials.append(Trial(text, "not stated", (), None))
        yield partial(_memory_store, documents), trials


def report_sessions(tatqa: corpora.Corpus, questions: Sequence[corpora.Question]) -> Iterator[Session]:
    """TAT-QA's questions as it means them: each on its own report."""
    by_report = defaultdict(list)
    for question in questions:
        by_report[question.gold[0].document if question.gold else None].append(_corpus_trial(question))
    for name, trials in by_report.items():
        if name is not None:
            yield partial(_memory_store, {name: tatqa.documents[name]}), trials


def half_sessions(tatqa: corpora.Corpus, questions: Sequence[corpora.Question]) -> Iterator[Session]:
    """Two stores of half the reports each. Every question goes to both, and one of them has its answer."""
    for side in (0, 1):
        documents = dict(list(tatqa.documents.items())[side::2])
        trials = []
        for question in questions:
            is_there = any(gold.document in documents for gold in question.gold)
            trials.append(_corpus_trial(question) if is_there else Trial(question.text, "left out", (), None))
        yield partial(_memory_store, documents), trials


def labelled_sessions(
    data: Path, questions: Sequence[LabelledQuestion], stores: Path, *, with_facts: bool = False
) -> Iterator[Session]:
    """Each on its own document. TAT-QA's excerpts are short, so several make one store."""
    by_document = defaultdict(list)
    for question in questions:
        is_evidence = (
            partial(_holds_fingerprint, question.evidence) if question.kind != "unanswerable" else None
        )
        by_document[question.document].append(
            Trial(question.text, question.kind, question.answers, is_evidence)
        )
    reports = sorted(name for name in by_document if name.startswith("tatqa:"))
    groups = [reports[at : at + _REPORTS_PER_STORE] for at in range(0, len(reports), _REPORTS_PER_STORE)]
    for names in groups + [[name] for name in by_document if name not in reports]:
        trials = [trial for name in names for trial in by_document[name]]
        if ":" in names[0]:
            yield partial(_memory_store, {name: document_markdown(data, name) for name in names}), trials
        else:
            yield partial(_file_store, data / names[0], stores, with_facts), trials


def _corpus_trial(question: corpora.Question) -> Trial:
    is_short = question.kind.rpartition(" ")[2] not in ("arithmetic", "count", "multi-span")
    evidence = partial(_is_gold, question) if question.gold else None
    return Trial(question.text, question.kind, question.answers if is_short else (), evidence)


def _is_gold(question: corpora.Question, document: str, quote: str) -> bool:
    for gold in question.gold:
        is_there = _overlap(quote, gold.text) if gold.text else "|" in quote
        if gold.document == document and is_there:
            return True
    return False


def _overlap(quote: str, passage: str) -> bool:
    quote, passage = corpora.letters_of(quote), corpora.letters_of(passage)
    return quote in passage or passage in quote


def _holds_fingerprint(fingerprints: tuple[str, ...], document: str, quote: str) -> bool:
    return holds_any(quote, fingerprints)


def _memory_store(documents: dict[str, str]) -> Graph:
    return build_graph(({"doc_id": name, "markdown": text} for name, text in documents.items()), NoFacts())


def _file_store(path: Path, stores: Path, with_facts: bool) -> Graph:
    graph = open_graph(stores / f"{path.name}{'.facts' * with_facts}.db")
    ingest(graph, path, extractor=None if with_facts else NoFacts(), encoder=SentenceEncoder())
    return graph


def _words(text: str) -> list[str]:
    return _ARTICLE.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()


def _f1(words: list[str], right: list[str]) -> float:
    shared = sum((Counter(words) & Counter(right)).values())
    return 2 * shared / (len(words) + len(right)) if shared else 0.0
