"""Looks up the meaning of labels, phrases and class names, in the languages of page_words.toml."""

import re
import tomllib
from collections.abc import Sequence
from functools import lru_cache
from importlib.resources import files

from sameshelf.offers.text.field_labels import labels_of
from sameshelf.offers.text.folding import fold, squash, unaccented
from sameshelf.pages.word_search import any_of

WORD = re.compile(r"[^\W\d_]+|\d+")
NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# The hashes in generated class names spell short words by chance.
GENERATED = re.compile(r"(?<![^_-])(?=[^_-]*\d[A-Za-z])(?=[^_-]*[A-Z])[^_-]{5,12}(?![^_-])")
# Japanese, Chinese, Korean and Thai do not set these phrases off with spaces.
UNSPACED = re.compile(r"[\u0e00-\u0e7f\u1100-\u11ff\u3040-\u9fff\uac00-\ud7af]")
UTILITY = re.compile(r"[:\[]|^(?:overflow|has|no|col)-|^-?[a-z]{1,2}-[\d./]+$")
CONCEALING = re.compile(r"(?<![^\s_-])(?:hidden|hide|d-none)(?!\S)|isHidden")
SHOWN_TO_SOME = re.compile(r"visual|overflow|js-|:|(?<![a-z])(?:sr|xs|sm|md|lg|xl)\b|mobile|desktop|small|large|print")
LONGEST_PHRASE = 4
NOTHING: frozenset[str] = frozenset()
# The fields whose labels join a table of page_words.toml, and what they mean there.
MEANINGS_OF_FIELDS = {
    "labels": {name: name for name in ("sku", "mpn", "gtin", "brand", "condition", "availability")}
    | {"manufacturer": "maker", "model": "maybe_mpn"},
    "phrases": {name: name for name in ("price", "description", "specs")}
    | {"sale_price": "current", "regular_price": "regular", "list_price": "old"},
}


def words(text: str) -> list[str]:
    return WORD.findall(unaccented(text))


def name_likeness(name: str, headings: Sequence[str]) -> float:
    """How well a name agrees with the best of some headings, from 0 to 1. Shops shorten and extend names freely."""
    own, key = set(words(name)), squash(name)
    best = 0.0
    for heading in headings:
        other, other_key = set(words(heading)), squash(heading)
        if key and key == other_key:
            return 1.0
        if own and other:
            shared = len(own & other)
            contained = 1.0 if min(len(key), len(other_key)) > 3 and (key in other_key or other_key in key) else 0.0
            overlap = max(shared / min(len(own), len(other)), contained)
            best = max(best, 0.65 * overlap + 0.3 * shared / len(own | other))
    return best


def _entries(table: str) -> list[tuple[str, str]]:
    own = [(entry.strip(), meaning) for meaning, listed in _TABLES[table].items() for entry in listed.split(",")]
    fields = MEANINGS_OF_FIELDS.get(table, {})
    return [(label, meaning) for field, meaning in fields.items() for label in labels_of(field, "page")] + own


def _grouped(entries: list[tuple[str, str]]) -> dict[str, frozenset[str]]:
    grouped: dict[str, frozenset[str]] = {}
    for entry, meaning in entries:
        grouped[entry] = grouped.get(entry, NOTHING) | {meaning}
    return grouped


_TABLES = tomllib.loads(files(__package__).joinpath("page_words.toml").read_text(encoding="utf-8"))
_LABELS = {squash(entry): meaning for entry, meaning in _entries("labels")}
_LABEL_PARTS = _grouped([(squash(entry), meaning) for entry, meaning in _entries("label_parts")])
_NUMBER_WORDS = frozenset(word for word, parts in _LABEL_PARTS.items() if "number" in parts)
_PART_OR_WORD = re.compile("|".join([*filter(UNSPACED.search, _LABEL_PARTS), r"[^\W_]+"]))
_PHRASES = _grouped([(" ".join(words(entry)), meaning) for entry, meaning in _entries("phrases")])
_FIRST_WORDS = frozenset(phrase.split()[0] for phrase in _PHRASES)
_UNSPACED_PHRASES = any_of(filter(UNSPACED.search, _PHRASES))
_HINTS = _grouped([(squash(entry), meaning) for entry, meaning in _entries("hints")])
_HINT_STEMS = any_of(squash(entry) for entry, _ in _entries("hints") if entry.endswith("*"))
_HINT_COMPOUNDS = any_of(squash(entry) for entry, _ in _entries("hints") if " " in entry)


@lru_cache(maxsize=1 << 14)
def label_meaning(text: str) -> str | None:
    """The field that a label such as "Art.-Nr.:" announces."""
    return _LABELS.get(squash(text)) or ("sku" if len(text) <= 40 and _is_an_item_number(text) else None)


def _is_an_item_number(label: str) -> bool:
    listed = (WORD if label.isascii() else _PART_OR_WORD).findall(fold(label))
    if _NUMBER_WORDS.isdisjoint(listed):
        return False
    parts = [part for word in listed for part in _LABEL_PARTS.get(word, ("unknown",))]
    # One unknown word may be the shop's own name, as in "Acme item number", but then it stands at either end.
    is_named = parts.count("unknown") == 1 and "unknown" in (parts[0], parts[-1]) and not any(map(str.isdigit, label))
    others = (_LABELS.get(word) for word in listed if word not in _LABEL_PARTS)
    return "item" in parts and ("unknown" not in parts or is_named) and not any(others)


@lru_cache(maxsize=1 << 14)
def phrase_meanings(text: str) -> frozenset[str]:
    """The meanings of the known phrases in a short text."""
    found = NOTHING
    listed = words(text)
    if text.isascii() and _FIRST_WORDS.isdisjoint(listed):
        return found
    resume = 0
    for start, word in enumerate(listed):
        if start < resume or word not in _FIRST_WORDS:
            continue
        for end in range(min(start + LONGEST_PHRASE, len(listed)), start, -1):
            if meanings := _PHRASES.get(" ".join(listed[start:end])):
                found, resume = found | meanings, end
                break
    if not text.isascii() and UNSPACED.search(text):
        found = found.union(*(_PHRASES[phrase] for phrase in _UNSPACED_PHRASES.findall(unaccented(text))))
    return found


@lru_cache(maxsize=1 << 14)
def name_hints(names: str) -> frozenset[str]:
    """What an element's class names and id suggest that it is."""
    hints = NOTHING.union(*map(_hints_of_one_name, names.split()))
    is_concealing = ("hidden" in hints or "-none" in names) and CONCEALING.search(names)
    return hints | {"concealed"} if is_concealing and not SHOWN_TO_SOME.search(names) else hints


@lru_cache(maxsize=1 << 15)
def _hints_of_one_name(name: str) -> frozenset[str]:
    # Utility classes for a state or a screen width ("md:hidden", "overflow-hidden") say nothing of the content.
    if UTILITY.search(name):
        return NOTHING
    parts = NAME_WORD.findall(name if name.islower() else GENERATED.sub("", name))
    if len(parts) == 1:
        return _hints_of_one_word(parts[0])
    compounds = _HINT_COMPOUNDS.findall("".join(parts).lower())
    return NOTHING.union(*map(_hints_of_one_word, (*parts, *compounds)))


@lru_cache(maxsize=1 << 14)
def _hints_of_one_word(word: str) -> frozenset[str]:
    word = word.lower()
    # Short stems turn up by chance inside other words.
    stems = [
        stem
        for stem in _HINT_STEMS.findall(word)
        if len(stem) > 5 or word.startswith(stem) or (len(stem) == 5 and word.endswith(stem))
    ]
    return _HINTS.get(word, NOTHING).union(*(_HINTS[stem] for stem in stems))
