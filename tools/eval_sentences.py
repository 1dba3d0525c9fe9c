"""Compare the rules of sentence splitting on real contracts and on prose.

    python tools/eval_sentences.py DATA

DATA holds `evidence/cuad`, `evidence/contractnli` and `ask/hotpotqa`.
"""

import argparse
import re
import time
from bisect import bisect_left
from pathlib import Path

from evigraph_common.cli import print_table
from evigraph_common.files import read_json, read_jsonl
from evigraph_common.text.sentences import FIRST_RULE, NEWEST_RULE, split_sentences

BARE_NUMBER = re.compile(r"[\W\d]*\d[\W\d]*")
LONG = 1000
# A labelled clause may leave out its number or its full stop.
SLACK = 10


def cuad(path):
    """Each contract with the starts and ends of its labelled clauses, but not of names and dates."""
    for _, contract in read_jsonl(path):
        edges = set()
        for clauses in contract["clauses"].values():
            for clause in clauses:
                if len(clause["text"]) >= 80:
                    edges |= {clause["start"], clause["start"] + len(clause["text"])}
        yield contract["text"], edges


def contractnli(path):
    for document in read_json(path)["documents"]:
        text = document["text"]
        yield text, {end - len(text[start:end].lstrip()) for start, end in document["spans"][1:]}


def hotpotqa(path):
    for _, passage in read_jsonl(path):
        text, starts = "", set()
        for sentence in filter(None, map(str.strip, passage.get("sentences") or [])):
            starts.add(len(text))
            text += sentence + " "
        yield text, starts - {0}


def measure(documents, rule, complete):
    """With `complete`, the gold marks every sentence's start, and a match must be exact."""
    began = time.process_time()
    splits = [split_sentences(text, rule) for text, _ in documents]
    seconds = time.process_time() - began
    sentences, hits, cuts = [], 0, 0
    for (text, gold), spans in zip(documents, splits, strict=True):
        sentences += [text[start:end] for start, end in spans]
        cuts += len(spans[1:])
        if complete:
            hits += len(gold & {start for start, _ in spans[1:]})
            continue
        edges = [edge for span in spans for edge in span]
        hits += sum(bisect_left(edges, at - SLACK) < bisect_left(edges, at + SLACK + 1) for at in gold)
    return (
        len(sentences),
        max(map(len, sentences)),
        sum(len(sentence) > LONG for sentence in sentences),
        sum(bool(BARE_NUMBER.fullmatch(sentence)) for sentence in sentences) / len(sentences),
        hits / cuts if complete else "",
        hits / sum(len(gold) for _, gold in documents),
        seconds,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--development", action="store_true", help="the files that rule 2 was developed on")
    arguments = parser.parse_args()
    data, development = arguments.data, arguments.development
    contracts = data / "evidence/cuad" / ("contracts_1.jsonl.gz" if development else "contracts_2.jsonl.gz")
    ndas = data / "evidence/contractnli" / ("train_truncated.json.gz" if development else "dev.json.gz")
    sets = {
        "CUAD": list(cuad(contracts)),
        "ContractNLI": list(contractnli(ndas)),
        "HotpotQA": list(hotpotqa(data / "ask/hotpotqa/passages.jsonl.gz"))[0 if development else 1 :: 2],
    }
    rows = []
    for name, documents in sets.items():
        for rule in range(FIRST_RULE, NEWEST_RULE + 1):
            rows.append((name, rule, *measure(documents, rule, complete=name != "CUAD")))
    print_table(
        ["Set", "Rule", "Sentences", "Longest", "Long", "Bare", "Precision", "Recall", "Seconds"], rows
    )


if __name__ == "__main__":
    main()
