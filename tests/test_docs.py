"""A page's `python` and `sh` blocks run in order, in a folder that holds a copy of examples/."""

import re
import shlex
import shutil
from importlib import import_module
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "examples" / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def examples_of(page):
    return [token for token in tokens(page) if token.type == "fence" and token.info in ("python", "sh")]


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
    for block in examples_of(page):
        if block.info == "python":
            exec(compile("\n" * (block.map[0] + 1) + block.content, page, "exec"), names)
            continue
        for line in block.content.replace("\\\n", " ").splitlines():
            if words := shlex.split(line.removeprefix("uv run "), comments=True):
                run_cli(import_module(f"{words[0].replace('-', '_')}.cli").main, *words[1:], status=0)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    children = [child for token in tokens(page) for child in token.children or []]
    for link in filter(None, (child.attrs.get("href") or child.attrs.get("src") for child in children)):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link
