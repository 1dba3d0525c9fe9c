"""All that is known of a KB's words before any question."""

from functools import cached_property

from kgqa_gnn.programs.reading.schema_words import SchemaWords
from kgqa_gnn.programs.reading.sketches import Sketches


class Lexicon(SchemaWords):
    """The words of a KB's schema, with a sketch of each kind of entity."""

    @cached_property
    def sketches(self) -> Sketches:
        return Sketches(self)
