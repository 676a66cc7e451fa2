"""The main job: read the shops, and bring the catalogue up to date."""

import sqlite3
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path, PurePath

import polars as pl

from sameshelf.catalog.export_tables import check_export_path
from sameshelf.catalog.opening import open_catalog, read_catalog
from sameshelf.catalog.prices.notices import some_of
from sameshelf.catalog.prices.rivals import price_sheet
from sameshelf.catalog.records.doubtful_prices import save_price_options
from sameshelf.catalog.records.price_rules import check_max_age
from sameshelf.catalog.records.run_log import last_digest
from sameshelf.catalog.runs.confirmations import Dating, old_files
from sameshelf.catalog.runs.health import Delivery, check_health
from sameshelf.catalog.runs.incoming import compare, needs_matching, stored_offers, with_private
from sameshelf.catalog.runs.retitled import with_stored_ids
from sameshelf.catalog.runs.saving import Run, save_run
from sameshelf.catalog.runs.summary import RunSummary, summarise
from sameshelf.catalog.store.connection import NoCatalogError, check_catalog, drafts_path, last_run, only_run
from sameshelf.errors import InputError, UsageError, joined, option
from sameshelf.offers.currencies import ISO_CODES
from sameshelf.pipeline.daily.alerting import deliver, plan_alerts, telling_of_failure
from sameshelf.pipeline.daily.dated_shops import find_dated_shops, outdated_files
from sameshelf.pipeline.daily.kept_readings import choices_to_store, rejections_file, remembered_choices, require_usable
from sameshelf.pipeline.daily.kept_scorer import describe_matcher, scorer_of
from sameshelf.pipeline.daily.known_offers import (
    describe_unproven,
    known_addresses,
    missing_by_evidence,
    with_known_pages,
)
from sameshelf.pipeline.daily.known_prices import remembered_prices
from sameshelf.pipeline.daily.project_inputs import plan_job
from sameshelf.pipeline.daily.rematching import Rematcher, digest
from sameshelf.pipeline.daily.stored_secrets import remove_stored_secrets
from sameshelf.pipeline.daily.unread import held_back_shops, partly_read_shops, unread_shops
from sameshelf.pipeline.judging.in_catalog import judge_run
from sameshelf.pipeline.judging.settings import Judge
from sameshelf.pipeline.matching import MatchSettings
from sameshelf.pipeline.progress import Progress, Recorder, counted
from sameshelf.pipeline.reading.offer_reader import EVERY_SHOP, Reading, ReadSettings, read_offers
from sameshelf.pricing.sheet_files import write_sheet
from sameshelf.pricing.strategy import tax_percentage
from sameshelf.runtime.executors.base import Executor
from sameshelf.sources.dated_names import date_in, without_date
from sameshelf.sources.inputs import Input
from sameshelf.sources.rates import read_rates


@dataclass(frozen=True)
class Pricing:
    """How prices are compared, and what is reported for the own shop. The fields are named like the options."""

    rates: Path | None = None
    max_age: float | None = None
    own_shop: str | None = None
    sheet: Path | None = None
    notify: Sequence[str] = ()
    alert_threshold: float | None = None
    vat: Mapping[str, float | str] = field(default_factory=dict)
    kept_by_hand: Collection[str] = ()


NO_PRICING = Pricing()


def run_daily(
    inputs: Sequence[Input],
    catalog: Path,
    read_settings: ReadSettings,
    match_settings: MatchSettings,
    executor: Executor,
    progress: Progress,
    *,
    strict: bool = False,
    accept_losses: Collection[str] = (),
    currencies: Mapping[str, str] | None = None,
    rematch: bool = False,
    pricing: Pricing = NO_PRICING,
    judge: Judge | None = None,
    is_partial: bool = False,
) -> RunSummary:
    """`accept_losses` names shops whose feeds the health check lets pass. `currencies` gives, by shop, the
    currency of prices that leave it open. In both, "*" is every shop. `rematch` matches afresh even if nothing changed.
    A run that `is_partial` reads only some of the shops that its options name.
    """
    alerting = plan_alerts(pricing.own_shop, pricing.notify, pricing.alert_threshold)
    with telling_of_failure(alerting, catalog, progress):
        job = plan_job(inputs, read_settings, currencies or {})
    codes = {shop: _currency_code(code) for shop, code in job.currencies.items()}
    check_catalog(catalog)
    check_max_age(pricing.max_age)
    vat = {shop: tax_percentage(percent) for shop, percent in (job.vat | dict(pricing.vat)).items()}
    _check_sheet(pricing, catalog)
    rates = read_rates(pricing.rates) if pricing.rates else None
    with telling_of_failure(alerting, catalog, progress), only_run(catalog):
        remove_stored_secrets(catalog, job.inputs)
        recorder = Recorder(progress)
        settings = replace(
            job.settings,
            outputs=own_files(catalog, read_settings, pricing),
            known_addresses=partial(known_addresses, catalog),
            currencies=codes,
            choices=remembered_choices(catalog),
            price_memory=remembered_prices(catalog),
            drafts=drafts_path(catalog),
        )
        with ThreadPoolExecutor(1) as beside:
            stored = beside.submit(_stored_offers, catalog)
            reading = job.with_missing(read_offers(job.inputs, settings, executor, recorder))
        require_usable(reading, catalog, strict=strict)
        if reading.skipped:
            progress.note("No offer on " + reading.describe_skipped())
        named_shops = partial(_named_shops, reading=reading, is_partial=is_partial)
        named_shops(option("currency"), codes)
        vat = {shop: vat[name] for shop, name in named_shops(option("vat"), vat).items()}
        by_hand = named_shops(option("kept_by_hand"), [*job.kept_by_hand, *pricing.kept_by_hand])
        accepted = set(named_shops(option("accept_losses"), accept_losses))
        with open_catalog(catalog, create=True) as db:
            run = replace(
                _compare(db, stored.result(), reading, accepted, recorder.warnings),
                rates=rates,
                max_age_days=pricing.max_age,
            )
            run = _at(
                settings.moment, replace(run, vat=vat, project_rules=job.rules, dating=Dating(reading.dates, by_hand))
            )
            if strict and run.health.objections:
                doubts = joined("; ", run.warnings)
                raise InputError("nothing was written, as " + option("strict", True) + " allows no doubt: " + doubts)
            if alerting:
                run = replace(run, watch=alerting.watch(_own_shop(alerting.shop, run), partly_read_shops(reading, run)))
            price_options = reading.price_options
            # Or these would hold on to the offers' texts.
            del reading, named_shops
            run = _match_if_needed(db, catalog, run, match_settings, executor, progress, renew=rematch)
            with progress.stage("Saving"):
                save_run(db, run, executor)
                save_price_options(db, price_options, run.number)
            later = judge_run(db, judge, run.watch, progress) if judge else []
            summary = summarise(db, run.number, run.health.held_back)
            later += old_files(db)
            later += deliver(db, alerting) if alerting else []
            if pricing.sheet and run.watch:
                later += _write_sheet(db, run.watch.shop, pricing.sheet, progress)
            return replace(summary, warnings=[*summary.warnings, *later])


def own_files(catalog: Path, settings: ReadSettings, pricing: Pricing) -> list[Path]:
    """What a run writes, or reads as something else, is never one of its feeds."""
    return [*settings.outputs, catalog, rejections_file(catalog), *filter(None, (pricing.rates, pricing.sheet))]


def _at(moment: datetime | None, run: Run) -> Run:
    """The run as made on a past day. A name such as 01-12-2026 is of that day, if either of its readings is."""
    if moment is None:
        return run
    is_of_the_day = [
        any(
            (day := date_in(PurePath(source).parts, day_first=order)) and day.date() == moment.date()
            for order in (True, False)
        )
        for source in run.dating.sources["source"]
    ]
    named = pl.when(pl.Series(is_of_the_day, dtype=pl.Boolean)).then(moment.timestamp()).otherwise("named")
    dating = replace(run.dating, sources=run.dating.sources.with_columns(named=named))
    return replace(run, time=f"{moment:%Y-%m-%dT%H:%M:%SZ}", dating=dating)


def _check_sheet(pricing: Pricing, catalog: Path) -> None:
    if pricing.sheet is not None:
        if pricing.own_shop is None:
            raise UsageError(option("sheet") + " needs " + option("own_shop") + ", the shop whose sheet to write")
        check_export_path(catalog, pricing.sheet)


def _write_sheet(db: sqlite3.Connection, shop: str, out: Path, progress: Progress) -> list[str]:
    sheet = price_sheet(db, shop)
    write_sheet(sheet, out)
    progress.note(f"Wrote the price sheet of {shop} to {out}")
    return sheet.notices


def _own_shop(name: str, run: Run) -> str:
    shops = {*run.stored["shop"].unique(), *run.incoming["shop"].unique(), *run.unread}
    alike = [name] if name in shops else [shop for shop in shops if shop.casefold() == name.casefold()]
    if len(alike) != 1:
        raise UsageError(
            option("own_shop") + f": there is no shop {name!r}; the shops are {', '.join(sorted(shops)[:20])}"
        )
    return alike[0]


def _stored_offers(catalog: Path) -> dict[int, pl.DataFrame]:
    """By the run that left them so, if any. Only a run changes them, so they can be read while the shops are."""
    with suppress(NoCatalogError), read_catalog(catalog) as db:
        return {last_run(db): stored_offers(db)}
    return {}


def _compare(
    db: sqlite3.Connection,
    known: dict[int, pl.DataFrame],
    reading: Reading,
    accepted: Collection[str],
    warned: list[str],
) -> Run:
    last = last_run(db)
    stored = known[last] if last in known else stored_offers(db)
    dated = find_dated_shops(stored, reading.complete_shops)
    stored = stored.with_columns(pl.col("shop").replace(dated.renamed)) if dated.renamed else stored
    offers = with_known_pages(db, with_private(reading.offers, reading.private), stored)
    incoming = compare(with_stored_ids(db, offers, stored), stored)
    proven_gone, unproven = missing_by_evidence(db, incoming, reading.settled)
    unproven = [offer for offer in unproven if offer.shop in reading.asked_shops]
    complete = reading.complete_shops - {offer.shop for offer in unproven}
    outdated = outdated_files(stored, incoming, reading.endings)
    delivery = Delivery(reading.problems, complete, reading.endings, outdated, proven_gone)
    health = check_health(db, stored, incoming, delivery, accepted)
    retired = stored.filter(pl.col("shop").is_in(list(dated.retired)), pl.col("gone_run").is_null())
    unread = unread_shops(db, reading, stored)
    warnings = [
        *(f"{shop}: {cause}" for shop, cause in unread.items()),
        *(f"{shop}: " + finding for shop, finding in (*health.objections.items(), *health.remarks.items())),
        *dated.warnings(),
        *describe_unproven(unproven),
        *_untitled_offers(health.trusted),
        *_shops_without_prices(health.trusted),
        *_unknown_currencies(health.trusted),
        *warned,
    ]
    return Run(
        number=last + 1,
        stored=stored,
        incoming=health.trusted,
        gone=pl.concat([health.gone, retired]),
        health=health,
        renamed_shops=dated.renamed,
        problems=reading.problems,
        regrouping=None,
        matched_with=last_digest(db),
        warnings=warnings,
        feed_columns=choices_to_store(db, reading.choices, health.held_back),
        unread=unread | held_back_shops(db, health.held_back),
    )


def _match_if_needed(
    db: sqlite3.Connection,
    catalog: Path,
    run: Run,
    settings: MatchSettings,
    executor: Executor,
    progress: Progress,
    *,
    renew: bool,
) -> Run:
    with scorer_of(db, settings.scorer) as scorer:
        settings = replace(settings, scorer=scorer)
        matched_with = digest(settings)
        afresh = renew or matched_with != run.matched_with
        run = replace(run, matcher=describe_matcher(settings.min_confidence, scorer))
        if not afresh and not run.incoming.select(needs_matching().any()).item():
            return run
        rematcher = Rematcher(db, catalog, run, settings, executor, progress)
        regrouping, notes = rematcher.match(afresh=afresh, renew=renew)
    return replace(run, regrouping=regrouping, matched_with=matched_with, warnings=[*run.warnings, *notes])


def _currency_code(text: str) -> str:
    if text.upper() not in ISO_CODES:
        raise UsageError(option("currency") + f" takes an ISO 4217 code such as EUR, not {text!r}")
    return text.upper()


def _named_shops(named_in: str, names: Collection[str], reading: Reading, *, is_partial: bool) -> dict[str, str]:
    """The shops that the names stand for, each with its name as given. A name may carry its file's date."""
    shops = {*reading.offers["shop"].unique(), *reading.asked_shops} if names else set()
    named = {name if name in shops else without_date(name): name for name in names if name != EVERY_SHOP}
    if not is_partial and (unknown := [name for shop, name in named.items() if shop not in shops]):
        raise UsageError(named_in + f": this run has no shop {min(unknown)!r}; it has {', '.join(sorted(shops)[:20])}")
    return dict.fromkeys(shops if EVERY_SHOP in names else (), EVERY_SHOP) | named


def _untitled_offers(offers: pl.DataFrame) -> list[str]:
    untitled = offers.select("shop", "offer_id", "title").filter(pl.col("title").is_null())
    if untitled.is_empty():
        return []
    return [
        f"No title was found for {counted(untitled.height, 'offer')} ({some_of(untitled['shop'].unique().sort())}),"
        f" such as {untitled['shop'][0]}:{untitled['offer_id'][0]}. Such an offer is matched only by its GTIN"
    ]


def _shops_without_prices(offers: pl.DataFrame) -> list[str]:
    shops = offers.group_by("shop").agg(pl.col("price").count()).filter(pl.col("price") == 0)["shop"]
    if shops.is_empty():
        return []
    advice = "Name a feed's column with " + option("column_map", {"price": "COLUMN"})
    return [f"No price was found for any offer of {some_of(shops.sort())}. " + advice]


def _unknown_currencies(offers: pl.DataFrame) -> list[str]:
    shops = offers.select("shop", "price", "currency").filter(
        pl.col("price").is_not_null(), pl.col("currency").is_null()
    )["shop"]
    if shops.is_empty():
        return []
    return [
        f"No currency is known for {counted(len(shops), 'price')} ({some_of(shops.unique().sort())}), and such prices"
        " are never compared with another shop's. State it with "
        + option("currency", "EUR")
        + ", or "
        + option("currency", {"SHOP": "EUR"})
    ]
