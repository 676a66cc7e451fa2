"""The index of a catalogue's offers, kept in two files beside it: its partitions as they were built, and their changes.

The files name each offer that they hold, with a hash of its texts. So an index that is behind or ahead of its
catalogue, as after a crash or a restored backup, is put right by comparing the two.
"""

import glob
import secrets
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from sameshelf.catalog.runs.incoming import matched_digest
from sameshelf.catalog.store.connection import index_changes_path, index_path
from sameshelf.errors import InputError
from sameshelf.match.auto import Job, joined_matching, match_partitions, partitions_of
from sameshelf.match.candidates.routing import ROUTING_FIELDS, Router, route
from sameshelf.match.changes import Changes, changed_index, no_changes
from sameshelf.match.index import OfferIndex
from sameshelf.match.profiles.hashing import hash_texts
from sameshelf.match.profiles.profiling import offer_names
from sameshelf.match.profiles.ragged import Array
from sameshelf.match.result import Matching
from sameshelf.offers.attributes.net_contents import net_contents
from sameshelf.pipeline.daily.keyed_matching import plain_titles
from sameshelf.pipeline.link_table import SHOWN
from sameshelf.runtime.executors.base import Executor, Parts
from sameshelf.runtime.executors.local import SERIAL
from sameshelf.runtime.mapped_files import MappedFile, Writer, flattened, writing

# Raise it when profiles or statistics change their layout or meaning. An index is made anew from its offers.
VERSION = 8
MOST_UNSEEN_SHARE = 0.25
LEAST_REMAINING_SHARE = 0.5
# A shop's boilerplate and baselines are among the statistics, so a new one calls for new statistics unless it is tiny.
NEW_SHOP_OFFERS, NEW_SHOP_SHARE = 200, 0.05
_OFFERS_AT_ONCE = 250_000
_ADDED = pl.Schema(
    {"key": pl.Int64(), "fingerprint": pl.Int64(), "partition": pl.UInt16(), "row": pl.UInt32()}
    | dict.fromkeys((*SHOWN, *ROUTING_FIELDS), pl.String())
)

ReadOffers = Callable[[pl.Series], pl.DataFrame]


class Origin(NamedTuple):
    """Which `run` learned the statistics, with which `scorer`, and what the index then `held`, as a digest."""

    token: str
    scorer: str
    run: int
    held: str
    sizes: tuple[int, ...]
    one_shop: bool


class Since(NamedTuple):
    """What was `added` since the origin with this `token`, the rows that are `gone`, and what the index `holds`."""

    token: str
    holds: str
    added: pl.DataFrame
    gone: pl.DataFrame


class Difference(NamedTuple):
    """Between an index and the `wanted` offers. `drift` says why the statistics no longer suit them, if so."""

    wanted: pl.DataFrame
    outdated: pl.DataFrame
    missing: pl.DataFrame
    drift: str | None


@dataclass(frozen=True)
class StoredIndex:
    """A partition is opened when it is asked for. Only then does it take in the `waiting` offers."""

    file: MappedFile
    origin: Origin
    since: Since
    changes: dict[int, Changes] = field(default_factory=dict)
    changes_file: MappedFile | None = None
    later_router: Router | None = None
    waiting: dict[int, pl.DataFrame] = field(default_factory=dict)

    @cached_property
    def routers(self) -> list[Router]:
        """None are needed for one partition."""
        found = [self.file.read(Router, "router") if "router" in self.file else None, self.later_router]
        return [router for router in found if router]

    def keys(self, number: int) -> pl.Series:
        """By the partition's rows, also those that are gone."""
        return pl.concat([self.file.read(pl.DataFrame, f"keys {number}")["key"], self._added_to(number)["key"]])

    def shown(self, number: int) -> pl.DataFrame:
        return pl.concat([self.file.read(pl.DataFrame, f"shown {number}"), self._added_to(number).select(SHOWN)])

    def held(self) -> pl.DataFrame:
        """The `key`, `fingerprint`, `partition` and `row` of each offer, and whether it is `in_statistics`."""
        built = pl.concat(
            self.file.read(pl.DataFrame, f"keys {number}").with_columns(
                partition=pl.lit(number, pl.UInt16), row=pl.int_range(size, dtype=pl.UInt32)
            )
            for number, size in enumerate(self.origin.sizes)
        )
        added = self.since.added.select(built.columns)
        offers = pl.concat([built.with_columns(in_statistics=True), added.with_columns(in_statistics=False)])
        return offers.join(self.since.gone, on=["partition", "row"], how="anti") if self.since.gone.height else offers

    def difference(self, wanted: pl.DataFrame) -> Difference:
        held, offers = self.held(), _fingerprinted(wanted).with_columns(wanted["shop"])
        offers = offers.join(held, on=["key", "fingerprint"], how="left")
        missing = offers.filter(pl.col("row").is_null()).select("key", "fingerprint").sort("key")
        outdated = held.join(offers.select("key", "row").drop_nulls(), on="key", how="anti")
        return Difference(wanted, outdated.select("key", "partition", "row"), missing, self._drift(offers))

    def _drift(self, offers: pl.DataFrame) -> str | None:
        shops = offers.group_by("shop").agg(pl.col("in_statistics").sum(), pl.len())
        remaining, run = shops["in_statistics"].sum(), self.origin.run
        is_large = pl.col("len") >= min(NEW_SHOP_OFFERS, NEW_SHOP_SHARE * offers.height)
        if remaining < (1 - MOST_UNSEEN_SHARE) * offers.height:
            return f"over a quarter of the offers are new or edited since run {run}"
        if remaining < LEAST_REMAINING_SHARE * sum(self.origin.sizes):
            return f"over half of the offers of run {run} are gone"
        if (new := shops.filter(is_large, 2 * pl.col("in_statistics") < pl.col("len"))).height:
            return f"most offers of {new['shop'].sort()[0]} are new"
        if self.origin.one_shop != (shops.height == 1):
            return "one shop alone is matched by other rules than several"
        # What is gone keeps its place, so an offer that is edited every day would grow the index without end.
        if self.since.added.height > remaining:
            return f"more edits were made since run {run} than offers are left of it"
        return None

    def updated(self, difference: Difference, read: ReadOffers) -> "StoredIndex":
        """With just the wanted offers. `read` gives offers in the order of their keys."""
        since, router, offers = self.since, self.later_router, read(difference.missing["key"])
        numbers = np.zeros(offers.height, np.uint16)
        if self.routers and offers.height:
            numbers, router = route(self.routers[0], since.added.select(*ROUTING_FIELDS, "partition"), offers)
        offers = offers.with_columns(*difference.missing, partition=numbers)
        sizes = pl.lit(pl.Series(self.origin.sizes)).gather("partition")
        added = pl.concat([since.added.drop("row"), offers.select(since.added.drop("row").columns)], rechunk=True)
        added = added.with_columns(row=(sizes + pl.int_range(pl.len()).over("partition")).cast(pl.UInt32))
        gone = pl.concat([since.gone, difference.outdated.drop("key")])
        waiting = dict(self.waiting)
        for number in {*numbers.tolist()}:
            earlier = [waiting[number]] if number in waiting else []
            waiting[number] = pl.concat([*earlier, offers.filter(partition=number)])
        since = Since(since.token, matched_digest(difference.wanted), added.select(_ADDED.names()), gone)
        return replace(self, since=since, changes=dict(self.changes), later_router=router, waiting=waiting)

    def gone(self, number: int) -> Array:
        return self.since.gone.filter(partition=number)["row"].to_numpy()

    def partition(self, number: int, executor: Executor = SERIAL) -> OfferIndex:
        index, self.changes[number] = self._with(number, self.waiting.get(number, pl.DataFrame()), executor)
        self.waiting.pop(number, None)
        return index

    def visited(self, number: int, offers: pl.DataFrame) -> OfferIndex:
        """A partition that was opened before, with these offers as its last rows. They are not kept."""
        return self._with(number, offers, SERIAL)[0]

    def save(self, catalog: Path) -> None:
        """Only the changes are written."""
        for number in list(self.waiting):
            self.partition(number)
        with writing(index_changes_path(catalog), VERSION) as writer:
            writer.add("since", flattened(self.since))
            if self.later_router:
                writer.add("router", flattened(self.later_router))
            for number in range(len(self.origin.sizes)):
                if changes := self._changes_of(number):
                    writer.add(f"changes {number}", flattened(changes))

    def _with(self, number: int, offers: pl.DataFrame, executor: Executor) -> tuple[OfferIndex, Changes]:
        built = self.file.read(OfferIndex, f"index {number}")
        return changed_index(built, self._changes_of(number) or no_changes(built), self.gone(number), offers, executor)

    def _changes_of(self, number: int) -> Changes | None:
        if number not in self.changes and self.changes_file and f"changes {number}" in self.changes_file:
            return self.changes_file.read(Changes, f"changes {number}")
        return self.changes.get(number)

    def _added_to(self, number: int) -> pl.DataFrame:
        return self.since.added.filter(partition=number)


def load_index(catalog: Path, scorer_digest: str) -> StoredIndex | None:
    """None if it is missing, damaged, of another version, or made with another scorer. Such changes are left out."""
    try:
        file = MappedFile(index_path(catalog), VERSION)
    except InputError:
        return None
    origin = file.read(Origin, "origin")
    if origin.scorer != scorer_digest:
        return None
    with suppress(InputError):
        changes = MappedFile(index_changes_path(catalog), VERSION)
        if (since := changes.read(Since, "since")).token == origin.token:
            router = changes.read(Router, "router") if "router" in changes else None
            return StoredIndex(file, origin, since, changes_file=changes, later_router=router)
    none = _ADDED.to_frame()
    return StoredIndex(file, origin, Since(origin.token, origin.held, none, none.select("partition", "row")))


def build_stored_index(
    catalog: Path, wanted: pl.DataFrame, offers: pl.DataFrame, job: Job, scorer: str, run: int, executor: Executor
) -> tuple[Matching, pl.DataFrame]:
    """Match the `offers`, which are the `wanted` ones, and save each partition's index.

    Also gives each offer's `plain_title` and `net_contents`.
    """
    titles = []

    def saved(writer: Writer, matched: Iterator[Parts], partitions: list[Array]) -> Iterator[Parts]:
        for number, (rows, parts) in enumerate(zip(partitions, matched, strict=True)):
            matching = {name: parts.pop(name) for name in ("groups", "pairs", "audit")}
            titles.append(parts.pop("titles"))
            writer.add(f"index {number}", parts, growing=("profiles", "baselines"))
            parts.clear()
            writer.add(f"keys {number}", flattened(_fingerprinted(wanted[rows])))
            writer.add(f"shown {number}", flattened(offers.select(SHOWN)[rows]))
            yield matching

    partitions, router = partitions_of(offers, executor)
    with writing(index_path(catalog), VERSION) as writer:
        if router:
            writer.add("router", flattened(router))
        del router
        matched = match_partitions(offers, partitions, replace(job, keep=_to_store), executor)
        matching = joined_matching(saved(writer, matched, partitions), partitions)
        sizes, one_shop = tuple(map(len, partitions)), wanted["shop"].n_unique() == 1
        writer.add(
            "origin", flattened(Origin(secrets.token_hex(), scorer, run, matched_digest(wanted), sizes, one_shop))
        )
    index_changes_path(catalog).unlink(missing_ok=True)
    return matching, pl.concat(titles)[np.argsort(np.concatenate(partitions))]


def remove_unfinished(catalog: Path) -> None:
    """Delete what a process left behind that was killed while it saved the index."""
    path = index_path(catalog)
    for scratch in path.parent.glob(f".{'[0-9a-f]' * 8}.{glob.escape(path.name)}*"):
        scratch.unlink(missing_ok=True)


def _to_store(index: OfferIndex, offers: pl.DataFrame) -> Parts:
    """Contents are read here, where the process still remembers the packs of these titles."""
    plain = plain_titles(offers, index.statistics.conventions.boilerplate)
    contents = net_contents(offers, plain.fill_null(offers["title"]))
    return {"titles": contents.with_columns(plain), **flattened(index)}


def _fingerprinted(wanted: pl.DataFrame) -> pl.DataFrame:
    names = np.concatenate([hash_texts(offer_names(part)) for part in wanted.iter_slices(_OFFERS_AT_ONCE)])
    return wanted.select("key", fingerprint=wanted["evidence_hash"].to_numpy() << 32 | names)
