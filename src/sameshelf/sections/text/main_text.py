"""The text that a page is there to show, without its boilerplate."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sameshelf.sections.candidate_elements import HOLDER_KINDS
from sameshelf.sections.features import FeatureCache, Features, as_features
from sameshelf.sections.model import Models, Scores, chances_by_page
from sameshelf.sections.section import Section
from sameshelf.sections.tallies import KIND, Elements, Tallies, unpacked
from sameshelf.sections.text.lines import Holders, Lines, line_features, split_lines
from sameshelf.sections.text.position import position_features
from sameshelf.sections.text.product_text import sure_lines

SMALLEST_HOLDER_SHARE = 0.012
# In words. Beside a huge menu, a product's description is a tiny share of its page.
LARGE_ON_ANY_PAGE = 50
# A long line that comes again is a quotation, or a copy for another screen size.
LONGEST_LABEL, REPEAT_FACTOR = 8, 0.5
MARKED_TAGS = ("header", "nav", "footer", "main")
# Texts are joined with a space, which has no place before these marks or after those.
STRAY_SPACE = re.compile(r" (?:(?=[,.;:!?](?: |$)|[)\]])|(?<=[(\[] ))")


class PageText:
    """A page's lines and the elements that may hold its main text, with what is known of both before any model."""

    def __init__(self, tallies: Tallies, sections: list[Section], cache: FeatureCache) -> None:
        self.tallies, self.sections, self.lines = tallies, sections, split_lines(tallies, sections)
        self.holders = holder_candidates(tallies)
        of_holders, self.positions = position_columns(tallies, self.holders, self.lines)
        self.holder_features = holder_features(tallies, self.holders, sections, of_holders, cache)


def main_texts(pages: Sequence[PageText], models: Models) -> list[str]:
    """One line for each paragraph, heading, cell or item."""
    read = [page for page in pages if page.lines.texts]
    of_holders = [page.holder_features for page in read]
    overlaps, purities = (chances_by_page(models[name], of_holders) for name in ("overlap", "purity"))
    of_lines = [
        line_features(page.tallies, page.lines, Holders(page.holders, overlap, purity), page.sections, page.positions)
        for page, overlap, purity in zip(read, overlaps, purities, strict=True)
    ]
    chances = dict(zip(read, chances_by_page(models["line"], of_lines), strict=True))
    return [chosen_text(page.tallies, page.lines, chances[page]) if page in chances else "" for page in pages]


def position_columns(tallies: Tallies, holders: Elements, lines: Lines) -> tuple[Features, Features]:
    """The position features of the holders, and those of the lines."""
    features = as_features(position_features(tallies, np.concatenate([holders, tallies.page.text_owner[lines.starts]])))
    return features[:, : len(holders)], features[:, len(holders) :]


def holder_candidates(tallies: Tallies) -> Elements:
    tops = tallies.tops[1:]
    is_block = tallies.stack_kinds[tops] & np.uint64(HOLDER_KINDS) != 0
    is_large = tallies.words[tops] > min(SMALLEST_HOLDER_SHARE * tallies.page_words, LARGE_ON_ANY_PAGE)
    return np.asarray(tops[(is_block & is_large) | (np.arange(len(tops)) == 0)])


def holder_features(
    tallies: Tallies,
    elements: Elements,
    sections: list[Section],
    positions: Features,
    cache: FeatureCache | None = None,
) -> Features:
    """Unlike the section models, these may see the page's landmarks, and the sections found."""
    groups = [tallies.page.with_tag(tag) for tag in MARKED_TAGS]
    groups += [
        [s.element for s in sections if s.label == label] for label in ("header", "footer", "content", "control")
    ]
    marks = np.zeros(len(tallies.page), np.uint64)
    for place, group in enumerate(groups):
        marks[tallies.top[group]] |= np.uint64(1 << place)
    marked = np.flatnonzero(marks)
    sums = np.vstack([np.zeros(len(groups), np.uint8), unpacked(marks[marked], len(groups))]).cumsum(axis=0)
    holds = sums[np.searchsorted(marked, tallies.end[elements])] > sums[np.searchsorted(marked, elements)]
    lies_in = unpacked(tallies.inherited(marks)[elements], len(groups))
    return np.vstack([(cache or FeatureCache(tallies)).of(elements), holds.T, lies_in.T, positions])


def chosen_text(tallies: Tallies, lines: Lines, chances: Scores) -> str:
    is_code = tallies.kinds_around[tallies.page.text_owner[lines.starts]] & np.uint64(1 << KIND["pre"]) != 0
    is_in, is_out = sure_lines(tallies, lines)
    chosen = np.flatnonzero(_best_lines(lines, chances) & ~is_out | is_in)
    texts, written = tallies.page.spaced_texts, []
    for number, start, end in np.array([chosen, lines.starts[chosen], lines.ends[chosen]]).T.tolist():
        if end - start > 1:
            written.append(STRAY_SPACE.sub("", " ".join(texts[start:end])))
        else:
            written.append(lines.texts[number] if is_code[number] else texts[start])
    return "\n".join(written)


def _best_lines(lines: Lines, chances: Scores) -> NDArray[np.bool_]:
    """The likeliest lines, as many as give the best expected F1. So a page with text always has some main text."""
    is_repeat = (lines.firsts != np.arange(len(chances))) & (lines.words > LONGEST_LABEL)
    chances = np.where(is_repeat, chances * REPEAT_FACTOR, chances)
    order = np.argsort(-chances, kind="stable")
    sizes = lines.words[order]
    hits = np.cumsum(sizes * chances[order])
    last = (hits / (np.cumsum(sizes) + hits[-1])).argmax()
    return np.asarray(chances >= chances[order[last]])
