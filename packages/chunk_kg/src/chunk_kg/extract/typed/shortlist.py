"""A linear model of how likely a candidate is from the order of its words. It spares the verifier most."""

from collections.abc import Iterator

from chunk_kg.extract.linear import score
from chunk_kg.extract.phrases import Trigger
from chunk_kg.extract.text import Sentence, word_set
from chunk_kg.extract.trained import load_part
from chunk_kg.extract.typed.candidates import Candidate
from chunk_kg.extract.typed.lists import Names

_PREPOSITIONS = word_set("by from to with against in into at through between of for on")
_FORMS_OF_BE = word_set("is are was were be been being got gets")
_FUNCTION_WORDS = word_set(
    *_PREPOSITIONS,
    *_FORMS_OF_BE,
    "and or but because while when which who that has have had will a an the its as after before since",
    "including such not no may could would if , ; : ( ) . 's - – —",
)
_NEAR_WORDS = 12


def log_odds(candidate: Candidate) -> float:
    return score(load_part("shortlist")["weights"], [*shared_features(candidate), *own_features(candidate)])


def shared_features(candidate: Candidate) -> Iterator[str]:
    """What holds for any type, and so for a user's own."""
    sentence, trigger, template = candidate.sentence, candidate.trigger, candidate.template
    order, form = _order(candidate), _verb_form(candidate)
    subject_leads = not candidate.objects or template.index("{subject}") < template.index("{object}")
    wording = f"{subject_leads} {_FORMS_OF_BE.isdisjoint(template.split())} {candidate.type.symmetric}"
    yield from (
        f"family {candidate.type.family}",
        f"fit {int(candidate.fit * 5)}",
        f"fit {candidate.fit > 0.1}",
    )
    yield from (f"{order} {form}", f"{order} {form} {wording}", f"{order} {wording}")
    yield f"{order} {form} after {_class(sentence.at(trigger.last + 1))} {wording}"
    yield f"{form} before {_class(sentence.at(trigger.first - 1))}"
    yield f"wants an object {not candidate.objects and '{object}' in candidate.type.templates[0]}"
    yield f"in a longer trigger {any(map(trigger.is_part_of, candidate.reading.triggers))}"
    yield f"ends {_class(sentence.folded[-1])} {bool(sentence.origin)}"
    for role, names in _spelt_roles(candidate):
        side = f"{role} {'before' if names[0].first < trigger.first else 'after'}"
        before, after = _before(sentence, names), sentence.at(names[-1].last + 1)
        is_expected = any(f" {before} {{{role}}}" in text for text in candidate.type.templates)
        gap = _gap(candidate, names)
        others = sum(other[0].first in gap and not other[0].reference for other in candidate.reading.lists)
        depths = sentence.bracket_depths
        yield f"{side} {form} follows {_class(before)} {is_expected}"
        yield f"{side} follows a preposition {before in _PREPOSITIONS} {is_expected}"
        yield f"{side} precedes {_class(after)}"
        yield f"{side} distance {len(gap).bit_length()}"
        yield f"{side} names between {min(others, 3)}"
        yield f"{side} reference {names[0].reference} {len(names) > 1}"
        yield f"{side} in other brackets {depths[names[0].first] - depths[trigger.first]}"
        yield f"{role} opens {names[0].first < 2} {form}"
        yield f"{side} triggers between {any(other.first in gap for other in _other_events(candidate))}"
        yield from (f"{side} across {word}" for at in gap if (word := sentence.folded[at]) in _FUNCTION_WORDS)


def own_features(candidate: Candidate) -> Iterator[str]:
    """The words themselves, which mean something only for a type that was trained."""
    sentence, trigger, order = candidate.sentence, candidate.trigger, _order(candidate)
    name = f"{candidate.type.name} {bool(candidate.objects)}"
    cue = " ".join(sentence.folded[at] for at in trigger.positions)
    in_names = {at for mention in candidate.reading.mentions for at in mention.positions}
    yield from (name, f"{name} {order}", f"{name} {cue}", f"{name} {cue} {order}")
    yield f"{name} {order} {_verb_form(candidate)}"
    yield from (f"{name} {cue} {at} {sentence.at(trigger.last + at)}" for at in (-1, 1))
    yield f"{name} fit {int(candidate.fit * 3)} {bool(sentence.origin)}"
    for role, names in _spelt_roles(candidate):
        gap = _gap(candidate, names)
        yield f"{name} {role} {names[0].reference or names[0].kind}"
        yield f"{name} {role} follows {_before(sentence, names)}"
        yield f"{name} {role} precedes {sentence.at(names[-1].last + 1)}"
        yield f"{name} {role} {order} distance {len(gap).bit_length()}"
        yield from (
            f"{name} across {sentence.folded[at][:6]}" for at in gap[:_NEAR_WORDS] if at not in in_names
        )
    if len(spelt := sorted((names for _, names in _spelt_roles(candidate)), key=lambda n: n[0].first)) > 1:
        between = sentence.folded[spelt[0][-1].last + 1 : spelt[1][0].first]
        yield f"{name} {order} apart {len(between).bit_length()}"
        yield f"{name} {order} {' '.join(map(_class, between[:5]))}"


def _spelt_roles(candidate: Candidate) -> list[tuple[str, Names]]:
    roles = (("subject", candidate.subjects), ("object", candidate.objects))
    return [(role, names) for role, names in roles if names and not names[0].is_implied]


def _order(candidate: Candidate) -> str:
    """Such as "subject trigger object"."""
    places = [(names[0].first, role) for role, names in _spelt_roles(candidate)]
    is_implied = any(mention.is_implied for mention in (*candidate.subjects, *candidate.objects))
    parts = [part for _, part in sorted([*places, (candidate.trigger.first, "trigger")])]
    return " ".join(parts) + " implied" * is_implied


def _verb_form(candidate: Candidate) -> str:
    sentence, at = candidate.sentence, candidate.trigger.first
    word, before = sentence.folded[at], sentence.at(at - 1)
    if before.endswith("ly") or before in ("also", "later", "then"):
        before = sentence.at(at - 2)
    ending = next((end for end in ("ed", "ing", "ion", "s") if word.endswith(end)), "plain")
    if ending != "ing" and (before in _FORMS_OF_BE or sentence.at(candidate.trigger.last + 1) == "by"):
        return "passive"
    return "noun" if before in ("the", "a", "an", "its", "our", "'s") else "to" if before == "to" else ending


def _class(word: str) -> str:
    if word in _FUNCTION_WORDS or not word:
        return word
    return "number" if word[0].isdigit() else "past" if word.endswith("ed") else "word"


def _before(sentence: Sentence, names: Names) -> str:
    return sentence.at(names[0].first - 1 - (sentence.at(names[0].first - 1) == "the"))


def _gap(candidate: Candidate, names: Names) -> range:
    """The words between the names and the trigger."""
    trigger = candidate.trigger
    if names[0].first < trigger.first:
        return range(names[-1].last + 1, trigger.first)
    return range(trigger.last + 1, names[0].first)


def _other_events(candidate: Candidate) -> Iterator[Trigger]:
    return (other for other in candidate.reading.triggers if other.type.family == "event")
