"""What the models know of an element. Every feature is one byte, which makes the trees quick to evaluate."""

import numpy as np
from numpy.typing import NDArray

from sameshelf.sections.names import NAMES
from sameshelf.sections.tallies import KIND, KINDS, TEXT, Elements, Tallies, unpacked

# A row for each feature, a column for each element.
Features = NDArray[np.uint8]


def name_columns(listed: str) -> list[int]:
    return [NAMES.index(name) for name in listed.split(",")]


NAMES_ABOVE = name_columns(
    "header,nav,menu,footer,content,main,side,filter,sort,form,product,article,post,comment,review,related,consent,"
    "popup,card,submenu,page header,page nav,page footer,page content,undisplayed"
)
NAMES_INSIDE = name_columns(
    "header,nav,menu,footer,content,main,top,bottom,logo,side,crumbs,paging,search,account,form,filter,sort,tools,"
    "product,price,description,article,post,comment,related,social,banner,consent,legal,card,title,slider,"
    "page header,page nav,page menu,page footer,page content,page main"
)
NAMES_ELSEWHERE = name_columns(
    "logo,search,filter,sort,page header,page nav,page menu,page footer,page content,page main"
)
KINDS_ABOVE = [KIND[kind] for kind in ("item", "table", "article", "section", "aside", "noscript")]
OWN_KINDS = [KIND[kind] for kind in ("box", "list", "item", "table", "cell", "article", "section", "aside", "select")]
KINDS_ELSEWHERE = [KIND[kind] for kind in ("link", "h1", "h2", "image", "field", "button")]
TEXT_ELSEWHERE = [TEXT[column] for column in ("words", "prose words", "copyright", "legal")]
TEXT_DENSITIES = [
    TEXT[column] for column in ("link words", "prose words", "hidden words", "heading words", "common", "title", "stop")
]
TEXT_SHARES = [TEXT[column] for column in ("words", "link words", "prose words", "title", "money", "texts")]
# NumPy takes longer to convert a Python number than to compute with a small array.
_HALF, _WHOLE, _LEVEL_STEPS, _SHARE_STEPS = (np.array(number, np.float32) for number in (0.5, 1, 6, 60))


def level(counts: NDArray[np.generic]) -> NDArray[np.uint8]:
    """Counts on a logarithmic scale, with six steps to a doubling."""
    values = np.add(counts, _WHOLE, dtype=np.float32)
    np.log2(values, out=values)
    values *= _LEVEL_STEPS
    return np.asarray(values.astype(np.uint8))


def share(part: NDArray[np.generic], whole: NDArray[np.generic] | int) -> NDArray[np.uint8]:
    """A fraction in sixty steps."""
    fraction = np.divide(part, np.maximum(whole, 1), dtype=np.float32)
    np.minimum(fraction, _WHOLE, out=fraction)
    fraction *= _SHARE_STEPS
    fraction += _HALF
    return np.asarray(fraction.astype(np.uint8))


def as_features(blocks: list[NDArray[np.generic]]) -> Features:
    """From columns and blocks of columns with a row for each element."""
    rows = [block.T if block.ndim > 1 else block[None] for block in blocks]
    return np.concatenate(rows, dtype=np.uint8, casting="unsafe")


class FeatureCache:
    """Most of the cost of features is the same for few elements as for many, so all that are expected come at once."""

    def __init__(self, tallies: Tallies) -> None:
        self._tallies = tallies
        self._is_expected = np.zeros(len(tallies.page), bool)
        self._known: tuple[Elements, Features] | None = None

    def expect(self, elements: Elements) -> None:
        if not self._is_expected[elements].all():
            self._is_expected[elements], self._known = True, None

    def of(self, elements: Elements) -> Features:
        self.expect(elements)
        if self._known is None:
            expected = self._is_expected.nonzero()[0]
            self._known = expected, element_features(self._tallies, expected)
        known, features = self._known
        return features.take(known.searchsorted(elements), axis=1)


def element_features(tallies: Tallies, elements: Elements) -> Features:
    above = tallies.parent[tallies.top[elements]]
    return as_features(
        [
            unpacked(tallies.stack_names[elements], len(NAMES)),
            unpacked(tallies.names_around[above], len(NAMES))[:, NAMES_ABOVE],
            unpacked(tallies.stack_names[above], len(NAMES))[:, NAMES_ELSEWHERE],
            unpacked(tallies.stack_kinds[elements], len(KINDS))[:, OWN_KINDS],
            unpacked(tallies.kinds_around[above], len(KINDS))[:, KINDS_ABOVE],
            *_markup_counts(tallies, elements),
            *_text_counts(tallies, elements, above),
            *_shape(tallies, elements, above),
        ]
    )


def _markup_counts(tallies: Tallies, elements: Elements) -> list[NDArray[np.generic]]:
    blocks: list[NDArray[np.generic]] = []
    places = np.concatenate([elements, tallies.end[elements], tallies.end[:1]])
    for sums, inside, elsewhere in (
        (tallies.names_before(places), NAMES_INSIDE, NAMES_ELSEWHERE),
        (tallies.kinds_before(places), list(range(len(KINDS))), KINDS_ELSEWHERE),
    ):
        before, through = sums[: len(elements)], sums[len(elements) : -1]
        within = through - before
        blocks += [level(within[:, inside]), level(before[:, elsewhere]), level((sums[-1] - through)[:, elsewhere])]
        blocks.append(share(within[:, elsewhere], sums[-1, elsewhere]))
    return blocks


def _text_counts(tallies: Tallies, elements: Elements, above: Elements) -> list[NDArray[np.generic]]:
    sums = tallies.text_sums
    before, through = sums[tallies.first_text[elements]], sums[tallies.end_text[elements]]
    within, after = through - before, sums[-1] - through
    added = sums[tallies.end_text[above]] - sums[tallies.first_text[above]] - within
    words = within[:, [TEXT["words"]]]
    neighbours = [TEXT[column] for column in ("words", "link words", "prose words", "texts", "money", "sort", "filter")]
    return [
        level(within),
        level(before[:, TEXT_ELSEWHERE]),
        level(after[:, TEXT_ELSEWHERE]),
        level(added[:, neighbours]),
        level(words / np.maximum(within[:, [TEXT["texts"]]], 1)),
        share(within[:, TEXT_DENSITIES], words),
        share(added[:, TEXT_DENSITIES[:2]], added[:, [TEXT["words"]]]),
        share(within[:, TEXT_SHARES], sums[-1, TEXT_SHARES]),
        share(before[:, TEXT_SHARES[:3]], sums[-1, TEXT_SHARES[:3]]),
        share(after[:, TEXT_SHARES[:3]], sums[-1, TEXT_SHARES[:3]]),
    ]


def _shape(tallies: Tallies, elements: Elements, above: Elements) -> list[NDArray[np.generic]]:
    sizes, children, depth, own_hidden, largest_words, largest_inputs, largest_size = tallies.shapes
    alike = np.bincount(tallies.classes)[tallies.classes[elements]] * (tallies.classes[elements] > 0)
    top, parent = tallies.top[elements], tallies.parent[elements]
    size, words, inputs = sizes[elements], tallies.words[elements], tallies.inputs[elements]
    counts = [size, inputs, children[top], children[tallies.top[above]], depth[top], alike, own_hidden[elements]]
    counts += [tallies.inputs[above] - inputs, top - above, tallies.end[above] - tallies.end[top]]
    counts.append(np.full(len(elements), tallies.page_words))
    parts = [words, largest_words[top], largest_inputs[top], largest_size[elements], size, size, size, inputs]
    wholes = [tallies.words[above], words, inputs, size, sizes[parent], sizes[above], sizes[top], tallies.parts[top]]
    return [level(np.array(counts).T), share(np.array(parts).T, np.array(wholes).T)]
