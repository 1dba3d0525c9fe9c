"""A world filled with invented entities, and saved as a KB in one of the ways that people would."""

import re
from collections import defaultdict
from random import Random

from lemminflect import getInflection

from kb_worlds.worlds import Class, Relation, World
from kgqa_gnn import KnowledgeBase

_FIRST = "Ada Bram Carla Dev Elena Farid Greta Hugo Imani Jonas Keiko Liam Mira Noor Oscar Paula Sana Vera"
_LAST = "Abbott Berg Castillo Dunn Eze Fischer Gupta Hale Ito Jensen Kovac Lopez Novak Okafor Quinn Rossi"
_SYLLABLES = "bel cor dan el fen gar hal iv jor kel lan mar nor os pel quin ros sel tar ul ven wick yar zen"
_TITLES = (
    "Silent Last Broken Golden Hidden Winter Crimson Distant Little Burning",
    "Harbour Garden Promise River Mirror Letter Road Summer Kingdom Echo",
)
_COUNTRIES = "France Japan Brazil Kenya Canada Norway India Spain Egypt Poland Chile Italy"
_ENDINGS = {
    "place": "ton,ford,ia,mouth,burg, Bay,ville",
    "company": " Group, Works, House,co, Union,ex",
    "word": ",a,is,on",
}
_RDF_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_SHARE_LEFT_OUT = 0.12


def invent_name(style: str, random: Random) -> str:
    if style == "person":
        return f"{random.choice(_FIRST.split())} {random.choice(_LAST.split())}"
    if style == "title":
        return random.choice(["The ", "", ""]) + " ".join(random.choice(words.split()) for words in _TITLES)
    if style == "code":
        return f"{random.choice(['KX', 'TR', 'NB'])}{random.choice(['', '-'])}{random.randint(100, 999)}"
    if style == "country":
        return random.choice(_COUNTRIES.split())
    stem = "".join(random.sample(_SYLLABLES.split(), 2)).title()
    return stem + random.choice(_ENDINGS.get(style, "").split(","))


def inflect(phrase: str, tag: str) -> str:
    """A verb phrase with its first word in the form of a Penn tag."""
    verb, *rest = phrase.split()
    odd = {
        ("found", "VBD"): "founded",
        ("found", "VBN"): "founded",
        ("be", "VBZ"): "is",
        ("lie", "VBD"): "lay",
    }
    return " ".join([odd.get((verb, tag)) or getInflection(verb, tag)[0], *rest])


def plural(noun: str) -> str:
    *rest, last = noun.split()
    if last.endswith("s") and not last.endswith("ss"):
        return noun
    return " ".join([*rest, "people" if last == "person" else getInflection(last, "NNS")[0]])


class Facts:
    """`kb` lacks some of the world's relations, so that questions about those have no answer.

    Attributes:
        edges: For each relation and direction (True is backward), each entity's neighbours.
        stored: The names of the relations that `kb` has.
    """

    def __init__(self, world: World, random: Random, *, typed: bool) -> None:
        self.world, self._random = world, random
        self._taken: set[str] = set()
        self.members = {kind: self._names(kind) for kind in world.classes.values()}
        self.edges: dict[tuple[Relation, bool], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self.stored: dict[Relation, str] = {}
        self._style = random.choice(["snake", "camel", "spaces"])
        triples = []
        for relation in world.relations:
            pairs = self._pairs(relation)
            for head, tail in pairs:
                self.edges[relation, False][head].add(tail)
                self.edges[relation, relation.mark != "<>"][tail].add(head)
            if relation.parts:
                continue
            name, turned = self._name_of(relation)
            if random.random() > _SHARE_LEFT_OUT and not self._clashes(relation, name):
                self.stored[relation] = name
                pairs += [(tail, head) for head, tail in pairs if relation.mark == "<>"]
                triples += [(t, name, h) if turned else (h, name, t) for h, t in pairs]
        if typed:
            typing = random.choice([_RDF_TYPE, _RDF_TYPE, "is_a"])
            for kind, names in self.members.items():
                noun = kind.nouns[0] if random.random() < 0.7 else random.choice(kind.nouns)
                if not kind.modifies or random.random() < 0.5:
                    triples += [(name, typing, noun.title().replace(" ", "")) for name in names]
        self.kb = KnowledgeBase.from_triples(triples)
        self.present = {name for head, _, tail in triples for name in (head, tail)}

    def _clashes(self, relation: Relation, name: str) -> bool:
        return any(name == other and known.head == relation.head for known, other in self.stored.items())

    def _names(self, kind: Class) -> list[str]:
        if "," in kind.style:
            return kind.style.lstrip("=").split(",")
        names: list[str] = []
        while len(names) < kind.count:
            if (name := invent_name(kind.style, self._random)).removeprefix("The ") not in self._taken:
                self._taken.add(name.removeprefix("The "))
                names.append(name)
        return names

    def _pairs(self, relation: Relation) -> list[tuple[str, str]]:
        random, pairs = self._random, []
        if relation.parts:
            first, second = (self.edges[part] for part in relation.parts)
            return [
                (h, t)
                for h in self.members[relation.head]
                for m in sorted(first[h])
                for t in sorted(second[m])
            ]
        for head in self.members[relation.head]:
            if relation.tail is None:
                pairs.append((head, self._value(relation, head)))
            elif random.random() < (0.7 if relation.tail == relation.head else 0.93):
                tails = random.sample(
                    self.members[relation.tail], random.randint(1, 3) if relation.mark == ">>" else 1
                )
                pairs += [(head, tail) for tail in tails if tail != head]
        return pairs

    def _value(self, relation: Relation, head: str) -> str:
        random = self._random
        if relation.mark == "?":
            return random.choice(["true", "false"])
        if relation.mark == "$":
            slug = head.lower().replace(" ", ".")
            addresses = {"email": f"{slug}@example.org", "site": f"{slug}.example"}
            return addresses.get(relation.values, f"555-01{random.randint(10, 99)}")
        low, high = relation.values.split()[0].split("-")
        if "." in low:
            return f"{random.uniform(float(low), float(high)):.1f}"
        number = random.randint(int(low), int(high))
        if "day" in relation.values:
            return f"{number}-{random.randint(1, 12):02}-{random.randint(1, 28):02}"
        return str(number)

    def _name_of(self, relation: Relation) -> tuple[str, bool]:
        """A name from one of its phrases, and whether the triples then run from tail to head."""
        random = self._random
        options: list[tuple[str, bool]] = []
        if relation.tail is None:
            options += [(noun, False) for noun in relation.phrases("=")] * 2
            if relation.mark == "@":
                options += [
                    (inflect(v, "VBN") if not v.startswith("be ") else v[3:], False)
                    for v in relation.phrases("")[:2]
                ]
        else:
            for of_tail in (False, True):
                for verb in relation.phrases("", of_tail)[:3]:
                    if verb not in ("be in", "be on", "be by", "have", "be from", "be at"):
                        active = (
                            verb[3:]
                            if verb.startswith("be ")
                            else inflect(verb, random.choice(["VBZ", "VBZ", "VBD"]))
                        )
                        options.append((active, of_tail))
                    if of_tail and " " not in verb:
                        options.append((f"{inflect(verb, 'VBN')} by", False))
                for noun in relation.phrases("=", of_tail)[:2]:
                    as_is = (random.choice([noun, noun, f"has {noun}"]), not of_tail)
                    options += [as_is] * 2 if of_tail else [(f"{noun} of", False)]
        name, turned = random.choice(options)
        if relation.tail is None and " " not in name and random.random() < 0.15:
            name = f"{relation.head.nouns[0]} {name}"
        if self._style == "camel":
            return re.sub(r" (\w)", lambda match: match[1].upper(), name), turned
        return name.replace(" ", "_" if self._style == "snake" else " "), turned
