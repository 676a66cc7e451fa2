"""How fast new offers are looked up among generated ones, one at a time and in a batch, beside Splink.

python -m benchmarks.lookups ../shared/data --offers 100000
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

import sameshelf
from benchmarks.catalogues import data_parser
from benchmarks.generate import generate_offers
from benchmarks.measuring import SAMESHELF, measure, print_table

BATCH = 5_000
HEADINGS = ["Tool", "Median ms", "99th percentile ms", "Offers a second in a batch", "F1 of the batch"]
FIRST_LOOKUP = "import sameshelf, sys; sameshelf.Lookup(sys.argv[1]).find({'title': 'kettle'})"

Finder = Callable[[slice], pl.DataFrame]


def sameshelf_finder(catalog: Path, new: pl.DataFrame) -> Finder:
    known, offers = sameshelf.Lookup(catalog), new.to_dicts()
    return lambda rows: known.find(offers[rows]).filter("is_match")


def timed(find: Finder, offers: pl.DataFrame, lookups: int) -> list[str]:
    """In CPU time, over all threads. The last BATCH `offers` are the new ones."""
    find(slice(0, 1))
    clock = [time.process_time()]
    for row in range(lookups):
        find(slice(row, row + 1))
        clock.append(time.process_time())
    links = find(slice(0, BATCH))
    rate = BATCH / (time.process_time() - clock[-1])
    products = dict(offers.select("offer_id", "product_id").rows())
    right = sum(products[one] == products[other] for one, other in links.select("offer_id", "match_offer_id").rows())
    answerable = offers.tail(BATCH)["product_id"].is_in(offers.head(-BATCH)["product_id"].implode()).sum()
    milliseconds = 1000 * np.percentile(np.diff(clock), (50, 99))
    return [*map("{:.1f}".format, milliseconds), f"{rate:,.0f}", f"{2 * right / (links.height + answerable):.3f}"]


def compare(offers: pl.DataFrame, catalog: Path, tools: list[str], lookups: int) -> Iterator[list[str]]:
    feed = offers.drop("product_id", "is_original")
    known, new = feed.head(-BATCH), feed.tail(BATCH)
    if "sameshelf" in tools:
        if not catalog.exists():
            known.write_parquet(catalog.with_suffix(".parquet"))
            measure(*SAMESHELF, "run", catalog.with_suffix(".parquet"), "--catalog", catalog)
        yield ["Sameshelf", *timed(sameshelf_finder(catalog, new), offers, lookups)]
    if "splink" in tools:
        from benchmarks.peers.splink_lookup import splink_finder

        yield ["Splink", *timed(splink_finder(known, new), offers, lookups)]


if __name__ == "__main__":
    parser = data_parser(__doc__)
    parser.add_argument("--offers", type=int, default=100_000)
    parser.add_argument("--lookups", type=int, default=200)
    parser.add_argument("--tools", nargs="+", default=["sameshelf", "splink"])
    parser.add_argument("--keep", type=Path, help="where to leave the catalogue, and to find it the next time")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = given.keep or Path(folder, "catalog.db")
        generated = generate_offers(given.data, given.offers + BATCH)
        print_table(HEADINGS, compare(generated, path, given.tools, given.lookups))
        if "sameshelf" in given.tools:
            cost = measure(sys.executable, "-c", FIRST_LOOKUP, path)
            print("\nA new process, up to its first answer: {} s, {} CPU s, {} MB".format(*cost.cells()))
