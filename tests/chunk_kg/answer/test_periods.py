import pytest

from chunk_kg.answer.periods import split_period
from chunk_kg.records.period import Period


@pytest.mark.parametrize(
    ("phrase", "since", "until"),
    [
        ("in 2024", "2024", "2024"),
        ("during February 2024", "2024-02-01", "2024-02-29"),
        ("in Sept. 2023", "2023-09", "2023-09"),
        ("on March 3, 2024", "2024-03-03", "2024-03-03"),
        ("on 3rd March 2024", "2024-03-03", "2024-03-03"),
        ("on 2024-03-03", "2024-03-03", "2024-03-03"),
        ("in Q2 2024", "2024-04", "2024-06"),
        ("in the fourth quarter of 2024", "2024-10", "2024-12"),
        ("since 2023", "2023", None),
        ("after 2023", "2024", None),
        ("before June 2024", None, "2024-05-31"),
        ("between 2022 and May 2024", "2022", "2024-05"),
        ("in 2022-2024", "2022", "2024"),
    ],
)
def test_periods_are_read_and_taken_out(phrase, since, until):
    assert split_period(f"Who got sued {phrase}") == ("Who got sued", Period.of(since, until))


@pytest.mark.parametrize("phrase", ["in 2018-19", "on February 30, 2024", "for 20245 dollars", "in March"])
def test_what_is_no_period_stays(phrase):
    assert split_period(f"Who got sued {phrase}") == (f"Who got sued {phrase}", Period())


def test_a_statement_may_name_its_own_year():
    period = Period.of("2021", "2021")
    assert period.admits(None, "It was sued in 2021.")
    assert not period.admits(None, "It was sued in 2020.")
