from ._asian import rewritten
from ._classes import OUTSIDE

LEFT_OUT = OUTSIDE
SAME = [("공", "영"), ("부터", "에서"), ("국가번호", "플러스"), ("유월", "육월"), ("시월", "십월")]


def meaning(text: str) -> str:
    return rewritten(text, SAME)
