"""One parsed document, as flat arrays in document order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray

from sameshelf.pages.start_tags import StartTags, attributes_in

HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """What a browser adds, in CSS pixels. `boxes` holds x, y, width and height on the page for each element.

    `text_boxes` holds the same for each of the page's texts.
    """

    boxes: NDArray[np.float32]
    styles: list[dict[str, str]]
    window_size: tuple[float, float]
    page_size: tuple[float, float]
    text_boxes: NDArray[np.float32] | None = None


@dataclass(frozen=True)
class Page:
    """An element is its number in document order, so `i`'s descendants are `range(i + 1, end[i])`.

    Likewise the text inside `i` is `texts[text_start[i]:text_end[i]]`. Scripts, styles, templates, frames and
    drawings are left empty: a script's source is in `scripts`, by element.
    """

    source: str
    url: str | None
    start_tags: StartTags
    parent: NDArray[np.int32]
    depth: NDArray[np.int32]
    end: NDArray[np.int32]
    texts: list[str]
    text_owner: NDArray[np.int32]
    text_start: NDArray[np.int32]
    text_end: NDArray[np.int32]
    scripts: dict[int, str]
    layout: Layout | None = None

    def __len__(self) -> int:
        return len(self.parent)

    @cached_property
    def tags(self) -> list[str]:
        tags: list[str] = np.array(self.start_tags.names, object)[self.start_tags.name_of].tolist()
        return tags

    @cached_property
    def attrs(self) -> list[dict[str, str]]:
        """Of all elements, which is slow. Like start tags share one dict."""
        return list(map(cache(attributes_in), self.start_tags.written(list(range(len(self))))))

    def with_tag(self, tag: str) -> list[int]:
        """The elements with this tag, in document order."""
        if tag not in self._by_tag:
            names, name_of = self.start_tags.names, self.start_tags.name_of
            self._by_tag[tag] = (name_of == names.index(tag)).nonzero()[0].tolist() if tag in names else []
        return self._by_tag[tag]

    def attrs_holding(self, tag: str, word: str) -> Iterator[dict[str, str]]:
        """The attributes of the elements with this tag whose start tag holds the word, in any letter case."""
        written = self.start_tags.written(self.with_tag(tag))
        return (attributes_in(start_tag) for start_tag in written if word in start_tag.lower())

    @cached_property
    def json_ld(self) -> dict[int, str]:
        """Those of the `scripts` that hold linked data."""
        types = zip(*self.start_tags.values("type"), strict=True)
        return {each: self.scripts[each] for each, kind in types if each in self.scripts and "ld+json" in kind.lower()}

    @cached_property
    def undisplayed(self) -> list[int]:
        """The elements that their own attributes hide."""
        styled, styles = self.start_tags.values("style")
        return [*self.start_tags.having("hidden"), *compress(styled, map(HIDING.search, styles))]

    @cached_property
    def _by_tag(self) -> dict[str, list[int]]:
        return {}

    @cached_property
    def spaced_texts(self) -> list[str]:
        """The texts with single spaces between words. Most have no others, and looking is quicker than splitting."""
        stripped = map(str.strip, self.texts)
        return [text if text.isprintable() and "  " not in text else " ".join(text.split()) for text in stripped]

    def text(self, element: int) -> str:
        """All the text inside an element, with single spaces between its pieces."""
        return " ".join(self.spaced_texts[self.text_start[element] : self.text_end[element]])

    def texts_in(self, groups: Sequence[Sequence[int]]) -> NDArray[np.bool_]:
        """For each group of elements and each text, whether the text lies in one of them."""
        elements, width = np.fromiter(chain.from_iterable(groups), np.intp), len(self.texts) + 1
        rows = np.arange(0, len(groups) * width, width).repeat(list(map(len, groups)))
        opened = np.bincount(rows + self.text_start.take(elements), minlength=len(groups) * width)
        opened -= np.bincount(rows + self.text_end.take(elements), minlength=len(opened))
        return opened.cumsum().reshape(-1, width)[:, :-1] > 0

    def children(self, element: int) -> Iterator[int]:
        child, end = element + 1, self.end.item(element)
        while child < end:
            yield child
            child = self.end.item(child)

    def contains(self, outer: int, inner: int) -> bool:
        """Whether `inner` is `outer` or lies inside it."""
        return bool(outer <= inner < self.end[outer])
