"""A spreadsheet runs a CSV cell that starts like a formula, unless an apostrophe stands before it."""

import polars as pl

# Apostrophes already there are matched too, which makes the guard reversible.
_FORMULA = r"('*[=+\-@\t\r])"


def guard(text: pl.Expr) -> pl.Expr:
    """Put an apostrophe before each text that starts like a formula."""
    return text.str.replace(f"^{_FORMULA}", "'${1}")


def unguard(text: pl.Expr) -> pl.Expr:
    """Take off the apostrophe that `guard` put on."""
    return text.str.replace(f"^'{_FORMULA}", "${1}")
