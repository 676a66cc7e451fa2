"""Finds the amounts of money in a page's text, also where one is split over several elements."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from sameshelf.extract.product import SMALLEST_AMOUNT
from sameshelf.offers.currencies import CURRENCY_SIGN
from sameshelf.offers.prices import format_amount, parse_price

LONGEST_PIECE = 200
DIGIT = re.compile(r"\d")
NUMBER = re.compile(
    r"""(?=\d)(?<![\d/])(?:
        \d+(?:[ .]\d{3})*\ ?€\d\d(?![\d.,])
      | (?:\d{1,3}(?:[ '’]\d{3}(?!\d))+(?:[.,]\d\d?)? | \d+(?:[.,]\d+)*)
        (?:[.,]\ \d\d(?=\ ?[^\d.,]{0,4}$) | [⁰¹²³⁴-⁹]{2})?
    )(?:[.,:]\ ?[-–—]+)?""",
    re.VERBOSE,
)
WITH_CENTS = re.compile(r"\d(?:[.,] ?\d\d|[.,:] ?[-–—]+)$")
WHOLE_PART = re.compile(r"(?<![\d.,])(\d{1,3}(?:[ .,'’]\d{3})+|\d+) ?([.,]?) ?([^\d\s.,]{0,3})$")
CENTS_PART = re.compile(r"([.,€]?) ?(\d\d)(?![\d%]|[.,]\d| %)( ?\D{0,30})$")
TOKENS_AFTER = re.compile(r" ?(\$ [A-Z]{2}\b|[^\s\d]{1,12})")

AreClose = Callable[[int, int], bool]


class Money(NamedTuple):
    """An amount that spans the pieces from `piece` to before `end`, with the text around it in those pieces.

    With no `sign` it is a number that stands nearly alone, which may be a price or not.
    """

    piece: int
    end: int
    written: str
    sign: str
    before: str
    after: str
    has_cents: bool

    @property
    def amount(self) -> str:
        """A decimal string, empty if the number is none. Worked out on demand, since most are never asked for."""
        return _amount(self.written)


@lru_cache(maxsize=1 << 12)
def _amount(written: str) -> str:
    price = parse_price(written)
    return format_amount(price.amount) if price and price.amount >= SMALLEST_AMOUNT else ""


def find_money(pieces: list[str], are_close: AreClose) -> list[Money]:
    found: list[Money] = []
    free = 0
    for piece in [piece for piece, text in enumerate(pieces) if len(text) <= LONGEST_PIECE and DIGIT.search(text)]:
        if piece < free:
            continue
        text, end = _with_cents(pieces, piece, free, are_close)
        previous = pieces[piece - 1] if text[0].isdigit() and piece > free else ""
        if _is_labelled_sign(previous) or (_is_sign(previous) and are_close(piece - 1, piece)):
            text = f"{previous} {text}"
        elif end < len(pieces) and _takes_sign(text, pieces[end]) and are_close(end - 1, end):
            text, end = f"{text} {pieces[end]}", end + 1
        amounts = [Money(piece, end, *parts) for parts in _amounts(text)]
        found += amounts
        free = end if amounts else free
    return found


def _with_cents(pieces: list[str], piece: int, free: int, are_close: AreClose) -> tuple[str, int]:
    """A piece's text, with the cents joined on that the next elements hold, and the piece after those."""
    text = pieces[piece]
    following = pieces[piece + 1 : piece + 3]
    between = following[0] if len(following) == 2 and (following[0] in (".", ",") or _is_sign(following[0])) else ""
    last = piece + 1 + bool(between)
    cents = CENTS_PART.match(pieces[last]) if last < len(pieces) else None
    whole = cents and WHOLE_PART.search(text)
    if not cents or not whole or not are_close(piece, last) or (whole[3] and not _is_sign(whole[3])):
        return text, piece + 1
    next_piece = pieces[last + 1] if last + 1 < len(pieces) else ""
    inner_sign = whole[3] or between.strip(".,") or cents[1].strip(".,")
    sign_after = _sign_after(cents[3]) or (not cents[3] and _sign_after(next_piece))
    sign_before = _sign_before(text[: whole.start()]) or (piece > free and _is_sign(pieces[piece - 1]))
    has_mark = whole[2] or cents[1] or between in (".", ",")
    # "10 € 12 €" are two prices, and a count follows many a whole price. Only the euro sign serves as a decimal mark.
    if inner_sign and (inner_sign != "€" or sign_before or sign_after or (cents[1] == "€" and text[: whole.start()])):
        return text, piece + 1
    if not has_mark and not (sign_after or ((inner_sign or sign_before) and not cents[3].strip(" *"))):
        return text, piece + 1
    digits = re.sub(r"\D", "", whole[1])
    return f"{text[: whole.start()]}{digits}.{cents[2]}{inner_sign}{cents[3]}", last + 1


@lru_cache(maxsize=1 << 12)
def _amounts(text: str) -> tuple[tuple[str, str, str, str, bool], ...]:
    return tuple(_each_amount(text))


def _each_amount(text: str) -> Iterator[tuple[str, str, str, str, bool]]:
    numbers = list(NUMBER.finditer(text))
    start = 0
    for index, number in enumerate(numbers):
        stop = numbers[index + 1].start() if index + 1 < len(numbers) else len(text)
        before, after = text[start : number.start()], text[number.end() : stop]
        lead, trail = _sign_before(before), _sign_after(after)
        # In "2 $5.00" the sign clings to the next number.
        if trail and stop < len(text) and after.startswith(" ") and after.endswith(trail):
            trail = ""
        # "AMD 9800X3D" is a model, and "8ft" a length.
        lead, trail = "" if lead.isalpha() and after[:1].isalpha() else lead, "" if trail == "ft" else trail
        sign = f"{lead} {trail}".strip() or ("€" if "€" in number[0] else "")
        has_cents = WITH_CENTS.search(number[0]) is not None
        start = number.end() + (after.index(trail) + len(trail) if trail else 0)
        if after.lstrip().startswith("%") or not (sign or _stands_alone(text, number, has_cents)):
            continue
        if number[0].strip("0.,:-–— "):
            before = text[: number.start()].rstrip().removesuffix(lead)
            yield f"{lead}{number[0]} {trail}", sign, before[-60:].strip(), text[start:][:40].strip(), has_cents


def _stands_alone(text: str, number: re.Match[str], has_cents: bool) -> bool:
    before, after = text[: number.start()].rstrip(), text[number.end() :]
    if number[0].startswith("0") and not has_cents:
        return False
    return not after.strip(" *") and (not before or (before.endswith(":") and len(before) < 25))


def _takes_sign(text: str, following: str) -> bool:
    # In "$12 $ 9", the second sign opens the next price.
    if len(following) == 1 and text.startswith(following):
        return False
    ends_in_number = text[-1].isdigit() or text[-1] in "-–—"
    return ends_in_number and len(following) < 30 and bool(_sign_after(following)) and not DIGIT.search(following[:6])


def _is_labelled_sign(text: str) -> bool:
    return 3 < len(text) < 30 and not text[-1].isalpha() and bool(_sign_before(text)) and not DIGIT.search(text)


def _is_sign(text: str) -> bool:
    return 0 < len(text) <= 5 and _sign_before(text) == text.rstrip(".")


def _sign_before(text: str) -> str:
    """The currency sign in which a text ends."""
    head, _, last = text.rstrip().rpartition(" ")
    # The word before matters only to a dollar sign, as in "US $". Some signs count only beside a number.
    return _closing_sign(f"{head[-4:]} {last}1" if last == "$" and head else f"{last[-12:]}1") if last else ""


@lru_cache(maxsize=1 << 13)
def _closing_sign(probe: str) -> str:
    signs = [sign for sign in CURRENCY_SIGN.finditer(probe) if probe[sign.end() :] in ("1", ".1")]
    if not signs:
        return ""
    code = re.search(r"\b[A-Z]{3} ?$", probe[: signs[0].start()])
    return code[0] + signs[0][0] if code and CURRENCY_SIGN.match(code[0]) else signs[0][0]


def _sign_after(text: str) -> str:
    """The currency sign with which a text begins."""
    tokens = TOKENS_AFTER.match(text)
    return _opening_sign(tokens[1]) if tokens else ""


@lru_cache(maxsize=1 << 13)
def _opening_sign(tokens: str) -> str:
    sign = CURRENCY_SIGN.match(f"1 {tokens}", 2)
    return sign[0] if sign else ""
