import pytest

from chunk_kg import explore, merge
from chunk_kg.cli import main
from chunk_kg.records.extraction import ExtractedFact, Extraction
from support.graph_stores import RuleExtractor, add_texts, flags

TEXTS = {
    "deals": "# Deals\n\nPrices 📈 again. Norvik acquired Halden. The mill is old.",
    "courts": "Carver sued Halden. Orlane sued Carver. Pellam filed for bankruptcy.",
    "again": "Reports differ. Carver sued Halden.",
    "undated": "Rates rose because storms delayed sailings.",
}
DATES = {"deals": "2023-02-12", "courts": "2024-06-03", "again": "2025-01-20"}
DRAWING = "document.getElementById('graph')._cyreg.cy"


@pytest.fixture
def explored(local_graph, tmp_path, visit):
    """Add texts to the graph and open its page."""

    def open_texts(texts, dates=None, entity=None, **options):
        add_texts(local_graph, texts, dates, **options)
        explore(local_graph, tmp_path / "graph.html", entity)
        return visit((tmp_path / "graph.html").as_uri())

    return open_texts


@pytest.fixture
def page(explored):
    return explored(TEXTS, DATES)


def follow(page, link):
    """The page changes in the task after the click."""
    arrival = page.evaluate_handle("({ done: new Promise((done) => addEventListener('hashchange', done)) })")
    link() if callable(link) else link.click()
    arrival.evaluate("async ({ done }) => void (await done)")


def choose(page, name):
    follow(page, page.get_by_role("link", name=name).first)


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def listed(page):
    return {link.get_attribute("title") for link in page.locator(".branch a").all()}


def type_counts(page):
    return [" ".join(text.split()) for text in page.locator("#types label:visible").all_inner_texts()]


def test_a_click_on_an_edge_opens_its_quote_in_its_chunk(page):
    middle = page.evaluate(f"{DRAWING}.edges('[label = \"acquired\"]').renderedMidpoint()")
    follow(page, lambda: page.locator("#graph").click(position=middle))
    assert page.locator("#panel h2").inner_text() == "Norvik acquired Halden"
    assert page.locator("mark").all_text_contents() == ["Norvik acquired Halden."]
    assert "Prices 📈 again. Norvik acquired Halden. The mill is old." in page.inner_text("blockquote")
    assert page.inner_text(".source") == "deals · Deals · 2023-02-12"


def test_an_edge_holds_each_paragraph_once_with_all_its_marks(explored):
    page = explored({"a": "Carver sued Halden. It lost. Carver sued Halden.", "b": "Carver sued Halden."})
    choose(page, "List")
    follow(page, page.get_by_title("Carver sued Halden"))
    assert [card.locator("mark").count() for card in page.locator("article").all()] == [2, 1]


def test_filters_narrow_the_facts_and_their_counts_and_can_be_undone(page):
    choose(page, "List")
    assert len(listed(page)) == 4
    page.get_by_label("sued").uncheck()
    assert listed(page) == {"Norvik acquired Halden", "Pellam filed bankruptcy"}
    page.get_by_role("button", name="all", exact=True).click()
    enter(page, "From", "2024-01-01")
    enter(page, "Until", "2024-06-03")
    assert listed(page) == {"Carver sued Halden", "Orlane sued Carver", "Pellam filed bankruptcy"}
    assert type_counts(page) == ["sued 2", "filed bankruptcy 1"]
    enter(page, "Find", "orl")
    assert (listed(page), type_counts(page)) == ({"Orlane sued Carver"}, ["sued 1"])
    page.get_by_role("button", name="none").click()
    assert page.inner_text("#picture") == "No fact passes these filters."

    choose(page, "Clear all filters")
    assert (page.inner_text("#status"), page.get_by_label("Find").input_value()) == (
        "5 facts and 1 cause",
        "",
    )
    follow(page, page.go_back)
    assert (page.inner_text("#status"), page.get_by_label("Find").input_value()) == (
        "0 facts and 0 causes",
        "orl",
    )


def test_names_match_without_accents_or_stops_and_by_alias(local_graph, explored):
    add_texts(local_graph, {"b": "Big Blue sued Ost.\n\nIBM sued Øst."})
    merge(local_graph, "IBM", "Big Blue")
    page = explored({"a": "Société Générale sued St.Louis.\n\nCarver sued U.S.Steel."})
    counts = {"St Louis": 1, "societe": 1, "us steel": 1, "blue": 2, "ost": 2, "ouis": 0}
    for typed, count in counts.items():
        enter(page, "Find", typed)
        assert page.inner_text("#status").startswith(f"{count} fact"), typed


def test_typing_lays_the_graph_out_once(local_graph, tmp_path, open_page):
    add_texts(local_graph, TEXTS, DATES)
    explore(local_graph, tmp_path / "graph.html")
    page = open_page(tmp_path / "graph.html")  # A page of its own, whose clock can be stopped.
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    count = "({ layout }) => (layouts += layout.options.name === 'cose')"
    page.evaluate(f"window.layouts = 0; void {DRAWING}.on('layoutstart', {count})")
    page.get_by_label("Find").press_sequentially("orlane")
    assert page.evaluate("layouts") == 0
    page.clock.run_for(1000)
    assert (page.evaluate("layouts"), page.evaluate(f"{DRAWING}.edges().length")) == (1, 1)


class Inferring(RuleExtractor):
    def _read(self, text):
        found = super()._read(text)
        links = [link.model_copy(update={"inferred": "storms" in text}) for link in found.links]
        return found.model_copy(update={"links": links})


def test_causes_are_found_by_their_entity_and_say_if_they_are_inferred(
    local_graph, tmp_path, explored, visit
):
    text = (
        "# Norvik Shipping\n\nNorvik Shipping sued Halden.\n\nRates rose because storms delayed sailings.\n\n"
        "# Carver Foods\n\nCarver Foods sued Halden.\n\nSales fell because the harvest failed."
    )
    page = explored({"a": text}, extractor=Inferring())
    choose(page, "Carver Foods")
    choose(page, "Causes (1)")
    assert page.inner_text("#causes a") == "the harvest failed. caused Sales fell"

    explore(local_graph, tmp_path / "norvik.html", "Norvik Shipping", hops=1)
    page = visit((tmp_path / "norvik.html").as_uri())
    choose(page, "Causes (1)")
    choose(page, "inferred, not stated")
    assert page.locator("mark").all_text_contents() == ["Rates rose", "storms delayed sailings."]
    assert page.inner_text("article .badge") == "inferred, not stated"


class Posts:
    fingerprint = "posts"

    def extract(self, passages):
        return [Extraction(facts=[self._fact(passage.content)]) for passage in passages]

    def _fact(self, text):
        person, year = text.split()[0], text[-5:-1]
        details = {"role": "chief executive", "event_date": year, "supersedes": "HOLDS_ROLE"}
        place = {"quote": text, "start": 0, "end": len(text), "confidence": 0.9}
        return ExtractedFact(type="HOLDS_ROLE", subject=person, object="Norvik", **details, **place)


def test_a_role_an_event_date_and_a_later_fact_show_plainly(explored):
    page = explored({"a": "Ann led Norvik from 2019.", "b": "Bo leads Norvik from 2024."}, extractor=Posts())
    assert page.evaluate(f"{DRAWING}.edges('.superseded').data('label')").split("\n") == [
        "holds role", "chief executive", "2019", "(superseded)"
    ]  # fmt: skip
    choose(page, "List")
    badges = ["chief executive", "event date 2019", "superseded"]
    assert page.get_by_title("Ann holds role Norvik").locator(".badge").all_inner_texts() == badges
    follow(page, page.get_by_title("Ann holds role Norvik"))
    assert page.locator("article .badge").all_inner_texts() == badges
    choose(page, "Bo holds role Norvik")
    assert page.locator("article .badge").all_inner_texts() == ["chief executive", "event date 2024"]


def test_markup_in_names_and_quotes_stays_text(explored):
    name = "A</script><img src=x onerror=alert(1)>{{ 7*7 }}"
    quote = f"{name} sued B<!--<script>&amp;."
    page = explored({"<b>doc</b>": quote}, entity=name, form="text")
    choose(page, "Matrix")
    follow(page, page.locator("tbody td a"))
    assert page.inner_text("h1") == name
    assert page.inner_text("mark") == quote
    assert page.inner_text(".source").startswith("<b>doc</b>")
    assert page.locator("img, b").count() == 0


def test_a_large_graph_opens_as_a_list_that_keeps_its_place_on_a_phone(explored):
    page = explored({"suits": "\n\n".join(f"Hub sued Firm{n}." for n in range(300))})
    page.set_viewport_size({"width": 400, "height": 600})
    page.locator("#picture").get_by_role("button", name="Show more (240 left)").click()
    link = page.get_by_title("Hub sued Firm110")
    link.scroll_into_view_if_needed()
    place = link.bounding_box()
    for go_back in (page.go_back, page.get_by_role("link", name="Back to the overview")):
        follow(page, link)
        assert 0 < page.locator("mark").bounding_box()["y"] < 600
        assert page.evaluate("document.documentElement.scrollWidth") == 400
        follow(page, go_back)
        assert link.bounding_box() == place
    choose(page, "Graph")
    assert page.inner_text("#picture").startswith("Not drawn: 51 facts.")


def test_a_dense_graph_is_a_matrix_that_works_by_keyboard(explored):
    page = explored({"suits": "\n\n".join(f"A{a} sued B{b}." for a in range(6) for b in range(6))})
    assert page.locator(".matrix tbody td a").all_inner_texts() == ["1"] * 36
    page.get_by_role("link", name="Causes").focus()
    for key in ("Tab", "ArrowDown", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    follow(page, lambda: page.keyboard.press("Enter"))
    assert page.inner_text(":focus") == "A1 sued B2"
    follow(page, lambda: page.keyboard.press("Escape"))
    assert page.get_attribute(":focus", "title") == "A1, B2: 1 fact"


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


def test_the_count_of_facts_is_the_pages(local_graph, explored, tmp_path):
    page = explored({"a": "Carver sued Halden. Prices rose because storms came."})
    page.get_by_text("1 fact and 1 cause").wait_for()
    assert explore(local_graph, tmp_path / "graph.html") == 1
