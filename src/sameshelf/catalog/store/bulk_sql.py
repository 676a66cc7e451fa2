"""Moving frames into and out of the catalogue's tables in bulk."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from sameshelf.offers.schema import KEY_VALUES
from sameshelf.tables.constants import with_constants

ROWS_AT_ONCE = 50_000
# So few that Python frees them before its garbage collector looks at them, which halves the time to read a table.
ROWS_A_FETCH = 200
# SQLite takes twice as many.
VALUES_A_STATEMENT = 16_000

# Stands for a list of any length, given as one parameter by `listed`.
ANY_OF = "(SELECT value FROM json_each(?))"

# A column's name has one type in every table and query. The rest are text.
INTEGERS = (
    "key first second product label run first_run gone_run line record decision evidence_hash links_hash"
    " offers shops nameless_rejections place key_at_end family former_family products previous_product"
    " old pin amended_by"
)
ROUNDED = ("confidence", "score", "best_score")
REALS = "doubt usefulness net_amount price_change gap confirmed written ratio"
COLUMN_TYPES: Mapping[str, pl.DataType] = {
    **dict.fromkeys(INTEGERS.split(), pl.Int64()),
    **dict.fromkeys((*ROUNDED, *REALS.split()), pl.Float64()),
    **dict.fromkeys(("live", "same", "were_together", "is_split"), pl.Boolean()),
}
JSON_COLUMNS = ("specs", "origins")


def listed(numbers: Iterable[int]) -> str:
    return json.dumps(numbers.to_list() if isinstance(numbers, pl.Series) else list(numbers))


def select(db: sqlite3.Connection, query: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> pl.DataFrame:
    cursor = db.cursor()
    cursor.row_factory = None
    cursor.execute(query, parameters)
    stored = _stored_schema(cursor)
    parts = []
    while (columns := _next_columns(cursor))[0]:
        parts.append(pl.DataFrame(columns, schema=stored, orient="col"))
    return _typed(pl.concat(parts) if parts else pl.DataFrame(schema=stored))


def select_many(db: sqlite3.Connection, query: str, parameters: Sequence[Any] = ()) -> pl.DataFrame:
    """`select` for a batch of thousands of rows, in no order. A column comes as JSON, which spares an object a cell."""
    schema = _stored_schema(db.execute(f"SELECT * FROM ({query}) LIMIT 0", parameters))
    # JSON would round a real to 15 digits. To quote it takes twice as long.
    cells = (f"iif({name} IS NULL, NULL, json(quote({name})))" if name in REALS.split() else name for name in schema)
    lists = ", ".join(f"json_group_array({cell})" for cell in cells)
    texts = zip(schema.items(), db.execute(f"SELECT {lists} FROM ({query})", parameters).fetchone(), strict=True)
    columns = [pl.Series([text]).str.json_decode(pl.List(kind)).item().alias(name) for (name, kind), text in texts]
    return _typed(pl.DataFrame(columns))


def by_keys(db: sqlite3.Connection, query: str, keys: Iterable[int] | None = None) -> Iterator[pl.DataFrame]:
    """A query's rows for all offers or some, in one batch or more, and in the order of the `key`."""
    batches: Sequence[Sequence[Any]]
    if keys is None:
        (last,) = db.execute("SELECT coalesce(max(key), 0) FROM offers").fetchone()
        batches = [(first, first + ROWS_AT_ONCE - 1) for first in range(0, last + 1, ROWS_AT_ONCE)]
    else:
        batches = [[batch] for batch in in_batches(keys)]
    query = f"SELECT * FROM ({query}) WHERE key " + ("BETWEEN ? AND ?" if keys is None else f"IN {ANY_OF}")
    return (select_many(db, query, batch).sort("key") for batch in batches)


def in_batches(numbers: Iterable[int]) -> list[str]:
    """The distinct numbers in their order, `listed`. There is always one batch."""
    ordered = (numbers if isinstance(numbers, pl.Series) else pl.Series(list(numbers))).unique().sort()
    return [listed(ordered.slice(start, ROWS_AT_ONCE)) for start in range(0, max(len(ordered), 1), ROWS_AT_ONCE)]


def read_table(
    db: sqlite3.Connection, table: str, columns: str = "*", keys: Iterable[int] | None = None
) -> pl.DataFrame:
    """The rows of all offers or some, in the order of their `key`."""
    return pl.concat(map(with_constants, by_keys(db, f"SELECT {columns} FROM {table}", keys)), rechunk=True)


def put(db: sqlite3.Connection, table: str, rows: pl.DataFrame) -> None:
    """Insert the rows, each replacing any with its primary key. Other threads can work during a long statement."""
    # Binding a None costs several times what a value does.
    rows = rows.drop(name for name, nulls in rows.null_count().row(0, named=True).items() if nulls == rows.height)
    marks = f"({', '.join('?' * rows.width)})"
    for part in rows.iter_slices(VALUES_A_STATEMENT // rows.width) if rows.width else ():
        values: list[Any] = [None] * (part.height * part.width)
        for place, column in enumerate(_encoded(part)):
            values[place :: part.width] = column
        all_marks = ", ".join([marks] * part.height)
        db.execute(f"INSERT OR REPLACE INTO {table} ({', '.join(rows.columns)}) VALUES {all_marks}", values)


def update(db: sqlite3.Connection, table: str, rows: pl.DataFrame) -> None:
    """Set columns in the rows that the frame's first column names."""
    key, *names = rows.columns
    bound = [name for name in names if rows[name].null_count() < rows.height]
    settings = ", ".join(f"{name} = {'?' if name in bound else 'NULL'}" for name in names)
    for part in rows.select(*bound, key).iter_slices(ROWS_AT_ONCE):
        db.executemany(f"UPDATE {table} SET {settings} WHERE {key} = ?", zip(*_encoded(part), strict=True))


def differing(rows: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """The rows that are not stored just so already. Both frames have the same columns, of which the first is a key."""
    if stored.is_empty():
        return rows
    # To join on the texts themselves would copy them all.
    now, then = (side.select(pl.nth(0), hash=side.hash_rows()) for side in (rows, stored.select(rows.columns)))
    return rows[now.with_row_index().join(then, on=now.columns, how="anti", maintain_order="left")["index"]]


def to_json(name: str) -> pl.Expr:
    return pl.struct(pairs=pl.col(name).fill_null([])).struct.json_encode().alias(name)


def product_id(column: str = "product") -> pl.Expr:
    """The id that users see."""
    return pl.format("p{}", column)


def family_id() -> pl.Expr:
    return pl.format("f{}", "family")


def _next_columns(cursor: sqlite3.Cursor) -> list[list[Any]]:
    columns: list[list[Any]] = [[] for _ in cursor.description]
    while len(columns[0]) < ROWS_AT_ONCE and (rows := cursor.fetchmany(ROWS_A_FETCH)):
        for column, values in zip(columns, zip(*rows, strict=True), strict=True):
            column.extend(values)
    return columns


def _from_json(name: str) -> pl.Expr:
    return pl.col(name).str.json_decode(pl.Struct({"pairs": KEY_VALUES})).struct.field("pairs").alias(name)


def _stored_schema(cursor: sqlite3.Cursor) -> pl.Schema:
    types = ((name, COLUMN_TYPES.get(name, pl.String())) for name, *_ in cursor.description)
    return pl.Schema((name, pl.Int64() if kind == pl.Boolean else kind) for name, kind in types)


def _typed(stored: pl.DataFrame) -> pl.DataFrame:
    return stored.with_columns(
        *(pl.col(name).cast(pl.Boolean) for name in stored.columns if COLUMN_TYPES.get(name) == pl.Boolean),
        *(_from_json(name) for name in JSON_COLUMNS if name in stored.columns),
    )


def _encoded(rows: pl.DataFrame) -> list[list[Any]]:
    names = [name for name in JSON_COLUMNS if name in rows.columns]
    return [column.to_list() for column in (rows.with_columns(map(to_json, names)) if names else rows)]
