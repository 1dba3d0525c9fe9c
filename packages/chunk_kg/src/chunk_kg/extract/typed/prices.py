"""Which of a sentence's amounts belongs to a fact, and not to another clause."""

from collections.abc import Sequence

from chunk_kg.extract.text import word_set
from chunk_kg.extract.typed.amounts import Amount, find_amounts, is_money
from chunk_kg.extract.typed.candidates import Candidate
from chunk_kg.extract.typed.clauses import NEW_MATTER, other_events, own_words
from chunk_kg.ontology import RelationType

_PRICE_WORDS = word_set("for at worth valued price consideration seeking totaling totalling paying")
_FILLERS = word_set("a an about approximately roughly nearly up to total aggregate of additional another its")
_PRICE_REACH = 7
_NEAR = 4


def amount_of(candidate: Candidate, others: Sequence[Candidate]) -> str | None:
    """An amount among the words that state the fact, or one that follows them as its price."""
    if candidate.objects and candidate.type.object_kinds == ("person",):
        return None
    own = own_words(candidate, others)
    amounts = [amount for amount in find_amounts(candidate.sentence) if amount.first in own]
    if candidate.type.family == "standing":
        return _share(candidate, amounts)
    amounts = [amount for amount in amounts if not _is_the_old_level(candidate, amount)]
    verb = candidate.trigger.first
    after = [amount for amount in amounts if amount.last >= verb and _follows(candidate, amount, own)]
    before = [amount for amount in amounts if amount.last < verb and _leads(candidate, amount, others)]
    # "A 20% stake for $5 million": the price is the amount.
    chosen = [amount for amount in after if is_money(amount.text)] or after or before[-1:]
    return chosen[0].text if chosen else None


def has_share(type_: RelationType) -> bool:
    """Whether a standing relation is about holding a part of something."""
    return "stake" in type_.templates[0]


def _share(candidate: Candidate, amounts: Sequence[Amount]) -> str | None:
    """Of the standing relations, only owning has an amount."""
    if not any("own" in template for template in candidate.type.templates):
        return None
    stated = candidate.positions
    near = range(stated[0] - _NEAR + 1, stated[-1] + _NEAR)
    shares = [amount for amount in amounts if amount.first in near and not is_money(amount.text)]
    nearest = min(shares, key=lambda amount: abs(amount.first - candidate.trigger.first), default=None)
    return nearest.text if nearest else None


def _is_the_old_level(candidate: Candidate, amount: Amount) -> bool:
    """As in "raised it from $1 to $2"."""
    sentence = candidate.sentence
    return sentence.at(amount.first - 1) == "from" and sentence.at(amount.last + 1) == "to"


def _follows(candidate: Candidate, amount: Amount, own: Sequence[int]) -> bool:
    lead_up = [candidate.sentence.folded[at] for at in own if candidate.positions[-1] < at < amount.first]
    if not NEW_MATTER.isdisjoint(lead_up):
        return False
    is_price = not _PRICE_WORDS.isdisjoint(lead_up[-_PRICE_REACH:]) and "with" not in lead_up[-_NEAR:]
    return is_price or _FILLERS.issuperset(lead_up) or not candidate.objects


def _leads(candidate: Candidate, amount: Amount, others: Sequence[Candidate]) -> bool:
    """As in "its $5 million purchase of Halden"."""
    if any(at <= amount.last for at in other_events(candidate, others)):
        return False
    verb, opening = candidate.trigger.first, candidate.positions[0]
    return (
        verb - amount.last <= _NEAR
        or opening == verb
        or (opening < amount.first and verb - amount.last <= _PRICE_REACH)
    )
