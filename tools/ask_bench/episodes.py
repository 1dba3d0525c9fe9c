"""What the general evidence model learns from: TAT-QA dev and ContractNLI, each with and without evidence."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from ask_bench.baselines import first_stage
from ask_bench.passages import NoFacts, PassageQuestion, PassageSet, build_graph
from chunk_kg import AskConfig, Chunk, Graph
from evidence_gnn.general.candidates import passage_candidates, sentence_candidates, shortlist
from evidence_gnn.general.records import Passage, Query
from evidence_gnn.general.training import Episode
from evigraph_common.encoders import Reranker, SentenceEncoder
from evigraph_common.files import read_json
from evigraph_common.text.sentences import split_sentences

_PASSAGES = AskConfig().passages
_CRITERIA_PER_CONTRACT = 5
_ANSWER_EDGE = 40


def halves(tatqa: PassageSet, seed: int) -> list[Graph]:
    """Two stores of half the reports each, so that every question has its answer in just one of them."""
    documents = Random(seed).sample(list(tatqa.documents.values()), len(tatqa.documents))
    return [build_graph(documents[side::2], NoFacts()) for side in (0, 1)]


def all_episodes(tatqa: PassageSet, stores: list[Graph], data: Path, seed: int) -> list[Episode]:
    encoder, random = SentenceEncoder(), Random(seed)
    encoder.encode([question.text for question in tatqa.questions])
    reports: dict[str, list[Passage]] = {}
    pools = []
    for graph in stores:
        chunks = graph.chunks()
        for chunk in chunks:
            reports.setdefault(chunk.document, []).append(_passage(chunk))
        names = {chunk.document for chunk in chunks}
        for question in tatqa.questions:
            found = first_stage(graph, question.text)
            pools.append((question, [_passage(chunk) for chunk, _ in found], question.document in names))
    # For each question, a report on the same subject that is not its own.
    lookalikes = {question: passages[0].document for question, passages, is_own in pools if not is_own}

    def other_report(question: PassageQuestion) -> str:
        others = [name for name in reports if name != question.document]
        return lookalikes[question] if random.random() < 0.3 else random.choice(others)

    folders, singles = [], []
    for question in tatqa.questions:
        is_own = random.random() < 0.5
        names = [question.document] * is_own + [
            other_report(question) for _ in range(random.randrange(3) + (not is_own))
        ]
        passages = [passage for name in dict.fromkeys(names) for passage in reports[name]]
        (order,) = shortlist(encoder, [(question.text, [passage.text for passage in passages])])
        folders.append((question, [passages[at] for at in order[:_PASSAGES]], is_own))
        name = other_report(question) if is_own else question.document
        sentences = [p.text[start:end] for p in reports[name] for start, end in split_sentences(p.text)]
        gold = {sid for sid, sentence in enumerate(sentences) if _answers(question, name, sentence)}
        singles.append((question.text, sentences, gold, question.document))
    return [
        *_passage_episodes(pools, "pool"),
        *_passage_episodes(folders, "folder"),
        *_sentence_episodes([*singles, *_contract_queries(data, random)]),
    ]


def _passage(chunk: Chunk) -> Passage:
    return Passage(chunk.content, chunk.header_path, chunk.document)


def _answers(question: PassageQuestion, document: str, sentence: str) -> bool:
    """Whether a gold passage's sentence holds part of an answer. All do, if the answer is reworded."""
    if not question.is_gold(document, sentence):
        return False
    answers, text = [answer.casefold() for answer in question.answers], sentence.casefold()
    parts = [part for answer in answers for part in (answer[:_ANSWER_EDGE], answer[-_ANSWER_EDGE:])]
    is_reworded = not any(part in passage.casefold() for part in parts for passage in question.passages)
    return is_reworded or any(part in text for part in parts) or any(text in answer for answer in answers)


def _passage_episodes(cases: list[tuple[PassageQuestion, list[Passage], bool]], source) -> Iterator[Episode]:
    batch = passage_candidates(
        Reranker(), [Query(question.text, passages) for question, passages, _ in cases]
    )
    for (question, passages, is_own), candidates in zip(cases, batch, strict=True):
        gold = [
            _answers(question, passages[s.passage].document, candidates.text(s)) for s in candidates.sentences
        ]
        yield Episode(candidates, gold, max(sum(gold), is_own), source, question.document)


def _sentence_episodes(cases: list[tuple[str, list[str], set[int], str]]) -> Iterator[Episode]:
    shortlists, batch = sentence_candidates(SentenceEncoder(), Reranker(), [case[:2] for case in cases])
    for (_, _, gold, group), sids, candidates in zip(cases, shortlists, batch, strict=True):
        yield Episode(candidates, [sid in gold for sid in sids], len(gold), "sentences", group)


def _contract_queries(data: Path, random: Random) -> Iterator[tuple[str, list[str], set[int], str]]:
    for path in sorted((data / "evidence" / "contractnli").glob("*.json.gz")):
        contracts = read_json(path)
        for contract in contracts["documents"]:
            sentences = [contract["text"][start:end].strip() for start, end in contract["spans"]]
            labels = contract["annotation_sets"][0]["annotations"]
            for name in random.sample(sorted(labels), _CRITERIA_PER_CONTRACT):
                hypothesis = contracts["labels"][name]["hypothesis"]
                yield hypothesis, sentences, set(labels[name]["spans"]), f"contract {contract['id']}"
