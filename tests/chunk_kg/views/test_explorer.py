import pytest

from chunk_kg import explore
from chunk_kg.cli import main
from support.graph_stores import add_texts, flags

TEXTS = {
    "deals": "# Deals\n\nPrices 📈 again. Norvik acquired Halden. The mill is old.",
    "courts": "Carver sued Halden. Orlane sued Carver. Pellam filed for bankruptcy.",
    "again": "Reports differ. Carver sued Halden.",
    "undated": "Rates rose because storms delayed sailings.",
}
DATES = {"deals": "2023-02-12", "courts": "2024-06-03", "again": "2025-01-20"}


@pytest.fixture
def page(local_graph, tmp_path, open_page):
    add_texts(local_graph, TEXTS, DATES)
    explore(local_graph, tmp_path / "graph.html")
    return open_page(tmp_path / "graph.html")


def listed(page):
    names = page.locator("#panel li button").all_text_contents()
    assert page.evaluate("cy.edges().length") == len(names)
    return set(names)


def test_a_click_on_an_edge_opens_its_quote_in_its_chunk(page):
    middle = page.evaluate("cy.edges('[label = \"acquired\"]').renderedMidpoint()")
    page.locator("#graph").click(position=middle)
    assert page.locator("#panel h2").inner_text() == "Norvik acquired Halden"
    assert page.locator("mark").all_text_contents() == ["Norvik acquired Halden."]
    assert "Prices 📈 again. Norvik acquired Halden. The mill is old." in page.inner_text("blockquote")
    assert page.inner_text(".source").startswith("deals · Deals · 2023-02-12")


def test_one_edge_holds_every_passage_that_states_it(page):
    page.get_by_role("button", name="Carver sued Halden").click()
    assert page.locator("mark").all_text_contents() == ["Carver sued Halden."] * 2


def test_a_cause_shows_both_of_its_ends(page):
    page.get_by_label("caused").check()
    page.get_by_role("button", name="storms delayed sailings").click()
    assert page.locator("mark").all_text_contents() == ["Rates rose", "storms delayed sailings."]


def test_filters_narrow_the_drawing(page):
    assert len(listed(page)) == 4
    page.get_by_label("sued").uncheck()
    assert not any("sued" in name for name in listed(page))
    page.get_by_role("button", name="all", exact=True).click()
    page.get_by_label("From").fill("2024-01-01")
    page.get_by_label("Until").fill("2024-06-03")
    assert listed(page) == {"Carver sued Halden", "Orlane sued Carver", "Pellam filed bankruptcy"}
    page.get_by_label("Name").fill("orl")
    assert listed(page) == {"Orlane sued Carver"}
    page.get_by_role("button", name="none").click()
    assert "Nothing passes" in page.inner_text("#panel")


def test_markup_in_names_and_quotes_stays_text(local_graph, tmp_path, open_page):
    name = "A</script><img src=x onerror=alert(1)>{{ 7*7 }}"
    quote = f"{name} sued B<!--<script>&amp;."
    add_texts(local_graph, {"<b>doc</b>": quote}, form="text")
    explore(local_graph, tmp_path / "graph.html", name)
    page = open_page(tmp_path / "graph.html")
    page.locator("#panel li button").click()
    assert page.inner_text("h1") == name
    assert page.inner_text("mark") == quote
    assert page.inner_text(".source").startswith("<b>doc</b>")
    assert page.locator("img, b").count() == 0


def test_a_large_graph_says_what_it_does_not_draw(local_graph, tmp_path, open_page):
    add_texts(local_graph, {"suits": "\n\n".join(f"Hub sued Firm{n}." for n in range(300))})
    explore(local_graph, tmp_path / "graph.html")
    page = open_page(tmp_path / "graph.html")
    assert page.inner_text("#status") == "249 quotes on 249 edges; narrow the filters to see 51 more"
    page.get_by_label("Name").fill("Firm299")
    assert listed(page) == {"Hub sued Firm299"}


def test_a_dense_graph_is_drawn_whole(local_graph, tmp_path, open_page):
    add_texts(local_graph, {"suits": "\n\n".join(f"A{a} sued B{b}." for a in range(6) for b in range(6))})
    explore(local_graph, tmp_path / "graph.html")
    assert open_page(tmp_path / "graph.html").evaluate("cy.elements(':visible').length") == 12 + 36


def test_an_entity_limits_the_page_to_its_neighbourhood(graph, tmp_path, run_cli):
    add_texts(graph, TEXTS, DATES)
    command = ["explore", "norvik", "--out", tmp_path / "graph.html", "--json", *flags(graph)]
    assert [run_cli(main, *command, "--hops", hops).value["facts"] for hops in (1, 2, 3)] == [1, 3, 4]


@pytest.mark.parametrize(
    ("arguments", "name", "cause"),
    [(["Nobody"], "a.html", "Nobody"), (["--since", "2030"], "a.html", "no facts"), ([], "a.db", ".html")],
)
def test_a_page_that_cannot_be_made_is_not_written(local_graph, tmp_path, run_cli, arguments, name, cause):
    add_texts(local_graph, TEXTS, DATES)
    result = run_cli(main, "explore", *arguments, "--out", tmp_path / name, *flags(local_graph), status=2)
    assert cause in result.stderr
    assert not (tmp_path / name).exists()
