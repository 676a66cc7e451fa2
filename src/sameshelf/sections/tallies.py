"""One pass over a page, after which any count inside, before or after an element is a subtraction."""

from collections import defaultdict
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from sameshelf.pages.page import Page
from sameshelf.sections.claims import Claims, read_claims
from sameshelf.sections.cues import CUES, WORD_CUES, count_cues
from sameshelf.sections.names import BIT, NAMES, mask, name_bits

Elements = NDArray[np.intp]
Bits = NDArray[np.uint64]

# Landmarks are plain boxes here: they are the labels that the models learn from.
TAG_KINDS = {
    "inline": "span b strong i em font small u sup sub abbr time mark cite s del ins big tt nobr bdi q wbr var kbd",
    "box": "div header nav footer main form search center body fieldset details dialog address menu",
    "link": "a",
    "list": "ul ol dl",
    "item": "li dt dd",
    "paragraph": "p blockquote",
    "h1": "h1",
    "h2": "h2",
    "h3": "h3 h4 h5 h6 summary legend",
    "image": "img",
    "icon": "svg",
    "table": "table",
    "cell": "tr td th tbody thead",
    "article": "article",
    "section": "section",
    "aside": "aside",
    "figure": "figure figcaption picture video iframe",
    "pre": "pre",
    "code": "code",
    "break": "br hr",
    "noscript": "noscript",
    "label": "label",
    "button": "button",
    "select": "select",
    "option": "option optgroup",
    "field": "input textarea",
    "tick": "",
    "secret": "",
    "hidden field": "",
    "unread": "head title meta link script style template",
}
KINDS = tuple(TAG_KINDS)
KIND = {kind: place for place, kind in enumerate(KINDS)}
KIND_OF_TAG = {tag: KIND[kind] for kind, tags in TAG_KINDS.items() for tag in tags.split()}
KIND_OF_INPUT = {"hidden": "hidden field", "password": "secret", "checkbox": "tick", "radio": "tick"} | dict.fromkeys(
    ("submit", "button", "image", "reset"), "button"
)
INPUT_KINDS = ("field", "secret", "tick", "select", "button")

# Columns of `Tallies.text_sums`, after one for each cue.
TEXT_COLUMNS = (*CUES, "words", "texts", "link words", "prose words", "hidden words", "option words", "heading words")
TEXT = {name: place for place, name in enumerate(TEXT_COLUMNS)}
FEWEST_PROSE_WORDS = 12

# A wrapper around most of the page is named for its state, as in "has-sidebar". Only these names pass down from it.
NAMES_OF_WRAPPERS = mask("content", "main", "page content", "page main", "article", "product", "post")
WRAPPER_SHARE = 0.7


def kind_table(*kinds: str) -> NDArray[np.bool_]:
    """Indexed by kind number: whether it is one of these."""
    return np.array([kind in kinds for kind in KINDS])


IS_INPUT = kind_table(*INPUT_KINDS)


class Tallies:
    """Row `i` of `text_sums` counts what comes before text `i`. `ignored_names` are never seen."""

    def __init__(self, page: Page, ignored_names: int = 0) -> None:
        self.page = page
        self.parent = np.maximum(page.parent, 0).astype(np.intp)
        self.end = page.end.astype(np.intp)
        self.first_text, self.end_text = page.text_start.astype(np.intp), page.text_end.astype(np.intp)
        self._counted: dict[str, NDArray[np.int32]] = {}
        self.kinds = _kinds(page)
        self.names, self.classes = _names(page)
        self.names &= ~np.uint64(ignored_names)
        self.kinds_around = self.inherited(np.uint64(1) << self.kinds.astype(np.uint64))
        self.text_sums = running_sums(self._text_counts())
        self.words = self.in_text("words")
        self.page_words = max(int(self.words[0]), 1)
        is_wrapper = self.words > WRAPPER_SHARE * self.page_words
        self.names_around = self.inherited(np.where(is_wrapper, self.names & np.uint64(NAMES_OF_WRAPPERS), self.names))
        self.inputs = self.inside(IS_INPUT[self.kinds])
        # What a reader can see of an element: its texts, images and inputs.
        self.parts = self.in_text("texts") + self.inputs + self.count("image")
        self._fold_wrappers()

    @cached_property
    def claims(self) -> Claims:
        return read_claims(self.page)

    @cached_property
    def shapes(self) -> tuple[NDArray[np.integer], ...]:
        """For each element: its size, child stacks, depth in stacks and own hidden fields; and the most words, inputs
        and elements that one child has."""
        count, tops = len(self.page), self.tops[1:]
        holders = self.top[self.parent[tops]]
        sizes = self.end - np.arange(count)
        largest_words, largest_inputs, largest_size = np.zeros((3, count), np.int32)
        np.maximum.at(largest_words, holders, self.words[tops])
        np.maximum.at(largest_inputs, holders, self.inputs[tops])
        np.maximum.at(largest_size, self.parent[1:], sizes[1:].astype(np.int32))
        depth = np.cumsum(np.bincount(tops, minlength=count) - np.bincount(self.end[tops], minlength=count + 1)[:count])
        own_hidden = np.bincount(self.parent[self.kinds == KIND["hidden field"]], minlength=count)
        children = np.bincount(holders, minlength=count)
        return sizes, children, depth, own_hidden, largest_words, largest_inputs, largest_size

    def inside(self, values: NDArray[np.generic]) -> NDArray[np.int32]:
        """For each element, the sum of these values over itself and its descendants."""
        sums = running_sums(values)
        return np.asarray(sums.take(self.end, axis=0) - sums[:-1])

    def in_text(self, column: str) -> NDArray[np.int32]:
        sums = self.text_sums[:, TEXT[column]]
        return np.asarray(sums[self.end_text] - sums[self.first_text])

    def count(self, kind: str) -> NDArray[np.int32]:
        if kind not in self._counted:
            self._counted[kind] = self.inside(self.kinds == KIND[kind])
        return self._counted[kind]

    def kinds_before(self, places: Elements) -> NDArray[np.int32]:
        """For each of these elements, or the page's end, how many elements of each kind come before it."""
        is_cut = np.zeros(len(self.page) + 1, bool)
        is_cut[places] = True
        part = is_cut.cumsum()
        counts = np.bincount(part[:-1] * len(KINDS) + self.kinds, minlength=(part[-1] + 1) * len(KINDS))
        return running_sums(counts.reshape(-1, len(KINDS))).take(part[places], axis=0)

    def names_before(self, places: Elements) -> NDArray[np.int32]:
        """Likewise for each name."""
        named, sums = self._name_sums
        return sums.take(named.searchsorted(places), axis=0)

    @cached_property
    def _name_sums(self) -> tuple[Elements, NDArray[np.int32]]:
        """Over the elements that have a name, which many have not."""
        named = self.names.nonzero()[0]
        return named, running_sums(unpacked(self.names[named], len(NAMES)))

    def named(self, *names: str) -> NDArray[np.bool_]:
        """For each element, whether it or a wrapper that adds nothing to it has one of these names."""
        return np.asarray(self.stack_names & np.uint64(mask(*names)) != 0)

    def inherited(self, bits: Bits) -> Bits:
        """Each element's bits with those of all its ancestors."""
        for above in self.leaps:
            bits = bits | bits.take(above)
        return bits

    @cached_property
    def leaps(self) -> list[Elements]:
        """Each element's ancestors 1, 2, 4 and so on levels up, until together they reach the root."""
        leaps = [self.parent]
        for _ in range(int(self.page.depth.max()).bit_length() - 1):
            leaps.append(leaps[-1].take(leaps[-1]))
        return leaps

    def _text_counts(self) -> NDArray[np.intp]:
        page, owner = self.page, self.page.text_owner
        titles = page.with_tag("title")
        cues = count_cues(page.texts, page.text(titles[0]) if titles else "")
        around = self.kinds_around[owner]

        def within(*kinds: str) -> NDArray[np.bool_]:
            return np.asarray(around & np.uint64(sum(1 << KIND[kind] for kind in kinds)) != 0)

        read = ~within("unread")
        cues[~read] = 0
        written = cues[:, :WORD_CUES].sum(axis=1)
        in_option, in_link = within("option"), within("link")
        words = written * ~in_option
        hidden = self.inherited(self.names & np.uint64(BIT["undisplayed"]))[owner] != 0
        shares = (in_link, (words >= FEWEST_PROSE_WORDS) & ~in_link, hidden)
        extra = [
            words,
            read,
            *(words * share for share in shares),
            written * in_option,
            words * within("h1", "h2", "h3"),
        ]
        return np.column_stack([cues, *extra])

    def _fold_wrappers(self) -> None:
        """Nested elements with the same parts form a stack, which is judged once, by its outermost element."""
        shown = np.flatnonzero(self.parts > 0)
        is_top = (self.parts != self.parts[self.parent]) | (self.page.depth <= 1)
        starts = np.flatnonzero(is_top[shown])
        stack = np.cumsum(is_top[shown]) - 1
        self.tops: Elements = shown[starts]
        self.top = np.arange(len(self.page))
        self.top[shown] = self.tops[stack]
        self.stack_names, self.stack_kinds = self.names.copy(), np.uint64(1) << self.kinds.astype(np.uint64)
        for bits in (self.stack_names, self.stack_kinds):
            bits[shown] = np.bitwise_or.reduceat(bits[shown], starts)[stack]


def running_sums(values: NDArray[np.generic]) -> NDArray[np.int32]:
    sums = np.zeros((len(values) + 1, *values.shape[1:]), np.int32)
    sums[1:] = values
    return np.add.accumulate(sums, out=sums)


def unpacked(bits: Bits, count: int) -> NDArray[np.uint8]:
    """A row for each value, with its lowest `count` bits."""
    return np.unpackbits(bits.astype("<u8")[:, None].view(np.uint8), axis=1, count=count, bitorder="little")


def _kinds(page: Page) -> NDArray[np.uint8]:
    tags = page.start_tags
    kinds = np.array([KIND_OF_TAG.get(name, KIND["box"]) for name in tags.names], np.uint8)[tags.name_of]
    if inputs := page.with_tag("input"):
        types = dict(zip(*tags.values("type"), strict=True))
        kinds[inputs] = [KIND[KIND_OF_INPUT.get(types.get(element, "").lower(), "field")] for element in inputs]
    return kinds


def _names(page: Page) -> tuple[Bits, Elements]:
    """Each element's name bits, and a number that it shares with the elements of the same class attribute."""
    tags, numbers = page.start_tags, defaultdict(count(1).__next__, {"": 0})
    classes, (elements, written) = np.zeros(len(page), np.intp), tags.values("class")
    classes[np.fromiter(elements, np.intp)] = np.fromiter(map(numbers.__getitem__, written), np.intp)
    (identified, ids), (tested, test_ids) = tags.values("id"), tags.values("data-testid")
    is_named = np.array(["-" in tag or tag == "select" for tag in tags.names])
    named = is_named[tags.name_of].nonzero()[0].tolist()
    given = dict(zip(*tags.values("name"), strict=True)) if named else {}
    own = [f"{tags.names[tags.name_of[element]]} {given.get(element, '')}" for element in named]
    bits = name_bits([*numbers, *ids, *test_ids, *own])
    names = bits[classes]
    np.bitwise_or.at(names, np.array([*identified, *tested, *named], np.intp), bits[len(numbers) :])
    names[page.undisplayed] |= np.uint64(BIT["undisplayed"])
    # The classes of the root and the body describe the whole page's state.
    names[[0, *page.with_tag("body")]] = 0
    return names, classes
