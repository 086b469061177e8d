import re

from ._asian import rewritten
from ._classes import OUTSIDE

LEFT_OUT = OUTSIDE
READINGS = (
    "一:いち 二:に 三:さん 四:よん:よ:し 五:ご 六:ろく:ろっ 七:なな:しち 八:はち:はっ 九:きゅう:く 十:じゅう "
    "百:ひゃく:びゃく:ぴゃく 千:せん:ぜん 万:まん 月:がつ 円:えん"
)
KANA = {kana: row[0] for row in READINGS.split() for kana in row.split(":")[1:]}
NUMERAL = "|".join(sorted(KANA, key=len, reverse=True))
DAYS = "ついたち ふつか みっか よっか いつか むいか なのか ようか ここのか とおか"
SAME = [
    ("にじゅうよっか", "二十四日"),
    ("じゅうよっか", "十四日"),
    ("はつか", "二十日"),
    *((day, f"{number}日") for day, number in zip(DAYS.split(), "一二三四五六七八九十", strict=True)),
    ("ひとり", "一人"),
    ("ふたり", "二人"),
    ("〇|ゼロ", "零"),
    ("一千", "千"),
    ("([月日])から([一二三四五六七八九十]+)\\1", r"から\2\1"),
]
DIGIT = "(?:に|さん|よん|ご|ろく|ろっ|なな|はち|はっ|きゅう)"
GROUP = f"(?:{DIGIT}?[せぜ]ん)?(?:{DIGIT}?[ひびぴ]ゃく)?(?:{DIGIT}?じゅう)?(?:{DIGIT}|いち|よ)?"
COUNTED = f"(?:{GROUP}まん)?{GROUP}えん|(?:じゅう)?(?:{DIGIT}|いち|しち|し|く)?がつ"


def meaning(text: str) -> str:
    text = re.sub(COUNTED, lambda counted: "".join(KANA[part] for part in re.findall(NUMERAL, counted[0])), text)
    return rewritten(text, SAME)
