"""When two readings in German, French, Spanish, Italian or Portuguese say the same. docs/normalizer.md lists it."""

import re
import unicodedata
from collections.abc import Callable, Sequence

Rewrites = Sequence[tuple[str, str]]


def numerals(small: str, tens: str, hundreds: str, powers: str) -> dict[str, int]:
    """Each argument has its words in rising order, with a bar between the forms of one."""
    rows = [
        *enumerate(small.split()),
        *zip(range(20, 100, 10), tens.split(), strict=True),
        *zip(range(100, 1000, 100), hundreds.split(), strict=False),
        *((1000**power, forms) for power, forms in enumerate(powers.split(), 1)),
    ]
    return {form: value for value, forms in rows for form in forms.split("|")}


def numbers(values: Sequence[int]) -> list[int]:
    """Adds and multiplies for as long as the words make one well-formed number."""
    found: list[list[int]] = []
    for value in values:
        parts = found[-1] if found else [0]
        smaller = [part for part in parts if part < value]
        if (value == 100 and 0 < parts[-1] < 20) or (value >= 1000 and smaller and parts != [0]):
            parts[len(parts) - len(smaller) :] = [sum(smaller) * value]
        elif value and parts[-1] >= 20 and parts[-1] % 10 ** len(str(value)) == 0:
            parts.append(value)
        else:
            found.append([value])
    return [sum(parts) for parts in found]


def reader(values: dict[str, int], words: Rewrites, letters: Rewrites = ()) -> Callable[[str], str]:
    """`words` apply to the text without accents, and `letters` once its spaces are gone as well.

    They turn the decimal mark into ",", the hundredth of a currency into "¢" and the mark of an ordinal into "°".
    """
    numeral = "|".join(sorted(values, key=len, reverse=True))

    def in_digits(run: re.Match[str]) -> str:
        found = numbers([values[word] for word in re.findall(numeral, run[2])])
        return run[1] + ("" if run[1] else "_").join(map(str, found))

    def meaning(text: str) -> str:
        # Digits that were left unread must never equal the words for them.
        text = re.sub(r"\d", "#", unicodedata.normalize("NFD", text.lower()))
        text = re.sub(r"[-,.;:!?'’()]", " ", re.sub(r"[\u0300-\u036f]", "", text))
        for pattern, replacement in words:
            text = re.sub(rf"\b(?:{pattern})\b", replacement, text)
        text = "".join(text.split())
        for pattern, replacement in letters:
            text = re.sub(pattern, replacement, text)
        text = re.sub(rf"(,?)((?:{numeral})+)", in_digits, text)
        text = re.sub(r"(\d+)([^\d,¢]+)(\d\d?)¢", lambda amount: f"{amount[1]},{amount[3]:0>2}{amount[2]}", text)
        return re.sub(r",(\d*?)0*(?!\d)", lambda decimals: f",{decimals[1]}".rstrip(","), text)

    return meaning
