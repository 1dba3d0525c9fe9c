import pytest

DALLAS = "Federal Reserve Bank of Dallas"


def types(extraction):
    return {fact.type.removeprefix("REPORTED_") for fact in extraction.facts}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Wage growth slowed this period.", {"WAGE_PRESSURE_EASING", "WAGE_TRENDS"}),
        ("Many firms raised wages again.", {"WAGE_PRESSURE_RISING", "WAGE_TRENDS"}),
        ("Hiring slowed at most firms.", {"LABOR_MARKET_SOFTENING", "LABOR_CONDITIONS"}),
        ("Firms were unable to pass on higher costs.", {"PRICING_POWER_EROSION", "PRICE_PRESSURES"}),
        ("Shoppers traded down to cheaper brands.", {"CONSUMER_TRADING_DOWN", "CONSUMER_SPENDING"}),
        ("Delinquencies rose for a third month.", {"CREDIT_QUALITY_DETERIORATION", "CREDIT_CONDITIONS"}),
        ("Banks tightened their lending standards.", {"LENDING_STANDARDS_TIGHTENING", "CREDIT_CONDITIONS"}),
        ("Office vacancies rose further.", {"CRE_DISTRESS", "REAL_ESTATE"}),
        ("Wholesalers were left with excess inventories.", {"INVENTORY_BUILDUP"}),
        ("Manufacturers postponed capital projects.", {"CAPEX_DELAY"}),
        ("The outlook for the economy became more uncertain.", {"OUTLOOK_UNCERTAINTY", "ECONOMIC_ACTIVITY"}),
        ("Delinquencies did not increase.", {"CREDIT_CONDITIONS"}),
    ],
)
def test_signals_and_categories(extract, text, expected):
    assert types(extract(text, DALLAS)) == expected


def test_the_innermost_heading_names_the_reporter_and_the_section_its_category(extract):
    found = extract("Little changed this month.", f"National Summary > {DALLAS} > Banking and Finance")
    assert [(f.subject, f.type, f.object) for f in found.facts] == [
        (DALLAS, "REPORTED_CREDIT_CONDITIONS", "Credit")
    ]
    assert found.topics == ("Banking",)


def test_a_report_without_headings_can_name_its_district_at_its_start(extract):
    found = extract("The Eleventh District economy grew. Wages were flat.")
    assert [fact.subject for fact in found.facts] == [DALLAS, DALLAS]


def test_without_a_reporter_there_are_topics_and_no_reports(extract):
    found = extract("Wage growth slowed as tariffs bit.")
    assert (found.facts, found.topics) == ((), ("Wages", "Tariffs"))
