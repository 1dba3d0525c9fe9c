"""Small words that change what a question asks for, and that the models read past."""

import re
from itertools import dropwhile

from chunk_kg.answer.questions.question import WH_WORDS, Question
from chunk_kg.extract.text import word_set

_NEGATIONS = word_set("not never cannot neither nor")
_EXCLUSION = re.compile(r"\b(?:besides|except|excluding|other than|(?:apart|aside) from)\b")
_SELECTION = re.compile(
    r"\b(?:(?:last|this|next) (?:year|month|week)|(?:most|least) \w+|first|last"
    r"|(?:lat|earli|new|old|larg|bigg|small)est)\b"
)


def is_negation(word: str) -> bool:
    """`word` is folded."""
    return word in _NEGATIONS or word.endswith("n't")


def is_negated(question: Question) -> bool:
    """True of "Who did not sue Velmar?", and not of "I don't know who sued Velmar"."""
    asked = dropwhile(lambda word: word.plain not in WH_WORDS, question.words)
    return any(is_negation(word.plain) for word in asked)


def has_an_exception(question: Question) -> bool:
    """True of "Who besides Oskel sued Velmar?"."""
    return bool(_EXCLUSION.search(_plain_text(question)))


def selecting_words(question: Question) -> str | None:
    """Those that ask for only some of the answers, as "first" and "last year" do."""
    found = _SELECTION.search(_plain_text(question))
    return found[0] if found else None


def _plain_text(question: Question) -> str:
    """In lower case, and without its names."""
    return " ".join(word.plain for word in question.words)
