"""Brings a fresh matching into the catalogue."""

import sqlite3
from dataclasses import dataclass

import polars as pl

from sameshelf.catalog.identity.memberships import read_memberships, save_matching
from sameshelf.catalog.review.decision_log import count_decisions
from sameshelf.catalog.review.lapsing import ask_again, check_decisions
from sameshelf.catalog.review.questions import pairs_to_keep
from sameshelf.catalog.store.bulk_sql import ANY_OF, differing, listed, put, select

# Products with no listed offer take part, since a new offer may list one of them again.
# That goes by the matcher's own groups, whatever a decision has joined them with.
_UNLISTED = """SELECT key FROM members WHERE product IN (SELECT id FROM products WHERE offers = 0)
               UNION SELECT key FROM overruled JOIN offers USING (key) WHERE gone_run IS NOT NULL"""


@dataclass(frozen=True)
class Regrouping:
    """The matcher's answer by offer key, before any decision is applied, with what it read from the `titles`.

    One that covers only some whole products has `similar`: the offers among which its new products may have siblings.
    `statistics_run` learned the index's statistics, and `renewal` says why, if that is this run.
    """

    groups: pl.DataFrame
    pairs: pl.DataFrame
    titles: pl.DataFrame
    similar: pl.Series | None = None
    statistics_run: int | None = None
    renewal: str | None = None

    @property
    def is_partial(self) -> bool:
        return self.similar is not None

    def keep_only_keys(self) -> None:
        """Once it is written. The rest is a third of a large run's memory, which finding the families needs."""
        for frame in (self.groups, self.pairs, self.titles):
            for name in {*frame.columns} - {"key"}:
                frame.drop_in_place(name)


def write_regrouping(db: sqlite3.Connection, regrouping: Regrouping, run: int, gone: pl.Series) -> pl.Series:
    """Call this once the offers are written. Returns the products whose offers or titles changed."""
    released = pl.Series(check_decisions(db, regrouping.titles["key"]), dtype=pl.Int64)
    near = [regrouping.groups["key"], gone, released]
    before = read_memberships(db, pl.concat([*near, select(db, _UNLISTED)["key"]]) if regrouping.is_partial else None)
    offers = before.select(db, "offers", "key, shop, offer_id, gone_run IS NULL AS live")
    offers = offers.sort("shop", "offer_id").drop("offer_id")
    groups = _with_unmatched_offers(
        db, regrouping.groups.drop("best_score"), before.matched.join(offers.select("key", "live"), on="key")
    )
    groups = offers.join(groups, on="key", maintain_order="left")

    _forget_pairs(db, regrouping)
    _write_pairs(db, regrouping.pairs, groups.select("key", "group", "shop").filter(groups["live"]))
    moves = save_matching(db, before, groups)
    ask_again(db)
    listed_moves = moves.drop_nulls().join(offers.filter("live"), on="key", how="semi")
    put(db, "moves", listed_moves.select("key", run=run, previous_product="product"))

    titles = differing(regrouping.titles, before.select(db, "titles"))
    put(db, "titles", titles)
    best_scores = regrouping.groups.select("key", "best_score")
    put(db, "best_scores", differing(best_scores, before.select(db, "best_scores")))
    retitled = before.shown.filter(pl.col("key").is_in(pl.concat([titles["key"], released]).implode()))["product"]
    return pl.concat([moves["id"], moves["product"].drop_nulls(), retitled])


def _write_pairs(db: sqlite3.Connection, scored: pl.DataFrame, groups: pl.DataFrame) -> None:
    for pairs in pairs_to_keep(scored, groups, count_decisions(db)):
        put(db, "pairs", pairs)


def _forget_pairs(db: sqlite3.Connection, regrouping: Regrouping) -> None:
    """A partial matching replaces the pairs among its offers, and those of the offers whose titles it has read.

    A gone offer is not matched again. Its scores stay, since the past rests on them.
    """
    if not regrouping.is_partial:
        gone = "(SELECT key FROM offers WHERE gone_run IS NOT NULL)"
        db.execute(f"DELETE FROM pairs WHERE kind != 'joined' OR (first NOT IN {gone} AND second NOT IN {gone})")
        return
    regrouped, read = listed(regrouping.groups["key"]), listed(regrouping.titles["key"])
    # The plus keeps SQLite from trying every two keys in the primary key.
    db.execute(f"DELETE FROM pairs WHERE first IN {ANY_OF} AND +second IN {ANY_OF}", [regrouped] * 2)
    db.execute(f"DELETE FROM pairs WHERE first IN {ANY_OF}", [read])
    db.execute(f"DELETE FROM pairs WHERE second IN {ANY_OF} AND usefulness IS NOT NULL", [read])


def _with_unmatched_offers(db: sqlite3.Connection, groups: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """Gone offers are not matched. They follow most of their product, or the new offer that lists it again.

    A product that a partial matching did not reach stays as it is.
    """
    gone = members.join(groups, on="key", how="anti")
    if gone.is_empty():
        return groups
    heirs = (
        members.select("key", "product")
        .join(groups, on="key")
        .group_by("product", "group")
        .agg(pl.len(), pl.col("key").min())
        .sort("len", "key", descending=[True, False])
        .select("product", "group")
    )
    orphans = gone.join(heirs, on="product", how="anti").filter(~pl.col("live").any().over("product"))
    heirs = pl.concat([heirs, _relistings(db, groups, members, orphans)])
    followers = gone.join(heirs.unique("product", keep="first"), on="product", how="left").with_columns(
        group=pl.coalesce("group", -pl.col("key").min().over("product"))
    )
    return pl.concat([groups, followers.select(groups.columns)])


def _relistings(
    db: sqlite3.Connection, groups: pl.DataFrame, members: pl.DataFrame, orphans: pl.DataFrame
) -> pl.DataFrame:
    """Pairs a product whose offers are all gone with a wholly new group of the same GTIN, or shop and title."""
    newcomers = groups.join(groups.join(members, on="key", how="semi"), on="group", how="anti")
    query = f"SELECT key, shop, title, gtin FROM offers JOIN texts USING (key) WHERE key IN {ANY_OF}"
    old, new = (select(db, query, [listed(side["key"])]).join(side, on="key") for side in (orphans, newcomers))
    found = []
    for clue in (["gtin"], ["shop", "title"]):
        only_old = old.filter(pl.col("product").n_unique().over(clue) == 1).unique(clue)
        only_new = new.filter(pl.col("group").n_unique().over(clue) == 1).unique(clue)
        agreeing = (pl.col("gtin") == pl.col("gtin_right")).fill_null(True)
        found.append(
            only_old.join(only_new, on=clue, coalesce=False).filter(agreeing).select("product", "group").sort("group")
        )
    return pl.concat(found)
