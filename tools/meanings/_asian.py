"""When two readings in Chinese, Japanese or Korean say the same. docs/normalizer.md lists it."""

import re
import unicodedata
from collections.abc import Sequence


def rewritten(text: str, rewrites: Sequence[tuple[str, str]]) -> str:
    text = re.sub(r"[\s,.、。!?:;()]", "", unicodedata.normalize("NFKC", text).lower())
    for pattern, replacement in rewrites:
        text = re.sub(pattern, replacement, text)
    return text
