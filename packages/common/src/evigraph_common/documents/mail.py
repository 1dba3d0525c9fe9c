"""E-mail messages: the subject as a heading, who wrote to whom and when, and the body."""

import email.policy
import logging
import re
from collections.abc import Iterator
from email.message import EmailMessage
from typing import cast

from evigraph_common import limits
from evigraph_common.documents.document import AnyPiece, Document, Piece, lay_out
from evigraph_common.documents.html import decode_text, page_pieces, parse_page
from evigraph_common.documents.plain import normalise, parse_text
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath, read_bytes

logger = logging.getLogger(__name__)

_FIELDS = ("From", "To", "Cc", "Date")
_QUOTE_MARKS = re.compile(r"(?m)^(?:> ?)+")
_FLOWED_LINE_END = re.compile(r"(?m)(?<!^--) \n(?=.)")


def read_mail(path: StrPath) -> Document:
    """Read one message, and any that it forwards. Its other attachments are named in a warning."""
    content = read_bytes(path, limits.MARKUP_BYTES).removeprefix(b"\xef\xbb\xbf")
    message = email.message_from_bytes(content, policy=email.policy.default)
    if not any(field in message for field in (*_FIELDS, "Subject")):
        raise InputError("is not an e-mail message, for it has no sender, date or subject")
    attachments: list[str] = []
    text, blocks = lay_out(_message_pieces(message, attachments))
    if attachments:
        logger.warning("%s: the attachment %s is not read; save it to include it", path, preview(attachments))
    sent = getattr(message["Date"], "datetime", None)
    title = _field(message, "Subject") or None
    return Document(text, blocks, "eml", title=title, created=sent.date() if sent else None)


def _field(message: EmailMessage, name: str) -> str:
    try:
        text = str(message.get(name, ""))
    except (ValueError, IndexError, AttributeError) as error:  # The parser's ways to fail on a bad address.
        raise InputError(f"has a {name} line that cannot be read") from error
    if "\ufffd" in text:
        raise InputError(f"has a {name} line that is not in the encoding it declares")
    return text


def _message_pieces(message: EmailMessage, attachments: list[str]) -> Iterator[AnyPiece]:
    yield Piece(_field(message, "Subject"), "heading", 1)
    yield Piece("\n".join(f"{name}: {_field(message, name)}" for name in _FIELDS if name in message))
    yield from _body_pieces(message, attachments)


def _body_pieces(part: EmailMessage, attachments: list[str]) -> Iterator[AnyPiece]:
    kind = part.get_content_type()
    if kind in ("multipart/encrypted", "application/pkcs7-mime"):
        raise InputError("is encrypted or sealed; save it from a mail program that can open it")
    payload = part.get_payload() if part.is_multipart() else []
    inner = [child for child in payload if isinstance(child, EmailMessage)]
    if kind == "message/rfc822":
        for forwarded in inner:
            yield from _message_pieces(forwarded, attachments)
    elif kind == "multipart/alternative":
        yield from _richest_form(inner, attachments)
    elif inner:
        for child in inner:
            yield from _body_pieces(child, attachments)
    elif part.get_content_maintype() == "multipart":
        raise InputError("is damaged: the parts that it announces are not there")
    elif _is_text(part) and not part.is_attachment():
        yield from _text_pieces(part)
    elif part.is_attachment() or part.get_content_maintype() != "image":
        attachments.append(part.get_filename() or kind)


def _richest_form(forms: list[EmailMessage], attachments: list[str]) -> list[AnyPiece]:
    """That is the last one with any text: only HTML shows a table's cells."""
    for form in reversed(forms):
        if (form.is_multipart() or _is_text(form)) and (pieces := list(_body_pieces(form, attachments))):
            return pieces
    return []


def _is_text(part: EmailMessage) -> bool:
    return part.get_content_type() in ("text/plain", "text/html")


def _text_pieces(part: EmailMessage) -> list[AnyPiece]:
    content = cast(bytes, part.get_payload(decode=True))
    label = part.get_content_charset()
    if label == "us-ascii":  # The default of mail, which says no more than no label does.
        label = None
    if part.get_content_subtype() == "html":
        return page_pieces(parse_page(content, label), on_site=False)
    text = _QUOTE_MARKS.sub("", normalise(decode_text(content, label or "utf-8")))
    if str(part.get_param("format")).lower() == "flowed":
        text = _FLOWED_LINE_END.sub("" if part.get_param("delsp") == "yes" else " ", text)
    body = parse_text(text)
    pieces: list[AnyPiece] = []
    for block in body.blocks:
        words = body.text[block.start : block.end]
        pieces.append(Piece(words, "list_item" if block.kind == "list_item" else "paragraph"))
    return pieces
