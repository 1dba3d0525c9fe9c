"""Questions that no short answer can serve: explanations, and sums that the text may not state."""

import re
from itertools import pairwise, takewhile

from chunk_kg.answer.questions.question import AUXILIARIES, PREPOSITIONS, WH_WORDS, Question

_CAUSE = re.compile(
    r"\b(why|how come|reasons?|caus(e|es|ed|ing)|(led|leads?|contributed?|due) to"
    r"|dr(o|i)ve[nrs]*|what (explains|prompted))\b",
    re.IGNORECASE,
)
_REQUESTS = ("summarise", "summarize", "describe", "explain", "outline", "list", "compare", "discuss")
_DIGITS = re.compile(r"\d+")


def asks_why(text: str) -> bool:
    return bool(_CAUSE.search(text))


def asks_for_explanation(question: Question) -> bool:
    """True of why, how and summary questions, and not of "how many"."""
    plain = [word.plain for word in question.words]
    opening = next((at for at, word in enumerate(plain) if word in WH_WORDS), None)
    if question.at(0) in _REQUESTS or plain[:3] == ["tell", "me", "about"]:
        return True
    if opening is None or question.asks_yes_or_no:
        return False
    if plain[opening] == "how":
        return question.at(opening + 1) in (*AUXILIARIES, "to", "come")
    near_the_opening = " ".join(plain[opening : opening + 6])
    return plain[opening] in ("why", "what") and asks_why(near_the_opening)


def asks_for_a_name(question: Question) -> bool:
    """True of who and where, which no figure answers."""
    return question.at(0) in ("who", "whom", "whose", "where")


def may_ask_for_several(question: Question) -> bool:
    """False of "which group", "what is" and "how long", which one item of a list can answer."""
    plain = [word.plain for word in question.words]
    opening = next((at for at, word in enumerate(plain) if word in WH_WORDS), None)
    if opening is None:
        return True
    if plain[opening] in ("how", "when") or question.at(opening + 1) in ("is", "was", "'s"):
        return False
    if plain[opening] not in ("what", "which"):
        return True
    nouns = list(takewhile(lambda word: word.may_be_noun, question.words[opening + 1 :]))
    return not nouns or any(word.plain not in (word.lemmas("NOUN") or [word.plain]) for word in nouns)


def asks_two_things(question: Question) -> bool:
    """True of "Who audits it, and since when?"."""
    plain = [word.plain for word in question.words]
    if question.at(0) not in WH_WORDS or "and" not in plain:
        return False
    last = len(plain) - plain[::-1].index("and")
    return question.at(last + (question.at(last) in (*PREPOSITIONS, "since"))) in WH_WORDS - {"who", "whose"}


def wording_terms(question: Question) -> set[str]:
    """The words and pairs of words by which a trained model tells that a question asks for a calculation."""
    words = [_DIGITS.sub("0", word.plain) or "NAME" for word in question.words]
    return {*words, *(f"{first} {second}" for first, second in pairwise(words))}
