"""Finds a page's sections and its main text, with the fitted models."""

from collections.abc import Sequence
from typing import NamedTuple

from sameshelf.pages.page import Page
from sameshelf.sections.choosing import choose_sections
from sameshelf.sections.features import FeatureCache
from sameshelf.sections.label_scores import Candidates, score_candidates, score_elements
from sameshelf.sections.landmarks import landmarks
from sameshelf.sections.model import Models, load_models
from sameshelf.sections.section import Label, Section
from sameshelf.sections.stretches import Stretches
from sameshelf.sections.tallies import Tallies
from sameshelf.sections.text.main_text import PageText, holder_candidates, main_texts
from sameshelf.sections.text.site_template import repeatable_lines

PROPOSALS_FOR_A_LABEL = 3
LEAST_PROPOSAL_SCORE = 0.1


def find_sections(page: Page) -> list[Section]:
    """The page's sections in document order."""
    return find_sections_of_each([page])[0]


def find_sections_of_each(pages: Sequence[Page]) -> list[list[Section]]:
    tallied = list(map(Tallies, pages))
    return _sections_of_each([Candidates(tallies, landmarks(tallies)) for tallies in tallied], load_models())


def sections_of(tallies: Tallies, declared: dict[Label, list[int]], models: Models) -> list[Section]:
    return _sections_of_each([Candidates(tallies, declared)], models)[0]


def _sections_of_each(pages: Sequence[Candidates], models: Models) -> list[list[Section]]:
    scored = zip(pages, score_candidates(pages, models), strict=True)
    return choose_sections([Stretches(page.tallies, own, page.declared) for page, own in scored], models)


class SplitPage(NamedTuple):
    """`line_keys` are for a `SiteTemplate`."""

    sections: list[Section]
    main_text: str
    line_keys: list[int]


def split_page(page: Page, models: Models | None = None) -> SplitPage:
    return split_pages([page], models)[0]


def split_pages(pages: Sequence[Page], models: Models | None = None) -> list[SplitPage]:
    """Each page comes out as it would alone. A step is quicker when taken for all pages in turn."""
    tallied, models = list(map(Tallies, pages)), models or load_models()
    caches = list(map(FeatureCache, tallied))
    for tallies, cache in zip(tallied, caches, strict=True):
        cache.expect(holder_candidates(tallies))
    sections = _sections_of_each(list(map(Candidates, tallied, map(landmarks, tallied), caches)), models)
    texts = list(map(PageText, tallied, sections, caches))
    return [
        SplitPage(page.sections, text, repeatable_lines(page.lines, page.tallies.claims.description))
        for page, text in zip(texts, main_texts(texts, models), strict=True)
    ]


def propose_regions(page: Page) -> list[int]:
    """Elements that could be a section, for another classifier to label: those chosen and their closest rivals."""
    tallies, models = Tallies(page), load_models()
    declared = landmarks(tallies)
    scored = score_elements(tallies, models, declared)
    rivals = {
        element
        for candidates in scored.values()
        for element, _ in candidates.best_first(LEAST_PROPOSAL_SCORE)[:PROPOSALS_FOR_A_LABEL]
    }
    [chosen] = choose_sections([Stretches(tallies, scored, declared)], models)
    return sorted(rivals | {section.element for section in chosen})
