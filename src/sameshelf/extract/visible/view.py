"""A page as a reader meets it: pieces of text, in lines, each with its surroundings."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sameshelf.extract.visible.money import Money, find_money
from sameshelf.extract.visible.page_words import NOTHING, name_hints
from sameshelf.pages.page import Page
from sameshelf.sections.section import Section

CONTENT, NAV, MARGIN, CONTROL, LINK, STRUCK, HIDDEN, CHOICE, BUTTON, HEADING, BOLD, UNREAD = (1 << n for n in range(12))
CHROME = NAV | MARGIN | CONTROL

SECTION_FLAGS = {"content": CONTENT, "nav": NAV, "header": MARGIN, "footer": MARGIN, "control": CONTROL}
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
FLAGGED_TAGS = {
    HIDDEN: ("noscript",),
    STRUCK: ("del", "s", "strike"),
    CHOICE: ("select", "datalist"),
    BUTTON: ("button",),
    HEADING: HEADINGS,
    BOLD: ("b", "strong", "big", "th"),
    UNREAD: ("head", "title", "svg", "textarea", "iframe", "noembed"),
}
_INLINE_TAGS = """
a abbr b bdi bdo big cite code data del em font i img ins label mark meta link nobr q s small span strike strong
sub sup time tt u var wbr script style svg path use input
"""
INLINE_TAGS = frozenset(_INLINE_TAGS.split())
INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff\ue000-\uf8ff]")
NAMING_ATTRIBUTES = ("class", "id", "data-testid", "data-test")


class _Attributes(dict[int, dict[str, str]]):
    """By element, each read when first asked for."""

    def __init__(self, page: Page) -> None:
        self._read = page.start_tags.attributes

    def __missing__(self, element: int) -> dict[str, str]:
        return self.setdefault(element, self._read(element))


class View:
    """A piece is the number of one of the page's texts. Lists stand in for arrays, since all access is by item."""

    def __init__(self, page: Page, sections: Callable[[], Sequence[Section]]) -> None:
        self.page, self._sections = page, sections
        self.tags, self.attrs = page.tags, _Attributes(page)
        self.parent: list[int] = page.parent.tolist()
        self.end: list[int] = page.end.tolist()
        self.first_piece: list[int] = page.text_start.tolist()
        self.end_piece: list[int] = page.text_end.tolist()
        self.owner: list[int] = page.text_owner.tolist()
        # How many pieces an element holds. It is asked so often that a method would show in the time for a page.
        self.size: Callable[[int], int] = (page.text_end - page.text_start).tolist().__getitem__
        self.pieces = [
            text if text.isprintable() else " ".join(INVISIBLE.sub("", text).split()) for text in page.spaced_texts
        ]
        self._own_flags = self._flags_of(self._marked())
        if layout := page.layout:
            self._own_flags[layout.boxes[page.text_owner, 2:].min(axis=1) <= 1] |= HIDDEN
        # What the markup alone says of each piece. Unlike `flags`, these need no sections.
        self.marks: list[int] = self._own_flags.tolist()
        self.starts_line = self._line_starts()
        self._hints: dict[int, frozenset[str]] = {}

    @cached_property
    def flags(self) -> list[int]:
        sections = self._sections()
        labelled = ((flag, [s.element for s in sections if s.label == label]) for label, flag in SECTION_FLAGS.items())
        return list((self._own_flags | self._flags_of(labelled)).tolist())

    def elements(self, *tags: str) -> list[int]:
        if len(tags) == 1:
            return self.page.with_tag(tags[0])
        return sorted(element for tag in tags for element in self.page.with_tag(tag))

    def inside(self, outer: int, tag: str) -> list[int]:
        listed = self.elements(tag)
        return listed[bisect_left(listed, outer) : bisect_left(listed, self.end[outer])]

    def span(self, element: int) -> tuple[int, int]:
        return self.first_piece[element], self.end_piece[element]

    def element_is(self, element: int, flag: int) -> bool:
        flags = self.flags if flag & (CONTENT | CHROME) else self.marks
        return self.size(element) > 0 and bool(flags[self.first_piece[element]] & flag)

    def text(self, start: int, end: int) -> str:
        """Pieces as they read together: "m<sup>2</sup>" has no space in it, and two cells have one between them."""
        if end - start == 1:
            return self.pieces[start]
        parts = []
        for piece in range(start, end):
            if not self.marks[piece] & (UNREAD | CHOICE):
                parts.append(self.pieces[piece] if self._is_glued(piece) else " " + self.pieces[piece])
        return "".join(parts).strip()

    def text_of(self, element: int) -> str:
        return self.text(self.first_piece[element], self.end_piece[element])

    def line_end(self, piece: int, most: int = 40) -> int:
        end = piece + 1
        while not self.starts_line[end] and end - piece < most:
            end += 1
        return end

    def hints(self, element: int) -> frozenset[str]:
        if (hints := self._hints.get(element)) is None:
            hints = self._hints[element] = name_hints(self._names.get(element, ""))
        return hints

    @cached_property
    def _names(self) -> dict[int, str]:
        names: dict[int, str] = {}
        for elements, values in map(self.page.start_tags.values, NAMING_ATTRIBUTES):
            pairs = zip(elements, values, strict=True)
            names |= {element: f"{names.get(element, '')} {value}" for element, value in pairs} if names else pairs
        return names

    def close_hints(self, element: int, levels: int, largest: int) -> frozenset[str]:
        """The hints of an element and of its nearest ancestors, as long as they hold at most `largest` pieces."""
        found = NOTHING
        while levels and element >= 0 and self.size(element) <= largest:
            if own := self.hints(element):
                found = found | own if found else own
            element, levels = self.parent[element], levels - 1
        return found

    def look(self, element: int) -> tuple[str, str]:
        return self.tags[element], self.attrs[element].get("class", "")

    def enclosing(self, element: int, *tags: str) -> int:
        """The element itself or its nearest ancestor with one of these tags, or else -1."""
        while element >= 0 and self.tags[element] not in tags:
            element = self.parent[element]
        return element

    def element_at(self, piece: int) -> int:
        """The first element that opens at or after a piece."""
        return bisect_left(self.first_piece, piece)

    @cached_property
    def money(self) -> list[Money]:
        skipped = UNREAD | CHOICE
        pieces = [piece if not flags & skipped else "" for piece, flags in zip(self.pieces, self.marks, strict=True)]
        return find_money(pieces, self._are_close)

    @cached_property
    def _money_starts(self) -> list[int]:
        return [money.piece for money in self.money]

    def money_between(self, start: int, end: int) -> list[Money]:
        return self.money[bisect_left(self._money_starts, start) : bisect_left(self._money_starts, end)]

    def money_beside(self, money: Money) -> tuple[Money | None, Money | None]:
        """The prices before and after one. A bare whole number between them is a quantity or a part of a label."""
        at = self.money.index(money, bisect_left(self._money_starts, money.piece))
        earlier = (each for each in reversed(self.money[max(at - 3, 0) : at]) if each.sign or each.has_cents)
        later = (each for each in self.money[at + 1 : at + 4] if each.sign or each.has_cents)
        return next(earlier, None), next(later, None)

    def amount_between(self, start: int, end: int) -> str | None:
        shown = (money for money in self.money_between(start, end)[:3] if not self.marks[money.piece] & STRUCK)
        return next((money.amount or None for money in shown), None)

    def shared_element(self, first: int, second: int) -> int:
        """The smallest element that holds a piece and a later one."""
        element = self.owner[first]
        while self.end_piece[element] <= second:
            element = self.parent[element]
        return element

    def shared_size(self, first: int, second: int) -> int:
        return self.size(self.shared_element(first, second))

    def _are_close(self, first: int, second: int) -> bool:
        """Whether two pieces share a small element, as the halves of one price do."""
        if self.owner[first] == self.owner[second] and self.starts_line[second]:
            return False
        element = self.shared_element(first, second)
        return self.size(element) <= second - first + 7 and self.tags[element] not in ("tr", "ul", "tbody", "dl")

    def _is_glued(self, piece: int) -> bool:
        if self.starts_line[piece]:
            return False
        # White space between two elements is not kept, so only a parent's own text is known to touch its child's.
        before, own = self.owner[piece - 1], self.owner[piece]
        if self.pieces[piece] in (",", ".", ":", ";", ")"):
            return True
        nested = self.parent[own] == before or self.parent[before] == own
        raw = self.page.texts
        touching = nested and not raw[piece - 1][-1].isspace() and not raw[piece][0].isspace()
        return touching and self.tags[max(own, before)] != "span"

    def _flags_of(self, marked: Iterable[tuple[int, list[int]]]) -> NDArray[np.int32]:
        flags, groups = zip(*marked, strict=True)
        return np.asarray(np.bitwise_or.reduce(self.page.texts_in(groups) * np.array(flags, np.int32)[:, None]))

    def _marked(self) -> Iterator[tuple[int, list[int]]]:
        page = self.page
        yield from ((flag, self.elements(*tags)) for flag, tags in FLAGGED_TAGS.items())
        yield LINK, list(set(self.elements("a")).intersection(page.start_tags.having("href")))
        yield STRUCK, [e for e, style in zip(*page.start_tags.values("style"), strict=True) if "line-through" in style]
        # A page that hides nearly all of itself is waiting for its script.
        yield HIDDEN, [element for element in page.undisplayed if 2 * self.size(element) < len(self.pieces)]

    def _line_starts(self) -> list[bool]:
        tags = self.page.start_tags
        blocks = np.array([name not in INLINE_TAGS for name in tags.names])[tags.name_of]
        starts = np.zeros(len(self.pieces) + 1, bool)
        starts[self.page.text_start[blocks]] = starts[self.page.text_end[blocks]] = starts[-1] = True
        return list(starts.tolist())
