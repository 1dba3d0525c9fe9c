"""All that is known of a question before the search for its program."""

from collections.abc import Sequence
from functools import cached_property

from kgqa_gnn.data.queries import Span, mask_topics
from kgqa_gnn.programs.bits import as_bits, end_of, first_of, is_subset, last_of, positions_of, run_of, union
from kgqa_gnn.programs.reading import english
from kgqa_gnn.programs.reading.alignment import Alignment
from kgqa_gnn.programs.reading.cues import Cue, Operator, counts_a_class, find_cues, is_relative_time
from kgqa_gnn.programs.reading.lexicon import Lexicon
from kgqa_gnn.programs.reading.matches import Anchor
from kgqa_gnn.programs.reading.mentions import Mention, find_mentions
from kgqa_gnn.programs.reading.quantities import find_quantities, is_unit
from kgqa_gnn.programs.reading.word_fits import WordFits
from kgqa_gnn.programs.reading.words import Role, find_focus, find_form, split_words, text_at, words_in

_WEIGHTS: dict[Role, float] = {
    "function": 0.0,
    "scope": 0.1,
    "light": 0.45,
    "verb": 0.9,
    "cue": 1.0,
    "noun": 1.0,
    "adjective": 1.0,
    "number": 1.0,
    "name": 1.2,
}
_OPEN_ROLES: tuple[Role, ...] = ("light", "noun", "verb", "adjective", "name")
_LEAST_COSINE_OF_SCOPE = 0.55
_MANY_NAMES = 500


class ReadQuestion:
    """A question's words with its names, cues and fits. `marked` gives the topics that the caller knows.

    Attributes:
        named: The words that surely belong to names.
        mentioned: Those that may.
        scope: Those that stand for the KB as a whole.
        meaningful: Those that have any weight.
        content: Those that carry meaning.
        beyond_programs: Those that ask for what no program can do.
        binding: Those that a program must use: names, numbers, and cues such as "not".
    """

    def __init__(self, text: str, lexicon: Lexicon, marked: Sequence[tuple[Span, list[int]]] = ()) -> None:
        self.text, self.lexicon, self.words = text, lexicon, split_words(text)
        mentions = find_mentions(text, self.words, lexicon, marked)
        bracketed = union(words_in(self.words, span) for span, _ in marked)
        self.named = bracketed | union(mention.words for mention in mentions if mention.sure)
        self._set_role(self.named, "name")
        self.form, asked_from = find_form(self.words, self.named)
        self.cues = self._find_cues()
        bare_cues = self._mark_cues()
        self._mark_units()

        free = self.with_roles(*_OPEN_ROLES, "cue") & ~self.named & ~bare_cues
        self.alignment = Alignment(WordFits(self.words, free, self.named & ~bracketed, lexicon))
        self.mentions = [m for m in mentions if self._stands_alone(m, mentions) and not self._is_chance(m)]
        self.mentioned = union(mention.words for mention in self.mentions)
        self._mark_light_names()
        self.scope = self._find_scope()
        self._set_role(self.scope, "scope")
        self.focus = find_focus(self.words, self.form, asked_from)

        self.weights = [_WEIGHTS[word.role] for word in self.words]
        self.meaningful = as_bits(at for at, weight in enumerate(self.weights) if weight)
        self.content = self.meaningful & ~self.with_roles("scope", "light")
        self.beyond_programs = self._find_beyond_programs()
        binding_cues = union(cue.words for cue in self.cues if cue.binding) & self.content
        self.binding = self.with_roles("name", "number") | binding_cues

    def cues_for(self, *operators: Operator) -> list[Cue]:
        return [cue for cue in self.cues if cue.operator in operators]

    def with_roles(self, *roles: Role) -> int:
        return as_bits(at for at, word in enumerate(self.words) if word.role in roles)

    def quote(self, words: int) -> str:
        """The question's own text, from the first of these words to the last."""
        start, end = self._place_of(words)
        return self.text[start:end]

    def weight_of(self, words: int) -> float:
        return sum(self.weights[at] for at in positions_of(words))

    def leads_to_agent(self, step: int, anchor: Anchor) -> bool:
        """Whether a step leads to the one who does or is what its anchor says."""
        if self.lexicon.kb.mutual[step // 2]:
            return True
        return self.lexicon.tail_is_agent[step // 2] ^ bool(step % 2) ^ anchor.converse

    def before(self, words: int) -> str:
        """The word before a phrase, past any determiner."""
        at = first_of(words) - 1
        while text_at(self.words, at) in english.DETERMINERS:
            at -= 1
        return text_at(self.words, at)

    @cached_property
    def gist(self) -> list[float]:
        """For each relation, its name's cosine with the whole question, names left out."""
        spans, taken = [], 0
        names = (mention.words for mention in self.mentions if mention.sure)
        for words in sorted(names, key=lambda words: (first_of(words), -end_of(words))):
            if words and not words & taken:
                spans.append(self._place_of(words))
                taken |= words
        (vector,) = self.lexicon.encoder.encode([mask_topics(self.text, spans)])
        cosines: list[float] = (self.lexicon.relation_vectors @ vector).tolist()
        return cosines

    def _place_of(self, words: int) -> Span:
        return self.words[first_of(words)].start, self.words[last_of(words)].end

    def _set_role(self, words: int, role: Role) -> None:
        for at in positions_of(words):
            self.words[at].role = role

    def _stands_alone(self, mention: Mention, mentions: list[Mention]) -> bool:
        """Inside a sure name another counts only if the rest may be its class: "Colorado" River."""
        for whole in mentions:
            if whole.sure and is_subset(mention.words, whole.words):
                rest = [self.words[at].text for at in positions_of(whole.words & ~mention.words)]
                if not all(map(self.lexicon.is_schema_word, rest)):
                    return False
        return True

    def _is_chance(self, mention: Mention) -> bool:
        """Among thousands of titles, some spell any common word. Beside a marked name they are not meant."""
        kb, node = self.lexicon.kb, int(mention.nodes[0])
        if mention.sure or not self.named or len(kb.by_kind[kb.kinds.of_node[node]]) < _MANY_NAMES:
            return False
        places = list(positions_of(mention.words & ~self.with_roles("function")))
        is_plain = all(english.lemmas(self.words[at].text) and not self.words[at].capital for at in places)
        says_more = any(self.alignment.best_fits[at] > 0.5 or self.words[at].role != "noun" for at in places)
        return is_plain and (says_more or kb.names[node][0].isupper())

    def _find_cues(self) -> list[Cue]:
        quantities = find_quantities(self.words, self.text)
        for quantity in quantities:
            if counts_a_class(self.words, quantity) and not quantity.words & self.named:
                self.words[first_of(quantity.words)].role = "function"
        return find_cues(self.words, quantities, self.named)

    def _mark_cues(self) -> int:
        """Give the cues' words their role. Returns those that can stand for no relation."""
        bare = 0
        for cue in self.cues:
            may_name = bool(cue.degree.dimensions) or cue.operator == "same"
            for at in positions_of(cue.words):
                word = self.words[at]
                if word.role == "function" and not cue.binding:
                    continue
                if word.role == "function" or not (may_name or self.lexicon.is_schema_word(word.text)):
                    bare |= 1 << at
                word.role = "cue"
        return bare

    def _mark_units(self) -> None:
        """A unit after a number, or as in "in metres", names nothing of its own."""
        after_numbers = {end_of(quantity.words) for cue in self.cues for quantity in cue.quantities}
        for at, word in enumerate(self.words):
            is_asked_in = text_at(self.words, at - 1) == "in" and word.is_plural
            if is_unit(word.text) and (at in after_numbers or is_asked_in):
                word.role = "light"

    def _mark_light_names(self) -> None:
        """A light word counts in full where a relation or a class has just that name."""
        for at, word in enumerate(self.words):
            if word.role == "light" and self.lexicon.is_whole_name(word.text):
                may_be_noun = "NOUN" in english.lemmas(word.text)
                is_noun = may_be_noun and text_at(self.words, at - 1) in ("the", "what", "which", "'s")
                word.role = "noun" if is_noun else "verb"

    def _find_beyond_programs(self) -> int:
        """No program gives an answer for each group, or knows today's date."""
        sums_up = bool(self.cues_for("count", "sum", "mean", "extreme"))
        beyond = 0
        for at, word in enumerate(self.words):
            is_in_kb = word.role == "name" or self.lexicon.is_schema_word(word.text)
            if not is_in_kb and ((word.text == "each" and sums_up) or is_relative_time(self.words, at)):
                beyond |= 1 << at
        return beyond

    def _find_scope(self) -> int:
        """Words for the KB as a whole: "in the company", or "in the usa" where all of it lies there."""
        for at, word in enumerate(self.words):
            if word.text in ("in", "of", "across", "at"):
                has_article = text_at(self.words, at + 1) in ("the", "our", "this")
                start = at + 2 if has_article else at + 1
                for end in (start + 1, start + 2):
                    if self._may_be_scope(start, end) and self._is_scope(
                        start, end, has_article and word.text != "of"
                    ):
                        return run_of(start, end)
        return 0

    def _may_be_scope(self, start: int, end: int) -> bool:
        """Whether words make a whole phrase that stands for nothing in the KB."""
        run = run_of(start, end)
        if not is_subset(run, self.with_roles(*_OPEN_ROLES) & ~self.mentioned):
            return False
        goes_on = end < len(self.words) and self.words[end].role in ("noun", "name")
        is_known = self.alignment.clear_noun(1 << start) or self.lexicon.is_schema_word(
            self.words[start].text
        )
        return not goes_on and not is_known

    def _is_scope(self, start: int, end: int, definite: bool) -> bool:
        first = self.words[start]
        is_common_noun = first.role == "noun" and english.lemmas(first.text) and not first.is_plural
        if definite and end == start + 1 and is_common_noun:
            return True
        (vector,) = self.lexicon.encoder.encode([self.quote(run_of(start, end))])
        return not first.capital and bool(vector @ self.lexicon.sketches.subject >= _LEAST_COSINE_OF_SCOPE)
