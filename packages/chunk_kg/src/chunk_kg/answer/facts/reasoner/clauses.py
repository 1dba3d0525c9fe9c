"""An ontology's templates as clauses that can be turned round, inverted and left with a gap."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

Role = Literal["subject", "object"]

OTHER_ROLE: dict[Role, Role] = {"subject": "object", "object": "subject"}
SLOT = "{}"

_PASSIVE_WEIGHT = 0.6
_CATENATIVES = ("went on", "agreed", "managed", "moved", "opted", "decided", "chose")
_WITH_GERUND = ("ended up", "succeeded in", "was responsible for")
_BE = ("is", "was", "are", "were")
_PREPOSITIONS = ("in", "into", "with", "against", "to", "from", "by", "of", "on", "for", "at")
_TOGETHER = re.compile(r"^\{subject\} and \{object\} (.*?)(?: together)?$")
_CLAUSE = re.compile(r"\{(subject|object)\} ([a-z-]+)\b(.*)")


@cache
def verb_form(verb: str, tag: str) -> str:
    """`verb` in the form that a Penn Treebank tag names, such as VB or VBN."""
    from lemminflect import getInflection, getLemma

    lemma = next(iter(getLemma(verb, "VERB", lemmatize_oov=False)), verb)
    return str(lemma if tag == "VB" else next(iter(getInflection(lemma, tag, inflect_oov=False)), verb))


@dataclass(frozen=True)
class Clause:
    """Whoever has the role `lead`, then `verb`, then `rest`, in which SLOT stands for the other role."""

    lead: Role
    verb: str
    rest: str
    weight: float = 1.0

    @property
    def has_slot(self) -> bool:
        return SLOT in self.rest

    @property
    def is_copular(self) -> bool:
        return self.verb in _BE

    @property
    def preposition(self) -> str | None:
        """The one that governs the slot, which may move with it: "the firm in which X invested"."""
        before = self.rest.partition(SLOT)[0].split()
        return before[-1] if before and before[-1] in _PREPOSITIONS else None

    def complement(self, other: str) -> str:
        return self.rest.replace(SLOT, other)

    def without_preposition(self) -> "Clause":
        return replace(self, rest=self.rest.replace(f"{self.preposition} {SLOT}", SLOT))

    def passive(self) -> "Clause | None":
        """Such as "was taken to court by", where the slot is close to the verb."""
        between = self.rest.partition(SLOT)[0].split()
        far = len(between) > 1 or self.preposition not in (None, "in", "on")
        if self.lead == "object" or self.is_copular or self.verb == "has" or far or not self.has_slot:
            return None
        auxiliary = "is" if self.verb == verb_form(self.verb, "VBZ") else "was"
        rest = f"{verb_form(self.verb, 'VBN')} {self.complement('')} by {SLOT}"
        return Clause("object", auxiliary, rest, self.weight * _PASSIVE_WEIGHT)

    def predicates(self, other: str) -> list[str]:
        """The clause without its lead, in several tenses, the plain one most often."""
        rest = self.complement(other)
        if self.is_copular:
            verbs = [self.verb] * 4 + ["has been", "got" if self._is_passive else "is", "were"]
        else:
            participle, gerund = (verb_form(self.verb, tag) for tag in ("VBN", "VBG"))
            verbs = [self.verb] * 40 + [f"has {participle}"] * 8 + [f"had {participle}", f"is {gerund}"] * 3
            verbs += [f"{verb} to {verb_form(self.verb, 'VB')}" for verb in _CATENATIVES]
            verbs += [f"{verb} {gerund}" for verb in _WITH_GERUND]
        return [f"{verb} {rest}" for verb in verbs]

    def inversions(self, lead: str, other: str) -> list[str]:
        """The clause in a question's order: "did X acquire"."""
        rest = self.complement(other)
        if self.is_copular:
            got = [f"did {lead} get {rest}"] if self._is_passive else []
            return [f"{self.verb} {lead} {rest}"] * 4 + [f"has {lead} been {rest}", *got]
        do = "does" if self.verb == verb_form(self.verb, "VBZ") else "did"
        plain, participle, gerund = (verb_form(self.verb, tag) for tag in ("VB", "VBN", "VBG"))
        others = [
            f"has {lead} {participle}",
            f"has {lead} {participle}",
            f"is {lead} {gerund}",
            f"did {lead} agree to {plain}",
        ]
        return [f"{start} {rest}" for start in [f"{do} {lead} {plain}"] * 12 + others]

    def participle(self, other: str) -> str:
        """What follows a noun with no "that": "(the firm) suing X", "(the firm) sued by X"."""
        rest = self.complement(other)
        return rest if self.is_copular else f"{verb_form(self.verb, 'VBG')} {rest}"

    @property
    def _is_passive(self) -> bool:
        return self.rest.endswith(f"by {SLOT}")


def parse_clauses(templates: Iterable[str], weight: float = 1.0) -> list[Clause]:
    """The templates that begin with a role and its verb, each followed by its passive if it has one."""
    clauses = []
    for template in templates:
        text = _TOGETHER.sub(r"{subject} \1 with {object}", template.rstrip(". "))
        if found := _CLAUSE.fullmatch(text):
            lead: Role = "subject" if found[1] == "subject" else "object"
            rest = found[3].strip().replace(f"{{{OTHER_ROLE[lead]}}}", SLOT)
            clause = Clause(lead, found[2], rest, weight)
            clauses += [clause, *filter(None, [clause.passive()])]
    return clauses
