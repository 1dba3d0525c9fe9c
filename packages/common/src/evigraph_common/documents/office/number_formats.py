"""A spreadsheet's numbers as it shows them: 0.125 as `12.5%`, and 45356 as a date."""

import datetime as dt
import re
from decimal import ROUND_HALF_UP, Decimal, localcontext

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]'
    r"|\[[^\]]*\]|[_*]."  # Colours and padding.
    r"|(?P<digits>General|[#0?.,]*[#0?][#0?.,]*)|(?P<sign>.)"
)
_SECTION_BREAK = re.compile(r';(?=(?:[^"]*"[^"]*")*[^"]*$)')
_NOT_FOLLOWED = re.compile(r"(?i)@|[0#]e[+-]|\?/|\[[<>=]")
_LOSS_SIGN = re.compile(r"\D*[-−(]|.*-$")
_LONGEST_CODE = 255  # As in Excel.


def show_number(stored: str, code: str, *, from_1904: bool = False) -> str:
    """Show a stored number in its format.

    Args:
        stored: The number as the file holds it.
        code: Excel's format code, such as `#,##0.00`.
        from_1904: Whether the workbook counts days from 1904.

    Returns:
        The text. Dates are in ISO form, and a format that we do not follow gives the number in full.
    """
    try:
        value = float(stored)
        plain = f"{value:.15g}"
        if code == ";;;":  # The usual way to hide a cell.
            return ""
        if code == "General" or len(code) > _LONGEST_CODE or _NOT_FOLLOWED.search(code.partition(";")[0]):
            return plain
        if is_timedelta_format(code):
            minutes, seconds = divmod(round(value * 86_400), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        if is_date_format(code):
            return _show_date(from_excel(value, MAC_EPOCH if from_1904 else WINDOWS_EPOCH), code)
        return _show_amount(Decimal(plain), code) or plain
    except (ValueError, ArithmeticError):
        return stored


def _show_date(moment: dt.datetime | dt.time, code: str) -> str:
    letters = re.sub(r'"[^"]*"|\[[^\]]*\]', "", code).lower()
    precision = "seconds" if "s" in letters else "minutes"
    if isinstance(moment, dt.time):
        return moment.isoformat(precision)
    if "h" in letters:
        return moment.isoformat(" ", precision)
    return moment.date().isoformat()[: 10 if "d" in letters else 7 if "m" in letters else 4]


def _show_amount(value: Decimal, code: str) -> str:
    sections = _SECTION_BREAK.split(code)
    index = 1 if value < 0 else 2 if value == 0 else 0
    if index >= len(sections):
        index = 0
    tokens = list(_TOKEN.finditer(sections[index]))
    if sum(bool(token["digits"]) for token in tokens) > 1:  # Digits set in groups, as in a telephone number.
        return ""
    scaled = abs(value) * (100 if any(token["sign"] == "%" for token in tokens) else 1)
    parts = []
    for token in tokens:
        parts.append(_digits(scaled, token["digits"]) if token["digits"] else "".join(token.groups("")))
    shown = "".join(parts).strip()
    # The section for losses may mark them by colour alone.
    has_sign = index == 1 and _LOSS_SIGN.match(shown)
    return f"-{shown}" if value < 0 and shown and not has_sign else shown


def _digits(value: Decimal, pattern: str) -> str:
    if pattern == "General":
        return f"{float(value):.15g}"
    places = pattern.rstrip(",")
    value /= 1000 ** (len(pattern) - len(places))  # Each comma at the end drops three digits.
    whole, _, fraction = places.partition(".")
    if not value and "0" not in places:
        return ""
    with localcontext(rounding=ROUND_HALF_UP):
        text = format(value, f"{',' if ',' in whole else ''}.{len(fraction)}f")
    before, _, after = text.partition(".")
    after = after.rstrip("0").ljust(fraction.count("0"), "0")
    return before.zfill(whole.count("0")) + (f".{after}" if after else "")
