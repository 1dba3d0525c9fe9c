"""News about fictional firms, one event an article, and questions that chain those events."""

import datetime as dt
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise, product
from pathlib import Path
from random import Random

WORDINGS = tomllib.loads((Path(__file__).parent / "news_wordings.toml").read_text())

_STARTS = [
    "Bel",
    "Cor",
    "Dal",
    "Fen",
    "Gal",
    "Hal",
    "Kes",
    "Lor",
    "Mar",
    "Nor",
    "Pel",
    "Quen",
    "Ros",
    "Tal",
    "Vel",
]
_ENDS = ["vik", "dane", "mora", "trix", "wick", "lane", "stra", "ford"]
_TRADES = [
    "Shipping",
    "Steel",
    "Foods",
    "Robotics",
    "Capital",
    "Systems",
    "Energy",
    "Labs",
    "Motors",
    "Media",
]
_FIRST_NAMES = ["Ingrid", "Tomas", "Amara", "Felix", "Noor", "Elena", "Victor", "Hana", "Marcus", "Priya"]
_SENTENCES = {
    "ACQUIRED": [
        "{s} acquired {o} for ${n} million.",
        "{o} was bought by {s}.",
        "{s} completed its takeover of {o}.",
    ],
    "SUED": [
        "{s} sued {o} over a supply contract.",
        "{s} filed a lawsuit against {o}.",
        "{o} was sued by {s}.",
    ],
    "INVESTED": ["{s} invested ${n} million in {o}.", "{s} took a minority stake in {o}."],
    "PARTNERED": ["{s} partnered with {o} to develop new products.", "{s} and {o} announced a partnership."],
    "HIRED": ["{s} hired {o} as chief financial officer.", "{s} appointed {o} as chief executive."],
}
_TYPE_WEIGHTS = [3, 3, 3, 2, 1]
_ASIDES = [
    "Analysts had expected the move for months.",
    "{s} employs about {n} people.",
    "Neither side would comment further.",
    "{s} denied that it plans to buy {x}.",
    "Shares of {x} were flat on the day.",
]


@dataclass(frozen=True)
class Event:
    type: str
    subject: str
    object: str
    sentence: str
    article: dict[str, str]


@dataclass(frozen=True)
class NewsQuestion:
    """No `answers` means that a link of the chain is missing."""

    text: str
    hops: int
    answers: frozenset[str]


class News:
    def __init__(self, seed: int, firms: int = 60, events: int = 120) -> None:
        random = Random(seed)
        words = ["".join(parts) for parts in product(_STARTS, _ENDS)]
        random.shuffle(words)
        self.firms = [f"{word} {random.choice(_TRADES)}" for word in words[:firms]]
        self.people = [f"{random.choice(_FIRST_NAMES)} {word}" for word in words[firms:]]
        self.events: list[Event] = []
        self._neighbours: dict[tuple[str, str, str], set[str]] = defaultdict(set)
        while len(self.events) < events:
            self._add_event(random)

    def _add_event(self, random: Random) -> None:
        (type_,) = random.choices(list(_SENTENCES), _TYPE_WEIGHTS)
        subject, object_, bystander = random.sample(self.firms, 3)
        if type_ == "HIRED":
            object_ = random.choice(self.people)
        if any({event.subject, event.object} == {subject, object_} for event in self.events):
            return
        fill = {"s": subject, "o": object_, "x": bystander, "n": random.randrange(20, 900)}
        sentence = random.choice(_SENTENCES[type_]).format(**fill)
        article = {
            "doc_id": f"article-{len(self.events):03}",
            "text": f"{sentence} {random.choice(_ASIDES).format(**fill)}",
            "document_date": str(dt.date(2023, 1, 1) + dt.timedelta(random.randrange(900))),
        }
        self.events.append(Event(type_, subject, object_, sentence, article))
        self._neighbours[object_, type_, "subject"].add(subject)
        self._neighbours[subject, type_, "subject" if type_ == "PARTNERED" else "object"].add(object_)

    def follow(self, topic: str, chain: list[tuple[str, str]]) -> set[str]:
        reached = {topic}
        for step in chain:
            reached = {far for near in reached for far in self._neighbours[near, *step]} - {topic}
        return reached

    def questions(self, wordings: str, each: int, seed: int) -> list[NewsQuestion]:
        """For 1, 2 and 3 hops, `each` questions with an answer and `each` with one link missing."""
        random, table = Random(seed), WORDINGS[wordings]
        steps = [(type_, role) for type_, roles in table.items() for role in roles]
        questions = []
        for hops, whole in product((1, 2, 3), (True, False)):
            found: dict[str, NewsQuestion] = {}
            while len(found) < each:
                chain = random.choices(steps, k=hops)
                topic = random.choice(self.people if chain[0] == ("HIRED", "subject") else self.firms)
                answers = self.follow(topic, chain)
                if bool(answers) != whole or not self._is_fair(topic, chain, random):
                    continue
                text = topic
                for hop, (type_, role) in enumerate(chain, 1):
                    lines = table[type_][role]["questions" if hop == hops else "phrases"]
                    # After a phrase, a possessive would seem to belong to its last word.
                    text = random.choice([line for line in lines if hop == 1 or "{}'s" not in line]).format(
                        text
                    )
                text = text[0].upper() + text[1:]
                found[text] = NewsQuestion(text, hops, frozenset(answers))
            questions += found.values()
        return questions

    def _is_fair(self, topic: str, chain: list[tuple[str, str]], random: Random) -> bool:
        """People only get hired, no hop undoes the last, and a broken chain holds up to a random hop."""
        is_known = any(topic in (event.subject, event.object) for event in self.events)
        has_people_midway = ("HIRED", "object") in chain[:-1] or ("HIRED", "subject") in chain[1:]
        turns_back = any(a[0] == b[0] and (a != b or a[0] == "PARTNERED") for a, b in pairwise(chain))
        holds = self.follow(topic, chain[: max(random.randrange(len(chain)), random.randrange(len(chain)))])
        return is_known and not has_people_midway and not turns_back and bool(holds)
