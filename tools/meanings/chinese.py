from ._asian import rewritten
from ._classes import OUTSIDE

LEFT_OUT = OUTSIDE
SAME = [
    ("两", "二"),
    ("幺", "一"),
    ("〇", "零"),
    ("一十", "十"),
    ("号", "日"),
    ("元?人民币", "元"),
    ("千米", "公里"),
    ("点零(?=.分)", "点"),
]


def meaning(text: str) -> str:
    return rewritten(text, SAME)
