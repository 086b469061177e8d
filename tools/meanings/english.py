"""When two English readings say the same. docs/normalizer.md lists these equivalences."""

import re

LEFT_OUT = {
    "misspelt ordinal": "the reference spells out the wrong ending",
    "address": "postal addresses",
    "serial": "serial numbers",
    "punctuation": "spacing of punctuation",
    "punctuation_match_input": "spacing of punctuation",
    "special_text": "not a class",
    "word": "not a class",
}

SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
POWERS = "thousand million billion trillion quadrillion quintillion sextillion"
VALUES = (
    {word: value for value, word in enumerate(SMALL.split())}
    | {word: 10 * value for value, word in enumerate(TENS.split(), 2)}
    | {"hundred": 100}
    | {word: 1000**power for power, word in enumerate(POWERS.split(), 1)}
)
MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
ORDINAL = r"(?:(?:twenty|thirty) )?(?:first|second|third|\w+th)"
SAME_WORDS = {
    "oh": "zero",
    "negative": "minus",
    "misses": "missus",
    "quarter": "fourth",
    "quarters": "fourths",
    "by": "x",
    "times": "x",
}
PARTS = {"2": "halves", "3": "thirds", "4": "fourths", "5": "fifths", "8": "eighths"}
SILENT_WORDS = {"and", "the", "of", "oclock"}


def reclassify(kind: str, reading: str) -> str:
    return "misspelt ordinal" if kind == "ordinal" and re.search(r" (st|nd|rd|th)$", reading) else kind


def number_words(words: list[str], at: int) -> tuple[int, int]:
    """The value of the longest well-formed number that starts at `at`, and its end."""
    total = group = 0
    last = power = 10**30
    while at < len(words) and (value := VALUES.get(words[at])) is not None:
        started = last < 10**30
        if value >= 1000 and value < power and (group or not started):
            total, group, power = total + (group or 1) * value, 0, value
        elif value == 100 and group < 100 and (group or not started):
            group = (group or 1) * 100
        elif not started or (value > 0 and (value < 100 <= last or value < 10 < 20 <= last)):
            group += value
        else:
            break
        last = value
        at += 1
    return total + group, at


def with_digits(words: list[str]) -> str:
    """Numbers as their digits, so that 1984 is the same in pairs, in full and digit by digit."""
    parts = []
    at = 0
    while at < len(words):
        if words[at] in VALUES:
            value, at = number_words(words, at)
            parts.append(str(value))
        else:
            parts.append(words[at])
            at += 1
    return "".join(part for part in parts if part != ",")


def clock(match: re.Match[str]) -> str:
    hours, minutes, seconds = map(int, match.groups())
    return f"{hours}{f'{minutes:02}' if minutes else ''}{f'{seconds}seconds' if seconds else ''}"


def amount(match: re.Match[str]) -> str:
    return f"{match[1] or 0}point{int(match[3]):02}{match[2] or 'dollar'}"


def meaning(text: str) -> str:
    # Digits that were left unread must never equal the words for them.
    text = re.sub(r"\d", "#", text.lower())
    text = re.sub(r"(?<=[a-z]) - (?=[a-z])", " to ", text)
    text = re.sub(r"[-‐–—\"“”()!?:;]", " ", re.sub(r"[.'’]", "", text)).replace(",", " , ")
    text = " ".join(text.split())
    text = re.sub(r"\ba (half|third|quarter)\b", r"one \1", text)
    text = re.sub(rf"\b({ORDINAL}) of ({MONTHS})\b", r"\2 \1", text)
    text = with_digits([SAME_WORDS.get(word, word) for word in text.split() if word not in SILENT_WORDS])
    text = re.sub(r"(?<=\d)over([23458])(?!\d)", lambda match: PARTS[match[1]], text)
    text = re.sub(r"(\d+)hours?(\d+)minutes?(\d+)seconds?", clock, text)
    text = re.sub(r"(?:(\d+)(dollar|euro|pound)s?)?(?<!point)(?<!\d)(\d\d?)(?:cents?|penny|pence)", amount, text)
    text = re.sub(r"(point\d*?)0*(dollar|euro|pound)s?", r"\1\2", text)
    return re.sub(r"(\d)point(dollar|euro|pound)", lambda match: match[1] + match[2] + "s" * (match[1] != "1"), text)
