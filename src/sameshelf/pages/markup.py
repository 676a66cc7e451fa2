"""Serialised HTML, searched as an array of bytes, so that no string is made of what nobody reads.

In a serialisation every value stands in double quotes, and outside comments a ">" always ends a piece of markup.
"""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Places = NDArray[np.intp]

NAME = re.compile(r"[^ >]*")
OPENING, CLOSING, SPACE, QUOTE, BANG, SLASH, UNKNOWN = b'<> "!/?'
# So many bytes are compared at once, as one number.
WINDOW = 8


class Markup:
    """Each character has one byte, a "?" if it is not Latin, so that a place is the same in the text and the array."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._padded = text.encode("latin-1", "replace") + bytes(WINDOW)
        self._bytes = np.frombuffer(self._padded, np.uint8, len(text))

    def pieces(self) -> tuple[Places, Places]:
        """Where each tag or comment starts and ends, inside its brackets."""
        starts = (self._bytes == OPENING).nonzero()[0] + 1
        is_end = self._bytes == CLOSING
        for start, end in self._comments(starts[self.bytes_at(starts) == BANG].tolist()):
            is_end[start:end] = False
        ends = is_end.nonzero()[0]
        # A "<" may also stand in a comment or a name.
        if len(starts) > len(ends):
            starts = starts[starts.searchsorted(np.append(0, ends[:-1] + 1), "right")]
        return starts, ends

    def has_print(self, starts: Places, ends: Places) -> NDArray[np.bool_]:
        """Whether there is more than spaces and control characters in each range. None may be empty or end the text."""
        return np.asarray(np.maximum.reduceat(self._bytes, np.column_stack([starts, ends]).ravel())[::2] > SPACE)

    def bytes_at(self, places: Places) -> NDArray[np.uint8]:
        return self._bytes.take(places)

    def names_at(self, starts: Places) -> tuple[list[str], Places]:
        """The distinct names that start at these places, and which of them each place has."""
        windows = self._windows(starts)
        letters = windows.view(np.uint8)
        stops = ((letters == SPACE) | (letters == CLOSING)).view("<u8")
        in_name = (stops & -stops) - 1
        # A name that its window does not spell in full is read by itself. No other key has its last byte set.
        is_unspelled = (stops == 0) | ((letters == UNKNOWN).view("<u8") & in_name != 0)
        keys, key_of = np.unique(np.where(is_unspelled, ~starts.astype("<u8"), windows & in_name), return_inverse=True)
        examples = np.empty(len(keys), np.intp)
        examples[key_of] = starts
        numbers: dict[str, int] = {}
        names = (name[0] for start in examples.tolist() if (name := NAME.match(self.text, start)))
        name_of = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)
        return list(numbers), name_of[key_of]

    def values_after(self, opening: str) -> tuple[Places, Places]:
        """Where each quoted value starts and ends that follows such an opening as ` id=`."""
        quotes, before = self._quotes
        last = opening[-WINDOW:].encode()
        found = (before >> 8 * (WINDOW - len(last)) == int.from_bytes(last, "little")).nonzero()[0]
        if len(opening) > WINDOW and len(found):
            found = found[[self.text.endswith(opening, 0, quote) for quote in quotes[found].tolist()]]
        return quotes[found] + 1, quotes[found + 1]

    def between(self, starts: Places, ends: Places) -> list[str]:
        text = self.text
        return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    @cached_property
    def _quotes(self) -> tuple[Places, NDArray[np.uint64]]:
        """Their places, and what stands before each but the last."""
        quotes = (self._bytes == QUOTE).nonzero()[0]
        return quotes, self._windows(quotes[:-1] - WINDOW)

    def _windows(self, starts: Places) -> NDArray[np.uint64]:
        return np.asarray(np.ndarray(len(self.text) + 1, "<u8", self._padded, strides=(1,))[starts])

    def _comments(self, starts: list[int]) -> Iterator[tuple[int, int]]:
        text, end = self.text, 0
        for start in starts:
            # Inside a tag, "<!" begins the name of an attribute.
            if start > end and text.find(">", text.rfind("<", 0, start - 1), start) >= 0:
                end = text.index("-->", start + 3) + 2
                yield start, end
