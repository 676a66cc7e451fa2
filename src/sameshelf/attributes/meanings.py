"""Looks words up in the word lists. A word's meanings are bits, one for each list that it is on."""

from functools import cache

import numpy as np

from sameshelf.attributes.title_words import Array, keys_of, rows_of
from sameshelf.attributes.unit_names import UNITS
from sameshelf.attributes.word_lists import WORDS_BY_MEANING

_LISTS = {**WORDS_BY_MEANING, "unit": list(UNITS)}
_BITS = {meaning: 1 << place for place, meaning in enumerate(_LISTS)}


def meanings_of(keys: Array) -> Array:
    listed, meanings = _listed_words()
    found: Array = meanings[rows_of(keys, listed)]
    return found


def means(meanings: Array, *names: str) -> Array:
    """Whether each word is on one of these lists."""
    found: Array = meanings & sum(_BITS[name] for name in names) > 0
    return found


def meaning_columns(meanings: Array) -> Array:
    """A column of 0 and 1 for each list."""
    return (meanings[:, None] >> np.arange(len(_BITS), dtype=np.uint32) & 1).astype(np.float32)


def is_one_of(keys: Array, words: str) -> Array:
    """Whether each word is among these, for a list that the tagger need not know."""
    listed, endings = _keys_of(words)
    # A look at the last bits rules out nearly all words, several times as fast as a search.
    found: Array = endings.take(keys.astype(np.uint16))
    found[found] = rows_of(keys[found], listed) >= 0
    return found


@cache
def _keys_of(words: str) -> tuple[Array, Array]:
    keys = np.sort(keys_of(words.split()))
    return keys, np.bincount(keys.astype(np.uint16), minlength=1 << 16) > 0


@cache
def _listed_words() -> tuple[Array, Array]:
    """Sorted keys, and their meanings with a last entry for all other words."""
    keys, rows = np.unique(keys_of([word for words in _LISTS.values() for word in words]), return_inverse=True)
    meanings = np.zeros(len(keys) + 1, np.uint32)
    bits = np.repeat(np.array(list(_BITS.values()), np.uint32), [len(words) for words in _LISTS.values()])
    np.bitwise_or.at(meanings, rows, bits)
    return keys, meanings
