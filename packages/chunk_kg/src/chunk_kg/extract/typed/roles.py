"""The title of the person in a fact."""

from chunk_kg.extract.names import Mention
from chunk_kg.extract.references import BODIES
from chunk_kg.extract.text import Sentence, word_set
from chunk_kg.extract.titles import find_titles
from chunk_kg.extract.typed.candidates import Candidate
from chunk_kg.records.titles import FORMER

_IN_THE_PAST = word_set("former formerly previously previous prior until ex retired")
_IN_THE_PRESENT = word_set("has is serves currently now")
_ENDS_A_TITLE = word_set("since from in at for on to with effective until as who which by and said says")
_BEFORE_AN_EMPLOYER = word_set("of at for with")
_LONGEST_DOMAIN = 6
_SURELY_A_FIRM = 0.7
_TOO_FAR = 20
_PAUSE = 4


def role_of(candidate: Candidate) -> str | None:
    """The title nearest to the organisation, for a fact that joins a person to one."""
    sentence, parties = candidate.sentence, (*candidate.subjects, *candidate.objects)
    people = [mention for mention in parties if mention.kind == "person"]
    if not people or "person" not in (*candidate.type.subject_kinds[:1], *candidate.type.object_kinds[:1]):
        return None
    known = {mention.identity for mention in people}
    strangers = [
        m.first for m in candidate.reading.mentions if m.kind == "person" and m.identity not in known
    ]
    anchor = (_spelt_firms(candidate) or people)[0]

    def distance(title: range) -> int:
        leads = title.start < anchor.first
        gap = range(title.stop, anchor.first) if leads else range(anchor.last + 1, title.start)
        starts_anew = any(
            sentence.at(at) == ";" or sentence.folded[at : at + 2] == (",", "and") for at in gap
        )
        if starts_anew or any(at in gap or at == title.stop for at in strangers):
            return _TOO_FAR
        return len(gap) + _PAUSE * sum(sentence.folded[at] in ",;" for at in gap)

    elsewhere = titles_held_elsewhere(candidate)
    titles = [t for t in find_titles(sentence.folded) if t not in elsewhere and not _is_a_group(sentence, t)]
    # In "The chair is Ann Lowe and the treasurer is Bo Ek", the first title is taken.
    for stranger in strangers:
        if any(stranger < title.start < people[0].first for title in titles):
            titles = [title for title in titles if title.start > stranger]
    title = min(titles, key=distance, default=None)
    if title is None or distance(title) >= _TOO_FAR:
        return None
    role = sentence.render(range(title.start, _end_of_domain(candidate, title))).removesuffix(" and a member")
    return FORMER + role if candidate.type.family == "standing" and _is_past(candidate, title) else role


def _is_a_group(sentence: Sentence, title: range) -> bool:
    """As "directors" and "executive officers" are."""
    return (
        sentence.folded[title.start : title.stop] == ("directors",) or sentence.at(title.stop) == "officers"
    )


def titles_held_elsewhere(candidate: Candidate) -> list[range]:
    """As in "Before joining Norvik, she was chair of Halden Steel"."""
    sentence, own = candidate.sentence, _spelt_firms(candidate)
    parties = {mention.identity for mention in (*candidate.subjects, *candidate.objects)}
    others = [
        mention.first
        for mention in candidate.reading.mentions
        if mention.fit(["organization"]) > _SURELY_A_FIRM
        and mention.name
        and mention.identity not in parties
        and mention.reference not in BODIES
    ]

    def leads_to_another(title: range) -> bool:
        for at in range(title.stop, title.stop + _LONGEST_DOMAIN + 1):
            if sentence.at(at) in (";", ",") or any(firm.first == at for firm in own):
                return False
            starts = {at + 1, at + 1 + (sentence.at(at + 1) == "the")}
            if sentence.at(at) in _BEFORE_AN_EMPLOYER and not starts.isdisjoint(others):
                return True
        return False

    return list(filter(leads_to_another, find_titles(sentence.folded)))


def rests_on_another_post(candidate: Candidate) -> bool:
    """Whether the words that would join a person to a firm are about a post elsewhere, or an earlier one."""
    has_person_as_object = bool(candidate.objects) and candidate.objects[0].kind == "person"
    if not has_person_as_object and candidate.subjects[0].kind != "person":
        return False
    sentence, firms = candidate.sentence, _spelt_firms(candidate)
    titles = find_titles(sentence.folded)
    if has_person_as_object:
        # "Ann Lowe, former chair of Halden Steel, was appointed": not by Halden Steel.
        earlier = [title for title in titles if sentence.at(title.start - 1) == "former"]
        return any(title.stop + 1 == firm.first for title in earlier for firm in firms)
    elsewhere = titles_held_elsewhere(candidate)
    has_only_implied_firm = any(mention.is_implied for mention in candidate.objects)
    if has_only_implied_firm and titles and elsewhere == titles:
        return True
    return any(candidate.trigger.first in title for title in elsewhere)


def _spelt_firms(candidate: Candidate) -> list[Mention]:
    parties = (*candidate.subjects, *candidate.objects)
    return [m for m in parties if m.kind != "person" and not m.is_implied and m.reference not in BODIES]


def _end_of_domain(candidate: Candidate, title: range) -> int:
    """Where "head of sales" or "President, Europe" ends."""
    sentence, joint = candidate.sentence, title.stop
    if sentence.at(joint) not in ("of", ",") or sentence.at(joint + 1) in ("the", "a", "an"):
        return joint
    others = (m for m in candidate.reading.mentions if m.kind == "person" or m.reference)
    taken = {at for m in (*candidate.subjects, *candidate.objects, *others) for at in m.positions}
    needs_capitals = sentence.at(joint) == ","
    stop = joint + 1
    while stop < min(len(sentence.words), joint + 1 + _LONGEST_DOMAIN):
        if stop in taken:
            return stop - 1 if stop > joint + 1 and sentence.at(stop - 1) in ("of", "and", ",") else joint
        word = sentence.words[stop].text
        is_word = word[0].isupper() if needs_capitals else word[0].isalpha()
        if not _is_within_a_department(sentence, stop) and (
            not is_word or sentence.at(stop) in _ENDS_A_TITLE
        ):
            break
        stop += 1
    stop -= sentence.at(stop - 1) in ("&", "and", "of")
    return stop if stop > joint + 1 else joint


def _is_within_a_department(sentence: Sentence, at: int) -> bool:
    """As the small words of "Office of Safety and Quality" are, where no other title follows."""
    if sentence.at(at) not in ("&", "and", "of") or at + 1 == len(sentence.words):
        return False
    has_capitals = sentence.words[at - 1].text[0].isupper() and sentence.words[at + 1].text[0].isupper()
    return has_capitals and not any(at + 1 in title for title in find_titles(sentence.folded))


def _is_past(candidate: Candidate, title: range) -> bool:
    words = candidate.sentence.folded
    before, after = words[: title.start], words[title.stop :]
    if "since" in after[:12] or "will" in before or not _IN_THE_PRESENT.isdisjoint(before[-5:]):
        return False
    has_ended = "until" in after[:10] or (
        "from" in after[:10] and bool({"to", "through", "until"} & {*after})
    )
    was_held = "has" not in before and ("served" in before or "was" in before[-2:])
    is_appointment = "was" in before[-2:] and before[-1].endswith("ed")
    return has_ended or (was_held and not is_appointment) or not _IN_THE_PAST.isdisjoint(before[-8:])
