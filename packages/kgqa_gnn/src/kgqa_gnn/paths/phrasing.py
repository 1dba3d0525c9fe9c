"""English questions about a relation path, from nothing but the words of its relations.

They need not be good English. They must vary enough that only the relation words and their order are
worth learning.
"""

import re
from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from kgqa_gnn.data.wording import Wording

_KINDS = (
    *("thing", "one", "item", "person", "company", "place", "work", "group", "film", "movie"),
    *("book", "song", "album", "city", "country", "team", "player", "product", "article", "event"),
)
_PREPOSITION = re.compile(r".+ (in|for|of|to|at|with|on|from|as|under|into)")
_LEADING_FILLER = re.compile(r"^(has|have|is|was|in) (?=\w)")


class _Forms(NamedTuple):
    """Templates for one step from {x}: as a noun phrase inside a longer question, and as the question."""

    phrases: Sequence[str]
    questions: Sequence[str]


# "{x} acquired it", "{x} works for it"
_SUBJECT = _Forms(
    ("the {kind} that {x} {words}", "the {kind} {x} {words}", "{x} {words} {kind}"),
    (
        "what did {x} {words}",
        "who does {x} {words}",
        "{x} {words} which {kind}",
        "which {kind} is {x} {words}",
    ),
)
# "it acquired {x}", "it works for {x}"
_OBJECT = _Forms(
    ("the {kind} that {words} {x}", "the {kind} who {words} {x}", "the {kind} {words} {x}"),
    ("who {words} {x}", "which {kind} {words} {x}", "what is {words} {x}", "which {kind} was {words} {x}"),
)
# "it is the genre of {x}"
_OWNER = _Forms(
    ("the {words} of {x}", "{x} 's {words}", "the {words} in {x}", "the {x} {words}"),
    (
        "what is the {words} of {x}",
        "which {words} does {x} have",
        "what {words} is {x} in",
        "who {words} in {x}",
    ),
)
# "its genre is {x}"
_VALUE = _Forms(
    (
        "the {kind} whose {words} is {x}",
        "the {kind} with {words} {x}",
        "the {kind} {words} by {x}",
        "{x} {words} {kind}",
    ),
    ("which {kind} has the {words} {x}", "what is {x} the {words} of", "{x} is {words} in which {kind}"),
)
_SHARED = _Forms(
    ("the {kind} with the same {words} as {x}", "the {kind} that share {words} with {x}"),
    (
        "which {kind} have the same {words} as {x}",
        "the {words} of {x} also {words} which {kind}",
        "what other {kind} share the {words} of {x}",
    ),
)
_OPENINGS = ("what is", "who is", "what are", "who are", "which is", "name", "list", "tell me", "where is")
_WHEN = _Forms((), ("when was {x} {words}", "when did {x} {words}", "in which {words} was {x}"))


class QuestionPhraser:
    """`related` gives other words for the words of `wordings`."""

    def __init__(self, wordings: Sequence[Wording], related: Mapping[str, Sequence[str]], seed: int) -> None:
        self._wordings = wordings
        self._related = related
        self._random = Random(seed)

    def question(self, topic: str, steps: Sequence[int], asks_for_date: bool) -> str:
        random, left = self._random, list(steps)
        text = f"the {random.choice(_KINDS)} {topic}" if self._chance(0.3) else topic
        while left:
            step = left.pop(0)
            forms, words = random.choice(_ways(self._wordings[step // 2], backward=bool(step % 2)))
            if left[:1] == [step ^ 1] and self._chance(0.5):  # There and back again is said in one go.
                forms, left = _SHARED, left[1:]
            asks = not left and self._chance(0.6)
            if asks and asks_for_date and self._chance(0.7):
                forms = _WHEN
            kind = random.choice(_KINDS) + random.choice(("", "s"))
            template = random.choice(forms.questions if asks else forms.phrases)
            text = template.format(x=text, words=self._varied(words), kind=kind)
        return text if asks else f"{random.choice(_OPENINGS)} {text}"

    def _chance(self, p: float) -> bool:
        return self._random.random() < p

    def _varied(self, phrase: str) -> str:
        words = phrase.split()
        if len(words) > 1 and not _PREPOSITION.fullmatch(phrase) and words[-1] != "by" and self._chance(0.5):
            words = [self._random.choice([max(words, key=len), words[-1]])]
        return " ".join(
            self._random.choice(self._related.get(w, [w])) if self._chance(0.5) else w for w in words
        )


def _ways(wording: Wording, backward: bool) -> list[tuple[_Forms, str]]:
    """The templates that suit a relation's words, each with the words to put in."""
    if backward and wording.backward != wording.forward:
        return _ways(Wording(wording.backward, wording.backward), backward=False)
    words = _LEADING_FILLER.sub("", wording.forward)
    from_head, from_tail = (_OBJECT, _SUBJECT) if backward else (_SUBJECT, _OBJECT)
    as_noun = _VALUE if backward else _OWNER
    if words.endswith(" by"):
        verb = words.removesuffix(" by")
        return [(from_head, words), (from_tail, verb), (as_noun, _doer(verb))]
    if words.endswith(" of"):
        return [(from_head, words), (_OWNER if backward else _VALUE, words.removesuffix(" of"))]
    if _PREPOSITION.fullmatch(words) or words.endswith("ed"):
        return [(from_head, words)]
    may_be_verb = words == wording.forward and words.partition(" ")[0].endswith(("s", "ed"))
    return [(as_noun, words), (as_noun, words), *([(from_head, words)] if may_be_verb else [])]


def _doer(verb: str) -> str:
    """From "founded" to "founder". A misspelling still shares its first word piece with the right word."""
    return re.sub(r"(ed|t?en)$", "er", verb)
