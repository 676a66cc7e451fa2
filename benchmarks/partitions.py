"""What matching in partitions costs in accuracy: labelled sets, hidden among generated offers, matched both ways.

python -m benchmarks.partitions ../shared/data
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.catalogues import data_parser
from benchmarks.generate import generate_offers, write_offers
from benchmarks.measuring import print_table
from sameshelf.match.auto import group_offers, match_auto, partitions_of, score_index
from sameshelf.match.index import build_index
from sameshelf.match.scoring.scorer import shipped_scorer
from sameshelf.pipeline.progress import SILENT
from sameshelf.pipeline.reading.offer_reader import ReadSettings, read_offers
from sameshelf.runtime.executors.local import LocalExecutor
from training.matcher.sets import LabelledSet, read_set

SETS = ("amazon-google", "walmart-amazon", "israel-grocery", "emag", "pricerunner", "alaska-monitors")
EXECUTOR = LocalExecutor(workers=2)


def generated_set(data: Path, count: int) -> LabelledSet:
    generated = generate_offers(data, count)
    with tempfile.TemporaryDirectory() as folder:
        feed = Path(folder, "feed.parquet")
        write_offers(generated, feed, Path(folder, "gold.parquet"))
        offers = read_offers([feed], ReadSettings(), EXECUTOR, SILENT).offers
    gold = generated.select("offer_id", product=pl.col("product_id").rank("dense").cast(pl.Int64))
    return LabelledSet("generated", offers.join(gold, on="offer_id", maintain_order="left"), None)


def compare(data: Path, count: int) -> Iterator[list[str]]:
    sets = [read_set(data, name) for name in SETS]
    sets.append(generated_set(data, count - sum(labelled.offers.height for labelled in sets)))
    # Two sets may have a shop of the same name.
    offers = pl.concat(one.offers.with_columns(shop=pl.col("shop") + f" {number}") for number, one in enumerate(sets))
    scored = score_index(build_index(offers, shipped_scorer(), EXECUTOR), None, EXECUTOR)
    whole = group_offers(scored, executor=EXECUTOR).groups
    products = whole["product"], match_auto(offers, executor=EXECUTOR).groups["product"]
    dealt = pl.zeros(offers.height, pl.Int64, eager=True)
    for number, rows in enumerate(partitions_of(offers, EXECUTOR)[0]):
        dealt.scatter(rows, number)
    start = 0
    for labelled in sets:
        height = labelled.offers.height
        scores = [f"{labelled.figures(found.slice(start, height))['f1']:.3f}" for found in products]
        yield [labelled.name, *scores, f"{1 - labelled.figures(dealt.slice(start, height))['recall']:.2%}"]
        start += height


if __name__ == "__main__":
    parser = data_parser(__doc__)
    parser.add_argument("--offers", type=int, default=1_000_000)
    given = parser.parse_args()
    print_table(["Set", "F1, all at once", "F1, in partitions", "True pairs parted"], compare(given.data, given.offers))
