"""Names that share a role, as in "A, B and C"."""

from collections.abc import Sequence
from dataclasses import replace

from chunk_kg.extract.names import Mention
from chunk_kg.extract.phrases import Trigger
from chunk_kg.extract.text import Sentence, word_set

Names = tuple[Mention, ...]

POSSESSIVES = word_set("our its his")

_PADDING = word_set("the ) ® ™ “ ” \" '")
_CLOSING_JOINTS = {("and",), (",", "and"), (";", "and"), ("as", "well", "as"), (",", "as", "well", "as")}
_STREETS = word_set(
    "street st. avenue road way drive plaza boulevard parkway lane highway square circle suite"
)


def find_lists(sentence: Sentence, mentions: Sequence[Mention], triggers: Sequence[Trigger]) -> list[Names]:
    """Every mention in one list, most of them alone, in the order of the sentence."""
    depths = sentence.bracket_depths
    lists: list[Names] = [(mention,) for mention in mentions if mention.is_implied]
    spelt = _without_addresses(sentence, [mention for mention in mentions if not mention.is_implied])
    for depth in {depths[mention.first] for mention in spelt}:
        chain: list[Mention] = []
        joints: list[tuple[str, ...]] = []
        for mention in (mention for mention in spelt if depths[mention.first] == depth):
            gap = range(chain[-1].last + 1, mention.first) if chain else ()
            joint = tuple(
                w for at in gap if depths[at] <= depth and (w := sentence.folded[at]) not in _PADDING
            )
            is_joint = joint in _CLOSING_JOINTS or joint in ((",",), (";",))
            is_closed = bool(joints) and joints[-1] in _CLOSING_JOINTS
            if not is_joint or is_closed or not _are_alike(chain[-1], mention):
                lists += _settled(sentence, chain, joints, triggers)
                chain, joints = [], []
            else:
                joints.append(joint)
            chain.append(mention)
        lists += _settled(sentence, chain, joints, triggers)
    return sorted(lists, key=lambda names: names[0].first)


def _are_alike(one: Mention, other: Mention) -> bool:
    kinds = {one.kind, other.kind}
    is_owner = not POSSESSIVES.isdisjoint([one.reference, other.reference])
    return not is_owner and (len(kinds) == 1 or kinds == {"organization", "other"})


def _settled(
    sentence: Sentence, chain: list[Mention], joints: list[tuple[str, ...]], triggers: Sequence[Trigger]
) -> list[Names]:
    """One list, unless the commas set off an aside or "and" begins another clause."""
    if len(chain) < 2:
        return [(mention,) for mention in chain]
    verbs = [trigger.first for trigger in triggers if trigger.type.family == "event"]
    acts = any(0 < at - chain[-1].last <= 2 for at in verbs) and sentence.at(chain[-1].last + 1) != ","
    follows_a_verb = any(at < chain[0].first for at in verbs) and sentence.at(chain[0].first - 1) != "between"
    is_pair_of_clauses = len(chain) == 2 and joints[0] != ("and",)
    if is_pair_of_clauses or (acts and follows_a_verb):
        return [tuple(chain[:-1]), (chain[-1],)]
    return [tuple(chain)]


def _without_addresses(sentence: Sentence, mentions: Sequence[Mention]) -> list[Mention]:
    """Of "12 Dock Road, Tarnby, Denmark" only the town is named, and it takes the rest as its words."""
    kept: list[Mention] = []
    for mention in mentions:
        if (
            len(mention.positions) > 1
            and sentence.folded[mention.last] in _STREETS
            and mention.kind == "place"
        ):
            continue
        last = kept[-1] if kept else None
        is_within = last and last.kind == mention.kind == "place" and last.last + 2 == mention.first
        goes_on = sentence.at(mention.last + 1) == "and" or sentence.folded[mention.last + 1 :][:2] == (
            ",",
            "and",
        )
        is_town = last and "," not in sentence.folded[last.first : last.last]
        if last and is_within and is_town and sentence.at(last.last + 1) == ",":
            in_list = goes_on and any(m.kind == "place" and 0 < m.first - mention.last <= 3 for m in mentions)
            if not in_list:
                kept[-1] = replace(last, last=mention.last)
                continue
        kept.append(mention)
    return kept
