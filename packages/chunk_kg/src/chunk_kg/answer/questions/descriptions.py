"""Phrases that describe something by way of a name: "the founder of Velmar", "the firm that Norvik sued".

A question with one is asked in two steps: what is described, and then the question with that name in place.
"""

from dataclasses import dataclass

from chunk_kg.answer.questions.question import (
    ARTICLES,
    AUXILIARIES,
    DO,
    PREPOSITIONS,
    Question,
    Word,
)

_POSSESSIVES = ("'s", "'")
_RELATIVES = ("that", "which", "who", "whom", "whose", "where")
_MOST_NOUNS = 3
_MOST_CLAUSE_WORDS = 6
# "Who is the founder of Velmar?" asks for the thing described, and needs no second step.
_ASKS_NOTHING_MORE = ("who", "what", "which", "name", "called")


@dataclass(frozen=True)
class Description:
    """Words `start:end` of `whole` describe what `question` asks for."""

    whole: Question
    start: int
    end: int
    question: Question

    def resolved(self, name: str) -> Question:
        """The whole question, with `name` in place of the description."""
        words = self.whole.words
        return Question.of(words[: self.start], [Word(name, is_name=True)], words[self.end :])

    @property
    def leaves_a_question(self) -> bool:
        rest = (*self.whole.words[: self.start], *self.whole.words[self.end :])
        rest = tuple(word for word in rest if word.plain not in _ASKS_NOTHING_MORE)
        return any(word.is_content or word.plain in ("when", "where", "why") for word in rest)


def find_description(question: Question) -> Description | None:
    """The innermost description around the last name that has one."""
    for at in reversed(range(len(question.words))):
        if not question.words[at].is_name:
            continue
        for find in (_possessive, _of_phrase, _relative_clause):
            description = find(question, at)
            if description and description.leaves_a_question:
                return description
    return None


def _possessive(question: Question, name: int) -> Description | None:
    """As in "Velmar's chief executive"."""
    if question.at(name + 1) not in _POSSESSIVES:
        return None
    words, first = question.words, name + 2
    awaits_verb = any(word.plain in DO for word in words[:name])
    end = first
    while end < min(len(words), first + _MOST_NOUNS) and words[end].is_content:
        if awaits_verb and end > first and words[end].plain in words[end].lemmas("VERB"):
            break
        end += 1
    while end > first and not words[end - 1].may_be_noun:
        end -= 1
    if end == first:
        return None
    return Description(question, name, end, Question.of("Who or what is", words[name:end]))


def _of_phrase(question: Question, name: int) -> Description | None:
    """As in "the founder of the carrier Velmar"."""
    of = _phrase_start(question, name) - 1
    if question.at(of) != "of" or of < 1 or not question.words[of - 1].may_be_noun:
        return None
    if any(word.is_name for word in question.words[of:name]) or question.at(name + 1) in _POSSESSIVES:
        return None
    start = _phrase_start(question, of)
    if question.at(start - 1) in ("what", "which", "many"):
        return None
    end = name + 1
    return Description(question, start, end, Question.of("Who or what is", question.words[start:end]))


def _relative_clause(question: Question, name: int) -> Description | None:
    """As in "the firm that sued Velmar", "the firm that Velmar invested in" and "the firm sued by Velmar"."""
    words = question.words
    for link in range(name - 1, max(1, name - _MOST_CLAUSE_WORDS - 1), -1):
        is_reduced = question.at(link).endswith("ed") and question.at(link + 1) == "by"
        if not (question.at(link) in _RELATIVES or is_reduced) or not words[link - 1].may_be_noun:
            continue
        start = _phrase_start(question, link)
        if question.at(start) not in ARTICLES:
            return None
        has_verb = is_reduced or _phrase_start(question, name) > link + 1 or _is_verb(words[link + 1])
        end = name + 1 if has_verb else _verb_end(question, name + 1)
        opening = "In which" if question.at(link) == "where" else "Which"
        clause = words[link if is_reduced or question.at(link) == "whose" else link + 1 : end]
        inner = Question.of(opening, words[start + 1 : link], "was" if is_reduced else "", clause)
        return Description(question, start, end, inner)
    return None


def _phrase_start(question: Question, end: int) -> int:
    """Where the nouns and adjectives before `end` begin, with their article."""
    start = end
    while start > max(0, end - _MOST_NOUNS) and question.words[start - 1].is_content:
        start -= 1
    return start - 1 if question.at(start - 1) in ARTICLES else start


def _verb_end(question: Question, start: int) -> int:
    """The end of the verb at `start`, with its auxiliaries and a preposition that is left hanging."""
    end = start
    while question.at(end) in AUXILIARIES or question.at(end) in ARTICLES:
        end += 1
    end = min(end + 1, len(question.words))
    is_hanging = question.at(end + 1) not in ARTICLES and not question.at(end + 1).isdecimal()
    return end + 1 if question.at(end) in PREPOSITIONS and is_hanging else end


def _is_verb(word: Word) -> bool:
    return any(lemma != word.plain for lemma in word.lemmas("VERB")) or word.plain.endswith("ed")
