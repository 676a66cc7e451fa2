"""What is refused as a page. The limits are far above what real sites send."""

import re
from collections import Counter

import numpy as np

from sameshelf.errors import InputError
from sameshelf.files import MEGABYTE
from sameshelf.pages.document import MAX_PAGE_BYTES
from sameshelf.pages.markup import OPENING, SLASH

MAX_ELEMENTS = 200_000
MAX_DEPTH = 2_000
MAX_OPTIONS = 15_000
MAX_OPEN_FORMATTING_TAGS = 500

# In building the tree, each tag may be compared with every element before it. With fewer pairs, that stays unnoticed.
FEWEST_PAIRS_TO_SCAN = MAX_OPTIONS**2
SNIFFED_CHARACTERS = 2_000
MOST_CONTROL_CHARACTERS = 0.02

CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)|(/?)([a-z][^\s/<>]*+)([^<>]*+))",
    re.IGNORECASE | re.DOTALL,
)
FORMATTING = "b|big|code|em|font|i|s|small|strike|strong|tt|u"
FORMATTING_START = re.compile(rf"<(?:{FORMATTING})\s[^<>]*+", re.IGNORECASE)
FORMATTING_END = re.compile(rf"</(?:{FORMATTING})>", re.IGNORECASE)
VOID_TAGS = frozenset(
    {"area", "base", "basefont", "bgsound", "br", "col", "embed", "frame", "hr", "img", "input", "keygen", "link"}
    | {"meta", "param", "source", "track", "wbr"}
)
ENDED_BY_THE_NEXT = frozenset(
    {"a", "body", "button", "dd", "dt", "form", "html", "li", "nobr", "optgroup", "option", "p", "td", "th", "tr"}
)


def check_size(source: str, body: bytes) -> None:
    if len(body) > MAX_PAGE_BYTES:
        raise InputError(f"{source}: larger than the limit of {MAX_PAGE_BYTES // MEGABYTE} MB for a page")


def check_markup(source: str, html: str, utf8: bytes) -> None:
    """Raise `InputError` for text that is no page, or whose tree would take too long to build. `utf8` spells it."""
    if not html or html.isspace():
        raise InputError(f"{source}: the page is empty")
    start = html[:SNIFFED_CHARACTERS]
    if start.startswith("%PDF-") or len(CONTROL_CHARACTER.findall(start)) > MOST_CONTROL_CHARACTERS * len(start) + 1:
        raise InputError(f"{source}: a binary file, not an HTML page")
    tags, end_tags = _count_tags(utf8)
    # Only a page with that many tags left open needs the search.
    if tags - 2 * end_tags > MAX_OPEN_FORMATTING_TAGS:
        _check_formatting(source, html)
    if tags * (tags - end_tags) >= FEWEST_PAIRS_TO_SCAN:
        _scan_tags(source, html)


def too_deep(source: str) -> InputError:
    return InputError(f"{source}: elements are nested deeper than the limit of {MAX_DEPTH:,}")


def too_many_elements(source: str) -> InputError:
    return InputError(f"{source}: more than the limit of {MAX_ELEMENTS:,} elements")


def _count_tags(utf8: bytes) -> tuple[int, int]:
    """How often "<" and "</" occur."""
    letters = np.frombuffer(utf8, np.uint8)
    opens = letters == OPENING
    return int(np.count_nonzero(opens)), int(np.count_nonzero(opens[:-1] & (letters[1:] == SLASH)))


def _check_formatting(source: str, html: str) -> None:
    """A browser opens each different formatting tag that was left open again in every later block."""
    surplus = len(set(FORMATTING_START.findall(html))) - MAX_OPEN_FORMATTING_TAGS
    if surplus > 0 and surplus > len(FORMATTING_END.findall(html)):
        raise InputError(f"{source}: more than the limit of {MAX_OPEN_FORMATTING_TAGS} formatting tags are left open")


def _scan_tags(source: str, html: str) -> None:
    """Follows the nesting roughly, erring on the shallow side: the built tree is checked exactly."""
    stack: list[str] = []
    still_open: Counter[str] = Counter()
    elements = options = 0
    for match in TAG.finditer(html):
        _, closing, name, rest = match.groups()
        if not name:
            continue
        name = name.lower()
        if (closing or name in ENDED_BY_THE_NEXT) and still_open[name]:
            while (closed := stack.pop()) != name:
                still_open[closed] -= 1
            still_open[name] -= 1
        if closing:
            continue
        elements += 1
        options = 0 if name in ("select", "datalist") else options + (name == "option")
        if name not in VOID_TAGS and not rest.endswith("/"):
            stack.append(name)
            still_open[name] += 1
        if len(stack) > MAX_DEPTH:
            raise too_deep(source)
        if elements > MAX_ELEMENTS:
            raise too_many_elements(source)
        if options > MAX_OPTIONS:
            raise InputError(f"{source}: a list has more than the limit of {MAX_OPTIONS:,} options")
