"""The workers' steps: from stored pages to their drafts, or only to their digests."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

import polars as pl

from sameshelf.errors import InputError, SameshelfError
from sameshelf.extract.draft import SELECTOR, VISIBLE, Draft
from sameshelf.extract.evidence import Evidence
from sameshelf.extract.overrides import Selectors, selected_values
from sameshelf.extract.page_reader import full_draft, quick_draft
from sameshelf.extract.prices.choice import Expected
from sameshelf.pages.address import declared_address, shop_of_address
from sameshelf.pages.document import Document
from sameshelf.pages.page import Page
from sameshelf.pages.parse import parse_page
from sameshelf.pipeline.reading.page_batches import PageJob, run_jobs
from sameshelf.sections.parser import find_sections, find_sections_of_each
from sameshelf.sections.section import Section
from sameshelf.sources.saved_pages import ShopPage

DIGEST_SCHEMA = pl.Schema({"digest": pl.Binary()})
DRAFTED_SCHEMA = pl.Schema(
    {
        **DIGEST_SCHEMA,
        **{"shop": pl.String(), "kind": pl.String(), "has_options": pl.Boolean(), "draft": pl.String()},
        **{"day": pl.String(), "last_days": pl.List(pl.String)},
    }
)


class Drafted(NamedTuple):
    """A page's `draft` as JSON. It rests on which of the `last_days` of its sales had passed on the `day`."""

    shop: str
    kind: str
    has_options: bool
    draft: str
    day: str
    last_days: Sequence[str]

    def holds_on(self, day: str) -> bool:
        return all((last < day) == (last < self.day) for last in self.last_days)


class Told(NamedTuple):
    """All that the reader is told of a page. Whatever else reached it would be missed when a draft is used again."""

    listings: bool
    selectors: Mapping[str, str]
    ignored: tuple[str, ...]
    expected: Expected | None


@dataclass(frozen=True)
class DraftSettings:
    """With `wants_digests`, a draft that may be used again comes with the digest of the page that it was made from."""

    render: bool
    listings: bool
    selectors: Selectors
    wants_digests: bool = False
    ignored_by_shop: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def told(self, expected: Expected | None, shop: str) -> Told:
        return Told(self.listings, self.selectors.get(shop, {}), self.ignored_by_shop.get(shop, ()), expected)


def digest_pages(settings: DraftSettings, pages: list[ShopPage]) -> pl.DataFrame:
    digests: list[bytes | None] = [None] * len(pages)
    for place, stored in enumerate(pages):
        with suppress(InputError):
            digests[place] = _digest(settings, stored, stored.page.load())
    return pl.DataFrame([digests], DIGEST_SCHEMA, orient="col")


def draft_pages(settings: DraftSettings, pages: list[tuple[ShopPage, Expected | None]]) -> pl.DataFrame:
    results = run_jobs([_draft_page(settings, page, expected) for page, expected in pages], find_sections_of_each)
    return pl.DataFrame([(digest, *drafted) for digest, drafted in results], DRAFTED_SCHEMA, orient="row")


def _draft_page(
    settings: DraftSettings, stored: ShopPage, expected: Expected | None
) -> PageJob[list[Section], tuple[bytes | None, Drafted]]:
    source, day, digest = stored.page.source, date.today().isoformat(), None
    shop = stored.given_shop or shop_of_address(source) or stored.fallback_shop
    last_days: list[str] = []
    try:
        shop, document, page = load_page(stored, render=settings.render)
        draft, last_days = yield from _draft(document, page, settings.told(expected, shop))
        digest = _digest(settings, stored, document) if settings.wants_digests else None
    except InputError as error:
        draft = Draft("other", fault=str(error).removeprefix(f"{source}: "))
    except SameshelfError:
        raise
    except Exception as error:
        # Pages are endlessly odd, and one that trips a reader must not cost the user the rest of the run.
        draft = Draft("other", fault=f"could not be read: {type(error).__name__}: {error}"[:300])
    has_options = bool(draft.variants) and draft.variants_origin == VISIBLE
    return digest, Drafted(shop, draft.kind, has_options, draft.to_json(), day, last_days)


def _draft(document: Document, page: Page, told: Told) -> PageJob[list[Section], tuple[Draft, list[str]]]:
    """With the last days of the sales that were read. Nothing else in a draft depends on the day."""
    sections: list[Section] | None = None

    def sections_of(page: Page) -> list[Section]:
        return find_sections(page) if sections is None else sections

    evidence = Evidence(page, told.ignored, told.expected, find_sections=sections_of)
    selected = selected_values(document, told.selectors)
    if not (draft := quick_draft(evidence, selected)):
        sections = yield document, page
        draft = full_draft(evidence, selected, listings=told.listings)
    is_priced = any(claim.origin == SELECTOR for claim in draft.claims.get("price", ()))
    draft.unmatched = [name for name in told.selectors if name not in selected or (name == "price" and not is_priced)]
    draft.refresh(document.refreshed or {})
    return draft, sorted(day for markup in evidence.markups for day in markup.reader.offer_reader.last_days)


def _digest(settings: DraftSettings, stored: ShopPage, document: Document) -> bytes | None:
    """A file's name is left out, since each day's pages may lie in another folder.

    A page that goes to a browser has none: its scripts and style sheets may show something else each time.
    """
    if _needs_browser(document, render=settings.render):
        return None
    place = (stored.given_shop, shop_of_address(stored.page.source), stored.fallback_shop)
    digest = hashlib.sha256(repr((place, document.url, document.content_type, document.refreshed)).encode())
    digest.update(document.body)
    return digest.digest()


def _needs_browser(document: Document, *, render: bool) -> bool:
    """A crawled page was rendered as it was fetched, and is stored that way."""
    return render and document.url is None


def load_page(stored: ShopPage, *, render: bool) -> tuple[str, Document, Page]:
    """The page's shop, and the page as stored and as parsed."""
    document = stored.page.load()
    if _needs_browser(document, render=render):
        from sameshelf.pages.render import render_page

        page = render_page(document)
        page = replace(page, url=declared_address(page))
    else:
        page = parse_page(document)
    addresses = (page.url or "", stored.page.source)
    return (
        stored.given_shop or next(filter(None, map(shop_of_address, addresses)), stored.fallback_shop),
        document,
        page,
    )
