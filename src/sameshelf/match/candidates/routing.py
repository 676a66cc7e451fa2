"""Finds the partition in which an offer's likes are, by a rough and cheap search on words."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from sameshelf.match.candidates.nearest import NO_HOLDERS, Titles, nearest
from sameshelf.match.candidates.search import invert
from sameshelf.match.profiles.frequencies import count_grams, sorted_sets, weigh_grams
from sameshelf.match.profiles.hashing import combined, hash_texts
from sameshelf.match.profiles.profiling import LONGEST_TITLE
from sameshelf.match.profiles.ragged import Array, Ragged, array_of, beside, by_rows, running_total
from sameshelf.offers.text.folding import plain_spelling
from sameshelf.offers.text.quantities import UNSPACED
from sameshelf.runtime.executors.base import Executor, Parts, join_parts
from sameshelf.runtime.executors.local import SERIAL
from sameshelf.tables.texts import Texts, side_by_side

ROUTING_FIELDS = ("brand", "title", "mpn", "gtin")
OFFERS_PER_SHARD = 50_000
# Shops shorten and inflect words. Two words together are rare enough with fewer letters.
LETTERS_OF_A_WORD, LETTERS_IN_A_PAIR = 5, 3
# With fewer, a product's most alike wordings lead only to each other.
NEIGHBOURS = 6
ENTRIES_TO_VISIT, LEAST_SHARE = 200, 0.08
# In place of a cosine, above any.
BY_GTIN = 2.0
_WORD = rf"[0-9]+|[{UNSPACED}]|[\p{{L}}--[{UNSPACED}]]+"


class Router(NamedTuple):
    """The distinct names of some offers, in the order of their `keys`, each in one of the `partitions`."""

    keys: Array
    partitions: Array
    titles: Titles
    holders: Ragged
    terms: Array
    ranks: Array
    weights: Array
    gtins: Array  # sorted
    names_of_gtins: Array


class Links(NamedTuple):
    left: Array
    right: Array
    cosines: Array


def build_router(offers: pl.DataFrame, executor: Executor) -> tuple[Router, Array]:
    """With all in partition 0; and each offer's place among the names. Copies would crowd out all other links."""
    shards = offers.select(ROUTING_FIELDS).iter_slices(OFFERS_PER_SHARD)
    terms, keys = _stacked(executor.map(_read_terms, None, shards), "keys")
    keys, firsts, names = np.unique(keys, return_index=True, return_inverse=True)
    counted = count_grams(terms.items, offers.height + 1)
    terms, norms = _stacked(executor.map(_weigh_terms, counted, map(terms.take, _in_shards(firsts))), "norms")
    # As if each name were a shop of its own, so that any other may be its neighbour.
    titles = Titles(terms, norms, np.arange(len(norms), dtype=np.uint32))
    holders, gtins = invert(terms, np.arange(len(norms)), len(counted[2])), _gtins(offers)
    barcoded = np.flatnonzero(gtins)
    barcoded = barcoded[np.lexsort((names[barcoded], gtins[barcoded]))]
    partitions, names = np.zeros(len(keys), np.uint16), names.astype(np.int32)
    return Router(keys, partitions, titles, holders, *counted, gtins[barcoded], names[barcoded]), names


def barcode_links(router: Router) -> Links:
    firsts = router.names_of_gtins[np.searchsorted(router.gtins, router.gtins)]
    return Links(router.names_of_gtins, firsts, np.full(len(firsts), BY_GTIN, np.float32))


def title_links(router: Router, names: Array, executor: Executor) -> Links:
    """From these names to their nearest."""
    shared = router.titles, router.holders, router.weights
    return Links(**join_parts(executor.map(_search_shard, shared, _in_shards(names))))


def leads(router: Router, offers: pl.DataFrame) -> Links:
    """From the rows of other offers to the partitions of their nearest names, and of their GTINs."""
    read = _read_terms(None, offers)
    terms = Ragged(running_total(read["lengths"]), read["terms"])
    places: Array = router.keys.searchsorted(np.asarray(read["keys"]))
    terms, norms = weigh_grams(terms, router.terms, router.ranks, router.weights)
    asked = Titles(terms, norms, np.full(offers.height, len(router.keys), np.uint32))
    rows, names, cosines = _nearest(
        asked, places, np.full_like(places, -1), router.titles, router.holders, router.weights
    )
    gtins = _gtins(offers)
    firsts = np.searchsorted(router.gtins, gtins)
    barcoded = np.flatnonzero(firsts < np.searchsorted(router.gtins, gtins, "right"))
    names = np.append(names, router.names_of_gtins[firsts[barcoded]])
    return Links(np.append(rows, barcoded), router.partitions[names], np.append(cosines, [BY_GTIN] * len(barcoded)))


def route(built: Router, earlier: pl.DataFrame, offers: pl.DataFrame) -> tuple[Array, Router]:
    """The partition of each new offer, and a router for these and the `earlier` ones, which have their `partition`.

    An offer goes where its best lead does. That may pass through other new offers, so a new product stays together.
    """
    router, names = build_router(pl.concat([earlier.drop("partition"), offers.select(ROUTING_FIELDS)]), SERIAL)
    old, new = np.split(names, [earlier.height])

    def label(cosines: Array | float, partitions: Array) -> Array:
        """The stronger lead has the higher label."""
        found: Array = np.multiply(cosines, 1 << 14).astype(np.int64) << 16 | partitions
        return found

    labels, (rows, partitions, cosines) = np.zeros(len(router.keys), np.int64), leads(built, offers)
    np.maximum.at(labels, new[rows], label(cosines, partitions))
    labels[old] = label(BY_GTIN + 1, earlier["partition"].to_numpy())
    links = title_links(router, np.unique(new), SERIAL), barcode_links(router)
    left, right, cosines = map(np.concatenate, zip(*links, strict=True))
    for ones, others in ((left, right), (right, left)) * 2:
        np.maximum.at(labels, ones, np.minimum(labels[others], label(cosines, labels[others] & 0xFFFF)))
    router.partitions[:] = labels & 0xFFFF
    return router.partitions[new], router


def _gtins(offers: pl.DataFrame) -> Array:
    return array_of(offers["gtin"].cast(pl.Int64, strict=False).fill_null(0), np.int64)


def _read_terms(_: None, offers: pl.DataFrame) -> Parts:
    """Each offer's words and pairs of words, as hashes. A pair outlasts a swap, and a word that comes between."""
    names = (
        side_by_side(*(Texts(offers[name]) for name in ROUTING_FIELDS[:3]), separator=" ").head(LONGEST_TITLE).lower()
    )
    rows, words = plain_spelling(names).matches(_WORD)
    beginnings = hash_texts(words.head(LETTERS_IN_A_PAIR))

    def pairs(step: int) -> Ragged:
        firsts = np.flatnonzero(rows[step:] == rows[:-step])
        one, other = beginnings[firsts], beginnings[firsts + step]
        return by_rows(rows[firsts], combined(np.minimum(one, other), np.maximum(one, other)), offers.height)

    alone = by_rows(rows, hash_texts(words.head(LETTERS_OF_A_WORD)), offers.height)
    terms = sorted_sets(beside(alone, pairs(1), pairs(2)))
    # Names that start alike get neighbouring keys, so that the search finds their terms in the processor's cache.
    keys = hash_texts(names.head(LETTERS_OF_A_WORD)).astype(np.uint64) << 32 | hash_texts(names)
    return {"lengths": terms.lengths(), "terms": terms.items, "keys": keys}


def _weigh_terms(counted: tuple[Array, Array, Array], terms: Ragged) -> Parts:
    terms, norms = weigh_grams(Ragged(terms.starts, terms.items.copy()), *counted)
    return {"lengths": terms.lengths(), "terms": terms.items, "norms": norms}


def _stacked(shards: Iterable[Parts], name: str) -> tuple[Ragged, Array]:
    arrays = join_parts(shards)
    return Ragged(running_total(arrays["lengths"]), arrays["terms"]), arrays[name]


def _in_shards(rows: Array) -> list[Array]:
    return np.split(rows, range(OFFERS_PER_SHARD, len(rows), OFFERS_PER_SHARD))


def _search_shard(shared: tuple[Titles, Ragged, Array], names: Array) -> Parts:
    titles = shared[0]
    asked = Titles(titles.grams.take(names), titles.norms[names], titles.shops[names])
    rows, found, cosines = _nearest(asked, names, names, *shared)
    return Links(names[rows].astype(np.int32), found, cosines)._asdict()


def _nearest(asked: Titles, places: Array, own: Array, titles: Titles, holders: Ragged, weights: Array) -> Links:
    places, own = places.astype(np.int32), own.astype(np.int32)
    found, cosines = nearest(
        asked, places, own, titles, holders, NO_HOLDERS, weights, ENTRIES_TO_VISIT, LEAST_SHARE, NEIGHBOURS, 1
    )
    is_link = found >= 0
    return Links(is_link.nonzero()[0], found[is_link], cosines[is_link])
