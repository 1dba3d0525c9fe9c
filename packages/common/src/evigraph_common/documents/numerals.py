"""The numbers that a list shows, which its file does not hold as text."""

_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl"),
    (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
_LARGEST_SPELLED = 3999
_WORDS = {
    "cardinalText": (
        "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten", "Eleven", "Twelve",
        "Thirteen", "Fourteen", "Fifteen", "Sixteen", "Seventeen", "Eighteen", "Nineteen", "Twenty",
    ),
    "ordinalText": (
        "First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth", "Tenth",
        "Eleventh", "Twelfth", "Thirteenth", "Fourteenth", "Fifteenth", "Sixteenth", "Seventeenth",
        "Eighteenth", "Nineteenth", "Twentieth",
    ),
}  # fmt: skip
_ORDINAL_ENDINGS = {1: "st", 2: "nd", 3: "rd"}


def format_number(number: int, style: str) -> str:
    """`number` in one of Word's styles, such as `lowerRoman`. An unknown style gives digits."""
    if style == "decimalZero":
        return f"{number:02}"
    if style == "ordinal":
        is_teen = number % 100 // 10 == 1
        return f"{number}{'th' if is_teen else _ORDINAL_ENDINGS.get(number % 10, 'th')}"
    if 0 < number <= len(_WORDS.get(style, ())):
        return _WORDS[style][number - 1]
    if not style.endswith(("Letter", "Roman")) or not 0 < number <= _LARGEST_SPELLED:
        return str(number)
    if style.endswith("Letter"):
        rounds, letter = divmod(number - 1, 26)
        text = chr(ord("a") + letter) * (rounds + 1)
    else:
        text = ""
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            text += letters * count
    return text.upper() if style.startswith("upper") else text
