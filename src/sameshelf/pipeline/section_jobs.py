"""From stored pages to their sections, main text and pictures."""

import re
import tempfile
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import polars as pl

from sameshelf.errors import InputError, SameshelfError
from sameshelf.files import written_whole
from sameshelf.offers.schema import PROBLEM_SCHEMA, frame_from_rows
from sameshelf.pages.address import shop_of_address
from sameshelf.pages.document import Document
from sameshelf.pages.page import Page
from sameshelf.pages.parse import checked_markup, parse_page
from sameshelf.pages.selectors import selectors_for
from sameshelf.pages.style_sheets import with_saved_sheets
from sameshelf.pipeline.reading.page_batches import PageJob, run_jobs
from sameshelf.pipeline.reading.problems import describe_problems, require_no_problems
from sameshelf.runtime.executors.base import Executor
from sameshelf.sections.parser import SplitPage, propose_regions, split_page, split_pages
from sameshelf.sections.picture import outlined_page
from sameshelf.sections.section import Section
from sameshelf.sections.text.site_template import SiteTemplate
from sameshelf.sources.saved_pages import ShopPage

if TYPE_CHECKING:
    from sameshelf.pages.photograph import Photograph
    from sameshelf.published.teleport.classifier import Classifier

SECTION = pl.Struct({"label": pl.String, "selector": pl.String, "confidence": pl.Float64, "text": pl.String})
PAGE_SCHEMA = pl.Schema({"source": pl.String(), "main_text": pl.String(), "sections": pl.List(SECTION)})
RESULT_SCHEMA = pl.Schema(
    {
        **PAGE_SCHEMA,
        "site": pl.String(),
        "line_keys": pl.List(pl.UInt32),
        "fault": pl.String(),
        "html": pl.Binary(),
        "png": pl.Binary(),
    }
)
PAGES_IN_A_TASK = 16
PICTURE_NAME_BYTES = 160


@dataclass(frozen=True)
class SectionSettings:
    """The sections come from `classifier` if there is one, else from the evaluators if `heuristics` is set.

    `weights_stamp` changes when the weights do, so that a stored result is not reused for other weights.
    """

    render: bool = False
    pictures: Path | None = None
    classifier: "Classifier | None" = None
    heuristics: bool = False
    weights: Path | None = None
    weights_stamp: int = 0


class SectionRun:
    """Yields frames of PAGE_SCHEMA in the pages' order, and keeps account of the pages that gave no row."""

    def __init__(self, pages: Sequence[ShopPage], problems: pl.DataFrame, settings: SectionSettings) -> None:
        self.pages, self.problems, self.settings = list(pages), problems, settings
        self.done = 0
        self._picture_names: set[str] = set()

    def frames(
        self, executor: Executor, advance: Callable[[int], None], *, strict: bool = False
    ) -> Iterator[pl.DataFrame]:
        """Ends with `InputError` if no page could be read, or, when strict, if any could not."""
        templates: defaultdict[str, SiteTemplate] = defaultdict(SiteTemplate)
        # A site's template is known only after its last page, so the results wait on disk.
        with tempfile.TemporaryFile() as waiting:
            lengths = []
            for results in self._split(executor, advance):
                for site, keys in results["site", "line_keys"].iter_rows():
                    templates[site].add_page(keys)
                lengths.append(waiting.write(results[[*PAGE_SCHEMA, "site"]].write_ipc_stream(None).getbuffer()))
            waiting.seek(0)
            for length in lengths:
                pages = pl.read_ipc_stream(waiting.read(length))
                texts = [templates[site].removed_from(text) for site, text in pages["site", "main_text"].rows()]
                yield pages.with_columns(main_text=pl.Series(texts, dtype=pl.String)).select(PAGE_SCHEMA.names())
        if not self.done:
            raise InputError("; ".join(describe_problems(self.problems, most=3)) or "the input holds no page")
        if strict:
            require_no_problems(self.problems)

    def _split(self, executor: Executor, advance: Callable[[int], None]) -> Iterator[pl.DataFrame]:
        tasks = (self.pages[start : start + PAGES_IN_A_TASK] for start in range(0, len(self.pages), PAGES_IN_A_TASK))
        for results in executor.map(_split_pages, self.settings, tasks, holds_gil=True):
            advance(results.height)
            if results["fault"].count():
                faults = results.select("source", cause="fault").drop_nulls().to_dicts()
                self.problems = pl.concat([self.problems, frame_from_rows(faults, PROBLEM_SCHEMA)])
                results = results.filter(pl.col("fault").is_null())
            if self.settings.pictures is not None:
                self._write_pictures(self.settings.pictures, results.select("source", "html", "png").iter_rows())
            self.done += results.height
            yield results

    def _write_pictures(self, folder: Path, pictures: Iterable[tuple[str, bytes, bytes | None]]) -> None:
        for source, html, png in pictures:
            name = self._new_picture_name(source)
            for suffix, content in (("html", html), ("png", png)):
                if content is not None:
                    with written_whole(folder / f"{name}.sections.{suffix}") as scratch:
                        scratch.write_bytes(content)

    def _new_picture_name(self, source: str) -> str:
        own = source.partition("://")[2] or re.sub(r"(\.x?html?)?(\.gz)?$", "", Path(source).name, flags=re.IGNORECASE)
        letters = unicodedata.normalize("NFC", unquote(own).lower())
        spaced = "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in letters)
        name = "-".join(spaced.split()).encode()[:PICTURE_NAME_BYTES].decode(errors="ignore") or "page"
        if name in self._picture_names:
            name = f"{name}.{len(self._picture_names) + 1}"
        self._picture_names.add(name)
        return name


def page_record(page: Page, sections: list[Section], main_text: str) -> dict[str, Any]:
    selectors = selectors_for(page, [section.element for section in sections])
    listed = [
        {"label": s.label, "selector": selector, "confidence": round(s.confidence, 3), "text": page.text(s.element)}
        for s, selector in zip(sections, selectors, strict=True)
    ]
    return {"source": page.source, "main_text": main_text, "sections": listed}


def _split_pages(settings: SectionSettings, pages: list[ShopPage]) -> pl.DataFrame:
    return pl.from_dicts(run_jobs([_row(settings, page) for page in pages], split_pages), RESULT_SCHEMA)


def _row(settings: SectionSettings, page: ShopPage) -> PageJob[SplitPage, dict[str, Any]]:
    stored = page.page
    try:
        row = yield from _split_page(settings, stored.load())
        return row | {"site": page.given_shop or row["site"] or str(Path(stored.source).parent)}
    except InputError as error:
        return {"source": stored.source, "fault": str(error).removeprefix(f"{stored.source}: ")}
    except SameshelfError:
        raise
    except Exception as error:
        # Pages are endlessly odd, and one that trips the parser must not cost the user the rest of the run.
        return {"source": stored.source, "fault": f"could not be split: {error!r}"[:300]}


def _split_page(settings: SectionSettings, document: Document) -> PageJob[SplitPage, dict[str, Any]]:
    page, photo = _read(settings, document)
    # A photograph is too large to keep waiting.
    split = None if photo else (yield document, page)
    sections, main_text, line_keys = split or split_page(page)
    if settings.classifier is not None:
        from sameshelf.published.teleport.classifier import label_regions

        sections = label_regions(settings.classifier, page, propose_regions(page))
    elif settings.heuristics:
        from sameshelf.published.teleport.evaluators import evaluate_sections

        sections = evaluate_sections(page, settings.weights)
    record = page_record(page, sections, main_text)
    record.update(site=shop_of_address(page.url or ""), line_keys=line_keys)
    return record | _pictures(document, photo, sections, record["sections"]) if settings.pictures else record


def _read(settings: SectionSettings, document: Document) -> tuple[Page, "Photograph | None"]:
    # The limits hold for a rendered page too, and parsing refuses sooner than a browser gives up.
    page = parse_page(document)
    if not settings.render:
        return page, None

    from sameshelf.pages.photograph import photograph
    from sameshelf.pages.render import render_page

    photo = photograph(document) if settings.pictures else None
    return photo.page if photo else render_page(document), photo


def _pictures(
    document: Document, photo: "Photograph | None", sections: list[Section], listed: list[dict[str, Any]]
) -> dict[str, bytes]:
    marks = [(section["label"], section["selector"], section["confidence"]) for section in listed]
    if photo is None:
        return {"html": outlined_page(checked_markup(with_saved_sheets(document)[0]), marks).encode()}

    from sameshelf.sections.outlined_image import outlined_image

    return {"html": outlined_page(photo.html, marks).encode(), "png": outlined_image(photo, sections)}
