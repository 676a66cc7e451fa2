"""The default matcher. docs/guides/matching.md explains its steps."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from sameshelf.match.candidates.routing import Router
from sameshelf.match.evidence.pair import sides_of
from sameshelf.match.explaining.reasons import describe_groups
from sameshelf.match.grouping.clustering import cluster, pairs_within
from sameshelf.match.index import OfferIndex, build_index
from sameshelf.match.profiles.profiling import READ_FIELDS
from sameshelf.match.profiles.ragged import Array
from sameshelf.match.result import GROUP_SCHEMA, SCORED_PAIR_SCHEMA, Matching, in_batches, renumbered
from sameshelf.match.scorer_file import load_scorer
from sameshelf.match.scoring.barcodes import barcode_labels
from sameshelf.match.scoring.baselines import are_relisted
from sameshelf.match.scoring.first_round import summarise_pairs
from sameshelf.match.scoring.scorer import Scorer
from sameshelf.match.scoring.second_round import GroupModel
from sameshelf.runtime.executors.base import Executor, Parts, join_parts
from sameshelf.runtime.executors.local import SERIAL

DEFAULT_CONFIDENCE = 0.4

# Past the first, offers are matched in partitions of the second size, which bounds the memory and spreads all the work.
MOST_OFFERS_AT_ONCE, PARTITION_SIZE = 500_000, 250_000
WORTH_REVIEW = 0.02
FEWEST_LABELS = 10


def match_auto(
    offers: pl.DataFrame,
    *,
    min_confidence: float | None = None,
    blocking: str | None = None,
    scorer: Path | None = None,
    labels: pl.DataFrame | None = None,
    executor: Executor = SERIAL,
) -> Matching:
    """Group the offers into products. `labels` (LABELLED_PAIR_SCHEMA) calibrate the scores; the caller obeys them."""
    loaded, threshold = load_scorer(scorer), DEFAULT_CONFIDENCE if min_confidence is None else min_confidence
    if offers.is_empty():
        return Matching(GROUP_SCHEMA.to_frame(), SCORED_PAIR_SCHEMA.to_frame())
    if blocking is None and labels is None:
        partitions = partitions_of(offers, executor)[0]
        return joined_matching(match_partitions(offers, partitions, Job(loaded, threshold), executor), partitions)
    candidates, notes = None, []
    if blocking is not None:
        from sameshelf.match.candidates.blocking.expression import block

        blocks = block(offers, blocking, executor)
        candidates, notes = blocks.pairs, blocks.notes
    index = build_index(offers, loaded, executor, candidates=candidates)
    matching = group_offers(score_index(index, labels, executor), threshold, executor)
    return replace(matching, notes=notes)


@dataclass(frozen=True)
class Job:
    """How to match a partition. `keep` gives more parts of the result, from its index and its offers."""

    scorer: Scorer
    threshold: float
    keep: Callable[[OfferIndex, pl.DataFrame], Parts] | None = None


def partitions_of(offers: pl.DataFrame, executor: Executor) -> tuple[list[Array], Router | None]:
    """The rows of each partition, and a router if there are several."""
    if offers.height <= MOST_OFFERS_AT_ONCE:
        return [np.arange(offers.height)], None
    # Imported here, so that smaller jobs do not wait for SciPy.
    from sameshelf.match.candidates.partitioning import partition

    return partition(offers, PARTITION_SIZE, executor)


def match_partitions(offers: pl.DataFrame, partitions: list[Array], job: Job, executor: Executor) -> Iterator[Parts]:
    """Each one's `groups`, `pairs` and `audit`, in the rows of all the offers."""
    needed = offers.select(*READ_FIELDS, "group_id", "price_kind")
    if len(partitions) == 1:
        return iter([_match_partition(job, needed.with_columns(row=partitions[0]), executor)])
    tasks = (needed[rows].with_columns(row=rows) for rows in partitions)
    return executor.map(_match_partition, job, tasks, holds_gil=True, takes_long=True)


def joined_matching(matched: Iterable[Parts], partitions: list[Array]) -> Matching:
    parts = join_parts(matched)
    return Matching(parts["groups"][np.argsort(np.concatenate(partitions))], parts["pairs"], audit=parts["audit"])


def _match_partition(job: Job, offers: pl.DataFrame, executor: Executor = SERIAL) -> Parts:
    index, rows = build_index(offers, job.scorer, executor), offers["row"]
    matching = group_offers(score_index(index, None, executor), job.threshold, executor)
    products = rows.gather(matching.groups["product"]).cast(pl.UInt32)
    return {
        "groups": matching.groups.with_columns(product=products),
        "pairs": renumbered(matching.pairs, rows.to_numpy()),
        "audit": matching.audit,
        **(job.keep(index, offers) if job.keep else {}),
    }


@dataclass(frozen=True)
class Scored:
    """`pairs` are sorted places in the index, with the `model`'s Scores and what grouping needs."""

    index: OfferIndex
    model: GroupModel
    pairs: pl.DataFrame

    def products(self, threshold: float) -> Array:
        """A number for each place in the index."""
        index = self.index
        return cluster(
            index.comparison, self.pairs, index.baselines["repeat_rate"], index.repeats["listed_once"], threshold
        )


def score_index(index: OfferIndex, named: pl.DataFrame | None = None, executor: Executor = SERIAL) -> Scored:
    """Score the index's pairs, and the `named` ones (LABELLED_PAIR_SCHEMA) in any case.

    Labels calibrate the scores. They never enter the rivals, which would give the answers away.
    """
    pairs, model = index.with_named(named, executor), index.group_model
    # Clustering already holds back a shop's own look-alikes, so to learn from them would lower all scores for nothing.
    (left, right), shops = sides_of(pairs), index.profiles.offers["shop"]
    labelled = pairs.filter(pl.col("same").is_not_null(), (shops[left] != shops[right]) | index.one_shop)
    if labelled.height >= FEWEST_LABELS:
        calibration = model.calibration_to(index.evidence(labelled), labelled["same"])
        model = model._replace(calibrations=(*model.calibrations, calibration))
    return Scored(index, model, score_pairs(index, model, pairs, executor))


def score_pairs(index: OfferIndex, model: GroupModel, pairs: pl.DataFrame, executor: Executor) -> pl.DataFrame:
    return pl.concat(executor.map(_score_batch, (index, model), in_batches(pairs)))


def _score_batch(shared: tuple[OfferIndex, GroupModel], pairs: pl.DataFrame) -> pl.DataFrame:
    index, model = shared
    evidence = index.evidence(pairs)
    scores = model.scores(index.profiles, *sides_of(pairs), evidence)._asdict() | {"near_miss": evidence["near_miss"]}
    return pairs.select("left", "right", "cosine", "odds", relisted=are_relisted(index.profiles, pairs), **scores)


def group_offers(scored: Scored, threshold: float = DEFAULT_CONFIDENCE, executor: Executor = SERIAL) -> Matching:
    """A price counts only by its own pair's score, so the pairs of a group that were no candidates get theirs too."""
    index, model, pairs, products = scored.index, scored.model, scored.pairs, scored.products(threshold)
    missing = pairs_within(products, index.profiles.offers["shop"]).join(pairs, on=["left", "right"], how="anti")
    missing = summarise_pairs(index.comparison, index.pair_model, missing, executor)
    all_pairs = pl.concat([pairs, score_pairs(index, model, missing, executor)])
    reviewable = all_pairs.filter(pl.col("score") >= WORTH_REVIEW).select(*SCORED_PAIR_SCHEMA).sort("left", "right")
    audit = pairs.select(score="by_titles", same=barcode_labels(index.profiles, pairs, held_out=True)).drop_nulls()
    groups = describe_groups(index.comparison, index.wording, pairs, products, executor)
    return Matching(groups, renumbered(reviewable, index.rows), audit=audit)
