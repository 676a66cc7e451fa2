"""Where an element lies: how far from the page's headline and its cart button, and in which list of like items."""

import numpy as np
from numpy.typing import NDArray

from sameshelf.sections.features import level, share
from sameshelf.sections.tallies import KIND, TEXT, Elements, Tallies

FEWEST_ITEMS = 3
LONGEST_BUTTON = 5
ITEM_TEXT = [TEXT[column] for column in ("words", "link words", "heading words", "money", "review", "first person")]


def position_features(tallies: Tallies, elements: Elements) -> list[NDArray[np.generic]]:
    blocks: list[NDArray[np.generic]] = []
    headline = headline_of(tallies)
    for anchor in (headline, cart_button(tallies, headline)):
        blocks += distance_features(tallies, elements, anchor)
    return blocks + _items(tallies, elements)


def headline_of(tallies: Tallies) -> int:
    """The first of the largest headings that shares most words with the page's title. 0 if there is none."""
    headings = tallies.page.with_tag("h1") or tallies.page.with_tag("h2")
    if not headings:
        return 0
    titled = tallies.text_sums[:, TEXT["title"]]
    return headings[int((titled[tallies.end_text[headings]] - titled[tallies.first_text[headings]]).argmax())]


def cart_button(tallies: Tallies, headline: int) -> int:
    buttons = np.flatnonzero(tallies.kinds[headline:] == KIND["button"]) + headline
    says_cart = tallies.text_sums[:, TEXT["cart"]]
    fits = says_cart[tallies.end_text[buttons]] > says_cart[tallies.first_text[buttons]]
    found = buttons[fits & (tallies.words[buttons] <= LONGEST_BUTTON)]
    return int(found[0]) if len(found) else 0


def distance_features(tallies: Tallies, elements: Elements, anchor: int) -> list[NDArray[np.generic]]:
    """By the smallest element that holds both, and by the words between them."""
    if not anchor:
        return [np.full((len(elements), 6), 255, np.uint8)]
    around = np.flatnonzero(tallies.end[: anchor + 1] > anchor)
    steps = np.minimum(np.searchsorted(around, elements, "right"), np.searchsorted(-tallies.end[around], -elements)) - 1
    shared, depth = around[steps], tallies.shapes[2]
    before = tallies.text_sums[:, TEXT["words"]]
    between = before[tallies.first_text[elements]] - before[tallies.first_text[anchor]]
    counts = [depth[anchor] - depth[shared], depth[elements] - depth[shared], tallies.words[shared], between, -between]
    return [level(np.maximum(np.array(counts).T, 0)), share(tallies.words[shared], tallies.page_words)]


def like_siblings(tallies: Tallies) -> tuple[Elements, Elements]:
    """For each element, how many siblings have its kind and class, itself included, and its place among them."""
    tops = tallies.tops[tallies.parts[tallies.tops] > 1]
    keys = (tallies.parent[tops] * len(tallies.page) + tallies.classes[tops]) * len(KIND) + tallies.kinds[tops]
    order = np.argsort(keys, kind="stable")
    first, last = np.searchsorted(keys[order], keys), np.searchsorted(keys[order], keys, "right")
    siblings, place = np.zeros((2, len(tallies.page)), np.intp)
    siblings[tops], place[tops[order]] = last - first, np.arange(len(tops)) - first[order]
    return siblings, place


def _items(tallies: Tallies, elements: Elements) -> list[NDArray[np.generic]]:
    """The item around each element, and the nearest with a picture. Items are like siblings."""
    siblings, place = like_siblings(tallies)
    is_item, sums = siblings >= FEWEST_ITEMS, tallies.text_sums[:, ITEM_TEXT]
    blocks: list[NDArray[np.generic]] = []
    for marked in (is_item, is_item & (tallies.count("image") > 0)):
        item = nearest_marked(tallies, marked)[elements]
        text = sums[tallies.end_text[item]] - sums[tallies.first_text[item]]
        into = tallies.first_text[elements] - tallies.first_text[item]
        counts = [siblings[item], place[item], into, *text.T]
        blocks.append(level(np.array(counts).T) * (item > 0)[:, None])
    return blocks


def nearest_marked(tallies: Tallies, marked: NDArray[np.bool_]) -> Elements:
    """For each element, itself or its nearest marked ancestor, or else the root. Every round doubles the reach."""
    nearest = np.where(marked, np.arange(len(marked)), tallies.parent)
    for _ in tallies.leaps:
        nearest = nearest.take(nearest)
    return nearest
