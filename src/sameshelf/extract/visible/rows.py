"""Keys and values as pages lay them out: tables, definition lists, "key: value" lines and repeated two-part rows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from sameshelf.extract.visible import view as flag
from sameshelf.extract.visible.focus import Focus
from sameshelf.extract.visible.view import View

LONGEST_KEY = 80
LONGEST_VALUE = 1000
MOST_PIECES_IN_VALUE = 40
COLON = re.compile(r"(?<!\d)\s?[:：](?!//)\s*|(?<=\d)[:：]\s+")
RUN_SEPARATOR = re.compile(r"\s*[•·|;]\s+|\s+/\s+|,\s+(?=[^\W\d][^,:]{1,30}:\s)")


@dataclass(frozen=True, slots=True)
class Row:
    """`block` is the element that holds this row and its like. It spans the pieces from `piece` to before `end`."""

    key: str
    value: str
    piece: int
    end: int
    block: int
    layout: str


def find_rows(focus: Focus) -> list[Row]:
    """Rows in document order. A piece is read by the first layout that explains it."""
    finder = _Finder(focus)
    finder.read_tables()
    finder.read_definition_lists()
    finder.read_two_part_rows()
    finder.read_colon_lines()
    return sorted(finder.rows, key=lambda row: row.piece)


class _Finder:
    def __init__(self, focus: Focus) -> None:
        self.focus, self.view = focus, focus.view
        self.rows: list[Row] = []
        skipped = focus.chrome | flag.UNREAD | flag.CHOICE
        self.taken = [bool(flags & skipped) for flags in self.view.flags]

    def add(self, key: tuple[int, int], value: tuple[int, int], block: int, layout: str) -> None:
        view = self.view
        if self.taken[key[0]] or key[1] - key[0] > 6 or not 0 < value[1] - value[0] <= MOST_PIECES_IN_VALUE:
            return
        if self.keep(_key_text(view, *key), _value_text(view, *value), (key[0], value[1]), block, layout):
            for start, end in (key, value):
                self.taken[start:end] = [True] * (end - start)

    def keep(self, key: str, value: str, span: tuple[int, int], block: int, layout: str) -> bool:
        key, value = key.strip(" :：•·*-–|,"), value.lstrip(" :：").rstrip(" ,;|")
        is_sound = 0 < len(key) <= LONGEST_KEY and 0 < len(value) <= LONGEST_VALUE and any(map(str.isalpha, key))
        if is_sound:
            self.rows.append(Row(key, value, *span, block, layout))
        return is_sound

    def parts(self, element: int) -> list[int]:
        """The children that hold more than a colon."""
        view = self.view
        parts = []
        child, end = element + 1, view.end[element]
        while child < end:
            size = view.size(child)
            if size > 1 or (size and view.pieces[view.first_piece[child]] not in (":", "：")):
                parts.append(child)
            child = view.end[child]
        return parts

    def read_tables(self) -> None:
        view = self.view
        tables: dict[int, list[list[int]]] = defaultdict(list)
        for row in view.elements("tr"):
            if view.size(row) and not self.taken[view.first_piece[row]]:
                body = view.parent[row]
                tables[body if view.tags[body] == "table" else view.parent[body]].append(self.parts(row))
        for table, rows in tables.items():
            if len(rows) == 2 and len(rows[0]) == len(rows[1]) > 1 and self._is_heading_row(rows[0]):
                pairs = list(zip(*rows, strict=True))
            else:
                # In a grid, a row with two filled cells is no key and value.
                is_grid = 2 * sum(len(cells) > 2 and not self._alternates(cells) for cells in rows) > len(rows)
                pairs = [pair for cells in rows for pair in self._cell_pairs(cells, is_grid)]
            for key, value in pairs:
                if not self._is_layout_cell(key, value):
                    self.add(view.span(key), view.span(value), table, "table")

    def _is_heading_row(self, cells: list[int]) -> bool:
        view = self.view
        return all(view.tags[cell] == "th" for cell in cells) or (
            len(cells) > 2 and all(view.element_is(cell, flag.BOLD) for cell in cells)
        )

    def _alternates(self, cells: list[int]) -> bool:
        view = self.view

        def look(cell: int) -> tuple[bool, bool, str]:
            ends_in_colon = view.pieces[view.end_piece[cell] - 1].endswith(":")
            return ends_in_colon, view.element_is(cell, flag.BOLD), view.attrs[cell].get("class", "")

        looks = [look(cell) for cell in cells]
        return len(cells) % 2 == 0 and len(set(looks[::2])) == 1 and looks[0] not in looks[1::2]

    def _cell_pairs(self, cells: list[int], is_grid: bool) -> list[tuple[int, int]]:
        if len(cells) == 3 and self.view.attrs[cells[0]].get("rowspan", "1") != "1":
            cells = cells[1:]
        if len(cells) == 2:
            return [] if is_grid or self._is_heading_row(cells) else [(cells[0], cells[1])]
        return list(zip(cells[::2], cells[1::2], strict=True)) if cells and self._alternates(cells) else []

    def _is_layout_cell(self, key: int, value: int) -> bool:
        view = self.view
        if len(view.inside(key, "tr")) > 1 or len(view.inside(value, "tr")) > 1:
            return True
        start, end = view.span(value)
        # Two columns of "key: value" lines.
        has_own_value = (split := COLON.search(view.pieces[view.first_piece[key]])) and split.end() < len(split.string)
        has_own_value = has_own_value or (view.size(key) > 1 and view.pieces[view.first_piece[key]].endswith(":"))
        holds_labels = sum(text.endswith(":") for text in view.pieces[start:end]) > 1
        return bool(has_own_value or holds_labels)

    def read_definition_lists(self) -> None:
        view = self.view
        for term in view.elements("dt"):
            last, following = term, view.end[term]
            holder = view.parent[term]
            while following < view.end[holder] and view.tags[following] == "dd":
                last, following = following, view.end[following]
            holds_rows = any(view.inside(last, tag) for tag in ("tr", "dt"))
            if last != term and view.size(term) and not holds_rows:
                block = view.parent[holder] if len(view.inside(holder, "dt")) == 1 else holder
                self.add(view.span(term), (view.end_piece[term], view.end_piece[last]), block, "list")

    def read_two_part_rows(self) -> None:
        groups: dict[tuple[object, ...], list[tuple[int, int, int]]] = defaultdict(list)
        for row, split in self._two_part_elements():
            view = self.view
            start = view.first_piece[row]
            outer = row
            while view.parent[outer] >= 0 and view.size(view.parent[outer]) == view.size(row):
                outer = view.parent[outer]
            groups[view.tags[row], view.page.depth[row], view.look(view.owner[start])].append((outer, start, split))
        # The innermost first, so that a heading above a group of rows does not become a key.
        for rows in sorted(groups.values(), key=lambda rows: -self.view.page.depth[rows[0][0]]):
            self._read_group(rows)
        self._read_alternating_siblings()

    def _two_part_elements(self) -> Iterator[tuple[int, int]]:
        """Elements that begin with a short text of its own element, and the piece at which the rest begins."""
        view = self.view
        for piece in self.focus.short_lines:
            if self.taken[piece] or view.flags[piece] & (flag.LINK | flag.BUTTON):
                continue
            key, row = -1, view.owner[piece]
            while row >= 0 and view.first_piece[row] == piece and _holds_only_key(view, row):
                key, row = row, view.parent[row]
            if row < 0 or view.first_piece[row] != piece or view.size(row) > MOST_PIECES_IN_VALUE:
                continue
            split = view.end_piece[key] if key >= 0 else piece + 1
            parts = self.parts(row)
            is_set_apart = view.starts_line[split] or view.tags[row] != "p"
            if len(parts) == 2 and key >= 0 and view.first_piece[parts[1]] == split:
                if view.end_piece[parts[1]] == view.end_piece[row] and view.tags[row] not in (
                    "ul",
                    "ol",
                    "tbody",
                    "tr",
                ):
                    yield row, split
            elif len(parts) == 1 and view.size(row) == 2 and is_set_apart and view.pieces[split][:1] not in ",.-–":
                yield row, split

    def _read_group(self, rows: list[tuple[int, int, int]]) -> None:
        view = self.view
        rows = [row for row in rows if not any(self.taken[row[1] : view.end_piece[row[0]]])]
        siblings: dict[int, int] = defaultdict(int)
        for outer, _, _ in rows:
            siblings[view.parent[outer]] += 1
        most = max(siblings.values(), default=0)
        for outer, start, split in rows:
            block = view.parent[outer]
            if most >= 3 or (siblings[block] >= 2 and len(rows) >= 4) or "specs" in view.close_hints(outer, 2, 400):
                has_colon = COLON.search(view.pieces[start])
                if not has_colon or has_colon.end() == len(view.pieces[start]):
                    self.add((start, split), (split, view.end_piece[outer]), block, "rows")

    def _read_alternating_siblings(self) -> None:
        """Grids in which keys and values are children of one element, told apart by their looks."""
        view = self.view
        counts: dict[int, int] = defaultdict(int)
        for piece in self.focus.short_lines:
            if not self.taken[piece] and not view.flags[piece] & (flag.LINK | flag.BUTTON):
                outer = view.owner[piece]
                while view.parent[outer] >= 0 and view.size(view.parent[outer]) == 1:
                    outer = view.parent[outer]
                counts[view.parent[outer]] += 1
        for block in [block for block, count in counts.items() if count >= 5 and block >= 0]:
            parts = self.parts(block)
            if len(parts) % 2 and view.element_is(parts[0], flag.HEADING):
                parts = parts[1:]
            if len(parts) < 6 or len(parts) % 2:
                continue
            key_look = view.look(parts[0])
            alternates = all((view.look(part) == key_look) == (place % 2 == 0) for place, part in enumerate(parts))
            if alternates and all(view.end_piece[one] == view.first_piece[other] for one, other in pairwise(parts)):
                for key, value in zip(parts[::2], parts[1::2], strict=True):
                    if not any(self.taken[slice(*view.span(value))]):
                        self.add(view.span(key), view.span(value), block, "rows")

    def read_colon_lines(self) -> None:
        view = self.view
        for piece, text in enumerate(view.pieces):
            if self.taken[piece] or (":" not in text and "：" not in text) or not (colon := COLON.search(text)):
                continue
            start = piece if colon.start() else piece - 1
            if start < 0 or self.taken[start]:
                continue
            block = self._line_holder(start)
            end = self._value_end(piece, has_value=colon.end() < len(text))
            rest = f"{text[colon.end() :]} {_value_text(view, piece + 1, end)}".strip()
            key = text[: colon.start()] or view.pieces[start]
            run = [COLON.split(part, maxsplit=1) for part in RUN_SEPARATOR.split(f"{key}: {rest}")]
            pairs = [pair for pair in run if len(pair) == 2]
            for name, value in pairs if len(pairs) > 2 or len(pairs) == len(run) else [[key, rest]]:
                if len(name.split()) <= 6 and self.keep(name, value, (start, end), block, "line"):
                    self.taken[start:end] = [True] * (end - start)

    def _line_holder(self, piece: int) -> int:
        view = self.view
        element, end = view.owner[piece], view.line_end(piece)
        while view.parent[element] >= 0 and view.size(element) <= max(end - piece, 2):
            element = view.parent[element]
        return element

    def _value_end(self, key: int, has_value: bool) -> int:
        """A value runs to the next label or the end of the line; a label alone takes the line or element after it."""
        view = self.view
        end = view.line_end(key)
        if end == key + 1 and not has_value and end < len(view.pieces) and not self.taken[end]:
            holder = view.owner[key]
            while view.end_piece[holder] <= end:
                holder = view.parent[holder]
            is_pair = view.first_piece[holder] >= key - 1 and view.size(holder) <= 8
            is_list = not is_pair and "li" in (view.tags[view.owner[end]], view.tags[view.parent[view.owner[end]]])
            if not is_list and (is_pair or not view.flags[key] & flag.HEADING):
                end = view.end_piece[holder] if is_pair else view.line_end(end)
        for piece in range(key + 1, end):
            text = view.pieces[piece]
            has_colon_first = text.startswith((":", "：")) and piece > key + 1
            is_label = text.endswith((":", "：")) or (view.starts_line[piece] and ": " in text[:30])
            if has_colon_first or is_label or self.taken[piece]:
                return piece - has_colon_first
        return end


def _holds_only_key(view: View, element: int) -> bool:
    start, end = view.span(element)
    return end - start == 1 or (end - start == 2 and view.pieces[start + 1] in (":", "：", "?", "*"))


def _key_text(view: View, start: int, end: int) -> str:
    """A key without the explanation that a tooltip adds to it."""
    for piece in range(start + 1, end):
        is_help = view.flags[piece] & (flag.HIDDEN | flag.BUTTON) or len(view.pieces[piece]) > 50
        if is_help or view.close_hints(view.owner[piece], 3, end - start - 1) & {"overlay", "hidden"}:
            return view.text(start, piece)
    return view.text(start, end)


def _value_text(view: View, start: int, end: int) -> str:
    """A value's lines, set apart by commas unless they bring their own."""
    lines = [start, *(piece for piece in range(start + 1, end) if view.starts_line[piece]), end]
    text = ""
    for first, after in pairwise(lines):
        line = view.text(first, after) if after > first else ""
        if line and not (text and view.flags[first] & (flag.BUTTON | flag.HIDDEN) & ~view.flags[start]):
            text += line if not text else f" {line}" if text[-1] in ",;:." else f", {line}"
    return text
