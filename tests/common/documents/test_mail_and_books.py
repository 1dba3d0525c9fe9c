import datetime as dt
import zipfile
from email.message import EmailMessage

import pytest

from evigraph_common import InputError, read_document
from support.read_blocks import kinds


def read_mail(tmp_path, content):
    (tmp_path / "a.eml").write_bytes(content)
    return read_document(tmp_path / "a.eml")


def test_a_message_is_read_once_and_its_attachment_is_named(tmp_path, caplog):
    message = EmailMessage()
    message["Subject"], message["From"] = "Café dues", "ada@example.com"
    message["Date"] = "Tue, 05 Mar 2024 09:00:00 +0100"
    message.set_content("Plain copy")
    message.add_alternative("<table><tr><td>Løvik<td><td>55</table>", subtype="html", charset="iso-8859-1")
    message.add_attachment(b"%PDF", "application", "pdf", filename="bill.pdf")
    document = read_mail(tmp_path, message.as_bytes())
    assert kinds(document) == [
        ("heading", "Café dues"),
        ("paragraph", "From: ada@example.com\nDate: Tue, 05 Mar 2024 09:00:00 +0100"),
        ("table", "Løvik |  | 55"),
    ]
    assert document.created == dt.date(2024, 3, 5)
    assert "'bill.pdf' is not read" in caplog.text


def test_flowed_and_quoted_lines_are_joined(tmp_path):
    content = b"Subject: Re\r\nContent-Type: text/plain; format=flowed\r\n\r\nYes.\r\n\r\n> Is it \r\n> sold?"
    assert read_mail(tmp_path, content).text == "Re\n\nYes.\n\nIs it sold?"


def test_a_message_whose_parts_are_not_marked_is_not_emptied(tmp_path):
    with pytest.raises(InputError, match="is damaged"):
        read_mail(tmp_path, b"Subject: a\nContent-Type: multipart/mixed; boundary=x\n\nIt is sold.")


def test_a_body_in_another_encoding_is_refused(tmp_path):
    with pytest.raises(InputError, match="declares the encoding UTF-8 and is saved in another"):
        read_mail(tmp_path, b"Subject: a\nContent-Type: text/plain; charset=utf-8\n\nCaf\xe9")


def write_book(path, extra=()):
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{}</body></html>'
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
        "b/book.opf": '<package><title>Ships</title><item id="2" href="a.xhtml" media-type="text/html"/>'
        '<item id="1" href="z%201.xhtml" media-type="application/xhtml+xml"/>'
        '<itemref idref="1"/><itemref idref="2"/></package>',
        "b/a.xhtml": page.format('<aside epub:type="footnote">A note.</aside>'),
        "b/z 1.xhtml": page.format(
            '<h1>One</h1><p>In 1850<a epub:type="noteref" href="a.xhtml#n">1</a>.</p>'
        ),
    }
    with zipfile.ZipFile(path, "w") as book:
        for name, content in (parts | dict(extra)).items():
            book.writestr(name, content)
    return path


def test_a_book_is_read_in_the_order_of_its_spine(tmp_path):
    document = read_document(write_book(tmp_path / "a.epub"))
    assert kinds(document) == [("heading", "One"), ("paragraph", "In 1850."), ("footnote", "A note.")]
    assert document.title == "Ships"


def test_a_locked_book_is_refused(tmp_path):
    lock = {"META-INF/encryption.xml": '<encryption><CipherReference URI="b/a.xhtml"/></encryption>'}
    with pytest.raises(InputError, match="DRM"):
        read_document(write_book(tmp_path / "a.epub", lock))


@pytest.mark.parametrize("subtype", ["plain", "html"])
@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("latin1", "cp1252", "It’s €40"),
        ("windows-874", "cp874", "ไทย"),
        ("ks_c_5601-1987", "cp949", "한국"),
        ("us-ascii", "utf-8", "Café"),
    ],
)
def test_a_label_means_what_it_does_to_a_mail_program(tmp_path, subtype, label, codec, text):
    head = f"Subject: a\nContent-Type: text/{subtype}; charset={label}\n\n"
    assert read_mail(tmp_path, (head + text).encode(codec)).text == f"a\n\n{text}"


def test_an_unknown_label_is_named(tmp_path):
    with pytest.raises(InputError, match="unknown encoding 'klingon'"):
        read_mail(tmp_path, b"Subject: a\nContent-Type: text/plain; charset=klingon\n\nYes")
