"""A question's words beside the single words of a KB's schema."""

import numpy as np

from kgqa_gnn.programs.bits import first_of, positions_of
from kgqa_gnn.programs.reading import english
from kgqa_gnn.programs.reading.lexicon import Lexicon
from kgqa_gnn.programs.reading.matches import SYNONYM, WEAKEST, strength_of
from kgqa_gnn.programs.reading.words import Word


class WordFits:
    """Only the words in `free` are matched. Those in `named` may be a class's very name: "Red River".

    Attributes:
        vectors: `[the question's words, width]`, zero for a word that is not free.
        with_words: `[the schema's words, the question's]`, as strengths.
        with_relations: `[relations, the question's words]`, against each whole name.
        in_schema: For each of the question's words, whether the schema has it.
    """

    def __init__(self, words: list[Word], free: int, named: int, lexicon: Lexicon) -> None:
        self.words, self.free, self.named, self.lexicon = words, free, named, lexicon
        self.roots = [english.root(word.text) for word in words]
        places = list(positions_of(free))
        self.vectors = np.zeros((len(words), lexicon.relation_vectors.shape[1]), dtype=np.float32)
        self.vectors[places] = lexicon.encoder.encode([self.base(at) for at in places])
        self.with_words = strength_of(lexicon.word_vectors @ self.vectors.T)
        for at in positions_of(free | named):
            self.with_words[lexicon.by_root.get(self.roots[at], []), at] = 1
        for at in places:
            for place, short in lexicon.short_words:
                if english.abbreviates(short, words[at].text):
                    self.with_words[place, at] = 1
        self.with_relations = strength_of(lexicon.relation_vectors @ self.vectors.T)
        self.in_schema: list[bool] = (self.with_words.max(axis=0, initial=0) == 1).tolist()

    def base(self, at: int) -> str:
        """A noun in the singular, and a cue as its plain adjective."""
        word = self.words[at]
        if word.role == "cue":
            return english.lemmas(word.text).get("ADJ", word.text)
        return english.singular(word.text) if word.role == "noun" else word.text

    def is_enough(self, words: int, strength: float) -> bool:
        """A likeness must not explain away a name that the KB lacks."""
        return strength >= (SYNONYM if self.words[first_of(words)].role == "name" else WEAKEST)
