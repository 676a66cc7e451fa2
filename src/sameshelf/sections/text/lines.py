"""A page's texts as the lines that a browser would show, and what the main-text model knows of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from sameshelf.sections.features import Features, as_features, level, share
from sameshelf.sections.model import Scores
from sameshelf.sections.names import NAMES
from sameshelf.sections.section import LABELS, Section
from sameshelf.sections.tallies import KIND, KINDS, TEXT, Elements, Tallies, kind_table, running_sums, unpacked
from sameshelf.sections.text.blocks import block_features
from sameshelf.sections.text.position import distance_features, headline_of

IS_INLINE = kind_table("inline", "link", "code", "icon", "image", "unread", "hidden field")
SEMANTIC_TAGS = ("header", "nav", "footer", "main", "form")
PROFILE = [TEXT[column] for column in ("words", "link words", "prose words", "texts", "money", "stop")]
SURE_EDGE = 0.7
# The lines before and after one, as a column of distances from it.
WINDOW_STARTS, WINDOW_ENDS = np.array([w for n in (1, 4, 16) for w in ((-n, 0), (1, 1 + n))]).T[:, :, None]
HOLDER_LEVELS = 3
TOPICS = [TEXT[cue] for cue in ("review", "related", "details", "questions", "delivery", "talk", "signup", "title")]
VOICES = [TEXT[cue] for cue in ("first person", "personal", "review", "delivery", "title")]
PASSED = [TEXT[cue] for cue in ("prose words", "money", "review", "first person", "cart")]
PASSED_NAMES = [NAMES.index(name) for name in ("review", "related", "comment", "description")]
PAGE_NAMES = [NAMES.index(name) for name in ("product", "post", "comment", "filter")]
SHORTEST_QUOTE, LONGEST_QUOTE, MOST_QUOTES = 5, 30, 400


@dataclass(frozen=True)
class Lines:
    """Line `i` is the page's texts from `starts[i]` up to `ends[i]`. `firsts[i]` is the first line that reads so."""

    starts: Elements
    ends: Elements
    texts: list[str]
    words: NDArray[np.int32]
    counts: NDArray[np.int32]
    firsts: Elements


@dataclass(frozen=True)
class Holders:
    """Large elements, each with its likely overlap with the main text and the likely part of it that is main text."""

    elements: Elements
    overlap: Scores
    purity: Scores


def split_lines(tallies: Tallies, sections: Sequence[Section] = ()) -> Lines:
    """Leaves out what has no words to read, such as the title and a list's options.

    Given the page's sections, it also leaves out a sure header and footer, whose menus hold most of a page's lines.
    """
    texts = tallies.page.texts
    breaks = np.zeros(len(texts) + 1, bool)
    blocks = ~IS_INLINE[tallies.kinds]
    breaks[tallies.first_text[blocks]] = breaks[tallies.end_text[blocks]] = True
    bounds = np.flatnonzero(breaks)
    words = np.diff(tallies.text_sums[bounds, TEXT["words"]])
    is_inner = np.ones(len(texts) + 1, bool)
    for section in sorted(sections, key=lambda section: section.label == "content"):
        if section.label == "content" or (section.label in ("header", "footer") and section.confidence >= SURE_EDGE):
            is_inner[tallies.first_text[section.element] : tallies.end_text[section.element]] = (
                section.label == "content"
            )
    has_words = words > 0
    if (has_words & is_inner[bounds[:-1]]).any():
        has_words &= is_inner[bounds[:-1]]
    starts, ends = bounds[:-1][has_words], bounds[1:][has_words]
    joined = [" ".join(texts[start:end]).strip() for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    counts = tallies.text_sums.take(ends, axis=0) - tallies.text_sums.take(starts, axis=0)
    return Lines(starts, ends, joined, words[has_words], counts, _firsts(joined))


def _firsts(texts: list[str]) -> Elements:
    """For each text, the place of the first that is equal to it."""
    return np.fromiter(map(dict[str, int]().setdefault, texts, range(len(texts))), np.intp, len(texts))


def line_features(
    tallies: Tallies, lines: Lines, holders: Holders, sections: list[Section], positions: Features
) -> Features:
    """`positions` has the position features of each line."""
    owners = tallies.page.text_owner[lines.starts]
    top = tallies.top[owners]
    densities = [TEXT[column] for column in ("link words", "common", "title", "number")]
    near = tallies.stack_names[owners] | tallies.stack_names[tallies.parent[top]]
    return as_features(
        [
            *_place(tallies, lines, sections),
            *_claimed(tallies, lines),
            *_story_so_far(tallies, lines),
            *block_features(tallies, owners, headline_of(tallies)),
            *_spelling(lines),
            level(lines.counts),
            share(lines.counts[:, densities], lines.words[:, None]),
            unpacked(near, len(NAMES)),
            unpacked(tallies.names_around[owners], len(NAMES)),
            unpacked(tallies.kinds_around[owners], len(KINDS)),
            *_repetition(tallies, lines, owners),
            *_surroundings(tallies, lines.counts[:, PROFILE], top),
            *_standing(tallies, lines, holders),
            positions.T,
        ]
    )


def _place(tallies: Tallies, lines: Lines, sections: list[Section]) -> list[NDArray[np.generic]]:
    """Where a line stands, and what kind of page it stands on."""
    page, sums = tallies.page, tallies.text_sums
    regions = [[section.element for section in sections if section.label == label] for label in LABELS]
    regions += [page.with_tag(tag) for tag in SEMANTIC_TAGS]
    before = sums[lines.starts][:, PROFILE[:3]]
    headlines = [element for element in page.with_tag("h1") if tallies.words[element]]
    past_headline = before[:, 0] - (sums[tallies.first_text[headlines[0]], PROFILE[0]] if headlines else 0)
    totals = [*sums[-1, PROFILE], sums[-1, TEXT["talk"]], len(headlines), len(page.with_tag("main"))]
    totals += [*tallies.names_before(tallies.end[:1])[0, PAGE_NAMES], len(page.with_tag("article"))]
    return [
        page.texts_in(regions).take(lines.starts, axis=1).T,
        share(before, sums[-1, PROFILE[:3]]),
        level(np.maximum(np.column_stack([past_headline + 1, -past_headline]), 0)),
        np.broadcast_to(level(np.array(totals)), (len(before), len(totals))),
    ]


def _claimed(tallies: Tallies, lines: Lines) -> list[NDArray[np.generic]]:
    """What kind of page the metadata claims, and how far each line is from one that its description quotes."""
    claims, count = tallies.claims, len(lines.texts)
    long_enough = np.flatnonzero(lines.words >= SHORTEST_QUOTE)[:MOST_QUOTES].tolist()
    quoted = [number for number in long_enough if lines.texts[number][:LONGEST_QUOTE] in claims.description]
    numbers, marks = np.arange(count), np.array([-10 * count - 10_000, *quoted, 10 * count + 10_000])
    following = np.searchsorted(marks, numbers, "right")
    distances = np.column_stack([numbers - marks[following - 1], marks[following] - numbers])
    owners = tallies.page.text_owner[lines.starts].astype(np.intp)
    described = int(owners[max(quoted, key=lambda number: lines.words[number])]) if quoted else 0
    return [
        np.broadcast_to(claims.kinds, (count, len(claims.kinds))),
        level(np.minimum(distances, 5000)),
        *distance_features(tallies, owners, described),
    ]


def _spelling(lines: Lines) -> list[NDArray[np.generic]]:
    """Addresses and escaped markup have few spaces. A teaser starts as the text that it stands for."""
    count = len(lines.texts)
    spaced = np.fromiter(map(str.count, lines.texts, repeat(" ")), np.intp, count) + 1
    letters = np.fromiter(map(len, lines.texts), np.intp, count)
    firsts = _firsts([text[:LONGEST_QUOTE] for text in lines.texts])
    return [share(spaced, 2 * lines.words), level(np.array([letters / spaced, np.arange(count) - firsts]).T)]


def _story_so_far(tallies: Tallies, lines: Lines) -> list[NDArray[np.generic]]:
    """The heading that a line stands under, and what has come since the page's headline."""
    within, owners, numbers = lines.counts, tallies.page.text_owner[lines.starts], np.arange(len(lines.starts))
    is_heading = within[:, TEXT["heading words"]] > 0
    is_major = is_heading & (tallies.kinds_around[owners] & np.uint64(1 << KIND["h1"] | 1 << KIND["h2"]) != 0)
    blocks: list[NDArray[np.generic]] = []
    for marked in (is_heading, is_major):
        last = np.maximum.accumulate(np.where(marked, numbers, 0))
        blocks += [within[:, TOPICS][last] > 0, level(numbers - last)]
    headline = int((tallies.kinds_around[owners] & np.uint64(1 << KIND["h1"]) != 0).argmax())
    names = unpacked(tallies.names_around[owners], len(NAMES))[:, PASSED_NAMES]
    passed = np.column_stack([within[:, PASSED], (within[:, TOPICS] > 0) & is_heading[:, None], is_major, names])
    passed[:headline] = 0
    voices = running_sums(within[:, [TEXT["words"], *VOICES]])
    around = voices[np.minimum(numbers + 6, len(numbers))] - voices[np.maximum(numbers - 5, 0)]
    return [*blocks, level(passed.cumsum(axis=0)), share(8 * around[:, 1:], around[:, :1])]


def _repetition(tallies: Tallies, lines: Lines, owners: NDArray[np.int32]) -> list[NDArray[np.generic]]:
    """Lines that recur, and lines that are styled alike."""
    firsts = lines.firsts
    styles = tallies.classes[tallies.top[owners]] * len(KINDS) + tallies.kinds[owners]
    alike = np.unique(styles, return_inverse=True)[1]
    alike_words, alike_lines = np.bincount(alike, lines.words)[alike], np.bincount(alike)[alike]
    since_first = np.arange(len(firsts)) - firsts
    counts = np.array([np.bincount(firsts)[firsts], since_first, alike_lines, alike_words / alike_lines])
    return [level(counts.T), share(alike_words, tallies.page_words)]


def _surroundings(tallies: Tallies, own: NDArray[np.int32], top: Elements) -> list[NDArray[np.generic]]:
    """The text of the lines on either side, and of the elements around."""
    by_line, by_text, numbers = running_sums(own).T, tallies.text_sums[:, PROFILE].T, np.arange(len(own))
    holders = [top]
    for _ in range(HOLDER_LEVELS):
        holders.append(tallies.top[tallies.parent[holders[-1]]])
    around = np.array(holders[1:])
    beside = by_line.take(numbers + WINDOW_ENDS, 1, mode="clip") - by_line.take(numbers + WINDOW_STARTS, 1, mode="clip")
    held = by_text.take(tallies.end_text[around], 1) - by_text.take(tallies.first_text[around], 1)
    # The axes are column, span and line.
    spans = np.concatenate([beside, held], axis=1)
    words, texts, money = spans[0], spans[3], spans[4]
    profiles = [level(words), level(money), *share(spans[1:3], words), level(words / np.maximum(texts, 1))]
    markup = [counts[around] for counts in (tallies.count("link"), tallies.count("image"), tallies.inputs)]
    return [np.stack(kinds, axis=1).reshape(-1, len(own)).T for kinds in (profiles, list(level(np.array(markup))))]


def _standing(tallies: Tallies, lines: Lines, holders: Holders) -> list[NDArray[np.generic]]:
    """What the holders around a line are judged to be."""
    count = len(lines.starts)
    starts = np.searchsorted(lines.starts, tallies.first_text[holders.elements]).tolist()
    ends = np.searchsorted(lines.starts, tallies.end_text[holders.elements]).tolist()
    # Holders come in document order, so an inner one overwrites the outer, whose extremes it has taken over.
    innermost, extremes = np.zeros(count + 1, np.intp), [(0.0, 0.0, 0.0, 0.0)]
    for start, end, overlap, purity in zip(
        starts, ends, holders.overlap.tolist(), holders.purity.tolist(), strict=True
    ):
        outer = extremes[innermost[start]]
        innermost[start:end] = len(extremes)
        extremes.append((max(outer[0], overlap), purity, overlap, max(outer[3], 1 - purity)))
    best, nearest, nearest_overlap, worst = np.array(extremes).T.take(innermost[:count], axis=1)
    winner = int(holders.overlap.argmax())
    before = tallies.text_sums[lines.starts, TEXT["words"]]
    element = holders.elements[winner]
    into = before - tallies.text_sums[tallies.first_text[element], TEXT["words"]]
    left = tallies.words[element] - into
    page_wide = np.ones(count) * [[holders.overlap[winner]], [holders.purity[winner]]]
    judged = np.vstack([best, best / holders.overlap[winner], nearest, nearest_overlap, worst, page_wide])
    return [
        share(judged.T, 1),
        level(np.maximum(np.array([into + 1, left, -into, -left + 1]).T, 0)),
        share(np.maximum(into, 0), int(tallies.words[element])),
    ]
