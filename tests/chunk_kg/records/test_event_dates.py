import datetime as dt

import pytest

from chunk_kg.records.event_dates import find_dates

TODAY = dt.date(2024, 2, 14)  # A Wednesday.


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("In 2017, it sued.", ["2017"]),
        ("It closed on March 4, 2017.", ["2017-03-04"]),
        ("It closed on April 2 , 2012 .", ["2012-04-02"]),
        ("It closed on the 4th of Sept. 2017.", ["2017-09-04"]),
        ("It closed on 2017-03-04.", ["2017-03-04"]),
        ("It opened them in October and November 2020.", ["2020"]),
        ("Its March 2020 purchase, and its 2008 takeover", ["2020-03", "2008"]),
        ("It closed last March.", ["2023-03"]),
        ("It closed last February.", ["2023-02"]),
        ("It closed in January.", ["2024-01"]),
        ("It closed on December 30.", ["2023-12-30"]),
        ("It closed in May of last year.", ["2023-05"]),
        ("It closed last year, last month or two years ago.", ["2023", "2024-01", "2022"]),
        ("It closed on Monday, and reopened yesterday.", ["2024-02-12", "2024-02-13"]),
        ("It closed last Wednesday, and reopens next Friday.", ["2024-02-07", "2024-02-16"]),
        ("It opened in 1961. The next year it closed, as it had the last March.", ["1961"]),
        ("It opened twenty-five years ago, grew 1.5 years ago and closed half a year ago.", []),
        ("It sold them in the year ended June 30, 2019.", ["2019"]),
        ("It issued notes due 2030 under the 2014 Stock Plan.", []),
        ("It paid $2000 for 1999 shares, up from 2018.", []),
        ("As of June 30, 2019, it may sell.", []),
        ("It closed on February 30, 2019.", []),
    ],
)
def test_dates(text, expected):
    assert [stated.date for stated in find_dates(text, TODAY)] == expected


def test_a_plan_looks_ahead():
    assert [stated.date for stated in find_dates("It will close in January.", TODAY, ahead=True)] == [
        "2025-01"
    ]


def test_a_relative_date_needs_the_documents():
    assert [stated.date for stated in find_dates("It closed last March.", None)] == [None]
