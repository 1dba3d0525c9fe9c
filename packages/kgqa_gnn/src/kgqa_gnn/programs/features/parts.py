"""The evidence for one part of a program."""

import math

import numpy as np

from kgqa_gnn.programs.bits import after, end_of, first_of, is_subset, last_of, span_of
from kgqa_gnn.programs.features.evidence import Evidence, band, distance, short_distance
from kgqa_gnn.programs.program import Link, Measure, Part
from kgqa_gnn.programs.reading.cues import Cue
from kgqa_gnn.programs.reading.english import AUXILIARIES
from kgqa_gnn.programs.reading.matches import Anchor, Noun
from kgqa_gnn.programs.reading.mentions import Mention
from kgqa_gnn.programs.reading.question import ReadQuestion
from kgqa_gnn.programs.reading.words import asks_for_agent, text_at

_VALUES_SAMPLED = 2_000


class PartEvidence:
    """Describes the parts of one question's programs."""

    def __init__(self, question: ReadQuestion) -> None:
        self._question, self._lexicon, self._kb = question, question.lexicon, question.lexicon.kb

    def of(self, part: Part) -> Evidence:
        yield part.operation, 1
        if part.inputs:
            yield from self._beside_input(part, part.inputs[0])
        if part.noun:
            source = "declared" if part.noun.declared else "induced"
            yield f"{part.operation} noun {source}", part.noun.strength
            yield f"{part.operation} noun {band(part.noun.strength)}", 1
            yield "noun fits elsewhere", self._fit_elsewhere(part.noun)
        if part.mention:
            yield from self._entity(part, part.mention)
        elif part.operation == "class":
            yield "class unnamed", not part.noun
        elif part.link and not part.inputs:
            yield from self._start(part.link)
        elif part.link:
            yield from self._hop(part, part.link)
        elif part.measure and part.cue:
            yield from self._selection(part, part.measure, part.cue)
        else:
            yield from self._join(part)

    def _beside_input(self, part: Part, inner: Part) -> Evidence:
        new = part.words & ~inner.words
        yield f"{part.operation} crosses", bool(new & span_of(inner.words) & self._question.content)
        yield f"{part.operation} of {inner.operation}", 1
        yield f"{part.operation} of nothing given", not all(len(given.nodes) for given in part.inputs)
        if part.operation != "hop" and self._question.form != "whether":
            yield f"{part.operation} changes nothing", len(part.nodes) == len(inner.nodes) > 0

    def _fit_elsewhere(self, match: Anchor | Noun) -> float:
        return max(self._question.alignment.best_fits[first_of(match.words)] - match.strength, 0)

    def _entity(self, part: Part, mention: Mention) -> Evidence:
        question, words = self._question, mention.words
        yield f"name {mention.spelling}{' sure' if mention.sure else ''}", 1
        is_schema_word = question.alignment.best_fits[first_of(words)] == 1
        yield "name is a word of the schema", is_schema_word and not mention.sure
        namesakes = [other for other in question.mentions if other.words == words]
        yield "name degree", math.log(self._degree(mention) / max(map(self._degree, namesakes)))
        others = [other.words for other in question.mentions if other.words != words]
        yield "name within a longer", any(is_subset(words, other) for other in others)
        if part.noun:
            number = "plural" if question.words[last_of(part.noun.words)].is_plural else "singular"
            yield f"entity noun {number} {part.words.bit_count() - words.bit_count()}", 1

    def _degree(self, mention: Mention) -> int:
        return int(self._kb.degrees[mention.nodes].max())

    def _join(self, part: Part) -> Evidence:
        first, second = part.inputs
        narrows_a_name = first.operation == "entity" and self._question.form != "whether"
        yield f"{part.operation} with {second.operation}", 1
        yield f"{part.operation} {'with' if part.cue else 'without'} cue", 1
        yield "and in apposition", narrows_a_name and bool(len(part.nodes))
        yield f"{part.operation} of twins", bool(first.words & second.words)
        if part.cue:
            yield (
                f"{part.operation} cue distance",
                distance(part.cue.words, second.words, self._question.content),
            )

    def _link(self, link: Link, use: str) -> Evidence:
        anchor, noun, gist = link.anchor, link.noun, self._question.gist
        yield f"{use} gist", gist[link.step // 2]
        yield "gist gap of a guess", (max(gist) - gist[link.step // 2]) * link.doubt
        yield f"{use} {'anchored' if anchor else 'guessed'} {'with' if noun else 'without'} noun", 1
        if anchor:
            yield f"{use} strength", anchor.strength
            yield f"anchor {anchor.source}", 1
            yield f"anchor {anchor.source} strength", anchor.strength
            yield f"anchor {self._question.words[first_of(anchor.words)].role} {band(anchor.strength)}", 1
            yield (
                "anchor spread",
                (span_of(anchor.words) & ~anchor.words & self._question.content).bit_count(),
            )
        else:
            yield f"{use} guessed to {link.sort}", 1
        if noun:
            yield f"link noun {'declared' if noun.declared else 'induced'}", noun.strength
            yield f"link noun {band(noun.strength)}", 1
        if anchor and noun and anchor.words & noun.words:
            yield "noun is anchor", anchor.strength
        else:
            yield "anchor fits elsewhere", self._fit_elsewhere(anchor) if anchor else 0
            yield "noun fits elsewhere", self._fit_elsewhere(noun) if noun else 0

    def _start(self, link: Link) -> Evidence:
        yield from self._link(link, "start")
        if link.anchor and link.sort == "thing" and not self._kb.mutual[link.step // 2]:
            role = self._question.words[last_of(link.anchor.words)].role
            yield f"start {role} at agent {self._question.leads_to_agent(link.step, link.anchor)}", 1

    def _hop(self, part: Part, link: Link) -> Evidence:
        question, (inner,) = self._question, part.inputs
        particles = self._lexicon.particles[link.step // 2]
        yield from self._link(link, "back" if part.cue else "hop")
        yield "hop gives nothing", bool(len(inner.nodes)) and not len(part.nodes)
        yield "hop distance", short_distance(link.words, inner.words, question.content)
        yield "hop leftward", bool(link.words) and first_of(link.words) < first_of(inner.words)
        yield "hop particle", question.before(inner.words) in particles
        if inner.link and inner.operation == "hop" and self._kb.back(inner.link.step) == link.step:
            yield f"hop turns back {'anchored' if link.anchor else 'guessed'}", not part.cue
        if inner.link and not inner.link.words:
            yield f"guess under {'a word' if link.words else 'a guess'}", 1
        if link.anchor:
            yield "anchor particle", text_at(question.words, end_of(link.anchor.words)) in particles
        if link.sort == "thing" and not part.cue:
            yield from self._direction(inner, link)
            yield from self._guess(inner, link)

    def _direction(self, inner: Part, link: Link) -> Evidence:
        question, anchor = self._question, link.anchor
        if not anchor or self._kb.mutual[link.step // 2]:
            return
        wanted = asks_for_agent(question.words, anchor.words, inner.head or inner.words)
        agrees = wanted == question.leads_to_agent(link.step, anchor)
        if self._kb.back(link.step) in self._kb.steps_from(inner.kinds):
            sure = " sure" if anchor.is_literal or anchor.source == "synonym" else ""
            yield f"direction {'right' if agrees else 'wrong'}{sure}", 1
            yield "converse in a yes or no", bool(sure) and not agrees and question.form == "whether"
        else:
            yield "grammar is against the only direction", not agrees

    def _guess(self, inner: Part, link: Link) -> Evidence:
        """What speaks for a step where no word does."""
        kb, doubt, are_codes = self._kb, link.doubt, self._lexicon.sketches.are_codes
        rivals = [step for step, ends in kb.steps_from(inner.kinds).items() if ends & link.kinds]
        all_edges = sum(kb.edge_count(inner.kinds, step, link.kinds) for step in rivals)
        share = kb.edge_count(inner.kinds, link.step, link.kinds) / max(all_edges, 1)
        yield "guess share", doubt * (share - 1)
        yield "guess within a kind", doubt * bool(link.kinds & inner.kinds)
        if self._question.before(inner.words) in ("in", "at", "from"):
            yield "guess of a place", doubt * self._lexicon.tells_place[link.step // 2]
        yield f"guess {'backward' if link.step % 2 else 'forward'}{' to noun' if link.noun else ''}", doubt
        yield "guess to codes", doubt * are_codes(link.kinds)
        yield "guess from codes", doubt * (inner.operation == "hop" and are_codes(inner.kinds))

    def _selection(self, part: Part, measure: Measure, cue: Cue) -> Evidence:
        content, inner = self._question.content, part.inputs[0]
        yield f"{part.operation} {measure.how}{' may count' if cue.may_count else ''}", 1
        yield "count over two hops", measure.how == "count" and measure.link is not None
        for link in part.links():
            yield from self._link(link, "count" if link is measure.via else "measure")
        yield "measure distance", short_distance(cue.words, measure.words, content)
        yield "measure follows cue", bool(measure.words & after(cue.words, 1))
        yield "measure is the cue", bool(measure.words & cue.words)
        yield f"{part.operation} distance", short_distance(cue.words | measure.words, inner.words, content)
        yield f"{part.operation} gives nothing", bool(len(inner.nodes)) and not len(part.nodes)
        yield self._attachment(inner, measure, cue), 1
        if part.operation == "extreme":
            yield "extreme of one", len(inner.nodes) == 1
            yield "extreme before its noun", bool(inner.head & after(cue.words, 2))
            yield "extreme of a used cue", bool(cue.words & inner.words)
        if measure.via:
            yield from self._count_direction(measure.via)
        if measure.how == "value" and measure.link:
            yield from self._scale(inner, measure.link, cue)

    def _attachment(self, inner: Part, measure: Measure, cue: Cue) -> str:
        """What opens a selection, and whether another noun parts it from the one that it picks from."""
        question = self._question
        before = question.before(cue.words | measure.words)
        opener = "verb" if before in AUXILIARIES else "other"
        if before in ("with", "whose"):
            opener = "with"
        passed = span_of(inner.head | cue.words) & inner.words & ~inner.head & ~question.named
        return f"selection after {opener}{' past a noun' if passed & question.with_roles('noun') else ''}"

    def _count_direction(self, via: Link) -> Evidence:
        question, anchor = self._question, via.anchor
        if anchor and not self._kb.mutual[via.step // 2]:
            is_noun = question.words[last_of(anchor.words)].role == "noun"
            is_passive = text_at(question.words, end_of(anchor.words)) == "by"
            yield (
                "count direction right",
                question.leads_to_agent(via.step, anchor) == (is_noun or is_passive),
            )

    def _scale(self, inner: Part, link: Link, cue: Cue) -> Evidence:
        kb = self._kb
        rivals = sum(kb.sort_after(step) == link.sort for step in kb.steps_from(inner.kinds))
        yield f"measure is the only one{'' if link.anchor else ' guessed'}", rivals == 1
        for quantity in cue.quantities[:1]:
            numbers = kb.values.numbers[kb.edges(link.step).targets[:_VALUES_SAMPLED]]
            stated, _ = quantity.bounds(link.sort, kb.relation_names[link.step // 2])
            least, most = np.nanmin(numbers), np.nanmax(numbers)
            margin = (most - least) / 2
            yield "quantity in range", bool(least - margin <= stated <= most + margin)
            yield f"year meets {link.sort}", "date" in quantity.sorts
