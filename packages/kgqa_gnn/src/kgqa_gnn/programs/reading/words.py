"""A question as words, each with a part of speech."""

import re
from dataclasses import dataclass
from typing import Literal

from evigraph_common.text.names import fold
from kgqa_gnn.data.queries import Span
from kgqa_gnn.programs.bits import as_bits, end_of, first_of, holds
from kgqa_gnn.programs.reading import english
from kgqa_gnn.programs.reading.english import BE, DETERMINERS, DO, FUNCTION_WORDS, HAVE, PREPOSITIONS

Role = Literal["function", "light", "noun", "verb", "adjective", "name", "number", "cue", "scope"]
Form = Literal["what", "who", "when", "where", "why", "how", "how many", "how much", "whether"]

_TOKEN = re.compile(
    r"(?:\d{4}-\d\d(?:-\d\d)?|\d+:\d\d)(?!\d)"
    r"|(?:\d+(?:,\d{3})*(?:\.\d+)?|(?<![\w.])\.\d+)[^\W\d_]*(?![^\W_])|[<>]=?"
    r"|n['’]t\b|['’](?:s|re)\b|(?<=s)['’](?=\s)|[^\W_]+?(?=n['’]t\b)|[^\W_]+"
)
_POLITE = re.compile(
    r"((can|could|would|will|do) (you|i|we)|is it possible to)( \w+)? "
    r"(tell|give|show|list|name|find|know|get|see|say|describe|check)\b"
)
_BEFORE_NOUN = (
    DETERMINERS
    | (PREPOSITIONS - {"to"})
    | {"which", "whose", "many", "much", "'s", "'", "no", "most", "same"}
)
_AFTER_NOUN = BE | DO | HAVE | {"of", "that", "which", "who", "whose"}
_ASKING = ("know", "say", "see", "show", "list")
_FORMS: dict[str, Form] = {"who": "who", "whom": "who", "when": "when", "where": "where", "why": "why"}
_FORMS_OF_HOW: dict[str, Form] = {"many": "how many", "much": "how much"}


@dataclass
class Word:
    """`text` is folded to lower case. `start` and `end` place it in the question."""

    text: str
    start: int
    end: int
    capital: bool
    role: Role = "function"

    @property
    def is_plural(self) -> bool:
        return english.singular(self.text) != self.text


def split_words(text: str) -> list[Word]:
    matches = list(_TOKEN.finditer(text))
    # Capitals mark names only where the small words have none.
    small = [match[0] for match in matches[1:] if match[0].lower() in FUNCTION_WORDS]
    telling = len(small) < 2 or any(word.islower() for word in small)
    words = []
    for at, match in enumerate(matches):
        opens = at == 0 or text[: match.start()].rstrip()[-1:] in "?!"
        known = fold(match[0]) in FUNCTION_WORDS or english.lemmas(fold(match[0]))
        capital = telling and match[0][0].isupper() and match[0] != "I" and not (opens and known)
        words.append(Word(fold(match[0]), match.start(), match.end(), capital))
    for at, word in enumerate(words):
        word.role = _role(words, at)
    return words


def text_at(words: list[Word], at: int) -> str:
    return words[at].text if 0 <= at < len(words) else ""


def words_in(words: list[Word], span: Span) -> int:
    start, end = span
    return as_bits(at for at, word in enumerate(words) if word.start < end and word.end > start)


def _role(words: list[Word], at: int) -> Role:
    word, before, after = words[at], text_at(words, at - 1), text_at(words, at + 1)
    if word.text.removeprefix(".")[0].isdigit():
        return "number"
    if word.text in FUNCTION_WORDS and not (word.capital and len(word.text) == 1):
        return "function"
    if word.capital:
        return "name"
    parts = english.lemmas(word.text)
    is_headed = (
        before in ("which", "many", "the", "a", "an", "all", "each", "most", "whose") and "NOUN" in parts
    )
    if english.singular(word.text) in english.LIGHT_WORDS or word.text == "named":
        return "light"
    if english.lemma(word.text) in english.LIGHT_VERBS and not is_headed and (before != "who" or at > 1):
        return "light"
    if "ADJ" in parts and (before == "how" or not {"NOUN", "VERB"} & set(parts)):
        return "adjective"
    if "VERB" not in parts:
        return "adjective" if parts and "NOUN" not in parts else "noun"
    if "NOUN" not in parts:
        return "verb"
    follows_modifier = at > 0 and (words[at - 1].role == "adjective" or before.endswith("est"))
    opens_phrase = (
        before in _BEFORE_NOUN or follows_modifier or (before == "what" and after not in DETERMINERS)
    )
    return "noun" if opens_phrase or after in _AFTER_NOUN or before in english.REQUESTS or not at else "verb"


def find_form(words: list[Word], named: int) -> tuple[Form, int]:
    """What a question asks for, and where the words that say so end. The words in `named` do not count."""
    texts = ["" if holds(named, at) else word.text for at, word in enumerate(words)]
    polite = _POLITE.match(" ".join(texts))
    if "whether" in texts or (polite and "if" in texts):
        return "whether", len(texts)
    if texts and texts[0] in english.AUXILIARIES and not polite:
        return "whether", len(texts)
    for at, text in enumerate(texts):
        after = text_at(words, at + 1)
        if text == "how":
            return _FORMS_OF_HOW.get(after, "how"), at + 1
        if text in english.QUESTION_WORDS:
            is_relative = at > 0 and words[at - 1].role in ("noun", "light") and texts[at - 1] not in _ASKING
            if not is_relative or (not after and text != "which"):
                return _FORMS.get(text, "what"), at + 1
    return "what", 0


def find_focus(words: list[Word], form: Form, start: int) -> int | None:
    """The word that names what is asked for: "city" in "what is the largest Texas city"."""
    if form in ("whether", "when", "where", "why"):
        return None
    focus = None
    for at in range(start, len(words)):
        word, after = words[at], text_at(words, at + 1)
        if form == "how" and word.role in ("adjective", "noun", "verb"):
            return at
        if word.role == "noun" or (word.role == "light" and word.text in ("people", "person")):
            focus = at
        elif word.text in ("'s", "'") and at > start:
            focus = None
        elif focus is not None:
            break
        elif (
            (word.role == "verb" and text_at(words, at - 1) not in ("most", "least") and after != "of")
            or word.text in HAVE
            or (word.text in DO and at <= start + 1)
            or (word.text in PREPOSITIONS and word.text != "of")
        ):
            return None
    return focus


def asks_for_agent(words: list[Word], anchor: int, argument: int) -> bool:
    """Whether the grammar makes the result the one who does or is what the words in `anchor` say.

    It does in "who manages X" and "X's manager", and not in "managed by X" or "whose manager is X".
    """
    start, end = first_of(anchor), end_of(anchor)
    before, after = text_at(words, start - 1), text_at(words, end)
    argument_follows = first_of(argument) >= start
    if after == "by":
        return not argument_follows
    if before in ("which", "what", "many") and words[end - 1].role == "noun":
        return True
    is_equated = argument_follows and (after in BE or before == "with") and after != "of"
    if before == "whose" or is_equated:
        return before in ("which", "what", "many")
    if argument_follows or before in ("'s", "'"):
        return True
    between = {word.text for word in words[end_of(argument) : start]}
    return words[end - 1].role == "noun" and "as" not in between and not between & BE
