"""The API and the page, over one server."""

import json

import pytest

from chunk_kg import Answerer, open_graph
from support.graph_stores import add_texts
from support.serving import serving

QUESTION = "Who acquired Halden Steel?"
MARKUP = "<img src=x onerror=alert(1)>"


def test_the_api_answers_and_searches_as_the_library_does(client, served_graph):
    answerer = Answerer(served_graph)
    expected = answerer.ask(QUESTION).model_dump(mode="json")
    assert expected["answer"] == "Norvik Shipping"
    assert client.post("ask", question=QUESTION) == expected | {"documents": 5, "partial": False}
    hits = client.post("search", text="Who sued?", limit=2, since="2024")
    assert [hit["document"] for hit in hits] == ["courts", "courts"]


def test_an_llm_words_an_answer_once(served_graph, scripted_llm):
    requests = []
    scripted_llm.respond = lambda request: requests.append(request) or "Norvik did [1]."
    with serving(served_graph, llm="any") as client:
        assert client.post("ask", question=QUESTION)["summary"] == "Norvik did [1]."
    assert len(requests) == 1


def test_every_route_is_described(client):
    paths = client.send("GET", "/openapi.json").value["paths"]
    routes = "ask search status documents document entities entity graph page marks"
    assert set(paths) == {f"/api/{route}" for route in routes.split(" ")}
    assert all(operation["description"] for path in paths.values() for operation in path.values())


def test_a_document_is_read_in_parts(client):
    part = client.get("document", name="long", offset=128)
    assert [chunk["content"] for chunk in part["chunks"]] == ["Berth 128 is open.", "Berth 129 is open."]
    around = client.get("document", name="long", chunk=part["chunks"][0]["uuid"], limit=3)
    assert (around["offset"], around["total"]) == (127, 130)


def test_bad_input_gets_its_cause(client):
    assert "empty" in client.post("ask", 400, question=" ")["detail"]
    assert "question" in client.post("ask", 400, text=QUESTION)["detail"]
    assert "soon" in client.post("ask", 400, question=QUESTION, since="soon")["detail"]
    assert "did you mean 'Halden Steel'" in client.get("entity", 400, name="Haldn Steel")["detail"]
    assert "no such passage" in client.get("document", 400, name="deals", chunk="gone")["detail"]
    assert "no page 3" in client.get("page", 400, document="minutes.pdf", page=3)["detail"]
    assert client.send("POST", "/api/ask", b"{").status == 400


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.test"},
        {"Host": "127.0.0.1.other.test"},
        {"Origin": "http://other.test"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_get_nothing(client, headers):
    assert client.send("GET", "/api/documents", headers=headers).status == 403


def test_a_large_request_is_refused(client):
    body = json.dumps({"question": "why " * 17_000}).encode()
    assert client.send("POST", "/api/ask", body).status == 413
    assert client.send("POST", "/api/ask", iter([body])).status == 413  # With no stated length.


def test_only_the_groups_own_documents_are_served(client, served_graph):
    with open_graph(served_graph.store.location, "other") as other:
        add_texts(other, {"secret": "Apple sued Intel."})
    assert "no document" in client.get("document", 400, name="secret")["detail"]
    assert "no document" in client.get("page", 400, document=served_graph.store.location, page=1)["detail"]
    assert "not read from a PDF" in client.get("page", 400, document="deals", page=1)["detail"]
    assert {client.send("GET", path).status for path in ("/graph.db", "/docs", "/../graph.db")} == {404}


def ask(page, question):
    page.get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")
    return page.inner_text("#answer")


def test_a_quote_opens_marked_in_its_document_and_back_does_not_ask_again(client, visit):
    page = visit(client.url)
    assert ask(page, QUESTION) == "Norvik Shipping"
    page.locator(".quote").click()
    assert page.inner_text("mark") == "Norvik Shipping acquired Halden Steel."
    assert page.inner_text("blockquote").startswith("Prices 📈 again.")
    page.go_back()
    assert page.inner_text("#answer") == "Norvik Shipping"
    sent = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert sum("/api/ask" in address for address in sent) == 1

    assert ask(page, "Who acquired Carver Foods?") == "The documents do not say."
    page.get_by_label("Your question").fill("?")
    page.keyboard.press("Enter")
    assert "the question is empty" in page.get_by_role("alert").inner_text()


def test_a_pdfs_quote_is_marked_on_its_page(client, visit):
    page = visit(client.url)
    page.set_viewport_size({"width": 400, "height": 800})
    assert ask(page, "Who invested in Pellam Ports?") == "Ostra Marine"
    page.locator(".quote").click()
    assert page.get_by_label("Page", exact=True).input_value() == "2"
    assert page.locator(".sheet img").evaluate("img => img.decode().then(() => img.naturalHeight)") == 2000
    box, sheet = page.locator(".box").bounding_box(), page.locator(".sheet").bounding_box()
    assert (box["y"] - sheet["y"]) / sheet["height"] == pytest.approx(325 / 792, abs=0.01)
    assert page.evaluate("document.documentElement.scrollWidth") == 400


def test_entities_and_the_explorer_lead_to_documents(client, visit):
    page = visit(client.url, "#view=entities&find=societe")
    page.locator(".rows a").click()
    assert page.inner_text("mark") == "Société Générale"
    page.get_by_role("link", name="Explore its").click()
    page.get_by_role("link", name="List").click()
    page.locator(".outline a").click()
    page.locator("#panel .source a").click()
    assert page.inner_text(".document mark") == "Société Générale sued Carver Foods."


def test_markup_stays_text_in_every_view(client, visit):
    page = visit(client.url, "#view=search&q=Orlane+hired+" + MARKUP)
    page.locator(".card a", has_text=MARKUP).click()
    assert page.inner_text(".document mark") == f"Orlane hired {MARKUP} Lund."
    assert page.locator("img").count() == 0
    for place in ("documents", "entities", "entity&name=Orlane", "ask&q=Who did Orlane hire?"):
        page.goto(f"{client.url}#view={place}")
        page.locator(f"main.view-{place.split('&')[0]}", has_text=MARKUP).wait_for()
        assert page.locator("img").count() == 0
