"""The block that a line belongs to, such as a product's description, its reviews or the tile of another product."""

import numpy as np
from numpy.typing import NDArray

from sameshelf.sections.features import level, share
from sameshelf.sections.tallies import TEXT, Tallies
from sameshelf.sections.text.position import nearest_marked

MOST_WORDS_IN_SMALL_BLOCK = 120
HEADING_TOPICS = [TEXT[cue] for cue in ("review", "related", "details", "questions", "delivery")]
CUES = HEADING_TOPICS + [
    TEXT[cue] for cue in ("question", "first person", "money", "month", "talk", "legal", "cart", "colon", "number")
]
MARKUP = ("image", "link", "button")


def block_features(tallies: Tallies, elements: NDArray[np.int32], headline: int) -> list[NDArray[np.generic]]:
    """Of the largest element around each that leaves out the headline, and of the largest small one."""
    numbers, words = np.arange(len(tallies.page)), tallies.words
    is_apart = ((numbers > headline) | (tallies.end <= headline)) & (words < tallies.page_words / 2)
    fitting = (is_apart, words < MOST_WORDS_IN_SMALL_BLOCK)
    around = np.concatenate([nearest_marked(tallies, fits & ~fits[tallies.parent])[elements] for fits in fitting])
    blocks, places = np.unique(around, return_inverse=True)
    sums, first = tallies.text_sums, tallies.first_text[blocks]
    text, size = sums[tallies.end_text[blocks]] - sums[first], words[blocks, None]
    markup = np.array([tallies.count(kind)[blocks] for kind in MARKUP]).T
    heading = (sums[first + 1] > sums[first])[:, HEADING_TOPICS]
    densities = share(np.hstack([8 * text[:, CUES], text[:, [TEXT["link words"]]]]), size)
    return list(np.hstack([densities, level(np.hstack([size, markup])), heading])[places].reshape(2, len(elements), -1))
