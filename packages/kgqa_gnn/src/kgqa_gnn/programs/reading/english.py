"""What is known of English words, whatever the KB: the closed classes, lemmas, and adjectives of degree."""

import re
from functools import lru_cache
from typing import NamedTuple

from evigraph_common.text.stems import stem


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BE = _words("is are was were be been being am 're")
DO = _words("do does did")
HAVE = _words("have has had having")
AUXILIARIES = BE | DO | HAVE | _words("can could will would shall should may might must ca wo")
DETERMINERS = _words("the a an its their his her our my your any all each every some these those this both")
PREPOSITIONS = _words(
    "of in on at to from by for with through into onto within inside across along about as under over "
    "among around near during per via upon throughout up out off down against between after before"
)
QUESTION_WORDS = _words("what whats which who whom whose when where how why")
REQUESTS = _words("list name give show tell find get identify display return enumerate")
FUNCTION_WORDS = (
    AUXILIARIES
    | DETERMINERS
    | PREPOSITIONS
    | QUESTION_WORDS
    | _words(
        "that there it they them he she him i me we us you and but or either if whether than then so 's ' "
        "please many much anyone anybody anything someone somebody something everyone everybody everything "
        "whoever whatever here just too very ever still yet also else other another true s"
    )
)
# They may name a relation, and a question loses little if they are passed over. Given as lemmas.
LIGHT_VERBS = REQUESTS | _words(
    "locate situate lie sit stand stay contain include belong call know exist go come make take put see "
    "want like need say look use hold keep offer provide feature appear consider fall pass run record "
    "associate relate assign serve work send represent"
)
LIGHT_WORDS = _words(
    "person one thing item entry entity name list number amount value figure few "
    "currently exactly now today actually really presently roughly approximately different distinct "
    "various available current main primary exact whole entire overall single directly originally "
    "database dataset data graph kb world part behind"
)

_VERB_OF_ODD_FORM = {"born": "birth", "founded": "founder", "founding": "founder", "founds": "founder"}


class Degree(NamedTuple):
    """An adjective's direction along a number and along time (0 if it has none), and what it measures."""

    sign: int
    time_sign: int
    dimensions: tuple[str, ...]


def _degrees(more: str, less: str, dimensions: str, time_sign: int = 0) -> dict[str, Degree]:
    named = tuple(dimensions.split())
    return {word: Degree(1, time_sign, named) for word in more.split()} | {
        word: Degree(-1, -time_sign, named) for word in less.split()
    }


DEGREES = {
    **_degrees(
        "big large great huge size", "small little tiny", "size area population capacity employee volume"
    ),
    **_degrees("long lengthy", "short brief", "length duration runtime time distance page minute height"),
    **_degrees("tall", "", "height elevation altitude floor"),
    **_degrees("high", "low", "elevation height altitude"),
    **_degrees("deep", "shallow", "depth"),
    **_degrees("wide broad", "narrow", "width span diameter"),
    **_degrees("heavy massive", "light", "weight mass"),
    **_degrees("expensive costly pricey dear", "cheap affordable inexpensive", "price cost fee fare rent"),
    **_degrees("valuable", "", "value worth price"),
    **_degrees("rich wealthy", "poor", "wealth worth gdp income revenue"),
    **_degrees("fast quick", "slow", "speed velocity"),
    **_degrees("far distant", "close", "distance"),
    **_degrees("hot warm", "cold cool", "temperature"),
    **_degrees("populous populated crowded", "", "population"),
    **_degrees("dense", "sparse", "density"),
    **_degrees("strong powerful", "weak", "power strength horsepower abv"),
    **_degrees("good well", "bad", "rating score grade star gpa rank"),
    **_degrees("popular", "", "popularity vote view visitor rating"),
    **_degrees("busy", "quiet", "passenger traffic visitor"),
    **_degrees("hard difficult", "easy", "difficulty"),
    **_degrees("old senior", "young junior", "age birth founder built established year", time_sign=-1),
    **_degrees("early", "new recent recently late modern", "release year date age", time_sign=-1),
}


@lru_cache(maxsize=65_536)
def lemmas(word: str) -> dict[str, str]:
    """A word's lemma for each part of speech that it can be. Empty for one that the dictionary lacks."""
    from lemminflect import getAllLemmas

    return {part: found[0] for part, found in getAllLemmas(word).items()}


def lemma(word: str) -> str:
    found = lemmas(word)
    return next((found[part] for part in ("VERB", "NOUN", "ADJ") if part in found), word)


def singular(word: str) -> str:
    if word == "people":
        return "person"
    if found := lemmas(word):
        return found.get("NOUN", word)
    return re.sub(r"(?<=\w\w[^su])s$", "", re.sub(r"ies$", "y", word))


@lru_cache(maxsize=65_536)
def root(word: str) -> str:
    """What "wrote", "writer" and "written" share."""
    base = _VERB_OF_ODD_FORM.get(word) or lemma(word)
    if len(base) > 4 and base.endswith(("er", "or")) and word != "number":
        verbs = (base[:-2], base[:-2] + "e")
        base = next((verb for verb in verbs if "VERB" in lemmas(verb)), base)
    return stem(base)


def abbreviates(short: str, word: str) -> bool:
    """As `dept` does "department", and `acq` "acquired"."""
    if len(short) < 3 or len(word) < len(short) + 2 or lemmas(short):
        return False
    return word.startswith(short) or bool(re.fullmatch(r"\w*".join(map(re.escape, short)) + "s?", word))


def content_words(name: str) -> list[str]:
    """The words that carry the meaning of a relation's or a class's name."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    content = [word for word in words if word not in FUNCTION_WORDS]
    return [word for word in content if word not in ("number", "num", "count")] or content or words


def tail_is_agent(name: str) -> bool:
    """Whether the tail does or is what a relation's name says, as in `manager` and `managed by`."""
    words = name.lower().split() or [name]
    if words[-1] == "by" or words[0] in HAVE:
        return True
    if words[-1] in PREPOSITIONS or words[0] in BE:
        return False
    found = lemmas(words[0])
    return found.get("VERB", words[0]) == words[0] and ("NOUN" in found or "VERB" not in found)
