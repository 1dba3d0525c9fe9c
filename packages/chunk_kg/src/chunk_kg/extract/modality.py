"""Whether a sentence says that something happened. An entailment model lets wishes and plans pass."""

from collections.abc import Iterable, Sequence
from itertools import islice, pairwise, takewhile

from chunk_kg.extract.phrases import Trigger, phrase_list
from chunk_kg.extract.text import word_set

_HEDGES = phrase_list(
    "not|never|nor|neither|without|cannot|didn't|doesn't|don't|hasn't|haven't|hadn't|isn't|wasn't|won't",
    "might|could|should|can|whether|unless|possib*|potential*|likely|unlikely|reportedly|rumo*|speculat*",
    "in|into|hold*|held|began|enter* ... talks|negotiations|discussions",
    "negotiating|consider|considers|considering|considered|weighs|weighing|mull*|explores|exploring|eyeing",
    "propos*|threat*|prefer*|urg*|denied|denies|deny|refus*|rejected|abandon*|scrap*",
    "attempt*|expect*|anticipat*",
    "plan|plans|planned|planning|intend*|aim*|hope*|hoping|want*|seek*|sought|tri*|try*|look*|prepar* to",
    "declin*|fail*|offer|offers|offered|bid|option|right|poised|ready|close|appropriate|need* to",
    "called|calls off|for",
    "walk*|back*|pull* away|out",
    "ruled|rules out",
    "decided against",
    "would be|have|like",
)
_FUTURE = phrase_list("will|would|shall", "is|are|set|going|about|due to")
_FAILURE = phrase_list("fell|falls through|apart", "was|were|been called|abandoned|blocked|rejected|scrapped")
_NEW_THOUGHT = word_set(", ; : but after before when because while instead")
_REACH = 10
_CHANGES = word_set(
    "rose grew increased climbed jumped surged soared gained doubled improved rebounded raised up",
    "fell shrank decreased declined dropped slid sank slipped slumped plunged tumbled lost",
    "slowed eased weakened softened worsened stalled closed shut halted stopped failed collapsed delayed",
    "reduced lowered cut down postponed canceled cancelled suspended",
)


def is_asserted(words: Sequence[str], trigger: Trigger) -> bool:
    """Whether the folded `words` around the trigger leave it as a plain statement."""
    before = _same_thought(reversed(words[: trigger.first]))[::-1]
    is_open = "if" in words[: trigger.first] or words[-1] == "?"
    # As a month, "May" follows a preposition or "last".
    is_possible = any(
        word == "may" and lead not in ("in", "on", "last") for lead, word in pairwise(["", *before][-4:])
    )
    if is_open or is_possible or _HEDGES.find(before) or _FAILURE.find(_same_thought(words[trigger.last :])):
        return False
    return trigger.type.announced or not _FUTURE.find(before)


def _same_thought(words: Iterable[str]) -> list[str]:
    return list(islice(takewhile(lambda word: word not in _NEW_THOUGHT, words), _REACH))


def reports_a_change(words: Sequence[str]) -> bool:
    return not _CHANGES.isdisjoint(words)
