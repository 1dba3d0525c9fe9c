"""A checklist: criteria by id, some with example sentences."""

from collections.abc import Iterable, Mapping

import polars as pl

from evidence_gnn.data.table import Table
from evigraph_common import limits
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath


class Checklist(dict[str, str]):
    """The criteria's texts by id, which also holds their example sentences as `examples`.

    Args:
        texts: Each criterion's text, by its id.
        examples: For some of the ids, sentences that would be evidence.

    Raises:
        InputError: The examples name an unknown id, or one is past the limit.
    """

    def __init__(self, texts: Mapping[str, str], examples: Mapping[str, Iterable[str]] | None = None) -> None:
        super().__init__(texts)
        self.examples: dict[str, list[str]] = {}
        for name, given in (examples or {}).items():
            if name not in self:
                raise InputError(f"there are examples for the unknown criterion {preview([name])}")
            lines = given.splitlines() if isinstance(given, str) else given
            sentences = [line.strip() for line in lines if line.strip()]
            if any(len(sentence) > limits.QUOTE_CHARACTERS for sentence in sentences):
                cause = f"is past the limit of {limits.QUOTE_CHARACTERS:,} characters"
                raise InputError(f"an example for {preview([name])} {cause}")
            if sentences:
                self.examples[name] = sentences


def read_criteria(path: StrPath) -> Checklist:
    """Read a checklist.

    Args:
        path: A table with `text` and, optionally, `criterion_id` and `examples` (one sentence a line).

    Returns:
        Texts by id, with their examples. Without an id column, each criterion's text is its id.

    Raises:
        InputError: The table is unreadable or empty, lacks a text or an id, or repeats an id.
    """
    table = Table.read(path, ["text"], ["criterion_id", "examples"])
    if not len(table):
        raise InputError("has no criteria", path)
    if "criterion_id" not in table:
        table = table.with_column("criterion_id", table["text"])
    table.refuse(table["criterion_id"].is_null(), "has no criterion_id")
    table.refuse_repeats("criterion_id")
    ids = table["criterion_id"]
    examples = {name: cell for name, cell in zip(ids, table["examples"].to_list(), strict=True) if cell}
    return Checklist(dict(zip(ids, table["text"], strict=True)), examples)


def criteria_table(checklist: Checklist) -> pl.DataFrame:
    table = pl.DataFrame({"criterion_id": list(checklist), "text": list(checklist.values())})
    if not checklist.examples:
        return table
    examples = [checklist.examples.get(name) for name in checklist]
    return table.with_columns(pl.Series("examples", examples, pl.List(pl.String)))
