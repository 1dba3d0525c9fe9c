import gzip
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from evigraph_common import limits
from evigraph_common.documents import find_files, parse_markdown, read_document
from evigraph_common.errors import InputError
from evigraph_common.text.sentences import split_sentences
from support.office_files import write_docx, write_pdf

LONG = "Norvik Shipping bought a steel mill on the northern coast, and its part-time staff stayed on. " * 4
LINES = [
    "# Report",
    "## Deals",
    LONG.strip(),
    "Société Générale lent €40 million.",
    "## Courts",
    "Nobody sued.",
]
EXPECTED = [(len(line) - len(line.lstrip("#")), line.lstrip("# ")) for line in LINES]


def outline(document):
    return [(b.heading_level, b.heading or document.text[b.start : b.end]) for b in document.blocks]


def write_html(path, lines):
    tags = [(f"h{level}" if level else "p", text) for level, text in EXPECTED]
    body = "".join(f"<{tag}>{text}</{tag}>" for tag, text in tags)
    site = '<nav>Home</nav><ul><li><a href="/a">About us</a></ul><script>var x</script><footer>© Us</footer>'
    path.write_text(f'<meta charset="utf-8"><body>{site}{body}</body>')


def write_markdown(path, lines):
    path.write_bytes(("\ufeff" + "\r\n\r\n".join(lines)).encode())


@pytest.mark.parametrize(
    ("name", "write"),
    [("a.pdf", write_pdf), ("a.DOCX", write_docx), ("a.html", write_html), ("a.md", write_markdown)],
)
def test_every_format_gives_the_same_blocks_plain_or_gzipped(tmp_path, name, write):
    write(tmp_path / name, LINES)
    packed = tmp_path / f"{name}.gz"
    packed.write_bytes(gzip.compress((tmp_path / name).read_bytes()))
    assert outline(read_document(tmp_path / name)) == outline(read_document(packed)) == EXPECTED


def test_pdf_sentences_run_over_page_ends_and_know_their_page(tmp_path):
    sentences = [
        f"Clause number {n} binds both of the parties for as long as they trade." for n in range(220)
    ]
    document = read_document(write_pdf(tmp_path / "a.pdf", [" ".join(sentences)], footer="Master agreement"))
    spans = split_sentences(document.text)
    assert [document.text[start:end] for start, end in spans] == sentences
    assert [document.page_at(spans[0][0]), document.page_at(spans[-1][0])] == [1, 3]


def test_pdf_without_text_is_named(tmp_path):
    canvas = Canvas(str(tmp_path / "scan.pdf"))
    canvas.rect(10, 10, 100, 100)
    canvas.save()
    with pytest.raises(InputError, match=r"scan\.pdf: has no text layer"):
        read_document(tmp_path / "scan.pdf")


def test_word_accepts_tracked_changes_and_reads_tables(tmp_path):
    word = docx.Document()
    paragraph = word.add_paragraph("The term is ")
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>two</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>five years.</w:t></w:r></w:ins>"))
    cells = word.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Fee", "$5"
    word.save(tmp_path / "a.docx")
    assert read_document(tmp_path / "a.docx").text == "The term is five years.\n\nFee | $5"


def test_html_bold_lead_lines_are_headings_and_links_in_prose_stay(tmp_path):
    (tmp_path / "a.htm").write_text('<p><b>Prices</b><br>Prices <a href="x">rose</a> &lt;b&gt;.</p>')
    assert outline(read_document(tmp_path / "a.htm")) == [(8, "Prices"), (0, "Prices rose <b>.")]


def test_markdown_headings_lose_markup_and_code_holds_none():
    document = parse_markdown("---\ntitle: x\n---\nThe *Title*\n===\n\n```\n# not a heading\n```\n")
    assert [block.heading for block in document.blocks if block.heading_level] == ["The Title"]


@given(st.text("ab #=-\n\t`>é\x0c\u2028"))
def test_markdown_blocks_cover_all_text_in_order(text):
    document = parse_markdown(text)
    assert "".join("".join(document.text[b.start : b.end] for b in document.blocks).split()) == "".join(
        text.split()
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"not a pdf", "not a readable PDF"),
        ("a.docx", b"not a zip", "is damaged"),
        ("a.txt", "ok\ncafé".encode("cp1252"), "line 2: is not UTF-8"),
        ("a.txt", "ok".encode("utf-16"), "is not UTF-8"),
        ("a.md.gz", gzip.compress(b"x" * 999)[:-12], "not a whole gzip file"),
        ("a.html", b"<div><span>" * 300 + b"deep", "nested deeper"),
        ("a.rtf", b"text", "is not a document"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_name_their_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_document(tmp_path / name)


def test_word_file_that_expands_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(limits.MARKUP_BYTES + 1))
    with pytest.raises(InputError, match="expands past the limit"):
        read_document(tmp_path / "a.docx")


def test_folders_are_walked_and_other_files_are_named(tmp_path, caplog):
    for name in ("in/a.md", "in/sub/b.PDF", "in/~$lock.docx", "in/.git/c.md", "in/old.doc"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = find_files([tmp_path / "in", tmp_path / "in/a.md"])
    assert [file.name for file in found] == ["in/a.md", "in/sub/b.PDF"]
    assert "in/old.doc" in caplog.text


@pytest.mark.realdata
def test_beige_book_pdf_has_the_sentences_of_its_markdown(data_dir):
    def sentences(name):
        document = read_document(data_dir / "chunk_kg/beige_book" / name)
        text = document.text.translate(str.maketrans("’“”", '\'""'))
        return {text[start:end] for start, end in split_sentences(text) if text[start] != "#"}

    markdown = sentences("beigebook_20251015.md")
    assert len(markdown & sentences("BeigeBook_20251015.pdf")) >= 0.98 * len(markdown)


def test_a_heading_pasted_with_no_break_spaces_is_a_heading():
    document = parse_markdown("#\xa0Court\xa0Digest\n\nA\xa0b.")
    assert document.title == "Court Digest"
    assert document.text.endswith("A\xa0b.")
