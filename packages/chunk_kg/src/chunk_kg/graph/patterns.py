"""Users' regular expressions, held to a size and a time."""

import math
import re
import time
from collections.abc import Mapping

from evigraph_common.errors import InputError
from evigraph_common.limits import PATTERN_CHARACTERS, PATTERN_REPEATS, PATTERN_SECONDS

_SECONDS_PER_TEXT = 0.0005


def keys_matching(pattern: str, texts: Mapping[str, str]) -> set[str]:
    """The keys of the texts in which `pattern` is found."""
    import regex

    if len(pattern) > PATTERN_CHARACTERS:
        raise InputError(f"the regular expression is longer than {PATTERN_CHARACTERS:,} characters")
    # Counted repeats are unrolled before any time-out applies, and nested ones multiply.
    counts = (re.sub(r"\D", "", count) for count in re.findall(r"\{([^{},]*)", pattern))
    if math.prod(max(int(count or 1), 1) for count in counts) > PATTERN_REPEATS:
        raise InputError(f"the regular expression's {{counts}} multiply to more than {PATTERN_REPEATS:,}")
    try:
        # A search needs no leading .*, which would make it quadratic.
        compiled = regex.compile(re.sub(r"\A(\(\?[a-z]+\))?\.\*(?![?+*{])", r"\1", pattern))
    except (regex.error, RecursionError, ValueError) as error:
        raise InputError(f"{pattern[:80]!r} is not a valid regular expression ({error})") from error
    deadline = time.monotonic() + PATTERN_SECONDS + _SECONDS_PER_TEXT * len(texts)
    try:
        return {
            key
            for key, text in texts.items()
            if compiled.search(text, timeout=min(max(deadline - time.monotonic(), 1e-6), PATTERN_SECONDS))
        }
    except (TimeoutError, MemoryError) as error:
        raise InputError(f"the regular expression {pattern[:80]!r} is too slow; simplify it") from error
