from ._classes import OUTSIDE
from ._european import numerals, reader

LEFT_OUT = OUTSIDE
MONTHS = "enero|febrero|marzo|abril|mayo|junio|julio|agosto|septiembre|octubre|noviembre|diciembre"

meaning = reader(
    numerals(
        "cero un|uno|una dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciseis "
        "diecisiete dieciocho diecinueve",
        "veinte|veinti treinta cuarenta cincuenta sesenta setenta ochenta noventa",
        "cien|ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos novecientos",
        "mil millon|millones millardo|millardos billon|billones",
    ),
    [
        (rf"(\w+(?: y \w+)?) de ({MONTHS})", r"\2 \1"),
        ("y|con|de|del", ""),
        (r"(\w+ient)as", r"\1os"),
        ("coma|punto", ","),
        ("centavos?|centimos?|peniques?", "¢"),
        (r"(\w*(?:primer|tercer))o", r"\1"),
        ("undecim([oa])", r"decim\1 primer\1"),
        ("duodecim([oa])", r"decim\1 segund\1"),
        (r"(\w+)avos?", r"sobre \1"),
    ],
    [
        ("primero", "primer"),
        ("(?<=nta)i", ""),
        ("(?<=sim|cim)[oa]", ""),
        ("imctav", "imoctav"),
        (r"(sobre\w*nt)$", r"\1a"),
    ],
)
