"""Cuts a page wherever a likely region starts or ends, and describes each stretch between two cuts.

The element models judge one element at a time. A stretch is judged by all that claims it, and by where the rivals lie.
"""

import numpy as np
from numpy.typing import NDArray

from sameshelf.sections.features import Features, as_features, level, name_columns, share
from sameshelf.sections.label_scores import Scored
from sameshelf.sections.names import NAMES
from sameshelf.sections.section import REGIONS, Label
from sameshelf.sections.tallies import KIND, KINDS, TEXT, Elements, Tallies, running_sums, unpacked

Places = NDArray[np.int32]

MOST_RIVALS = 24
OWN_TEXT = [TEXT[column] for column in ("words", "texts", "copyright", "legal", "company", "home", "account", "title")]
DENSITIES = [TEXT[column] for column in ("link words", "prose words", "hidden words", "heading words")]
PASSED = [TEXT[column] for column in ("words", "prose words", "link words", "heading words", "copyright")]
NAMES_AROUND = name_columns(
    "header,nav,menu,footer,content,main,top,bottom,side,crumbs,banner,consent,popup,unseen,mobile,submenu,legal,"
    "page header,page nav,page menu,page footer,page content"
)
KINDS_AROUND = [KIND[kind] for kind in ("list", "table", "article", "aside", "noscript")]


class Stretches:
    """Places on the page are counted in words and pictures, so that a logo alone can be a header.

    `rivals` has the best elements for each region and its landmarks, best first. `spans` has their extents.
    """

    def __init__(self, tallies: Tallies, scored: dict[Label, Scored], declared: dict[Label, list[int]]) -> None:
        self.tallies, self.scored = tallies, scored
        self._pictures = running_sums(tallies.kinds == KIND["image"])
        self.rivals: dict[Label, Scored] = {}
        # A row for each region, filled up with the root.
        elements = np.zeros((len(REGIONS), 2 * MOST_RIVALS), np.intp)
        self._scores = np.zeros(elements.shape, np.float32)
        self._is_rival, self._is_landmark = np.zeros((2, *elements.shape), bool)
        for row, label in enumerate(REGIONS):
            order = np.argsort(-scored[label].scores, kind="stable")
            is_landmark = (scored[label].elements[order, None] == declared[label][:MOST_RIVALS]).any(axis=1)
            kept = is_landmark | (np.arange(len(order)) < MOST_RIVALS)
            rivals = self.rivals[label] = Scored(scored[label].elements[order[kept]], scored[label].scores[order[kept]])
            filled = row, slice(len(rivals.elements))
            elements[filled], self._scores[filled] = rivals.elements, rivals.scores
            self._is_rival[filled], self._is_landmark[filled] = True, is_landmark[kept]
        self._starts, self._stops = self.extents(elements)
        self.spans = {
            label: (starts[is_rival], stops[is_rival])
            for label, starts, stops, is_rival in zip(REGIONS, self._starts, self._stops, self._is_rival, strict=True)
        }
        cut = np.append(0, elements[self._is_rival])
        self.cuts, firsts = np.unique(np.concatenate(self.extents(cut)), return_index=True)
        self.texts: Elements = np.concatenate([tallies.first_text[cut], tallies.end_text[cut]])[firsts]

    def extents(self, elements: Elements) -> tuple[Places, Places]:
        """Where each element starts, and where it stops."""
        tallies, pictures = self.tallies, self._pictures
        words = tallies.text_sums[:, TEXT["words"]]
        starts = words[tallies.first_text[elements]] + pictures[elements]
        return starts, words[tallies.end_text[elements]] + pictures[tallies.end[elements]]

    def features(self) -> Features:
        return np.vstack([self._claims(), as_features(self._own())])

    def _claims(self) -> Features:
        """What the rivals say of each stretch. The axes are region, rival and stretch."""
        firsts, lasts, width = self.cuts[:-1], self.cuts[1:], max(int(self._is_rival.sum(axis=1).max()), 1)
        used = np.s_[:, :width, None]
        starts, stops, scores = self._starts[used], self._stops[used], self._scores[used]
        is_rival, is_landmark = self._is_rival[used], self._is_landmark[used]
        holds = (starts <= firsts) & (lasts <= stops) & is_rival
        claims, votes = holds * scores, (scores**3 + 1e-9).transpose(0, 2, 1)
        votes /= votes.sum(axis=2, keepdims=True)
        landmark = np.arange(len(REGIONS)), (is_landmark * (scores + 1)).argmax(axis=1)[:, 0]
        judged, gaps = np.empty((8, len(REGIONS), len(firsts)), np.float32), np.empty((5, len(REGIONS), len(firsts)))
        judged[0], judged[1] = claims.max(axis=1), (claims * is_landmark).max(axis=1)
        judged[2], judged[3] = judged[0] / (scores[:, 0] + 1e-9), holds[:, 0]
        judged[4], judged[5] = (votes @ holds)[:, 0], (votes @ (stops <= firsts))[:, 0]
        judged[6], judged[7] = scores[:, 0], (scores * is_landmark)[landmark]
        gaps[0], gaps[1] = firsts - stops[:, 0] + 1, starts[:, 0] - lasts + 1
        gaps[2], gaps[3] = firsts - stops[landmark] + 1, starts[landmark] - lasts + 1
        gaps[2:4] *= is_landmark[landmark]
        gaps[4] = (holds & is_landmark).sum(axis=1)
        return np.concatenate([*share(judged, 1), *level(np.maximum(gaps, 0))])

    def _own(self) -> list[NDArray[np.generic]]:
        tallies = self.tallies
        sums = tallies.text_sums[self.texts]
        within, passed, total = np.diff(sums, axis=0), sums[:, PASSED], tallies.text_sums[-1, PASSED]
        # The middle text stands for the stretch. A page of pictures alone has none.
        owners = np.append(tallies.page.text_owner, 0)[(self.texts[:-1] + self.texts[1:]) // 2]
        return [
            level(np.maximum(np.hstack([within[:, OWN_TEXT], passed[:-1], total - passed[1:]]), 0)),
            share(np.maximum(within[:, DENSITIES], 0), within[:, [TEXT["words"]]]),
            share(np.hstack([passed[:-1, :2], (total - passed[1:])[:, :2]]), np.tile(total[:2], 2)),
            unpacked(tallies.names_around[owners], len(NAMES))[:, NAMES_AROUND],
            unpacked(tallies.kinds_around[owners], len(KINDS))[:, KINDS_AROUND],
        ]
