"""Which elements are worth scoring for each label."""

import numpy as np
from numpy.typing import NDArray

from sameshelf.sections.names import mask
from sameshelf.sections.section import Label
from sameshelf.sections.tallies import KIND, TEXT, Tallies

HOLDER_KINDS = sum(1 << KIND[kind] for kind in ("box", "list", "table", "cell", "article", "section", "aside"))
# On plain pages a section can be one heading or paragraph.
TEXT_KINDS = sum(1 << KIND[kind] for kind in ("paragraph", "h1", "h2", "inline"))
# In words. On a short page, the other sections can outweigh the content many times.
NEAR_AN_END = 150
CONTROL_NAMES = np.uint64(mask("filter", "sort"))


def plausible(tallies: Tallies) -> dict[Label, NDArray[np.bool_]]:
    """For each label, a mask over the page's elements. It knows nothing of landmarks."""
    is_top = np.zeros(len(tallies.page), bool)
    is_top[tallies.tops[1:]] = True
    holds = is_top & (tallies.stack_kinds & np.uint64(HOLDER_KINDS) != 0)
    is_text = tallies.stack_kinds & np.uint64(TEXT_KINDS) != 0
    in_body = is_top & (tallies.page.depth > 1)
    words, total = tallies.words, tallies.page_words
    before = tallies.text_sums[tallies.first_text, TEXT["words"]]
    after = total - before - words
    links = tallies.count("link")
    several = tallies.parts > 1
    # A section at the page's edge is no small part of something that lies further in.
    is_first, is_last = before < NEAR_AN_END / 10, after < NEAR_AN_END / 10
    at_start = (before <= np.maximum(8 * words, 40)) | tallies.named("page header")
    at_end = (after <= np.maximum(8 * words, 40)) | tallies.named("page footer")
    sorts = tallies.inside(tallies.names & CONTROL_NAMES != 0) + tallies.in_text("sort") + tallies.in_text("filter") > 0
    chooses = (tallies.count("select") > 0) | (tallies.count("tick") > 2) | (tallies.in_text("order") > 2)
    fillable = tallies.inputs > tallies.count("button")
    submits = (tallies.inputs > 0) & (tallies.count("hidden field") > 0)
    return {
        "header": in_body & (holds | is_first & is_text) & at_start & (before < max(total / 2, NEAR_AN_END)),
        "nav": in_body & (holds | is_text & (links > 3)) & (links > 1) & (tallies.in_text("link words") > 0.4 * words),
        "footer": in_body & (holds | is_last & is_text) & at_end & (after < max(total / 2, NEAR_AN_END)) & (words > 0),
        "content": holds & (words > 0.04 * total),
        "control": in_body & (sorts | chooses) & (several | sorts) & (words < 0.8 * total),
        "form": (fillable | submits) & (tallies.kinds == KIND["box"]) & (tallies.page.depth > 1),
    }
