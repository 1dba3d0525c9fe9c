"""Grouping a section's blocks into runs, each of which gives chunks of one kind."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from chunk_kg.intake.chunking.cuts import ends_sentence, is_fragment
from chunk_kg.intake.chunking.lead_ins import LEAD_IN_CHARACTERS, ends_in_colon, last_sentence, leads_on
from chunk_kg.intake.chunking.tables import is_grid, stands_in_caption
from chunk_kg.records.documents import ChunkKind
from evigraph_common.documents import Block, BlockKind

_LONG_ITEM = 300
_CHUNK_KINDS: dict[BlockKind, ChunkKind] = {
    "list_item": "list",
    "code": "code",
    "footnote": "footnote",
    "reference": "reference",
    "contents": "contents",
}


class Run(NamedTuple):
    """Blocks with nothing between them. Those of a list, a table or code may open with their lead-in."""

    kind: ChunkKind
    blocks: list[Block]


def find_runs(text: str, blocks: Sequence[Block], most: int) -> Iterator[Run]:
    """The runs of a section, in order. A running line ends a run, and is in none."""
    for is_running, stretch in groupby(blocks, key=lambda block: block.kind == "running_line"):
        if is_running:
            continue
        runs: list[Run] = []
        for run in _runs_by_kind(text, list(stretch), most):
            if runs and runs[-1].kind == run.kind == "text":
                runs[-1].blocks.extend(run.blocks)
                continue
            lead_in = _take_lead_in(text, runs[-1], run, most) if runs else []
            runs.append(Run(run.kind, lead_in + run.blocks))
        yield from (run for run in runs if run.blocks)


def _runs_by_kind(text: str, blocks: list[Block], most: int) -> Iterator[Run]:
    for kind, alike in groupby(blocks, key=lambda block: block.kind):
        if kind == "table":
            yield from (Run("table" if is_grid(block) else "text", [block]) for block in alike)
        elif kind == "list_item":
            yield from _runs_of_items(text, list(alike), most)
        else:
            yield Run(_CHUNK_KINDS.get(kind, "text"), list(alike))


def _runs_of_items(text: str, items: list[Block], most: int) -> Iterator[Run]:
    """Short items make a list. Long ones, such as a contract's clauses, are paragraphs."""
    length = items[-1].end - items[0].start
    if len(items) > 1 and length <= min(most, _LONG_ITEM * len(items)):
        yield Run("list", items)
        return
    for is_long, group in groupby(items, key=lambda item: item.end - item.start > _LONG_ITEM):
        alike = list(group)
        # A clause's title belongs to the long text below it.
        is_followed = not is_long and alike[-1] is not items[-1]
        title = [alike.pop()] if is_followed and _is_title(text, alike[-1]) else []
        if alike:
            yield Run("text" if is_long or len(alike) == 1 else "list", alike)
        if title:
            yield Run("text", title)


def _is_title(text: str, item: Block) -> bool:
    return ends_in_colon(text, item) or text[item.start : item.end].isupper()


def _take_lead_in(text: str, before: Run, run: Run, most: int) -> list[Block]:
    """Remove from the end of `before`, and return, the blocks that belong at the start of `run`."""
    last = before.blocks[-1]
    if before.kind == "list" and run.kind == "code" and ends_in_colon(text, last):
        return [before.blocks.pop()]
    if before.kind != "text" or run.kind not in ("table", "list", "code"):
        return []
    if run.kind == "table":
        return _take_caption(text, before.blocks, run.blocks[0])

    is_short = last.end - last.start <= LEAD_IN_CHARACTERS
    if is_short and _may_open(text, last, run, most):
        taken = [before.blocks.pop()]
        while before.blocks and _may_stay_with(text, before.blocks[-1], run, most):
            taken.insert(0, before.blocks.pop())
        return taken
    if run.kind == "code" and not ends_sentence(text, last.start, last.end):
        start, _ = last_sentence(text, last)
        if start > last.start:
            before.blocks[-1] = last._replace(end=last.start + len(text[last.start : start].rstrip()))
            return [last._replace(start=start)]
    return []


def _may_open(text: str, block: Block, run: Run, most: int) -> bool:
    """A lead-in that does not point ahead is left out where it would cost the list its last items."""
    if block.kind == "list_item" and run.kind == "list":
        return ends_in_colon(text, block)
    return run.blocks[-1].end - block.start <= most or leads_on(text, block)


def _may_stay_with(text: str, block: Block, run: Run, most: int) -> bool:
    """A title above the lead-in, unless a whole form stands there."""
    is_near = run.blocks[0].start - block.start <= LEAD_IN_CHARACTERS
    return is_near and is_fragment(text, block.start, block.end) and run.blocks[-1].end - block.start <= most


def _take_caption(text: str, blocks: list[Block], table: Block) -> list[Block]:
    taken: list[Block] = []
    while blocks and stands_in_caption(text, blocks[-1], table):
        taken.insert(0, blocks.pop())
    return taken
