"""Chooses the pairs worth asking a person about, from the matcher's scores."""

import numpy as np
import polars as pl

from sameshelf.catalog.identity.constrained_groups import with_groups

# The offers are one product now; or else both stand alone, one does, or neither does; or a shop is in both products.
KINDS = ("joined", "pairing", "addition", "merger", "repeat")
MOST_QUESTIONS = 10_000
FULLY_COMPARED = 12
# A wrong pair inside one shop spoils no price comparison.
WORTH_WITHIN_A_SHOP = 0.1
# Scores promise too much where a shop would list a product twice, and most of all between that shop's own offers.
BELIEF_IN_A_REPEAT, BELIEF_WITHIN_A_SHOP = 0.5, 0.3


def pairs_to_keep(pairs: pl.DataFrame, groups: pl.DataFrame, answered: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The pairs inside the matcher's groups, which guide a later split; and questions beyond the `answered`.

    A question's `doubt` is the chance that the catalogue is wrong about it, and its `usefulness` how many pairs of
    offers from different shops the answer is expected to mend.
    """
    groups = groups.select("key", "group", pl.col("shop").cast(pl.Enum(groups["shop"].unique())).to_physical())
    inside, apart = _inside_and_apart(pairs, groups)
    missed = _missed_matches(_with_believed_scores(apart, groups), groups, answered)
    questions = pl.concat([missed, _doubtful_members(inside, groups, answered)], how="diagonal")
    best = questions.sort("usefulness", "first", "second", descending=[True, False, False])
    best = best.head(MOST_QUESTIONS + answered)
    asked = pairs.filter(pl.col("first").is_in(best["first"].implode())).join(best, on=["first", "second"])
    alone = groups.filter(pl.col("group").is_unique())["key"].implode()
    with_partners = pl.sum_horizontal(~pl.col("first", "second").is_in(alone))
    kind = (
        pl.when(pl.col("repeats").is_null())
        .then(pl.lit("joined"))
        .when("repeats")
        .then(pl.lit("repeat"))
        .otherwise(with_partners.replace_strict({0: "pairing", 1: "addition", 2: "merger"}, return_dtype=pl.String))
    )
    return (
        inside.sort("first", "second").with_columns(kind=pl.lit("joined")),
        asked.select("first", "second", "score", "doubt", "usefulness", kind=kind).sort("first", "second"),
    )


def _inside_and_apart(pairs: pl.DataFrame, groups: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Nearly all are inside a group, and to join them all to their groups would take gigabytes in a large run."""
    group_of = np.zeros(max(_places(groups["key"]), _places(pairs["second"])), np.int64)
    group_of[groups["key"].to_numpy()] = groups["group"].rank("dense").to_numpy()
    one, other = (group_of[pairs[side].to_numpy()] for side in ("first", "second"))
    return pairs.filter((one == other) & (one > 0)), with_groups(pairs.filter(one != other), groups)


def _places(keys: pl.Series) -> int:
    return int(keys.to_numpy().max(initial=0)) + 1


def _with_believed_scores(pairs: pl.DataFrame, groups: pl.DataFrame) -> pl.DataFrame:
    if groups["shop"].n_unique() < 2:
        return pairs
    one, other = (pl.col(side).replace_strict(groups["key"], groups["shop"]) for side in ("first", "second"))
    return pairs.with_columns(pl.col("score") * pl.when(one == other).then(BELIEF_WITHIN_A_SHOP).otherwise(1))


def _missed_matches(apart: pl.DataFrame, groups: pl.DataFrame, answered: int) -> pl.DataFrame:
    """One question for each two products, on their best pair. A yes mends every pair between them."""
    ends = ("first_group", "second_group")
    involved = groups.filter(pl.col("group").is_in(pl.concat([apart[end] for end in ends]).implode()))
    shops = involved.group_by("group", "shop").agg(offers=pl.len().cast(pl.Int64))
    sizes = shops.group_by("group").agg(pl.col("offers").sum())
    between = (
        apart.sort("score", "first", "second", descending=[True, False, False])
        .group_by(low=pl.min_horizontal(ends), high=pl.max_horizontal(ends))
        .agg(pl.col("first", "second").first(), total=pl.col("score").sum(), scored=pl.len())
        .join(sizes, left_on="low", right_on="group")
        .join(sizes, left_on="high", right_on="group")
        .with_columns(pairs=pl.col("offers") * pl.col("offers_right"))
        # A pair with no score was plainly different, unless the products are too large to compare in full.
        .with_columns(chance=pl.col("total") / pl.max_horizontal("scored", pl.col("pairs").clip(0, FULLY_COMPARED)))
        .sort(pl.col("chance") * pl.col("pairs"), "first", "second", descending=[True, False, False])
        .head(2 * MOST_QUESTIONS + answered)
    )
    in_one_shop = (
        between.select("low", "high")
        .join(shops, left_on="low", right_on="group")
        .join(shops, left_on=["high", "shop"], right_on=["group", "shop"])
        .group_by("low", "high")
        .agg(in_one_shop=(pl.col("offers") * pl.col("offers_right")).sum())
    )
    worth = pl.col("pairs") - (1 - WORTH_WITHIN_A_SHOP) * pl.col("in_one_shop").fill_null(0)
    repeats = pl.col("in_one_shop").is_not_null() & (groups["shop"].n_unique() > 1)
    doubt = pl.col("chance") * pl.when(repeats).then(BELIEF_IN_A_REPEAT).otherwise(1)
    return between.join(in_one_shop, on=["low", "high"], how="left").select(
        "first", "second", doubt=doubt, usefulness=doubt * worth, repeats=repeats
    )


def _doubtful_members(inside: pl.DataFrame, groups: pl.DataFrame, answered: int) -> pl.DataFrame:
    """One question for each offer of a product, on its weakest pair. A no mends its pairs with all the others."""
    keys, sides = groups["key"].to_numpy(), [inside[side].to_numpy() for side in ("first", "second")]
    scored, total = (
        sum(np.bincount(side, weights, _places(groups["key"]))[keys] for side in sides)
        for weights in (None, inside["score"].to_numpy())
    )
    in_its_shop = pl.len().over("group", "shop")
    worth = pl.len().over("group") - in_its_shop + WORTH_WITHIN_A_SHOP * (in_its_shop - 1)
    members = groups.select("key", "group", worth=worth, scored=scored, total=total).filter(pl.col("scored") > 0)
    doubt = (1 - pl.col("total") / pl.col("scored")).round(9)
    members = members.select("key", "group", doubt=doubt, usefulness=doubt * pl.col("worth"))
    # Two offers may share a question. The other products' would not be kept.
    is_useful = pl.col("usefulness") >= pl.col("usefulness").top_k(2 * (MOST_QUESTIONS + answered)).min()
    members = members.join(members.filter(is_useful), on="group", how="semi")
    inside = inside.filter(pl.col("first").is_in(members["key"].implode()))
    return (
        pl.concat(inside.with_columns(key=side) for side in ("first", "second"))
        .join(members, on="key")
        .sort("score", "first", "second")
        .unique("key", keep="first")
        .group_by("first", "second")
        .agg(pl.col("doubt", "usefulness").max())
    )
