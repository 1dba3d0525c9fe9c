"""Any history of changes ends in the graph that its last state alone would give."""

import tempfile
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from chunk_kg import export_graph, import_graph, merge, open_graph, remove, split, verify
from chunk_kg.graph.entities import as_link, put_decisions
from chunk_kg.graph.group import change
from chunk_kg.resolution.clusters import NameLinkKind
from chunk_kg.resolution.keys import name_form
from chunk_kg.store.schema import NAME_LINK
from support.graph_stores import add_texts, contents, new_group

names = st.sampled_from(
    ["Apple", "APPLE INC", "Apple Ltd", "apple", "NFL", "Nordic Freight Lines", "National Food Labs", "Intel"]
)
sentences = st.one_of(
    st.builds("{} sued {}.".format, names, names),
    st.builds("{} acquired {} because tariffs rose.".format, names, names),
    st.builds("{} filed for bankruptcy.".format, names),
    st.sampled_from(
        ["We met Nordic Freight Lines (NFL).", "We met National Food Labs (NFL).", "Wages rose."]
    ),
)
documents = st.tuples(
    st.lists(sentences, min_size=1, max_size=6).map("\n\n".join),
    st.sampled_from([None, "2023-01-01", "2024-01-01"]),
)


def put(graph, name, document):
    return add_texts(graph, {name: document[0]}, {name: document[1]})


class History(RuleBasedStateMachine):
    def __init__(self, address):
        super().__init__()
        self.graph = open_graph(address, new_group())
        self.live = {}

    def teardown(self):
        self.graph.close()

    def spellings(self):
        return [name for entity in self.graph.entities() for name in (entity.name, *entity.aliases)]

    def splittable(self):
        pairs = [(entity.name, alias) for entity in self.graph.entities() for alias in entity.aliases]
        return [(name, alias) for name, alias in pairs if name_form(name) != name_form(alias)]

    def are_one(self, first, second):
        return any({first, second} <= {entity.name, *entity.aliases} for entity in self.graph.entities())

    @initialize(first=documents, second=documents)
    def begin(self, first, second):
        self.ingest("a", first)
        self.ingest("b", second)

    @rule(name=st.sampled_from("abcd"), document=documents)
    def ingest(self, name, document):
        if document[1] is None and name in self.live and self.live[name][0] == document[0]:
            document = self.live[name]  # The same text keeps the date that it was given.
        assert put(self.graph, name, document).added == (name not in self.live)
        self.live[name] = document

    @precondition(lambda self: self.live)
    @rule(data=st.data())
    def remove(self, data):
        name = data.draw(st.sampled_from(sorted(self.live)))
        remove(self.graph, name)
        del self.live[name]

    @precondition(spellings)
    @rule(data=st.data())
    def merge(self, data):
        keep, other = (data.draw(st.sampled_from(self.spellings())) for _ in range(2))
        count = self.graph.stats().entities - (not self.are_one(keep, other))
        assert merge(self.graph, keep, other).name == keep
        assert self.graph.stats().entities == count

    @precondition(splittable)
    @rule(data=st.data())
    def split(self, data):
        entity, alias = data.draw(st.sampled_from(self.splittable()))
        split(self.graph, entity, alias)
        assert not self.are_one(entity, alias)

    @rule()
    def move(self):
        with tempfile.TemporaryDirectory() as folder, open_graph(":memory:", self.graph.group) as copy:
            export_graph(self.graph, Path(folder, "export.jsonl"))
            import_graph(copy, Path(folder, "export.jsonl"))
            assert contents(copy) == contents(self.graph)

    @invariant()
    def equals_a_fresh_graph_that_got_the_decisions_first_and_the_documents_backwards(self):
        assert verify(self.graph) == []
        stored = contents(self.graph)
        decisions = [
            link for link in map(as_link, stored[NAME_LINK.name]) if link.kind != NameLinkKind.DEFINED
        ]
        with open_graph(":memory:", self.graph.group) as fresh:
            change(fresh.store, lambda: put_decisions(fresh.store, decisions))
            for name in reversed(self.live):
                put(fresh, name, self.live[name])
            assert stored == contents(fresh)


def test_histories(store_address):
    is_server = "://" in store_address
    # Shrinking a history takes minutes, and twelve steps are short enough to read.
    budget = settings(max_examples=2 if is_server else 15, stateful_step_count=12, phases=[Phase.generate])
    run_state_machine_as_test(lambda: History(store_address), settings=budget)
