"""A question as the statement that its answer would make true, for an entailment model to check."""

from itertools import takewhile

from chunk_kg.answer.questions.question import (
    ARTICLES,
    AUXILIARIES,
    BE,
    DO,
    PREPOSITIONS,
    WH_WORDS,
    Question,
    Word,
    join_words,
)


def as_statement(question: Question) -> str:
    """ "Is Velmar a carrier?" as "Velmar is a carrier."."""
    return _sentence(join_words(_uninverted(question)))


def with_answer(question: Question, answer: str) -> str:
    """ "Who audits Velmar?" as "Brask audits Velmar.". The grammar is rough, which the model forgives."""
    words = question.words
    opening = next((at for at, word in enumerate(words) if word.plain in WH_WORDS), None)
    if opening is None:
        return _sentence(f"{join_words(words)} is {answer}")
    asked, end = words[opening].plain, _end_of_the_asking_phrase(question, opening)
    counted = join_words(words[opening + 2 : end]) if asked == "how" else ""
    filler = answer if counted in answer else f"{answer} {counted}"
    before, rest = join_words(words[:opening]), Question.of(words[end:])
    is_adverbial = asked in ("when", "where", "how", "why") and question.at(opening + 1) not in (
        "many",
        "much",
    )
    if len(rest.words) > 2 and rest.at(0) in AUXILIARIES and (rest.at(0) in DO or is_adverbial):
        preposition = "in" if asked in ("when", "where") and not before else ""
        return _sentence(f"{join_words(_uninverted(rest))} {before} {preposition} {filler}")
    if rest.at(0) in BE and end == opening + 1 and rest.at(1) in ARTICLES:
        return _sentence(f"{before} {join_words(rest.words[1:])} {rest.at(0)} {filler}")
    return _sentence(f"{before} {filler} {join_words(rest.words)}")


def _end_of_the_asking_phrase(question: Question, opening: int) -> int:
    """The place after "who", "which firm" or "how many ships"."""
    asked = question.at(opening)
    if asked not in ("what", "which", "how"):
        return opening + 1
    start = opening + 1 + (asked == "how")
    phrase = list(takewhile(lambda word: word.is_content, question.words[start:]))
    if question.at(start + len(phrase)) in AUXILIARIES:
        return start + len(phrase)
    # With no auxiliary after it, the phrase runs into its own verb.
    return start + min(len(phrase) - 1, 1) * bool(phrase)


def _uninverted(question: Question) -> list[Word]:
    """The words of a question that opens with an auxiliary, with that after the subject."""
    auxiliary, *words = question.words
    end = 1
    while end < len(words) - 1 and not _ends_the_subject(question, end + 1):
        end += 1
    return [*words[:end], auxiliary._replace(text=auxiliary.plain), *words[end:]]


def _ends_the_subject(question: Question, at: int) -> bool:
    word, before = question.words[at], question.words[at - 1]
    if before.plain in (*ARTICLES, *PREPOSITIONS, "'s", "'") or word.plain in ("of", "'s", "'"):
        return False
    if question.at(0) in DO:
        return word.plain in word.lemmas("VERB")
    follows_a_name = before.is_name and question.at(1) not in ARTICLES
    is_participle = word.plain.endswith(("ed", "ing")) and bool(word.lemmas("VERB"))
    return before.plain == "there" or follows_a_name or is_participle or not word.may_be_noun


def _sentence(text: str) -> str:
    text = " ".join(text.split())
    return f"{text[:1].upper()}{text[1:]}."
