"""Which of a sentence's dates belongs to a fact, and not to another clause."""

from collections.abc import Sequence

from chunk_kg.extract.text import word_set
from chunk_kg.extract.typed.candidates import Candidate
from chunk_kg.extract.typed.clauses import NEW_MATTER, other_events, own_words
from chunk_kg.extract.typed.roles import titles_held_elsewhere
from chunk_kg.records.event_dates import find_dates

_FUTURE = word_set("will effective")
_STARTS = word_set("since from effective")
_APPOINTMENTS = word_set("became named appointed elected promoted joined")
_OPENING_WORDS = 7
# What a change of clause and another event between a date and its fact count for, in words.
_BREAK, _OTHER_EVENT = 6, 10


def date_of(candidate: Candidate, others: Sequence[Candidate]) -> str | None:
    """The nearest date in the fact's own words. One that opens the sentence holds for all that have none."""
    sentence = candidate.sentence
    in_names = {at for mention in candidate.reading.mentions for at in mention.positions}
    own = [at for at in own_words(candidate, others) if at not in in_names]
    opening = range(min(_OPENING_WORDS, candidate.positions[0], *in_names))
    ahead = not _FUTURE.isdisjoint(sentence.folded[at] for at in own)
    dates = {}
    for stated in find_dates(sentence.text, sentence.passage.document_date, ahead=ahead):
        at = sum(word.end <= sentence.start + stated.start for word in sentence.words)
        if (at in own or at in opening) and _may_date(candidate, at, at in opening):
            dates[at] = stated.date
    if any(_ends(other, candidate) for other in others):
        dates = {
            at: date for at, date in dates.items() if "since" in sentence.folded[max(at - 1, 0) : at + 1]
        }
    events = other_events(candidate, others)

    def distance(at: int) -> int:
        verb = candidate.trigger.first
        low, high = sorted((at, verb if at < verb else candidate.positions[-1]))
        between = [sentence.folded[position] for position in own if low < position < high]
        words = min(len(between), _BREAK // 2) if at in opening else len(between)
        breaks = sum(word in NEW_MATTER or word == "and" for word in between)
        return words + _BREAK * breaks + _OTHER_EVENT * sum(low < position < high for position in events)

    return dates[min(dates, key=distance)] if dates else None


def _ends(event: Candidate, relation: Candidate) -> bool:
    """The day on which someone steps down is not the day on which the role began."""
    is_over = event.type.family == "event" and relation.type.name in event.type.supersedes
    return is_over and relation.type.family == "standing" and event.parties[0] == relation.parties[0]


def _may_date(candidate: Candidate, at: int, opens: bool) -> bool:
    """A relation that merely holds takes no date from the event that its sentence is about."""
    words, stated = candidate.sentence.folded, candidate.positions
    has_person = any(mention.kind == "person" for mention in (*candidate.subjects, *candidate.objects))
    if has_person and any(stated[-1] < title.start < at for title in titles_held_elsewhere(candidate)):
        return False
    if candidate.type.family != "standing":
        return True
    cue = words[candidate.trigger.first]
    is_an_act = cue.startswith(("found", "co-found")) or (cue.endswith("ed") and not cue.endswith("owned"))
    # The date of a product's release may be that of its tenth version.
    if is_an_act and candidate.type.object_kinds not in (("place",), ("other",)):
        return True
    if has_person and not _APPOINTMENTS.isdisjoint(words[: stated[-1]]):
        return True
    return not _STARTS.isdisjoint(words[max(at - 2, 0) : at + 1]) and (opens or stated[0] < at)
