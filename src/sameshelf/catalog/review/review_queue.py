"""The questions that are still open, in the order in which to ask them."""

import sqlite3
from collections.abc import Collection
from typing import Any, NamedTuple

from sameshelf.catalog.identity.constraints import Pair
from sameshelf.catalog.records.products import whole_offers
from sameshelf.catalog.review.questions import KINDS
from sameshelf.catalog.store.bulk_sql import ANY_OF, listed

# A question is closed once a decision has settled it, or has moved its offers. SQLite would go through all pairs if
# the list at the end were a bare union.
_REFRESH = """
    WITH decided AS (SELECT * FROM decided_pairs JOIN decisions ON id = decision WHERE amended_by IS NULL AND {scope}),
    settled AS (
        SELECT min(a.product, b.product) AS low, max(a.product, b.product) AS high
        FROM decided JOIN members a ON a.key = first JOIN members b ON b.key = second
        WHERE verdict != 'same' AND a.product != b.product
    ),
    confirmed AS (SELECT first FROM decided WHERE verdict = 'same'
                  UNION SELECT second FROM decided WHERE verdict = 'same')
    UPDATE pairs SET is_open = (
        SELECT (kind = 'joined') = (a.product = b.product)
           AND NOT EXISTS (SELECT 1 FROM decided_pairs d WHERE d.first = a.key AND d.second = b.key)
           AND NOT (kind = 'joined' AND a.key IN confirmed AND b.key IN confirmed)
           AND (min(a.product, b.product), max(a.product, b.product)) NOT IN settled
           AND NOT EXISTS (SELECT 1 FROM offers WHERE key IN (a.key, b.key) AND gone_run IS NOT NULL)
        FROM members a, members b WHERE a.key = pairs.first AND b.key = pairs.second
    ) WHERE (first, second) IN (SELECT * FROM ({questions}))
"""
_QUESTIONS = "SELECT first, second FROM pairs WHERE usefulness IS NOT NULL"
_OPEN = """
    SELECT first, second, a.product AS first_product, b.product AS second_product, score, usefulness
    FROM pairs CROSS JOIN members a ON a.key = first CROSS JOIN members b ON b.key = second WHERE is_open
"""
# A possible match stays open after a "same" only if its prices have since moved far apart.
_POSSIBLE = """
    SELECT first, second, product AS first_product, product AS second_product, coalesce(score, 0) AS score
    FROM possible_pairs LEFT JOIN pairs USING (first, second)
    WHERE (first, second) NOT IN (SELECT first, second FROM decided_pairs JOIN decisions ON id = decision
                                  WHERE verdict = 'skip')
"""
# How many of the answers of each kind found the catalogue wrong, and how many the scores had promised.
_YIELDS = """
    SELECT kind, total((verdict = 'same') != (kind = 'joined')), total(doubt)
    FROM decisions CROSS JOIN decided_pairs ON id = decision CROSS JOIN pairs USING (first, second)
    WHERE verdict != 'skip' AND doubt IS NOT NULL GROUP BY kind
"""
# The scores' promise counts as much as this many mistakes found.
TRUST_IN_SCORES = 3


class Question(NamedTuple):
    pair: Pair
    products: frozenset[int]
    score: float


def refresh_questions(db: sqlite3.Connection, keys: Collection[int] | None = None) -> None:
    """Work out which questions are open: all, or those about some whole products' offers."""
    if keys is None:
        db.execute(_REFRESH.format(scope="true", questions=_QUESTIONS))
        return
    among = ANY_OF.replace("?", "?1")
    questions = " UNION ALL ".join(f"{_QUESTIONS} AND {side} IN {among}" for side in ("first", "second"))
    db.execute(_REFRESH.format(scope=f"(first IN {among} OR second IN {among})", questions=questions), [listed(keys)])


def open_questions(db: sqlite3.Connection, limit: int) -> list[Question]:
    """The possible matches that would move the sheet, the furthest first. Then the most useful of the others."""

    def possible(effect: str) -> list[Question]:
        query = f"{_POSSIBLE} AND effect {effect} ORDER BY effect DESC, first, second LIMIT ?"
        return list(map(_question, db.execute(query, [limit])))

    found = possible("> 0")
    if len(found) < limit:
        found += [*_most_useful(db, limit), *possible("<= 0")]
    return list({question.pair: question for question in found}.values())[:limit]


def _most_useful(db: sqlite3.Connection, limit: int) -> list[Question]:
    """A matcher tends to be too bold or too shy on a whole catalogue, so the kinds of question that have been finding
    mistakes move up.
    """
    weights = {
        kind: (found + TRUST_IN_SCORES) / (promised + TRUST_IN_SCORES) for kind, found, promised in db.execute(_YIELDS)
    }
    query = f"{_OPEN} AND kind = ? ORDER BY usefulness DESC LIMIT ?"
    rows = [
        (weights.get(kind, 1) * row["usefulness"], row) for kind in KINDS for row in db.execute(query, [kind, limit])
    ]
    return [_question(row) for _, row in sorted(rows, key=lambda ranked: -ranked[0])[:limit]]


def if_open(db: sqlite3.Connection, pair: Pair) -> Question | None:
    rows = (db.execute(f"{kind} AND first = ? AND second = ?", pair).fetchone() for kind in (_OPEN, _POSSIBLE))
    return next(map(_question, filter(None, rows)), None)


def count_questions(db: sqlite3.Connection) -> int:
    query = f"SELECT (SELECT count(*) FROM pairs WHERE is_open) + count(*) FROM ({_POSSIBLE} AND is_open IS NOT 1)"
    return int(db.execute(query).fetchone()[0])


def with_offers(db: sqlite3.Connection, questions: list[Question]) -> list[dict[str, Any]]:
    """`together` tells whether the two offers are one product now."""
    offers = iter(whole_offers(db, [key for question in questions for key in question.pair]))
    return [
        {"left": next(offers), "right": next(offers), "score": question.score, "together": len(question.products) == 1}
        for question in questions
    ]


def _question(row: sqlite3.Row) -> Question:
    return Question(
        (row["first"], row["second"]), frozenset((row["first_product"], row["second_product"])), row["score"]
    )
