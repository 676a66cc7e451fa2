"""How well each plausible element fits each label, taken by itself."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sameshelf.pages.page import Layout
from sameshelf.sections.candidate_elements import plausible
from sameshelf.sections.features import FeatureCache
from sameshelf.sections.model import Models, Scores, chances_by_page
from sameshelf.sections.section import LABELS, REGIONS, Label
from sameshelf.sections.tallies import Elements, Tallies

# A <form> adds this part of what it lacks to a full score.
FORM_TRUST = 0.6
# A form around this much of a page's text, if the model doubts it, is how some frameworks post every click.
WHOLE_PAGE_FORM, WHOLE_PAGE_TRUST = 0.5, 0.2

UNSEEN_FACTOR = 0.5


@dataclass(frozen=True)
class Scored:
    elements: Elements
    scores: Scores

    def best_first(self, least: float = 0) -> list[tuple[int, float]]:
        order = np.argsort(-self.scores, kind="stable")[: np.count_nonzero(self.scores >= least)]
        return list(zip(self.elements[order].tolist(), self.scores[order].tolist(), strict=True))


class Candidates:
    """A page's plausible elements for each label. The landmarks in `declared` are always among them."""

    def __init__(self, tallies: Tallies, declared: dict[Label, list[int]], cache: FeatureCache | None = None) -> None:
        self.tallies, self.declared = tallies, declared
        masks = plausible(tallies)
        # Of a stack of wrappers the top is scored and the landmark is reported. A form is scored as it stands.
        self._judged = {
            label: found if label == "form" else tallies.top[found].tolist() for label, found in declared.items()
        }
        for label, found in self._judged.items():
            masks[label][found] = True
        self._elements = {label: masks[label].nonzero()[0] for label in LABELS}
        cache = cache or FeatureCache(tallies)
        cache.expect(np.concatenate(list(self._elements.values())))
        self.features = {label: cache.of(elements) for label, elements in self._elements.items()}

    def scored(self, label: Label, scores: Scores) -> Scored:
        """From the model's own scores, which are changed in place."""
        tallies, own = self.tallies, self._elements[label].copy()
        if judged := self._judged.get(label):
            places = own.searchsorted(judged)
            if label == "form":
                is_whole_page = tallies.words[own[places]] > max(WHOLE_PAGE_FORM * tallies.page_words, 200)
                scores[places] += np.where(is_whole_page, WHOLE_PAGE_TRUST, FORM_TRUST) * (1 - scores[places])
            own[places] = self.declared[label]
        # Controls and forms often wait unseen in a drawer or a dialog.
        if tallies.page.layout is not None and label in REGIONS:
            scores[~_is_shown(tallies, tallies.page.layout)[own]] *= UNSEEN_FACTOR
        return Scored(own, scores)


def score_elements(tallies: Tallies, models: Models, declared: dict[Label, list[int]]) -> dict[Label, Scored]:
    return score_candidates([Candidates(tallies, declared)], models)[0]


def score_candidates(pages: Sequence[Candidates], models: Models) -> list[dict[Label, Scored]]:
    scores = {label: chances_by_page(models[label], [page.features[label] for page in pages]) for label in LABELS}
    return [{label: page.scored(label, scores[label][at]) for label in LABELS} for at, page in enumerate(pages)]


def _is_shown(tallies: Tallies, layout: Layout) -> NDArray[np.bool_]:
    """An element around floats has no height, and one with `display: contents` no box, so its insides count."""
    x, _, width, height = layout.boxes.T
    return tallies.inside((width > 1) & (height > 1) & (x + width > 0)) > 0
