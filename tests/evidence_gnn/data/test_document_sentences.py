"""Which parts of users' documents can be evidence."""

import pytest

import evidence_gnn
from evidence_gnn.data.documents import read_documents
from support.office_files import write_pdf

FEES = """# Fees

The prices follow.

| Service | Terms |
| --- | --- |
| Storage | It costs $40 a month. It is paid in advance. |
| Towing | It is free. |

---
"""


def sentences(path, rule=2):
    return read_documents([path], ["post"], rule)[0]


@pytest.mark.parametrize("rule", [1, 2])
def test_a_tables_row_is_one_sentence_and_a_rule_is_none(tmp_path, rule):
    (tmp_path / "a.md").write_text(FEES)
    assert sentences(tmp_path / "a.md", rule)[1:] == [
        "The prices follow.",
        "Service | Terms",
        "Storage | It costs $40 a month. It is paid in advance.",
        "Towing | It is free.",
    ]


def test_find_quotes_a_whole_row(tmp_path):
    (tmp_path / "a.md").write_text(FEES)
    (found,) = evidence_gnn.find(tmp_path / "a.md", "How much does storage cost?")
    assert found.evidence[0].text == "Storage | It costs $40 a month. It is paid in advance."


def test_a_pdfs_running_lines_are_no_evidence(tmp_path):
    clauses = [f"Clause number {n} binds both of the parties for as long as they trade." for n in range(220)]
    assert sentences(write_pdf(tmp_path / "a.pdf", [" ".join(clauses)], footer="Master agreement")) == clauses


def test_page_numbers_go_while_figures_and_clause_numbers_stay(tmp_path):
    parts = ["Months of the term:", "36", "- 1 -", "7.", "It ends.", "- 2 -", "It is law.", "- 3 -"]
    (tmp_path / "a.txt").write_text("\n\n".join(parts))
    assert sentences(tmp_path / "a.txt") == ["Months of the term:", "36", "7.\n\nIt ends.", "It is law."]
