"""MetaQA, PathQuestion and WorldCup2014 as lines of a question file."""

import random
from dataclasses import dataclass
from pathlib import Path

from evigraph_common.files import read_lines

METAQA_TEST_QUESTIONS = 5_000

_PATH_QUESTION_KBS = {"PQ-2H": "2H-kb", "PQ-3H": "3H-kb", "PQL-2H": "PQL2-KB", "PQL-3H": "PQL3-KB"}
_WORLD_CUP_HOPS = {"WC-P1": 1, "WC-P2": 2, "WC-C": 1}
NAMES = ("MetaQA-1", "MetaQA-2", "MetaQA-3", *_PATH_QUESTION_KBS, *_WORLD_CUP_HOPS)


@dataclass(frozen=True)
class PublicSet:
    kb: Path
    hops: int
    train: list[str]
    test: list[str]


def load_set(data: Path, name: str) -> PublicSet:
    """MetaQA's dev file is divided at random. The others are tested on their dev files."""
    if name.startswith("MetaQA"):
        folder, hops = data / "kgqa" / "metaqa", int(name[-1])
        lines = [line for _, line in read_lines(folder / f"{hops}-hop" / "vanilla" / "qa_dev.txt.gz")]
        random.Random(0).shuffle(lines)
        return PublicSet(
            folder / "kb.txt.gz", hops, lines[METAQA_TEST_QUESTIONS:], lines[:METAQA_TEST_QUESTIONS]
        )
    if name in _PATH_QUESTION_KBS:
        folder, kb, hops, convert = "pathquestion", _PATH_QUESTION_KBS[name], int(name[-2]), _path_question
    else:
        folder, kb, hops, convert = "worldcup2014", "WC2014", _WORLD_CUP_HOPS[name], _world_cup
    train, test = (
        [
            convert(*line.split("\t"))
            for _, line in read_lines(data / "kgqa" / folder / f"{name}.{part}.txt.gz")
        ]
        for part in ("train", "dev")
    )
    return PublicSet(data / "kgqa" / folder / f"{kb}.txt.gz", hops, train, test)


def _line(question: str, topics: list[str], answers: str) -> str:
    words = [f"[{word}]" if word in topics else word for word in question.split()]
    return " ".join(words) + "\t" + "|".join(filter(None, answers.split("/")))


def _path_question(question: str, answers: str, path: str) -> str:
    steps = path.split("#")
    return _line(question, steps[:1], answers[len(steps[-1]) + 1 : -1])


def _world_cup(question: str, _answer: str, paths: str, answers: str, *_rest: str) -> str:
    return _line(question, [path.split("#")[0] for path in paths.split("*")], answers)
