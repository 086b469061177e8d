from ._classes import OUTSIDE
from ._european import numerals, reader

LEFT_OUT = OUTSIDE

meaning = reader(
    numerals(
        "zero un|uno|una due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici quindici "
        "sedici diciassette diciotto diciannove",
        "venti|vent trenta|trent quaranta|quarant cinquanta|cinquant sessanta|sessant settanta|settant "
        "ottanta|ottant novanta|novant",
        "cento|cent",
        "mille|mila milione|milioni miliardo|miliardi",
    ),
    [("e|di", ""), ("virgola", ","), ("centesim[oi]", "¢")],
)
