"""Turns real titles into the offers of many shops, with known duplicates, near misses and skew.

python -m benchmarks.generate ../shared/data 100000 offers.parquet gold.parquet
"""

import argparse
import random
import re
from collections.abc import Iterator
from itertools import accumulate, chain, islice
from pathlib import Path

import polars as pl
from stdnum import ean

from sameshelf.tables import write_table
from training.matcher.sets import distinct_titles

SHOPS = [f"shop-{number:03}" for number in range(200)]
SHOP_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(SHOPS) + 1)))
OFFERS_OF_A_PRODUCT = {1: 38, 2: 25, 3: 15, 4: 9, 5: 6, 7: 4, 10: 3}
BESTSELLER_SHARE = 1 / 5000
BESTSELLER_OFFERS = 100
NEAR_MISS_SHARE = 0.15
GTIN_SHARE = 0.15
ROWS_AT_ONCE = 100_000
NUMBER = re.compile(r"\d+")
COLUMNS = ("offer_id", "shop", "title", "brand", "price", "currency", "gtin", "product_id", "is_original")

Product = tuple[str, str | None]
Row = tuple[str | bool | None, ...]


def generate_offers(data: Path, count: int, seed: int = 0) -> pl.DataFrame:
    """Shuffled offers. `product_id` and `is_original` are the answer: drop them before matching."""
    rows = islice(_offers(data, random.Random(seed)), count)
    schema = {name: pl.Boolean if name == "is_original" else pl.String for name in COLUMNS}
    batches = iter(lambda: list(islice(rows, ROWS_AT_ONCE)), [])
    offers = pl.concat(pl.DataFrame(batch, schema=schema, orient="row") for batch in batches)
    offers = offers.sample(fraction=1, shuffle=True, seed=seed)
    return offers.with_columns(offer_id=pl.format("o{}", pl.int_range(pl.len())))


def write_offers(offers: pl.DataFrame, feed: Path, gold: Path) -> None:
    write_table(offers.drop("product_id", "is_original"), feed)
    write_table(offers.select("offer_id", "product_id", "is_original"), gold)


def _offers(data: Path, rng: random.Random) -> Iterator[Row]:
    products = distinct_titles(data).rows()
    known = {title for title, _ in products}
    rng.shuffle(products)
    for number, (title, brand) in enumerate(chain(products, _spliced(rng, products, known))):
        price = rng.lognormvariate(2.5, 1.2)
        yield from _offers_of_product(rng, 2 * number, title, brand, price)
        if rng.random() < NEAR_MISS_SHARE and (sibling := _another_size(rng, title)) not in known:
            known.add(sibling)
            yield from _offers_of_product(rng, 2 * number + 1, sibling, brand, price * rng.uniform(1.0, 1.8))


def _spliced(rng: random.Random, products: list[Product], known: set[str]) -> Iterator[Product]:
    """The titles last for about a million offers. Further products have the start of one and the end of another."""
    while True:
        (first, brand), (second, _) = rng.sample(products, 2)
        start, end = first.split(), second.split()
        if (title := " ".join(start[: len(start) // 2 + 1] + end[len(end) // 2 :])) not in known:
            known.add(title)
            yield title, brand


def _offers_of_product(rng: random.Random, product: int, title: str, brand: str | None, price: float) -> Iterator[Row]:
    if rng.random() < BESTSELLER_SHARE:
        shops = rng.sample(SHOPS, BESTSELLER_OFFERS)
    else:
        (size,) = rng.choices(list(OFFERS_OF_A_PRODUCT), list(OFFERS_OF_A_PRODUCT.values()))
        shops = list(dict.fromkeys(rng.choices(SHOPS, cum_weights=SHOP_WEIGHTS, k=size)))
    digits = f"46{product * 7919 % 10**10:010}"
    gtin = digits + ean.calc_check_digit(digits)
    for place, shop in enumerate(shops):
        yield (
            None,
            shop,
            _in_house_style(shop, _retyped(rng, title) if place else title),
            brand if rng.random() < 0.7 else None,
            f"{max(price * rng.lognormvariate(0, 0.1), 0.05):.2f}",
            "EUR",
            gtin if rng.random() < GTIN_SHARE else None,
            f"p{product}",
            place == 0,
        )


def _another_size(rng: random.Random, title: str) -> str:
    numbers = list(NUMBER.finditer(title))
    if not numbers:
        return f"{title} {rng.choice((2, 3, 6, 12))} pack"
    number = rng.choice(numbers)
    return f"{title[: number.start()]}{int(number[0]) * 2 + 1}{title[number.end() :]}"


def _retyped(rng: random.Random, title: str) -> str:
    """As another shop's clerk would write it: one or two of a dropped, moved, shortened, mistyped or added word."""
    words = title.split()
    for _ in range(rng.choice((1, 1, 2))):
        plain = [place for place, word in enumerate(words) if word.isalpha() and len(word) > 3]
        change = rng.randrange(5)
        if change == 0 or not plain:
            words.append(rng.choice(("new", "original", "sale", "offer", "top")))
            continue
        place = rng.choice(plain)
        word = words.pop(place)
        if change == 1:
            words.insert(rng.randrange(len(words) + 1), word)
        elif change == 2:
            cut = rng.randrange(1, len(word))
            words.insert(place, word[:cut] + word[cut + 1 :])
        elif change == 3 or len(words) < 4:
            words.insert(place, word[: max(3, len(word) - 3)] + ".")
    return " ".join(words)


def _in_house_style(shop: str, title: str) -> str:
    style = int(shop[-3:]) % 5
    return (title, f"{title} | {shop} online", title.upper(), f"{shop}.example - {title}", title.title())[style]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("feed", type=Path)
    parser.add_argument("gold", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    write_offers(generate_offers(arguments.data, arguments.count, arguments.seed), arguments.feed, arguments.gold)
