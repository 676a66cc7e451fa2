"""A page seen from its title: what belongs to the product, and what only stands beside it."""

import math
import re
from collections.abc import Container, Iterable, Sequence
from functools import cached_property

from sameshelf.extract.visible import view as flag
from sameshelf.extract.visible.boxes import Box, Boxes
from sameshelf.extract.visible.page_words import NOTHING, name_hints, phrase_meanings
from sameshelf.extract.visible.view import View

NEAR_BEFORE, NEAR_AFTER = 30, 120
MOST_HINTED = 1500
ZERO = re.compile(r"[$£€] ?0[.,]00|0[.,]00 ?\D{1,3}")
ASIDE_HINTS = frozenset({"related", "review", "cart", "filter"})


class Focus:
    """`title` is the first piece of the product's name; on a page without one, the first piece of the content."""

    def __init__(self, view: View, boxes: Boxes, title: int | None, echoes: Sequence[int] = ()) -> None:
        """`echoes` are other places where the title stands, as in a layout for narrow screens."""
        self.view, self.boxes = view, boxes
        opening = (piece for piece, flags in enumerate(view.flags) if not flags & (flag.UNREAD | flag.CHROME))
        self.title = next(opening, 0) if title is None else title
        self._branches: dict[int, tuple[int, frozenset[str]]] = {-1: (0, NOTHING)}
        element = view.owner[self.title] if view.pieces else -1
        while element >= 0:
            self._branches[element] = element, NOTHING
            element = view.parent[element]
        self._holds_title = set(self._branches)
        self.beside_title = {piece for place in (self.title, *echoes) for piece in range(place - 5, place + 6)}
        # A region that holds the title is the product's own, whatever it was taken for.
        self.chrome = flag.CHROME & ~view.flags[self.title] if view.pieces else flag.CHROME

    def branch(self, element: int) -> tuple[int, frozenset[str]]:
        """The smallest element that holds both this one and the title, and the hints on the way up to it."""
        way = []
        while element not in self._branches:
            way.append(element)
            element = self.view.parent[element]
        fork, hints = self._branches[element]
        for step in reversed(way):
            own = self.view.hints(step)
            hints = hints | own if own else hints
            self._branches[step] = fork, hints
        return fork, hints

    def surroundings(self, piece: int) -> frozenset[str]:
        return self.branch(self.view.owner[piece])[1]

    def distance(self, piece: int) -> int:
        """How far a reader goes from the title. Going back counts more."""
        return piece - self.title if piece >= self.title else 4 * (self.title - piece)

    def is_beside_title(self, piece: int) -> bool:
        return piece in self.beside_title

    def is_own(self, piece: int) -> bool:
        """Whether a piece may describe the product: it is in no menu, recommendation or review."""
        if self.view.flags[piece] & (self.chrome | flag.UNREAD | flag.CHOICE) or piece in self.recommended:
            return False
        element = self.view.owner[piece]
        return ASIDE_HINTS.isdisjoint(self.branch(element)[1]) and not self.in_tile(element)

    def in_tile(self, element: int) -> bool:
        """Whether an element lies in a box whose picture and name link to another page, as a listed product's do."""
        box = self._box_around(element)
        return box is not None and box.is_pictured

    def in_series(self, piece: int) -> bool:
        """Whether a piece lies in one of several like boxes that each name something and give its price."""
        box = self._box_around(self.view.owner[piece])
        return box is not None and box.is_repeated

    def _box_around(self, element: int) -> Box | None:
        box = self.boxes.around(element)
        return None if box is None or box.element in self._holds_title else box

    @cached_property
    def headings(self) -> list[int]:
        """Where the first headings after the title begin."""
        starts = (self.view.first_piece[heading] for heading in self.view.elements(*flag.HEADINGS))
        return [piece for piece in starts if piece > self.title + 1][:10]

    @cached_property
    def short_lines(self) -> list[int]:
        """The pieces outside menus that are short enough to be a label, a button or a heading."""
        skipped = self.chrome | flag.UNREAD | flag.CHOICE
        flags = self.view.flags
        return [piece for piece, text in enumerate(self.view.pieces) if len(text) <= 60 and not flags[piece] & skipped]

    @cached_property
    def phrases(self) -> dict[str, list[int]]:
        """For each meaning, the short lines that hold a phrase of it."""
        found: dict[str, list[int]] = {}
        for piece in self.short_lines:
            for meaning in phrase_meanings(self.view.pieces[piece]):
                found.setdefault(meaning, []).append(piece)
        return found

    @cached_property
    def end_of_free_offer(self) -> float:
        """Past "Free" in the price's place, or the next heading after "Free" or a zero, prices are those of extras."""
        view = self.view
        for piece in range(self.title + 1, min(self.title + 40, len(view.pieces))):
            is_free = piece in self.phrases.get("free", ()) and len(view.pieces[piece].split()) <= 3
            if is_free or ZERO.fullmatch(view.pieces[piece]):
                around = phrase_meanings(" ".join(view.pieces[piece - 1 : piece + 2]))
                if around.isdisjoint(("delivery", "service", "total")) and not view.flags[piece] & flag.HIDDEN:
                    is_named = is_free and "price" in view.hints(view.owner[piece])
                    return piece if is_named else next((each for each in self.headings if each > piece), math.inf)
        return math.inf

    @cached_property
    def recommended(self) -> set[int]:
        """The pieces under a heading such as "You may also like"."""
        view = self.view
        pieces: set[int] = set()
        for heading in self.phrases.get("related", ())[:20]:
            if (
                view.flags[heading] & (flag.LINK | flag.BUTTON)
                or heading == self.title
                or not view.starts_line[heading]
            ):
                continue
            box = view.owner[heading]
            while view.parent[box] >= 0 and view.end_piece[box] < heading + 3:
                box = view.parent[box]
            end = view.end_piece[box]
            if box in self._holds_title and heading < self.title:
                continue
            plain_headings = (
                p for p in range(heading + 2, end) if view.flags[p] & (flag.HEADING | flag.LINK) == flag.HEADING
            )
            if box in self._holds_title or view.first_piece[box] < heading - 2:
                end = next(plain_headings, end)
            is_linked = any(flags & flag.LINK for flags in view.flags[heading : min(end, heading + 8)])
            if is_linked and self.boxes.holds_price(heading + 1, min(end, heading + 15)):
                pieces.update(range(heading, end))
        return pieces

    @cached_property
    def buy_buttons(self) -> list[int]:
        return sorted({piece for piece, _ in self.buy_controls})

    @cached_property
    def buy_controls(self) -> list[tuple[int, int]]:
        return buy_controls(self.view, self.phrases.get("buy", ()), range(len(self.view.pieces)))

    @cached_property
    def buy_button(self) -> int | None:
        return min(filter(self.is_own, self.buy_buttons), key=self.distance, default=None)

    @cached_property
    def hinted(self) -> dict[str, list[int]]:
        """For each hint, the elements near the title that give it and hold text or a lone picture, nearest first."""
        view = self.view
        first, last = (view.element_at(self.title + offset) for offset in (-NEAR_BEFORE, NEAR_AFTER))
        found: dict[str, list[int]] = {}
        named = [e for e in range(first, last)[:MOST_HINTED] if view.size(e) or view.end[e] == e + 2]
        hints = {e: own for e in named if (own := view.hints(e)) and e not in self._holds_title}
        for element in sorted(hints, key=lambda e: self.distance(view.first_piece[e])):
            for hint in hints[element]:
                found.setdefault(hint, []).append(element)
        return found


def buy_controls(view: View, saying_buy: Iterable[int], pieces: Container[int]) -> list[tuple[int, int]]:
    """Where among `pieces` the page offers to buy, as a piece and an element. Old shops do so with a picture."""
    found = {
        (piece, view.owner[piece])
        for piece in saying_buy
        if len(view.pieces[piece]) <= 35 and (view.marks[piece] & (flag.LINK | flag.BUTTON) or view.starts_line[piece])
    }
    pictures = [picture for picture in view.elements("img") if view.tags[view.parent[picture]] == "a"]
    for element in (*view.elements("input", "button"), *pictures):
        piece = min(view.first_piece[element], len(view.pieces) - 1)
        if piece not in pieces or (attrs := view.attrs[element]).get("type") == "hidden":
            continue
        label = attrs.get("value") or attrs.get("alt") or attrs.get("title") or ""
        is_named = view.tags[element] != "img" and "buy" in view.hints(element) | name_hints(attrs.get("name", ""))
        if is_named or (len(label) <= 30 and "buy" in phrase_meanings(label)):
            found.add((piece, element))
    return sorted(found)
