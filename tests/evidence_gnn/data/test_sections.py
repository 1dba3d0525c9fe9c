import pytest

from evidence_gnn.data.sections import find_sections


@pytest.mark.parametrize(
    "expected",
    [
        {
            "It begins here.": "",
            "## Return of papers": "Return of papers",
            "They go back.": "Return of papers",
        },
        {"4. Term.": "Term", "(a) Renewal.": "Renewal", "It renews.": "Renewal", "(b) It may end.": "Term"},
        {"7. Fees": "Fees", "Source: A Filing, 2019": "Fees", "8. The Buyer shall pay on time.": ""},
        {"21. Governing Law:  Dutch law applies.": "Governing Law", "So do its courts.": "Governing Law"},
        {"NOTICES": "NOTICES", "The": "NOTICES", "notice is sent by post.": "NOTICES", "Fee | 12": "NOTICES"},
    ],
)
def test_a_heading_lasts_until_the_next_clause_of_its_rank(expected):
    assert [section.heading for section in find_sections(list(expected))] == list(expected.values())
