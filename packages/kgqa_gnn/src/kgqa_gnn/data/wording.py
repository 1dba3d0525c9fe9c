"""Relations as words, which is how both models read them."""

import re
from typing import NamedTuple
from urllib.parse import unquote

_IRI = re.compile(r"[a-zA-Z][\w+.-]*://|urn:")
_FIELD_BREAK = re.compile(r"\.|__|/")
_WORD_BREAK = re.compile(r"[\s_]+|(?<=[a-z])(?=[A-Z])")


class Wording(NamedTuple):
    """A relation read from head to tail and from tail to head. `context` names the head's type."""

    forward: str
    backward: str
    context: str = ""

    @property
    def words(self) -> list[str]:
        return f"{self.context} {self.forward}".split()


def is_iri(name: str) -> bool:
    return bool(_IRI.match(name))


def local_name(iri: str) -> str:
    return unquote(re.split(r"[/#]" if "//" in iri else ":", iri.rstrip("/#"))[-1]) or iri


def _words(field: str) -> str:
    return " ".join(word for word in _WORD_BREAK.split(field) if word).lower()


def default_wording(relation: str) -> Wording:
    """The last two fields of a name: `people.person.place_of_birth` is a person's "place of birth"."""
    name = local_name(relation) if is_iri(relation) else relation
    parts = [name] if " " in name else _FIELD_BREAK.split(name)
    *context, last = [words for part in parts if (words := _words(part))] or [name]
    return Wording(last, last, context[-1] if context else "")
