"""Questions about two things, rewritten as the same question about each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from chunk_kg.answer.questions.question import (
    ARTICLES,
    AUXILIARIES,
    BE,
    HAVE,
    PREPOSITIONS,
    Question,
    Word,
    join_words,
)

Scale = Literal["time", "lifetime", "amount", "same", "both", "choice"]
"""What is compared. `both` asks one yes-or-no question of each, and `choice` which one fits."""

# The base forms of the comparatives that ask for a time, or for the smaller value. All others ask for more.
_EARLIER = ("early", "first", "old", "soon", "before")
_LATER = ("late", "last", "recent", "recently", "young", "new", "after")
_AGES = ("old", "young", "new")
_SMALLER = ("less", "least", "little", "few", "small", "low", "short", "cheap", "light", "narrow", "slow")
_CHOOSERS = ("which", "who", "what")
_DEGREES = ("more", "most", "less", "least")
_PAIR_WORDS = ("both", "either", "one", "two", "following", "other", "than", "these")
_MOST_WORDS_BEFORE_A_NAME = 5


@dataclass(frozen=True)
class Comparison:
    """`questions` ask for the value of each of `sides`. For a lifetime, two dates for each."""

    sides: tuple[str, str]
    scale: Scale
    questions: tuple[Question, ...]
    wants_less: bool = False
    asks_yes_or_no: bool = False
    """Whether it asks if the first side wins, and not which does."""


class _Pair(NamedTuple):
    """Two sides, joined by `link`, between the words `before` and `after`."""

    before: Sequence[Word]
    first: Sequence[Word]
    link: str
    second: Sequence[Word]
    after: Sequence[Word]

    @property
    def sides(self) -> tuple[str, str]:
        return join_words(self.first), join_words(self.second)


class _Comparative(NamedTuple):
    base: str
    words: frozenset[Word]
    wants_less: bool


def find_comparison(question: Question) -> Comparison | None:
    """The comparison that the question asks for, if it names two things and asks one thing of both."""
    pair = _find_pair(question)
    if pair is None:
        return None
    frame = [*pair.before, *pair.after]
    if any(word.plain == "same" for word in frame):
        return _sameness(pair) if question.asks_yes_or_no else None
    if pair.link == "and" and question.asks_yes_or_no:
        return Comparison(pair.sides, "both", _about_each(pair, frozenset()), asks_yes_or_no=True)
    comparative = _find_comparative(frame)
    if comparative and (pair.link != "and" or _opens_with_a_choice(question, pair)):
        return _ordering(question, pair, comparative)
    is_choice = pair.link == "or" and (
        question.asks_yes_or_no or any(word.plain in _CHOOSERS for word in pair.before)
    )
    return Comparison(pair.sides, "choice", ()) if is_choice else None


def _opens_with_a_choice(question: Question, pair: _Pair) -> bool:
    """True of "Which of A and B is older?", and not of "Who first sued A and B?"."""
    return bool(pair.before) and pair.before[-1].plain in ("of", "between") and question.at(0) != "what"


def _find_pair(question: Question) -> _Pair | None:
    for link in ("or", "than", "and", "as", "before", "after"):
        for at in range(1, len(question.words) - 1):
            if question.at(at) == link and (
                pair := _pair_of_names(question, at) or _pair_of_words(question, at)
            ):
                return pair
    return None


def _pair_of_names(question: Question, link: int) -> _Pair | None:
    words = question.words
    left = [at for at in range(link) if words[at].is_name]
    right = [at for at in range(link + 1, len(words)) if words[at].is_name]
    if not left or not right or right[0] - link > _MOST_WORDS_BEFORE_A_NAME + 1:
        return None
    if question.at(link) not in ("or", "and"):
        # "Is A older than B?" has its verb between the two.
        if not question.asks_yes_or_no or right[-1] != len(words) - 1:
            return None
        first, rest = left[0], words[left[0] + 1 : link + (question.at(link) in ("before", "after"))]
        return _Pair(words[:first], [words[first]], "than", words[right[0] :], rest)
    first, second = left[-1], right[0]
    # What stands before the second name must repeat what stands before the first.
    repeated = [word.plain for word in words[link + 1 : second] if word.plain not in ARTICLES]
    is_parallel = all(any(word.plain == plain for word in words[:first]) for plain in repeated)
    if not is_parallel or any(word.plain != "," for word in words[first + 1 : link]):
        return None
    return _Pair(words[:first], [words[first]], question.at(link), [words[second]], words[second + 1 :])


def _pair_of_words(question: Question, link: int) -> _Pair | None:
    """Sides that are no names: all that follows a comma, or the word on each side of "or"."""
    words = question.words
    if question.at(link) not in ("or", "than"):
        return None
    commas = [at for at in range(link - 1) if question.at(at) in (",", ":", "-", "–", "—")]
    is_last_part = bool(commas) and any(word.plain in _CHOOSERS for word in words[: commas[-1] - 1])
    if is_last_part and question.at(link) == "or":
        return _Pair(words[: commas[-1] + 1], words[commas[-1] + 1 : link], "or", words[link + 1 :], [])
    second = link + 1 + (question.at(link + 1) in PREPOSITIONS and link + 2 < len(words))
    # "Who ends or renews it?" offers no choice, and nor does "Is it 50 or older?".
    is_figure = [any(map(str.isdecimal, words[at].text)) for at in (link - 1, second)]
    offers_choice = question.at(link) == "or" and any(
        map(_is_comparative, words[: link - 1] + words[second + 1 :])
    )
    if not (question.asks_yes_or_no or question.at(0) == "which") or is_figure[0] != is_figure[1]:
        return None
    if not (words[link - 1].is_content and words[second].is_content and (offers_choice or all(is_figure))):
        return None
    return _Pair(
        words[: link - 1], [words[link - 1]], question.at(link), [words[second]], words[second + 1 :]
    )


def _is_comparative(word: Word) -> bool:
    return _find_comparative([word]) is not None


def _find_comparative(frame: Sequence[Word]) -> _Comparative | None:
    for at, word in enumerate(frame):
        if word.plain in _DEGREES:
            is_less = word.plain in _SMALLER
            following = frame[at + 1] if at + 1 < len(frame) else Word(",")
            if following.plain in _LATER:
                return _Comparative("recent", frozenset([word, following]), is_less)
            return _Comparative("much", frozenset([word]), is_less)
        if word.plain.endswith(("er", "est")):
            for base in word.lemmas("ADJ") + word.lemmas("ADV"):
                if base != word.plain:
                    return _Comparative(base, frozenset([word]), base in _EARLIER + _SMALLER)
    for word in frame:
        if word.plain in ("first", "last", "before", "after", "fewer"):
            return _Comparative(word.plain, frozenset([word]), word.plain not in _LATER)
    return None


def _ordering(question: Question, pair: _Pair, comparative: _Comparative) -> Comparison:
    is_time = comparative.base in _EARLIER + _LATER
    if question.asks_yes_or_no:
        asked = _about_each(pair, comparative.words)
        clauses = [[Word(each.at(0)), *each.words[1:]] for each in asked]
    else:
        rest = _without([*pair.before, *pair.after], comparative.words)
        clauses = [_with_subject(rest, side, is_time) for side in (pair.first, pair.second)]

    scale: Scale = "time" if is_time else "amount"
    if comparative.base in _AGES:
        questions = [Question.of("When", clause, "born or founded") for clause in clauses]
    elif is_time:
        questions = [Question.of("When", clause) for clause in clauses]
    elif lived := {word for word in clauses[0] if "live" in word.lemmas("VERB")}:
        scale = "lifetime"
        subjects = [_without(clause, lived) for clause in clauses]
        questions = [Question.of("When", each, event) for each in subjects for event in ("was born", "died")]
    else:
        is_bare = not any(word.may_be_noun for word in clauses[0] if word not in pair.first)
        is_counted = any(word.plain not in (word.lemmas("NOUN") or [word.plain]) for word in clauses[0])
        measure = comparative.base if is_bare else "many" if is_counted else "much"
        questions = [Question.of(f"How {measure}", clause) for clause in clauses]
    return Comparison(pair.sides, scale, tuple(questions), comparative.wants_less, pair.link == "than")


def _with_subject(frame: list[Word], side: Sequence[Word], is_time: bool) -> list[Word]:
    """The frame of "Which firm was founded first, A or B?" as "was A founded"."""
    while frame and frame[0].plain not in _CHOOSERS:
        frame = frame[1:]
    start = 1
    if frame and frame[0].plain != "who":
        while start < len(frame) and not _opens_the_clause(frame, start):
            start += 1
    clause, subject = frame[start:], list(side)
    # "Which firm has the older founder" and "whose founder is older" ask about the founder.
    owned = [word for word in clause[1:] if word.plain not in (*ARTICLES, "who", "that", "which")]
    if is_time and owned and (clause[0].plain in HAVE or clause[0].plain == "whose") and owned[0].may_be_noun:
        clause, subject = owned[1:], [Word("the"), owned[0], Word("of"), *side]
    while clause and (clause[-1].plain in ("out", "between", *ARTICLES) or clause[-1].plain == "of"):
        if clause[-1].plain == "out" and len(clause) == 2 and clause[0].plain not in AUXILIARIES:
            break
        clause = clause[:-1]
    if clause and clause[0].plain in BE:
        return [clause[0], *subject, *clause[1:]]
    return [*subject, *clause]


def _opens_the_clause(frame: Sequence[Word], at: int) -> bool:
    word = frame[at]
    if word.plain in AUXILIARIES or word.plain == "whose":
        return True
    return any(lemma != word.plain for lemma in word.lemmas("VERB")) and (at > 1 or not word.may_be_noun)


def _sameness(pair: _Pair) -> Comparison | None:
    """The frame of "Are A and B from the same country?" as "What country is A from?"."""
    same = next((at for at, word in enumerate(pair.after) if word.plain == "same"), None)
    if same is None or same + 1 == len(pair.after):
        return None
    shared = _without(pair.after[same + 1 :], frozenset())
    between = _without(pair.after[:same], frozenset())
    between = [word for word in between if word.plain not in ("the", "who", "that", "which")]
    owned = next((at + 1 for at, word in enumerate(between[:-1]) if word.plain in HAVE), None)
    questions = []
    for side in (pair.first, pair.second):
        if owned is not None and between[owned].may_be_noun:
            # "Do A and B have founders from the same country?" asks about the founders.
            subject, rest = [Word("the"), between[owned], Word("of"), *side], between[owned + 1 :]
        else:
            subject, rest = [*_without(pair.before[1:], frozenset()), *side], between
        rest = [word for word in rest if word.plain not in AUXILIARIES]
        questions.append(Question.of("What", shared, "is", subject, rest))
    return Comparison(pair.sides, "same", tuple(questions), asks_yes_or_no=True)


def _about_each(pair: _Pair, dropped: frozenset[Word]) -> tuple[Question, ...]:
    before, after = _without(pair.before, dropped), _without(pair.after, dropped)
    return tuple(Question.of(before, side, after) for side in (pair.first, pair.second))


def _without(words: Sequence[Word], dropped: frozenset[Word] | set[Word]) -> list[Word]:
    """The words without `dropped`, punctuation and what only fits a pair."""
    kept = []
    for word in words:
        is_punctuation = not word.is_name and word.text in ",:-–—"
        if word not in dropped and word.plain not in _PAIR_WORDS and not is_punctuation:
            kept.append(word)
    return kept
