"""From scored elements to whole, consistent sections.

Models give each stretch of the page its chance of lying in each region. A region is then whichever elements have the
best expected F1 against those chances, and that figure is its confidence.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sameshelf.sections.label_scores import Scored
from sameshelf.sections.model import Models, Scores, chances_by_page
from sameshelf.sections.section import REGIONS, Label, Section
from sameshelf.sections.stretches import Places, Stretches
from sameshelf.sections.tallies import TEXT, Tallies

LEAST_CONFIDENCE: dict[Label, float] = {"header": 0.1, "nav": 0.1, "footer": 0.1, "control": 0.2, "form": 0.35}
MOST_HEADLINES = 5
# One element is handier than many.
LEAST_GAIN_OF_PARTS = 0.005


class Expectation:
    """How much of one region is expected between any two places."""

    def __init__(self, stretches: Stretches, chances: Scores) -> None:
        self._cuts = stretches.cuts
        self._before = np.concatenate([[0], np.cumsum(chances * np.diff(stretches.cuts))])
        self._total = max(float(self._before[-1]), 1e-9)

    def hits(self, starts: Places, stops: Places) -> NDArray[np.float64]:
        return np.asarray(np.interp(stops, self._cuts, self._before) - np.interp(starts, self._cuts, self._before))

    def f1_of_each(self, starts: Places, stops: Places) -> NDArray[np.float64]:
        return np.asarray(2 * self.hits(starts, stops) / (np.abs(stops - starts) + self._total))

    def f1_of_all(self, starts: Places, stops: Places) -> float:
        return float(2 * self.hits(starts, stops).sum() / ((stops - starts).sum() + self._total))


def stretch_model(label: Label) -> str:
    return f"{label} stretch"


def choose_sections(pages: Sequence[Stretches], models: Models) -> list[list[Section]]:
    """One header and one footer at most, the content between them, and no equal labels nested. In document order."""
    features = [page.features() for page in pages]
    chances = {label: chances_by_page(models[stretch_model(label)], features) for label in REGIONS}
    return [_sections(page, {label: chances[label][at] for label in REGIONS}) for at, page in enumerate(pages)]


def _sections(stretches: Stretches, chances: dict[Label, Scores]) -> list[Section]:
    tallies, scored = stretches.tallies, stretches.scored
    # The models answer apart, but what lies in the header or the footer is no content.
    chances["content"] *= 1 - np.maximum(chances["header"], chances["footer"])
    expected = {label: Expectation(stretches, chances[label]) for label in REGIONS}
    edges = _edges(stretches, expected)
    content = _content(stretches, expected["content"], edges)
    controls = _apart(tallies, "control", scored["control"])
    sections = [
        *edges,
        *content,
        *_stray_headline(tallies, content),
        *controls,
        *_menus(stretches, expected["nav"], controls),
        *_apart(tallies, "form", scored["form"], outside=controls),
    ]
    return sorted(sections, key=lambda section: section.element)


def _edges(stretches: Stretches, expected: dict[Label, Expectation]) -> list[Section]:
    """The header and the footer that are best together and do not meet. Either may be missing."""
    labels: tuple[Label, ...] = ("header", "footer")
    elements, worths = [], []
    for label in labels:
        rivals = stretches.rivals[label]
        # An edge is one element, so its own score is as good a guess as its stretches', and their mean is better.
        worth = (expected[label].f1_of_each(*stretches.spans[label]) + rivals.scores) / 2
        # The root stands for none.
        elements.append(np.append(rivals.elements, 0))
        worths.append(np.append(worth, LEAST_CONFIDENCE[label]))
    (headers, footers), end = elements, stretches.tallies.end
    meet = (headers[:, None] < end[footers]) & (footers < end[headers, None])
    meet[-1] = meet[:, -1] = False
    best = divmod(int(np.where(meet, 0, worths[0][:, None] + worths[1]).argmax()), len(footers))
    return [
        Section(label, int(among[place]), float(worth[place]))
        for label, among, worth, place in zip(labels, elements, worths, best, strict=True)
        if among[place]
    ]


def _content(stretches: Stretches, expected: Expectation, edges: list[Section]) -> list[Section]:
    """One element, or the run of elements from any start or end of a rival or an edge to any other."""
    tallies = stretches.tallies
    if not (bodies := tallies.page.with_tag("body")[:1]):
        return []
    elements = np.array([*stretches.rivals["content"].elements, *bodies, *(edge.element for edge in edges)], np.intp)
    starts, stops = stretches.extents(elements)
    places, bounds = np.concatenate([starts, stops]), np.concatenate([elements, tallies.end[elements]])
    first, last = divmod(int(expected.f1_of_each(places[:, None], places).argmax()), len(places))
    # A run loses the text that lies directly in the element around it.
    options = [
        [int(elements[expected.f1_of_each(starts, stops).argmax()])],
        _parts(tallies, *bounds[[first, last]].tolist()),
    ]
    worths = [expected.f1_of_all(*stretches.extents(np.array(parts, np.intp))) for parts in options]
    return [Section("content", part, max(worths)) for part in options[worths[1] > worths[0] + LEAST_GAIN_OF_PARTS]]


def _menus(stretches: Stretches, expected: Expectation, controls: list[Section]) -> list[Section]:
    """The best element, and the others that are more menu than not. None lies in another, or in a control."""
    page, elements = stretches.tallies.page, stretches.rivals["nav"].elements
    starts, stops = stretches.spans["nav"]
    hits, sizes = expected.hits(starts, stops), np.maximum(stops - starts, 1)
    order = np.argsort(sizes - 2 * hits, kind="stable")
    chosen: list[Section] = []
    for element, purity in zip(elements[order].tolist(), (hits / sizes)[order].tolist(), strict=True):
        if purity < (0.5 if chosen else LEAST_CONFIDENCE["nav"]):
            continue
        meets = (page.contains(s.element, element) or page.contains(element, s.element) for s in chosen)
        if not any(meets) and not any(page.contains(control.element, element) for control in controls):
            chosen.append(Section("nav", element, purity))
    return chosen


def _apart(tallies: Tallies, label: Label, scored: Scored, outside: Sequence[Section] = ()) -> list[Section]:
    """The best elements that neither hold nor lie in one another, and lie in none of `outside`."""
    taken, barred = bytearray(len(tallies.page)), bytearray(len(tallies.page))
    for section in outside:
        np.frombuffer(barred, np.uint8)[section.element : tallies.end[section.element]] = 1
    chosen: list[Section] = []
    for element, score in scored.best_first(LEAST_CONFIDENCE[label]):
        end = int(tallies.end[element])
        if not barred[element] and taken.find(1, element, end) < 0:
            taken[element:end] = b"\1" * (end - element)
            chosen.append(Section(label, element, score))
    return chosen


def _stray_headline(tallies: Tallies, content: list[Section]) -> list[Section]:
    """The page's headline is content even where the layout sets it apart. A logo is a link, and is none."""
    page = tallies.page
    for element in page.with_tag("h1")[:MOST_HEADLINES]:
        counts = tallies.text_sums[tallies.end_text[element]] - tallies.text_sums[tallies.first_text[element]]
        if counts[TEXT["title"]] > max(counts[TEXT["other"]], 1) and not counts[TEXT["link words"]]:
            meets = (page.contains(s.element, element) or page.contains(element, s.element) for s in content)
            return [] if not content or any(meets) else [Section("content", element, content[0].confidence)]
    return []


def _parts(tallies: Tallies, element: int, stop: int) -> list[int]:
    """The largest elements with something to show, from `element` up to `stop`."""
    parts = []
    while element < stop:
        if tallies.end[element] > stop:
            element += 1
            continue
        if tallies.parts[element]:
            parts.append(element)
        element = int(tallies.end[element])
    return parts
