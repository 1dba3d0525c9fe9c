import gzip
import re
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from evigraph_common import limits
from evigraph_common.errors import InputError
from evigraph_common.tables import write_table
from kgqa_gnn import KnowledgeBase, read_kb
from kgqa_gnn.data.wording import default_wording

CASES = Path(__file__).parents[2] / "table_cases"
TRIPLES = [("007", "made by", "Norvik, Inc."), ("NA", "made by", "1e5"), ("Norvik, Inc.", "owns", "Café")]
PIPES = "007|made by|Norvik, Inc.\nNA|made by|1e5\nNorvik, Inc.|owns|Café\n"
COMMAS = '007,made by,"Norvik, Inc."\nNA,made by,1e5\n"Norvik, Inc.",owns,Café\n'


def saved(folder, name, text):
    content = text.encode()
    (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return folder / name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("kb.txt", PIPES),
        ("kb.txt.gz", PIPES),
        ("kb", PIPES.replace("|", "\t")),
        ("kb.txt", "\ufeff" + PIPES.replace("\n", "\r\n\r\n")),
        ("kb.txt", PIPES.replace("|", " | ")),
        ("kb.txt", PIPES.replace(" ", "\xa0", 1)),
        ("kb.txt", "".join('"{}"|"{}"|"{}"\n'.format(*triple) for triple in TRIPLES)),
        ("kb.csv", COMMAS),
        ("kb.csv", PIPES.replace("|", ";")),
        ("kb.csv", "sep=,\nOur facts,,\n,,\nSubject,Predicate,Object\n" + COMMAS + ",,\n"),
        ("kb.tsv", "head\trelation\ttail\n" + PIPES.replace("|", "\t").replace("Café", '"Café"')),
        ("kb.txt", "n|source|type|target\n" + "".join(f"1|{line}\n" for line in PIPES.splitlines())),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_triples(tmp_path, name, text):
    assert read_kb(saved(tmp_path, name, text)).triples() == TRIPLES


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
def test_columns_pick_three_of_a_table(tmp_path, suffix):
    rows = [{"To": tail, "Note": "x", "The firm": head, "Link": link} for head, link, tail in TRIPLES]
    write_table(path := tmp_path / f"kb.{suffix}", pl.DataFrame(rows))
    assert read_kb(path, ["the_firm", "link", "to"]).triples() == TRIPLES
    with pytest.raises(InputError, match="--columns"):
        read_kb(path)
    with pytest.raises(InputError, match="'Firm'"):
        read_kb(path, ["Firm", "link", "to"])


def test_quotes_in_a_plain_list_belong_to_the_names(tmp_path):
    kb = read_kb(saved(tmp_path, "kb.txt", '"Al" Vey|sang|"Tides"\n'))
    assert kb.triples() == [('"Al" Vey', "sang", '"Tides"')]


def test_an_unknown_header_is_pointed_out(tmp_path, caplog):
    assert len(read_kb(saved(tmp_path, "kb.csv", "Firm,Link,Other\n" + COMMAS))) == 4
    assert "if it is a header" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("kb.txt", PIPES + "\na|b\n", "line 5: has no tail"),
        ("kb.txt", PIPES + "a||c\n", "line 4: has no relation"),
        ("kb.txt", PIPES + "a|b|c|d\n", "line 4: has 4 cells"),
        ("kb.csv", COMMAS + 'a,"b,c\n', "line 4: has a broken quote"),
        ("kb.txt", "\n\n", "holds no triples"),
        (
            "kb.nt",
            "<http://x.test/a> <http://x.test/b> <http://x.test/c> .\nnonsense\n",
            "line 2: is not valid",
        ),
    ],
)
def test_a_broken_file_is_refused_with_its_line(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_kb(saved(tmp_path, name, text))


def test_rdf_takes_names_from_labels(tmp_path):
    text = """@prefix : <http://x.test/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        :Q1 rdfs:label "Norvik-Reederei"@de, "Norvik Shipping"@en ;
            :P7 :Port_Ansel ; :foundedIn 1902 ; :P7 [] .
        :P7 rdfs:label "based in" ."""
    kb = read_kb(saved(tmp_path, "kb.ttl", text))
    words = kb.vocabulary
    assert [(words.name_of(head), words.name_of(tail)) for head, _, tail in kb.triples()] == [
        ("Norvik Shipping", name) for name in ("Port Ansel", "1902", "_:b0")
    ]
    assert [wording.forward for wording in words.wordings] == ["based in", "founded in"]


@pytest.mark.parametrize(
    ("relation", "words"),
    [
        ("people.person.place_of_birth", "person place of birth"),
        ("__music__recording__artist", "recording artist"),
        ("http://x.test/terms#birthPlace", "birth place"),
        ("ACQUIRED", "acquired"),
        ("lives in St. Ansel", "lives in st. ansel"),
    ],
)
def test_a_relation_is_read_by_its_words(relation, words):
    assert default_wording(relation).words == words.split()


def test_triples_in_memory_must_be_whole():
    with pytest.raises(InputError, match="triple 1"):
        KnowledgeBase.from_triples([("a", "r", "b"), ("a", "r")])


def test_gephis_label_is_the_relation(tmp_path):
    path = CASES / "gephi.csv"
    assert read_kb(path).triples() == [("Norvik", "acquired", "Halden"), ("Carver", "sued", "Halden")]
    with pytest.raises(InputError, match="--columns"):
        read_kb(saved(tmp_path, "kb.csv", path.read_text().replace("Label", "Deed")))


def test_an_exported_table_loses_its_formula_guard(tmp_path):
    assert [head for head, _, _ in read_kb(CASES / "exported_triples.csv").triples()] == ["+cmd", "@SUM(A1)"]
    assert read_kb(saved(tmp_path, "kb.csv", "a,SUED,'Tis\n")).triples() == [("a", "SUED", "'Tis")]


def test_the_triples_may_be_on_any_sheet(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Exported", "in", "May"])
    sheet = workbook.create_sheet()
    for row in [("Source", "our files"), ("Subject", "Predicate", "Object"), *TRIPLES]:
        sheet.append(row)
    workbook.save(tmp_path / "kb.xlsx")
    assert read_kb(tmp_path / "kb.xlsx").triples() == TRIPLES


def test_the_cell_limit_holds_for_a_table_of_triples(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_CELLS", 8)
    with pytest.raises(InputError, match="limit of 8 cells"):
        read_kb(saved(tmp_path, "kb.csv", COMMAS))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["5/5/2024", "3/4/2024"], "line 2: '3/4/2024' has its day or its month first.*2024-01-31"),
        (["1/25/2024", "25/1/2024", "3/4/2024"], "line 3: '3/4/2024' has its day"),
        (["18-Mar-75"], "line 1: '18-Mar-75' does not name its century"),
        (["2.5", "2,5", "1.500"], "line 3: '1.500' has a decimal mark"),
        (["7", "about 12", "8.5"], "line 2: 'about 12' is no number.*'size' cannot use 1 of"),
        (["3/4/2024", "1/25/2024"], r"\A\Z"),
        (["1917", "Alien", "12 Monkeys"], r"\A\Z"),
    ],
)
def test_a_value_that_cannot_be_compared_is_named(tmp_path, caplog, values, message):
    read_kb(saved(tmp_path, "kb.txt", "".join(f"x{at}|size|{value}\n" for at, value in enumerate(values))))
    assert re.search(message, caplog.text)
