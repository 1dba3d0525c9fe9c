"""Whether a sentence says that something happened. An entailment model lets wishes and plans pass."""

from collections.abc import Sequence

from chunk_kg.extract.phrases import Trigger, phrase_list

_DOUBT = phrase_list(
    "not|never|no|nor|neither|without|cannot|didn't|doesn't|don't|hasn't|haven't|hadn't|isn't|wasn't|won't",
    "might|could|should|can|if|whether|unless|possib*|potential*|likely|unlikely|reportedly|rumo*|speculat*",
    "talks|negotiat*|consider|considers|considering|considered|weighs|weighing|mull*|explores|exploring|eyeing",
    "propos*|threat*|prefer*|urg*|denied|denies|deny|refus*|rejected|abandon*|scrap*|attempt*|expect*|anticipat*",
    "plan|plans|planned|planning|intend*|aim*|hope*|hoping|want*|seek*|sought|tri*|try*|look*|prepar* to",
    "declin*|fail*|offer|offers|offered|bid|option|right|poised|ready|close|appropriate|need* to",
    "called|calls off|for",
    "ruled|rules out",
    "decided against",
    "would be|have|like",
)
_FUTURE = phrase_list("will|would|shall", "is|are|set|going|about|due to")
_FAILURE = phrase_list("fell|falls through|apart", "was|were|been called|abandoned|blocked|rejected|scrapped")
_NEW_THOUGHT = frozenset({",", ";", ":", "but", "after", "before", "when", "because", "while", "instead"})
_REACH = 10
_PAST = frozenset({"rose", "fell", "grew", "shrank", "sank", "slid", "drove", "led", "kept", "lost", "shut"})


def is_asserted(words: Sequence[str], trigger: Trigger) -> bool:
    """Whether the folded `words` before the trigger leave it as a plain statement."""
    start = max(0, trigger.first - _REACH)
    start = max((at + 1 for at in range(start, trigger.first) if words[at] in _NEW_THOUGHT), default=start)
    before = words[start : trigger.first]
    if words[-1] == "?" or _DOUBT.find(before) or _FAILURE.find(words[trigger.last :][:_REACH]):
        return False
    if "may" in before[-3:] and not {"in", "last", "on"} & set(before[: before.index("may")][-1:]):
        return False
    return trigger.type.announced or not _FUTURE.find(before)


def reports_the_past(words: Sequence[str]) -> bool:
    return any(word in _PAST or (word.endswith("ed") and len(word) > 5) for word in words)
