"""Searches a text for many words at once."""

import re
from collections.abc import Iterable
from itertools import groupby


def any_of(texts: Iterable[str]) -> re.Pattern[str]:
    """Grouped by their first letter, which spares the engine a try of each text at each place. The longest wins."""
    groups = groupby(sorted(texts, key=lambda text: (text[0], -len(text))), key=lambda text: text[0])
    return re.compile("|".join(f"{first}(?:{'|'.join(text[1:] for text in own)})" for first, own in groups))
