"""Words and names reduced so that their spellings agree."""

import re
import unicodedata

ACCENTS = r"[\u0300-\u036f]"
"""The combining marks that decomposition splits off a letter, as a pattern for `re` or polars."""

_ACCENTS = re.compile(ACCENTS)
_SPACING = re.compile(r"[\s_-]+")


def fold(text: str) -> str:
    """Without case, and with a typographic apostrophe made plain."""
    return text.casefold().replace("’", "'")


def strip_accents(text: str) -> str:
    """`Nestlé` as `Nestle`. Ligatures and other compatibility forms become their plain letters."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


def column_key(name: str) -> str:
    """The name of a column or a sheet without case or spacing: `Post ID` and `post_id` agree."""
    return _SPACING.sub("", name.casefold())
