import pytest

from chunk_kg import open_graph, reembed, verify
from evigraph_common.errors import InputError, ServiceError
from support.graph_stores import NEWS, NEWS_DATES, WordEncoder, add_news, add_texts, contents


class Failing(WordEncoder):
    def __init__(self, calls):
        super().__init__("small", 8)
        self._calls = calls

    def encode(self, texts):
        self._calls -= 1
        if self._calls < 0:
            raise ServiceError("the model cannot be loaded")
        return super().encode(texts)


def test_an_interrupted_run_goes_on_to_the_graph_that_the_new_encoder_would_have_made(graph):
    add_news(graph)
    with pytest.raises(ServiceError):
        reembed(graph, Failing(calls=3))
    assert verify(graph) == []
    with pytest.raises(InputError, match="partly embedded"):
        add_texts(graph, {"new": "Apple sued Intel."})
    assert reembed(graph, WordEncoder("small", 8)) == 2
    with open_graph(":memory:", graph.group) as fresh:
        add_texts(fresh, NEWS, NEWS_DATES, encoder=WordEncoder("small", 8))
        assert (graph.encoder, contents(graph)) == ("small", contents(fresh))


def test_a_model_that_cannot_be_loaded_changes_nothing(local_graph):
    add_news(local_graph)
    revision = local_graph.revision
    with pytest.raises(ServiceError):
        reembed(local_graph, Failing(calls=0))
    assert local_graph.revision == revision
