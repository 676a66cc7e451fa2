"""Picks the matching method, and lays its result out as the match table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from sameshelf.errors import UsageError
from sameshelf.executors.base import Executor
from sameshelf.executors.local import SERIAL
from sameshelf.match.result import Matching

METHODS = ("auto", "msm", "msmp", "msmp+")
MAIN_FIELDS = (
    "title",
    "brand",
    "price",
    "list_price",
    "currency",
    "availability",
    "condition",
    "sku",
    "mpn",
    "gtin",
    "url",
)


@dataclass(frozen=True)
class MatchSettings:
    method: str = "auto"
    min_confidence: float | None = None
    blocking: str | None = None
    scorer: Path | None = None
    parameters: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise UsageError(f"unknown method {self.method!r}; choose from {', '.join(METHODS)}")
        if self.min_confidence is not None and not 0 <= self.min_confidence <= 1:
            raise UsageError(f"--min-confidence must lie between 0 and 1, not {self.min_confidence}")
        if self.method == "auto" and self.parameters:
            raise UsageError("--set is for the methods msm, msmp and msmp+; the default method has nothing to tune")
        if self.method != "auto" and (self.min_confidence, self.blocking, self.scorer) != (None, None, None):
            raise UsageError(f"--min-confidence, --blocking and --scorer do not apply to {self.method}; use --set")


def match_offers(
    offers: pl.DataFrame,
    settings: MatchSettings,
    executor: Executor,
    decisions: pl.DataFrame | None = None,
    *,
    obey: bool = True,
) -> Matching:
    # Each method is imported only when it runs: both load compiled kernels.
    if settings.method != "auto":
        from sameshelf.published.msm.method import match_msm

        return match_msm(offers, settings.method, settings.parameters)

    from sameshelf.match.auto import match_auto

    return match_auto(
        offers,
        min_confidence=settings.min_confidence,
        blocking=settings.blocking,
        scorer=settings.scorer,
        decisions=decisions,
        obey=obey,
        executor=executor,
    )


def match_table(offers: pl.DataFrame, matching: Matching, executor: Executor = SERIAL) -> pl.DataFrame:
    """One row for each offer. Products and families are numbered by their first shop and id, in any order of offers."""
    from sameshelf.match.families import find_families

    place = pl.arg_sort_by("shop", "offer_id").arg_sort()
    offers = offers.hstack(matching.groups).with_columns(pl.col("product").cast(pl.Int64))
    families = find_families([offers], executor)
    return (
        offers.join(families, on="product", maintain_order="left")
        .with_columns(place=place)
        .select(
            "offer_id",
            "shop",
            "source",
            pl.format("p{}", pl.col("place").min().over("product").rank("dense")).alias("product_id"),
            pl.col("confidence").cast(pl.Float64).round(3),
            "reason",
            *MAIN_FIELDS,
            pl.format("f{}", pl.col("place").min().over("family").rank("dense")).alias("family_id"),
            pl.col("best_score").cast(pl.Float64).round(3),
        )
    )
