import pytest

from chunk_kg.answer.text.series import is_picked_by_chance, member_for_the_year

SENTENCE = (
    "In the years to June 30, 2024, 2023 and 2022, dues were $2.6 million, $1,310.5 million, and $1 million,"
    " and fuel was 23%, 27% and 25% of revenue, respectively."
)


@pytest.mark.parametrize(
    ("span", "question", "expected"),
    [
        ("$2.6 million", "Dues in FY23?", "$1,310.5 million"),
        ("23%, 27% and 25%", "Fuel's share in 2022?", "25%"),
        ("$2.6 million", "Dues in 2019?", "$2.6 million"),
        ("$2.6 million", "Dues?", "$2.6 million"),
        ("fuel", "What cost most in 2023?", "fuel"),
    ],
)
def test_the_year_picks_the_member(span, question, expected):
    assert member_for_the_year(span, SENTENCE, question) == expected
    assert not is_picked_by_chance(span, SENTENCE, question)
