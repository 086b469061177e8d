from ._classes import OUTSIDE
from ._european import numerals, reader

LEFT_OUT = OUTSIDE

meaning = reader(
    numerals(
        "zero un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize dixsept dixhuit "
        "dixneuf",
        "vingt trente quarante cinquante soixante septante quatrevingt|quatrevingts nonante",
        "cent|cents",
        "mille million|millions milliard|milliards billion|billions",
    ),
    [("et|de|d", ""), ("une", "un"), ("virgule", ","), ("centimes?", "¢")],
)
