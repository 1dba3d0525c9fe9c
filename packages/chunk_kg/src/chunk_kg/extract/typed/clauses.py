"""The part of a sentence that a trigger belongs to, found from punctuation and a few function words."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from chunk_kg.extract.names import Mention
from chunk_kg.extract.phrases import Trigger
from chunk_kg.extract.text import Sentence, word_set
from chunk_kg.extract.typed.candidates import Candidate

NEW_MATTER = word_set("; but while whereas although compared versus which whose including bringing after")
"""Words after which a clause speaks of something else."""

_ASIDE_OPENERS = word_set("a an the its one which who whose former formerly previously once based now")
_CONJUNCTIONS = word_set("and but while whereas")
_DASHES = frozenset("—–")


def own_words(candidate: Candidate, others: Sequence[Candidate]) -> list[int]:
    """The candidate's clause, up to the next event among the `others` of its sentence."""
    reading, trigger = candidate.reading, candidate.trigger
    words, last = reading.sentence.folded, candidate.positions[-1]
    if ";" in words[trigger.last : last]:  # An item of a series has its own date and amount.
        start = max(at for at in range(last) if words[at] == ";") + 1
        return list(takewhile(lambda at: words[at] != ";", range(start, len(words))))
    names = [mention for mention in reading.mentions if not mention.is_implied]
    events = [other for other in reading.triggers if other.type.family == "event"]
    clause = _find_clause(reading.sentence, names, trigger, events)
    # "Acquired and integrated" is one event twice over.
    stated_by = max(last, trigger.last + 2)
    later = [at for at in other_events(candidate, others) if at > stated_by and at in clause]
    end = min(later, default=len(reading.sentence.words))
    return [at for at in clause if at < end]


def other_events(candidate: Candidate, others: Sequence[Candidate]) -> list[int]:
    """Where the events among `others` begin that rest on other words than the candidate."""
    own = set(candidate.trigger.positions)
    events = (other.trigger for other in others if other.type.family == "event")
    return [trigger.first for trigger in events if own.isdisjoint(trigger.positions)]


def _find_clause(
    sentence: Sentence, mentions: Sequence[Mention], trigger: Trigger, triggers: Sequence[Trigger]
) -> list[int]:
    """The words of the aside that holds the trigger, or else of its clause without the asides."""
    mentions = sorted(mentions, key=lambda mention: mention.first)
    kept = set(range(len(sentence.words)))
    for head, aside in _asides(sentence, mentions):
        if trigger.first not in aside:
            kept -= set(aside) - set(trigger.positions)
        elif head is not None:
            kept &= {*head.positions, *aside}
    for cut in _clause_starts(sentence, mentions, triggers):
        if cut in kept and not trigger.first < cut <= trigger.last:
            kept = {at for at in kept if (at < cut) == (trigger.first < cut)}
    return sorted(kept)


def _asides(sentence: Sentence, mentions: Sequence[Mention]) -> Iterator[tuple[Mention | None, range]]:
    """What stands in brackets, or is set off after a name, with that name."""
    words = sentence.folded
    heads = {mention.last + 1: mention for mention in mentions}
    taken = {at for mention in mentions for at in mention.positions}
    for at, word in enumerate(words):
        head = heads.get(at)
        describes = word == "," and at + 1 not in taken and _opens_aside(sentence, at + 1)
        if at not in taken and (word == "(" or (head and (describes or word in _DASHES))):
            closer = ")" if word == "(" else word
            ends = (end for end in range(at + 1, len(words)) if words[end] == closer and end not in taken)
            end = next(ends, len(words) - 1)
            if head:  # Another aside may follow, as in "Ann Lowe, 61, a lawyer,".
                heads[end + (word == "(")] = head
            if sentence.at(end + 1) not in _ASIDE_OPENERS:
                taken.add(end)
            yield head, range(at, end + 1)


def _opens_aside(sentence: Sentence, at: int) -> bool:
    is_participle = sentence.at(at).endswith(("ed", "ught")) and sentence.at(at + 1) in ("by", "in", "last")
    is_age = sentence.at(at).isdecimal() and len(sentence.at(at)) == 2
    return is_participle or is_age or sentence.at(at) in _ASIDE_OPENERS


def _clause_starts(
    sentence: Sentence, mentions: Sequence[Mention], triggers: Sequence[Trigger]
) -> Iterator[int]:
    """Semicolons, and conjunctions that bring a new name with a trigger of its own."""
    yield from (at for at, word in enumerate(sentence.folded) if word == ";")
    for earlier, mention in pairwise(mentions):
        cut = mention.first - 1
        if sentence.at(earlier.first - 1) == "between":
            continue
        if sentence.at(cut) in _CONJUNCTIONS and any(trigger.first < cut for trigger in triggers):
            acts = any(0 < trigger.first - mention.last <= 3 for trigger in triggers)
            if acts and sentence.at(mention.last + 1) not in (",", "and"):
                yield cut
