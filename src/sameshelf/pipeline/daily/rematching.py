"""Matches a run's offers with those that the catalogue already holds.

The matcher never sees a decision. They are applied on top of its answer, so each moves only the offers that it is
about, and leaves nothing behind when it is undone.
"""

import hashlib
import json
import sqlite3
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from sameshelf.catalog.identity.hysteresis import apply_hysteresis
from sameshelf.catalog.identity.memberships import memberships_of
from sameshelf.catalog.records.contents import contents_among_stored
from sameshelf.catalog.records.run_log import list_shops
from sameshelf.catalog.runs.incoming import matched_products, needs_matching, offers_by_key
from sameshelf.catalog.runs.regrouping import Regrouping
from sameshelf.catalog.runs.saving import Run
from sameshelf.offers.schema import OFFER_SCHEMA
from sameshelf.pipeline.daily.kept_scorer import scorer_digest
from sameshelf.pipeline.daily.keyed_matching import keyed, plain_titles
from sameshelf.pipeline.matching import MatchSettings, match_offers, report_audit
from sameshelf.pipeline.progress import Progress, counted
from sameshelf.runtime.executors.base import Executor, join_parts
from sameshelf.runtime.executors.local import SERIAL

# The index and the matcher are imported where they are used: a run in which only prices changed needs neither.
if TYPE_CHECKING:
    from sameshelf.match.scoring.scorer import Scorer
    from sameshelf.pipeline.daily.stored_index import StoredIndex

# With more new or edited offers than this, the matcher knows much that it did not, and its answer stands.
LARGEST_ROUTINE_SHARE = 0.25


def digest(settings: MatchSettings) -> str:
    """Changes when the same offers might be matched differently."""
    given = {name: value for name, value in asdict(settings).items() if value not in (None, {})}
    if settings.scorer is not None and settings.scorer.is_file():
        given["scorer"] = hashlib.sha256(settings.scorer.read_bytes()).hexdigest()
    # Format 1 listed the decisions after the settings.
    return hashlib.sha256(json.dumps([given, []], sort_keys=True, default=str).encode()).hexdigest()


def indexing_scorer(settings: MatchSettings) -> "Scorer | None":
    """None for a blocking expression, with which there can be no index."""
    from sameshelf.match.scorer_file import load_scorer

    return load_scorer(settings.scorer) if settings.blocking is None else None


@dataclass(frozen=True)
class Rematcher:
    db: sqlite3.Connection
    catalog: Path
    run: Run
    settings: MatchSettings
    executor: Executor
    progress: Progress

    def match(self, *, afresh: bool, renew: bool) -> tuple[Regrouping, list[str]]:
        """The new grouping, and the matcher's warnings. `renew` learns the statistics anew.

        Unless `afresh`, doubtful changes to old products are left out.
        """
        scorer, notes = indexing_scorer(self.settings), []
        if scorer is None:
            keys = self._wanted["key"]
            with self.progress.stage(f"Matching {counted(len(keys), 'offer')}"):
                offers = self._read(keys)
                matching = match_offers(offers, self.settings, self.executor)
            titles = self._titles(keys, offers, plain_titles(offers, None))
            regrouping, notes = Regrouping(*keyed(matching, keys), titles), matching.notes
        else:
            regrouping = self._match_on_index(scorer, afresh=afresh, renew=renew)
        # One shop alone is matched by other rules, so its products set no precedent.
        had_one_shop = len(list_shops(self.db)) == 1 < self._wanted["shop"].n_unique()
        if not (afresh or had_one_shop or len(self._touched) > LARGEST_ROUTINE_SHARE * self._wanted.height):
            members = memberships_of(self.db, regrouping.groups["key"] if regrouping.is_partial else None).matched
            groups = apply_hysteresis(regrouping.groups, members, regrouping.pairs, self._touched, self._threshold)
            regrouping = replace(regrouping, groups=groups)
        return regrouping, notes

    def _match_on_index(self, scorer: "Scorer", *, afresh: bool, renew: bool) -> Regrouping:
        from sameshelf.match.auto import Job
        from sameshelf.pipeline.daily.stored_index import build_stored_index, load_index, remove_unfinished

        wanted, number, scorer_hash = self._wanted, self.run.number, scorer_digest(self.settings.scorer)
        stored = None if renew or number == 1 else load_index(self.catalog, scorer_hash)
        difference = stored.difference(wanted) if stored else None
        cause = difference.drift if difference else "as asked" if renew else "there was no index for this scorer"
        remove_unfinished(self.catalog)
        count = wanted.height if cause or afresh else len(self._touched)
        with self.progress.stage(f"Matching {counted(count, 'offer')}"):
            if stored and difference and not cause:
                stored = stored.updated(difference, self._read)
                regrouping = self._match_changed(stored, afresh=afresh)
                stored.save(self.catalog)
                return replace(regrouping, statistics_run=stored.origin.run)
            keys, offers, job = wanted["key"], self._read(wanted["key"]), Job(scorer, self._threshold)
            matching, titles = build_stored_index(self.catalog, wanted, offers, job, scorer_hash, number, self.executor)
            regrouping = Regrouping(*keyed(matching, keys), keys.to_frame().hstack(titles))
        report_audit(matching, self.progress)
        return replace(regrouping, statistics_run=number, renewal=cause if number > 1 else None)

    def _match_changed(self, stored: "StoredIndex", *, afresh: bool) -> Regrouping:
        """Regroups all that the touched and the gone offers can reach, or all offers."""
        from sameshelf.pipeline.daily.partition_day import Day, match_partition_day

        keys, touched, members = self._wanted["key"], self._touched, matched_products(self.db)
        # A new offer is a product of its own.
        products = -np.arange(np.max(members["key"].to_numpy(), initial=keys[-1]) + 1)
        products[members["key"]] = members["product"]
        is_changed = np.isin(products, products[pl.concat([touched, self.run.gone["key"]])]) | afresh
        numbers, executor = range(len(stored.origin.sizes)), self.executor.in_this_process()
        offers = self._read(touched).with_columns(key=touched)
        day = Day(stored, products, is_changed, offers, self._threshold, SERIAL if numbers[1:] else executor)
        parts = join_parts(executor.map(match_partition_day, day, numbers))
        titles = self._titles(touched, offers, parts["titles"].sort("key")["plain_title"])
        return Regrouping(parts["groups"], parts["pairs"], titles, None if afresh else parts["similar"]["key"])

    def _titles(self, keys: pl.Series, offers: pl.DataFrame, plain: pl.Series) -> pl.DataFrame:
        offers = offers.with_columns(title=pl.coalesce(plain, "title"))
        return pl.DataFrame({"key": keys, "plain_title": plain}).hstack(
            contents_among_stored(self.db, keys, offers, self.executor)
        )

    def _read(self, keys: pl.Series) -> pl.DataFrame:
        """These offers as this run leaves them, in the order of their keys."""
        arrived = self.run.incoming.select("key", *OFFER_SCHEMA)
        # As in a first run, where a copy would double the memory.
        if arrived["key"].equals(keys):
            return arrived.drop("key")
        arrived = arrived.filter(pl.col("key").is_in(keys.implode()))
        others = offers_by_key(self.db, keys.filter(~keys.is_in(arrived["key"].implode())))
        renamed = others.with_columns(pl.col("shop").replace(self.run.renamed_shops))
        return (pl.concat([renamed, arrived]) if renamed.height else arrived).sort("key").drop("key")

    @cached_property
    def _wanted(self) -> pl.DataFrame:
        return self.run.matched_offers()

    @cached_property
    def _touched(self) -> pl.Series:
        return self.run.incoming.select(pl.col("key").filter(needs_matching()).sort()).to_series()

    @property
    def _threshold(self) -> float:
        from sameshelf.match.auto import DEFAULT_CONFIDENCE

        return DEFAULT_CONFIDENCE if self.settings.min_confidence is None else self.settings.min_confidence
