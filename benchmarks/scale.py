"""The whole `sameshelf match` on generated offers, beside peers that only find candidates.

python -m benchmarks.scale ../shared/data --offers 100000 1000000
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.generate import generate_offers, write_offers
from benchmarks.measuring import COST_HEADINGS, SAMESHELF, measure, print_table
from training.matcher.sets import pairs_within

PEERS = ("datasketch", "rensa", "tfidf")
# Exact top-k is quadratic: a million offers would take hours.
MOST_OFFERS_FOR_TFIDF = 100_000
# Past this, datasketch would outgrow the memory.
MOST_OFFERS_FOR_CANDIDATES = 2_000_000


def compare(data: Path, count: int, peers: list[str], folder: Path) -> Iterator[list[object]]:
    feed, gold_file, matches, pairs = (folder / f"{name}.parquet" for name in ("feed", "gold", "matches", "pairs"))
    write_offers(generate_offers(data, count), feed, gold_file)
    gold = pl.read_parquet(gold_file)
    ours = measure(*SAMESHELF, "match", feed, "--out", matches)
    f1 = f"{pair_f1(gold, pl.read_parquet(matches)):.3f}"
    if count > MOST_OFFERS_FOR_CANDIDATES:
        yield [f"{count:,}", "sameshelf, whole match", *ours.cells(), "", "", "", f1, "1.00"]
        return
    for finder in ("sameshelf", *peers):
        if finder == "tfidf" and count > MOST_OFFERS_FOR_TFIDF:
            continue
        cost = measure(sys.executable, "-m", "benchmarks.peers.candidates", finder, feed, pairs)
        found = candidate_figures(gold, pl.read_parquet(pairs))
        if finder == "sameshelf":
            yield [f"{count:,}", "sameshelf, whole match", *ours.cells(), *found, f1, "1.00"]
        else:
            yield [f"{count:,}", finder, *cost.cells(), *found, "", f"{cost.wall_seconds / ours.wall_seconds:.2f}"]


def candidate_figures(gold: pl.DataFrame, pairs: pl.DataFrame) -> list[str]:
    """Pairs for each offer, the share of planted copies paired with their original, and the share of all true pairs."""
    product, is_original = gold["product_id"].rank("dense"), gold["is_original"]
    true = pairs.filter(product.gather(pairs["left"]) == product.gather(pairs["right"])).unique()
    with_original = (is_original.gather(true["left"]) | is_original.gather(true["right"])).sum()
    return [
        f"{pairs.height / gold.height:.1f}",
        f"{with_original / (~is_original).sum():.1%}",
        f"{true.height / pairs_within(gold, 'product_id'):.1%}",
    ]


def pair_f1(gold: pl.DataFrame, matches: pl.DataFrame) -> float:
    both = gold.join(matches.select("offer_id", found="product_id"), on="offer_id")
    hits = pairs_within(both, "product_id", "found")
    return 2 * hits / (pairs_within(both, "found") + pairs_within(gold, "product_id"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--offers", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    arguments = parser.parse_args()
    accuracy = ["Pairs an offer", "Planted duplicates", "All true pairs", "F1"]
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            ["Offers", "Tool", *COST_HEADINGS, *accuracy, "Wall time to ours"],
            (
                row
                for count in arguments.offers
                for row in compare(arguments.data, count, arguments.peers, Path(scratch))
            ),
        )
