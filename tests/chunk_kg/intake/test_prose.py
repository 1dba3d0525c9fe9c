from chunk_kg import verify
from support.graph_stores import RuleExtractor, add_texts, triples


class Listener(RuleExtractor):
    def extract(self, passages):
        self.heard = [" ".join(passage.content.split()) for passage in passages]
        return super().extract(passages)


def test_code_contents_and_references_are_stored_and_give_no_fact(local_graph):
    text = (
        "- [Apple sued Intel](#a)\n- [Beats](#b)\n- [Altera](#c)\n\n# News\n\n"
        "```\nGoogle sued Oracle.\n```\n\n"
        "Norvik acquired Halden.\n\n# References\n\nLowe, A. (2020). Carver sued Ostra. Journal of Law."
    )
    add_texts(local_graph, {"a": text})
    assert [chunk.kind for chunk in local_graph.chunks()] == ["contents", "code", "text", "reference"]
    assert triples(local_graph.facts()) == [("Norvik", "ACQUIRED", "Halden")]


def test_of_a_table_only_its_title_and_its_cells_of_prose_are_read(local_graph):
    rows = [
        "| Item | Amount | Note |\n|--|--|--|",
        "| Businesses acquired for cash | $410 | |",
        "| Legal costs | (12) | Carver sued Ostra Marine |",
        "| Norvik acquired Halden Steel | 2021 | Closed |",
    ]
    add_texts(
        local_graph, {"a": "The year in brief:\n\n" + "\n".join(rows)}, extractor=(listener := Listener())
    )
    assert listener.heard == ["The year in brief: Carver sued Ostra Marine Norvik acquired Halden Steel"]
    assert [fact.quote for fact in local_graph.facts()] == [
        "Carver sued Ostra Marine",
        "Norvik acquired Halden Steel",
    ]
    assert verify(local_graph) == []


def test_a_table_of_figures_runs_no_extractor(local_graph):
    add_texts(
        local_graph, {"a": "| Port | Calls |\n|--|--|\n| Oslo | 4 |"}, extractor=(rules := RuleExtractor())
    )
    assert (rules.calls, local_graph.stats().chunks) == (0, 1)
