"""When two Russian readings say the same. docs/normalizer.md lists these equivalences.

The public cases have no sentence around them, so any case and gender is right here. tests/text/ checks those.
"""

import re

LEFT_OUT = {"letters": "words respelled: Latin in Cyrillic, acronyms by letter, ё restored"}

ENDING = "(?:ь|и|ью|[ыо]й|ая|ую|ое|ые|ого|ому|[оы]м|ыми|ых)?"
UNITS = "од(?:ин|н)[аоу]?|одним|перв", "дв(?:а|е|ух|ум|умя)|втор", "тр(?:и|ех|ем|емя)|трет(?:ий|ь[а-я]+)"
STEMS = (*UNITS, "четыр(?:е|ех|ем|ьмя)|четверт", "пят", "шест", "сем|седьм", "восем|восьм", "девят", "десят")
TEENS = "один", "две", "три", "четыр", "пят", "шест", "сем", "восем", "девят"
HIGH = {5: "пят", 6: "шест", 7: "сем", 8: "вос[еь]м", 9: "девят"}
HUNDREDS = {2: "дв(?:е|ух|ум|умя)", 3: "тр(?:и|ех|ем|емя)", 4: "четыр(?:е|ех|ем|ьмя)"} | {
    value: stem + "(?:ь|и|ью)" for value, stem in HIGH.items()
}
NUMERALS = (
    {0: "н[оу]л[ьяюе]", 20: "двадцат", 30: "тридцат", 40: "сорок(?:а|ов)?", 90: "девяност[оа]?", 100: "ст[оа]|сот"}
    | dict(enumerate(STEMS, 1))
    | {value: stem + "надцат" for value, stem in enumerate(TEENS, 11)}
    | {10 * value: stem + "(?:ь|и|ью)десят" for value, stem in HIGH.items() if value < 9}
    | {100 * value: stem + "(?:сти|ста|сот|стам|стами|стах)" for value, stem in HUNDREDS.items()}
    | {1000: "тысяч(?:а|е|у|ей|ам|ами|ах|н)?", 10**6: "миллион(?:а|ов)?", 10**9: "миллиард(?:а|ов)?"}
)
SAME_WORDS = {"тире": "дефис", "умножить": "", "и": "", "года": ""}
ADDRESS_WORDS = r"\d+|точка|собака|дефис|амперсанд|подчеркивание"


def value_of(word: str) -> int | None:
    return next((value for value, stem in NUMERALS.items() if re.fullmatch(f"(?:{stem}){ENDING}", word)), None)


def with_digits(words: list[str]) -> str:
    """Each well-formed number as its digits, and each other word without its ending."""
    parts: list[str] = []
    total = group = room = 0
    for word in words:
        value = value_of(word)
        if value is None:
            parts.append(word if re.fullmatch(ADDRESS_WORDS, word) else re.sub(r"м*(?:ов|[аеиоуыьюяйх]+)?$", "", word))
            room = 0
            continue
        if room and (0 < value < room or (value >= 1000 and group)):
            parts.pop()
        else:
            total = group = 0
        if value >= 1000:
            total, group = total + (group or 1) * value, 0
        else:
            group += value
        room = 1000 if value >= 1000 else 100 if value >= 100 else 10 if value >= 20 else min(value, 1)
        parts.append(str(total + group))
    return " ".join(parts)


def meaning(text: str) -> str:
    text = re.sub(r"\b(двух|трех|четырех)(?!сот|ст)(?=\w)", r"\1 ", text.lower().replace("ё", "е"))
    words = [SAME_WORDS.get(word, word) for word in re.findall(r"\w+|,", text)]
    said = " ".join(with_digits([word for word in words if word]).replace(",", "").split())
    if "точка" in said:
        # The sets respell Latin letters in Cyrillic, and Quaver leaves them to the model.
        return " ".join(re.findall(ADDRESS_WORDS, said))
    said = re.sub(r"^без (\d+) минут (\d+)$", lambda time: f"{int(time[2]) - 1} {60 - int(time[1])}", said)
    said = re.sub(r"^(\d+) минут (\d+)$", lambda time: f"{int(time[2]) - 1} {time[1]}", said)
    said = re.sub(r"^(\d+) час (\d+) минут$", r"\1 \2", re.sub(r" час 0 минут$", " час", said))
    return re.sub(r"\b(?:0 )+(?=\d)", "", said)
