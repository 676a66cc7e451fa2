"""Writes one run, in one transaction."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from sameshelf.catalog.identity.families import extend_families, write_families
from sameshelf.catalog.identity.memberships import members_of
from sameshelf.catalog.prices.alerts import price_news, standing_before
from sameshelf.catalog.prices.past import record_ageing
from sameshelf.catalog.records.listing import relist, retally
from sameshelf.catalog.records.price_rules import (
    ProjectRules,
    moment_of,
    price_rules,
    setting,
    stale_offers,
    write_project_rules,
    write_rules,
    write_setting,
)
from sameshelf.catalog.records.run_log import count_changes
from sameshelf.catalog.records.spec_names import write_spec_names
from sameshelf.catalog.review.review_queue import refresh_questions
from sameshelf.catalog.runs.confirmations import Dating, write_confirmations
from sameshelf.catalog.runs.health import Health
from sameshelf.catalog.runs.incoming import (
    EVIDENCE,
    LINKS,
    TERMS,
    changed,
    matched_digest,
    matched_offers,
    needs_matching,
    write_gone,
    write_incoming,
)
from sameshelf.catalog.runs.outbox import Watch, record_alerts
from sameshelf.catalog.runs.regrouping import Regrouping, write_regrouping
from sameshelf.catalog.store.bulk_sql import ANY_OF, put, read_table
from sameshelf.catalog.store.connection import BusyError, last_run, now, writing
from sameshelf.errors import to_json
from sameshelf.pricing.comparison_rules import PriceRules, Rates
from sameshelf.runtime.executors.base import Executor

# Up to this size, finding all families and spec names anew costs about as much as looking at a few.
SMALL_CATALOGUE = 5_000


@dataclass(frozen=True)
class Run:
    """All that a run has worked out. `regrouping` is None if nothing had to be matched.

    `stored` has the shops under their new names, which `renamed_shops` gives for their old ones. `unread` says of
    each shop that gave no usable offer why. `rates`, `max_age_days` and `vat` replace the stored ones, if given.
    `matcher` describes the matching options, for lookups, and `feed_columns` how each feed's columns were read.
    `time` is given for a past day.
    """

    number: int
    stored: pl.DataFrame
    incoming: pl.DataFrame
    gone: pl.DataFrame
    health: Health
    renamed_shops: dict[str, str]
    problems: pl.DataFrame
    regrouping: Regrouping | None
    matched_with: str
    warnings: list[str]
    unread: dict[str, str] = field(default_factory=dict)
    rates: Rates | None = None
    max_age_days: float | None = None
    watch: Watch | None = None
    matcher: str = "{}"
    feed_columns: str = "[]"
    time: str | None = None
    vat: Mapping[str, float] = field(default_factory=dict)
    project_rules: ProjectRules | None = None
    dating: Dating = field(default_factory=Dating)

    def matched_offers(self) -> pl.DataFrame:
        """As this run leaves them, in the order of their keys."""
        others = matched_offers(self.stored)
        others = others.join(pl.concat([self.incoming.select("key"), self.gone.select("key")]), on="key", how="anti")
        return pl.concat([others, self.incoming.select(others.columns)]).sort("key")

    def forget_texts(self) -> None:
        """Once they are written. They are a quarter of a large run's memory."""
        for name in (*EVIDENCE, *LINKS):
            self.incoming.drop_in_place(name)


def save_run(db: sqlite3.Connection, run: Run, executor: Executor) -> None:
    with writing(db):
        if last_run(db) != run.number - 1:
            raise BusyError("another run changed the catalogue meanwhile, so this one was not saved; run it again")
        _rename_shops(db, run.renamed_shops)
        rules = price_rules(db)
        stale = stale_offers(db, rules)
        standing = standing_before(db, run.watch.shop) if run.watch and run.number > 1 else None

        time = run.time or now()
        # The run's number keeps apart the runs of one second.
        moment = moment_of(time) + run.number / 1e6
        db.execute(
            "INSERT INTO runs VALUES (?, ?, ?, ?, '{}', ?, NULL)",
            [
                run.number,
                time,
                run.regrouping is not None,
                run.matched_with,
                json.dumps(list(map(to_json, run.warnings))),
            ],
        )
        write_rules(db, run.rates, run.max_age_days, run.vat)
        if run.project_rules:
            write_project_rules(db, run.project_rules)
        if run.watch:
            write_setting(db, "own_shop", run.watch.shop)
        shops = pl.concat([run.incoming["shop"], run.gone["shop"]]).unique()
        write_confirmations(db, run.stored, run.incoming, shops, run.dating, moment)
        write_incoming(db, run.incoming, run.number, price_rules(db).rates)
        run.forget_texts()
        write_gone(db, run.gone, run.number)
        _write_shops(db, run, moment)
        products = _write_products(db, run, rules, stale, executor)
        _write_families(db, run, executor)
        if run.regrouping or run.gone.height:
            is_whole = run.regrouping and not run.regrouping.is_partial
            refresh_questions(db, None if is_whole else members_of(db, products)["key"])
        if run.regrouping or run.gone.height or run.renamed_shops:
            write_setting(db, "matched_offers", matched_digest(run.matched_offers()))
        write_setting(db, "matcher", run.matcher)
        write_setting(db, "feed_columns", run.feed_columns)
        put(db, "rejections", run.problems.with_columns(run=run.number))
        db.execute("UPDATE runs SET counts = ? WHERE id = ?", [json.dumps(_counts(db, run)), run.number])
        if run.watch:
            # A first run only sets the starting point.
            news = () if standing is None else price_news(db, run.watch.shop, run.watch.threshold, standing)
            record_alerts(db, run.watch, run.number, news, run.unread)


def _write_families(db: sqlite3.Connection, run: Run, executor: Executor) -> None:
    regrouping, is_due = run.regrouping, setting(db, "families_are_due")
    if regrouping and regrouping.similar is not None and run.stored.height > SMALL_CATALOGUE and not is_due:
        extend_families(db, regrouping.groups["key"], regrouping.titles["key"], regrouping.similar)
    elif regrouping or is_due:
        write_families(db, executor)
        write_spec_names(db)
        db.execute("DELETE FROM settings WHERE name = 'families_are_due'")


def _rename_shops(db: sqlite3.Connection, names: dict[str, str]) -> None:
    db.executemany("UPDATE offers SET shop = ?2 WHERE shop = ?1", names.items())
    db.executemany("UPDATE shops SET name = ?2 WHERE name = ?1", names.items())


def _write_products(
    db: sqlite3.Connection, run: Run, old_rules: PriceRules, were_stale: pl.DataFrame, executor: Executor
) -> pl.Series:
    """Returns those whose offers or matches have changed."""
    regrouped, rescored = pl.Series(dtype=pl.Int64), run.gone
    if run.regrouping:
        regrouped = write_regrouping(db, run.regrouping, run.number, run.gone["key"])
        run.regrouping.keep_only_keys()
        rescored = run.regrouping.groups.join(run.stored, on="key", how="semi")

    def products_of(*offers: pl.DataFrame) -> pl.Series:
        return read_table(db, "members", "key, product", pl.concat(part["key"] for part in offers))["product"]

    is_new = pl.col("old_key").is_null()
    renamed = run.stored.filter(pl.col("shop").is_in(list(run.renamed_shops.values())))
    edited = run.incoming.lazy().filter(needs_matching(), ~is_new).select("key").collect()
    # The products of new offers are among the regrouped.
    relisted = pl.concat([regrouped, products_of(edited, run.gone, renamed)])
    relist(db, relisted, executor)

    # The other products have the offers that they had, so nothing need be read back.
    rules = price_rules(db)
    stale = stale_offers(db, rules)
    aged = pl.concat([stale, were_stale]).filter(pl.col("key").is_unique())
    record_ageing(db, run.number, rules.as_of, aged, stale)
    is_all_new = (rules.rates.units, rules.vat, rules.own_shop) != (
        old_rules.rates.units,
        old_rules.vat,
        old_rules.own_shop,
    )
    repriced = run.incoming.lazy().filter(changed(*TERMS[1:]), ~is_new).select("key").collect()
    rematched = products_of(rescored)
    products = pl.concat([products_of(run.stored if is_all_new else repriced, aged), rematched])
    others = members_of(db, products.filter(~products.is_in(relisted.implode())))
    offers, arrived = (side.filter(pl.col("key").is_in(others["key"].implode())) for side in (run.stored, run.incoming))
    offers = offers.join(others, on="key").update(arrived.select("key", *TERMS), on="key", include_nulls=True)
    offers = offers.with_columns(live=pl.col("gone_run").is_null(), confirmed=rules.as_of)
    retally(db, offers.update(stale, on="key"))
    return pl.concat([relisted, rematched])


def _write_shops(db: sqlite3.Connection, run: Run, moment: float) -> None:
    gains = run.incoming.select("shop", gain=pl.col("event").is_not_null().cast(pl.Int32))
    losses = run.gone.select("shop", gain=pl.lit(-1, pl.Int32))
    for shop, gain in pl.concat([gains, losses]).group_by("shop").sum().iter_rows():
        db.execute(
            """INSERT INTO shops (name, offers, last_run, nameless_rejections, confirmed) VALUES (?1, ?2, ?3, 0, ?4)
               ON CONFLICT (name) DO UPDATE SET offers = offers + ?2, last_run = ?3, confirmed = ?4""",
            [shop, gain, run.number, moment],
        )
    settled = run.health.settled
    db.executemany(
        "UPDATE shops SET nameless_rejections = ?, ends_with_line_break = ? WHERE name = ?",
        [(metrics.unreadable, metrics.ends_with_line_break, shop) for shop, metrics in settled.items()],
    )
    db.execute(
        f"DELETE FROM last_rows WHERE (SELECT shop FROM offers WHERE key = last_rows.key) IN {ANY_OF}",
        [json.dumps(list(settled))],
    )
    put(db, "last_rows", run.health.last_rows.select("key", "place", "key_at_end"))


def _counts(db: sqlite3.Connection, run: Run) -> dict[str, object]:
    totals = db.execute(
        """SELECT coalesce(sum(offers), 0) AS offers, count(*) AS products,
                  coalesce(sum(shops > 1), 0) AS shared_products
           FROM products WHERE offers > 0"""
    ).fetchone()
    doubted = sorted({*run.health.objections, *run.health.remarks})
    unread = sorted(run.unread.keys() - run.health.held_back)
    changes = count_changes(db, run.number)
    counts = {**totals, "rejected": run.problems.height, "changes": changes, "doubted": doubted, "unread": unread}
    if run.regrouping:
        counts |= {"statistics_run": run.regrouping.statistics_run, "renewal": run.regrouping.renewal}
    return counts
