"""A page's `python` and `sh` blocks run in order, in a folder that holds a copy of examples/.

A `text` block right after an `sh` block is what it must print, with `...` for any part that is left out.
"""

import doctest
import re
import shlex
import shutil
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "examples" / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def examples_of(page):
    """Each block that runs, with the output that the page shows for it, or None."""
    return [
        (token, after.content if after and after.info == "text" else None)
        for token, after in pairwise([*tokens(page), None])
        if token.type == "fence" and token.info in ("python", "sh")
    ]


def is_shown_as(printed, shown):
    """Spacing is not compared. Nor are decimals, since a model's differ between processors."""
    shown, printed = (re.sub(r"\b[01]\.\d+", "0.0", text) for text in (shown, printed))
    return doctest.OutputChecker().check_output(
        shown, printed, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )


def anchors(page):
    parsed = tokens(page)
    titles = [parsed[at + 1].content for at, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in PAGES if examples_of(page)], ids=name_of)
def test_the_examples_run(page, examples, tmp_path, monkeypatch, run_cli):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CHUNK_KG_STORE", raising=False)
    names = {}
    for block, shown in examples_of(page):
        if block.info == "python":
            exec(compile("\n" * (block.map[0] + 1) + block.content, page, "exec"), names)
            continue
        printed = ""
        for line in block.content.replace("\\\n", " ").splitlines():
            if words := shlex.split(line.removeprefix("uv run "), comments=True):
                main = import_module(f"{words[0].replace('-', '_')}.cli").main
                printed += run_cli(main, *words[1:], status=0).stdout
        assert shown is None or is_shown_as(printed, shown), f"line {block.map[0] + 1} prints:\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    children = [child for token in tokens(page) for child in token.children or []]
    for link in filter(None, (child.attrs.get("href") or child.attrs.get("src") for child in children)):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link
