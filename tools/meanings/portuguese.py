from ._classes import OUTSIDE
from ._european import numerals, reader

LEFT_OUT = OUTSIDE

meaning = reader(
    numerals(
        "zero um|uma dois|duas tres quatro cinco seis sete oito nove dez onze doze treze catorze|quatorze quinze "
        "dezesseis dezessete dezoito dezenove",
        "vinte trinta quarenta cinquenta sessenta setenta oitenta noventa",
        "cem|cento duzentos trezentos quatrocentos quinhentos seiscentos setecentos oitocentos novecentos",
        "mil milhao|milhoes bilhao|bilhoes trilhao|trilhoes",
    ),
    [("e|de", ""), ("virgula", ","), ("centavos?|centimos?", "¢"), (r"(\w+) avos", r"sobre \1")],
)
