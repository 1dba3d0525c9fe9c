"""The offices that a role's title names, in one spelling each."""

import re

FORMER = "former "
"""What a role begins with if its sentence puts it in the past."""

OFFICE = re.compile(
    r"""(?:co-|vice-)?(?:c[efotim]o|[es]?vp|president|chair(?:man|woman|person)?|directors?|officer|executive|chief
    |manager|partner|secretary|treasurer|counsel|comptroller|controller|head|boss|trustee|governor|member|analyst
    |economist|strategist|spokes(?:man|woman|person)|engineer|scientist|professor|editor(?:-in-chief)?|advis[eo]r
    |consultant)""",
    re.VERBOSE,
)
"""The last word of a title, folded."""

_SPELLINGS = {
    "ceo": "chief executive",
    "cfo": "chief financial",
    "coo": "chief operating",
    "cto": "chief technology",
    "cio": "chief information",
    "finance chief": "chief financial",
    "member": "director",
    **dict.fromkeys(
        ["chairman", "chairwoman", "chairperson", "executive chairman", "executive chair"], "chair"
    ),
}
_BETWEEN = re.compile(r"\s*([,&/]|\band\b)\s*")
_PADDING = re.compile(r"^(?:(?:former|new|interim|acting|group|the|an?) )+| officer$")
_SOLE = re.compile(
    r"chief \w+(?: \w+)?|president|chair|general counsel|treasurer|governor|head|editor-in-chief"
)


def offices_in(role: str | None) -> set[str]:
    """ "Chairman of the Board and CEO" names `chair` and `chief executive`."""
    text = re.sub(r" of the board(?: of directors)?", "", " ".join((role or "").casefold().split()))
    offices: list[str] = []
    first_of_run = 0
    pieces = [",", *_BETWEEN.split(text)]
    for joint, part in zip(pieces[::2], pieces[1::2], strict=True):
        if not part:
            continue
        is_title = part.endswith("founder") or any(map(OFFICE.fullmatch, part.split()))
        if offices and not is_title:
            # "President and CEO, Europe" is neither the president nor the chief executive.
            offices[first_of_run:] = [f"{office} of {part}" for office in offices[first_of_run:]]
        else:
            first_of_run = len(offices) if joint == "," else first_of_run
            plain = _PADDING.sub("", part)
            offices.append(_SPELLINGS.get(plain, plain))
    return set(offices)


def sole_offices_in(role: str | None) -> set[str]:
    """Those that have one holder at a time, unlike a seat on the board. A former role holds none."""
    if (role or "").casefold().startswith(FORMER):
        return set()
    return {office for office in offices_in(role) if _SOLE.fullmatch(office) and " of " not in office}
