from ._classes import OUTSIDE
from ._european import numerals, reader

LEFT_OUT = OUTSIDE | {"lone ordinal": "with no word near it, it may be a number that ends a sentence"}
WRITTEN_CLASSES = {"lone ordinal": r"\d+\."}
UNITS = "ein|zwei|drei|vier|funf|sechs|sieben|acht|neun"
TENS = "zwanzig dreißig vierzig funfzig sechzig siebzig achtzig neunzig"

meaning = reader(
    numerals(
        "null ein|eins zwei drei vier funf sechs sieben acht neun zehn elf zwolf dreizehn vierzehn funfzehn sechzehn "
        "siebzehn achtzehn neunzehn",
        TENS,
        "hundert",
        "tausend million|millionen milliarde|milliarden billion|billionen billiarde|billiarden",
    ),
    [("eine[mnrs]?|eins", "ein"), (r"(\w+te)[mnrs]", r"\1"), ("komma", ","), ("cent|penny|pence", "¢")],
    [(f"({UNITS})und({TENS.replace(' ', '|')})", r"\2\1"), ("(?<!h)und", "")],
)
