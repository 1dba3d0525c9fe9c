"""Which words of a question belong to its frame or its type, and which say something more."""

import re
from collections.abc import Iterable

from chunk_kg.answer.facts.reasoner.grammar import frame_words, type_words
from chunk_kg.ontology import Ontology
from evigraph_common.text.stems import stem

_AUXILIARIES = "am be been being had has have having got get gets not no by with against into so far ever yet"
_OVERVIEW = (
    "what which all any the a of to with about there is are was were has have did do done happen occur take"
    " took place go went on event fact news new everything list show give tell me"
)


def _stems(text: str) -> set[str]:
    return {stem(word) for word in re.findall(r"[^\W_]+", text.casefold())}


class QuestionWords:
    def __init__(self, ontology: Ontology) -> None:
        self._frame = _stems(f"{frame_words()} {_AUXILIARIES} {_OVERVIEW}")
        self._types = {type_.name: _stems(type_words(type_)) for type_ in ontology.fact_types}
        self._all = self._frame.union(*self._types.values())

    def is_plain(self, word: str) -> bool:
        return _stems(word) <= self._all

    def names_only(self, types: Iterable[str], question: str, besides: str = "") -> bool:
        """True of "Who got sued?", and of "Who got sued over patents?" only if `besides` has patents."""
        return _stems(question) - _stems(besides) <= self._frame.union(*(self._types[name] for name in types))


def asks_what_happened(question: str) -> bool:
    """True of "What happened?" and "List all events", once names and dates are taken out."""
    words = _stems(question)
    return words <= _stems(_OVERVIEW) and (
        not words or bool(words & _stems("happen occur took event fact news"))
    )
