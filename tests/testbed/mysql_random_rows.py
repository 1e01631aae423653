"""Draws writes for a MySQL table of any shape that has a column `id`.

They are for a session with no strict mode, where the server makes each value fit its column.
"""

from dataclasses import dataclass

from testbed.mysql import quote
from testbed.mysql_oracle import BYTES_TYPES, GEOMETRY_TYPES

IDS = 40
NULL_SHARE = 0.15
# The lengths of long values, with their weights. The last is more than a row event aims to hold.
LENGTHS = {0: 30, 5: 60, 300: 8, 9000: 1.5, 200_000: 0.1}

_INTEGERS = ["0", "1", "-1", "127", "200", "-32768", "8388607", "3000000000", "-9e18", "1.8e19"]
_FRACTIONS = ["0", "0.1", "-12.5", "1 / 3e0", "16777217", "1e-30", "-1e30", "99999.999"]
_MOMENTS = [
    "'0000-00-00'",
    "'2024-00-10'",
    "'1000-01-01'",
    "'1969-12-31 23:59:59.999999'",
    "'1970-01-01 00:00:01'",
    "'2024-02-29 12:34:56.5'",
    "'2038-01-19 03:14:07'",
    "'9999-12-31 23:59:59'",
]
# Collations take some of these for equal, though the lake must tell them apart.
_WORDS = ["''", "'a'", "'A'", "'a '", "'á'", "'b'", "'ß'", "'ss'", "'€😀'", r"'\0\\\n'", "'12'"]
_DOCUMENTS = ["'null'", "'[]'", """'{"b": [1, 2.5, "é"], "a": {"": true}}'""", "'-70000'"]
_SAMPLES = {
    **dict.fromkeys(["tinyint", "smallint", "mediumint", "int", "bigint"], _INTEGERS),
    **dict.fromkeys(["float", "double", "decimal"], _FRACTIONS),
    **dict.fromkeys(["date", "datetime", "timestamp"], _MOMENTS),
    **dict.fromkeys(["enum", "set", "bit"], ("0", "1", "2", "3", "300")),
    **dict.fromkeys(BYTES_TYPES, ("''", "x'00'", "x'ff0020'", "'a'", "'a '")),
    **dict.fromkeys(GEOMETRY_TYPES, ("point(0, 0)", "point(-1.5, 1e9)")),
    "time": ["'00:00:00'", "'-00:00:00.5'", "'-838:59:59'", "'25:01:02.000003'"],
    "year": ["0", "1901", "2155"],
    "json": _DOCUMENTS,
    # MariaDB's JSON is this with a check.
    "longtext": _DOCUMENTS,
}
_LONG_TYPES = {"text", "mediumtext", "longtext", "json"}


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    declaration: str
    is_nullable: bool
    is_generated: bool
    is_key: bool


def read_columns(database, name):
    found = database.execute(
        """select column_name, data_type, column_type, is_nullable = 'YES',
                  coalesce(generation_expression, '') <> '', column_key = 'PRI'
           from information_schema.columns
           where table_schema = database() and table_name = %s order by ordinal_position""",
        [name],
    )
    return [Column(*column) for column in found]


class Writes:
    """Of one table as it is now."""

    def __init__(self, chance, name, columns):
        self._chance = chance
        self._table = quote(name)
        self._columns = [column for column in columns if not column.is_generated]

    def _value(self, column):
        if column.is_nullable and self._chance.random() < NULL_SHARE:
            return "null"
        if column.kind in _LONG_TYPES and self._chance.random() < 0.5:
            (length,) = self._chance.choices(list(LENGTHS), LENGTHS.values())
            return f"json_quote(repeat('{self._chance.choice('xé')}', {length}))"
        if column.is_key and column.kind == "varchar":
            return f"concat({self._chance.randrange(8)}, {self._chance.choice(_WORDS)})"
        return self._chance.choice(_SAMPLES.get(column.kind, _WORDS))

    def _assignments(self):
        others = [column for column in self._columns if column.name != "id"]
        chosen = self._chance.sample(others, min(len(others), self._chance.randint(1, 3)))
        return ", ".join(f"{quote(c.name)} = {self._value(c)}" for c in chosen) or "id = id"

    def insert(self, ids, verb="insert ignore"):
        rows = [
            ", ".join(str(key) if c.name == "id" else self._value(c) for c in self._columns)
            for key in ids
        ]
        names = ", ".join(quote(column.name) for column in self._columns)
        return f"{verb} into {self._table} ({names}) values ({'), ('.join(rows)})"

    def draw(self):
        """The server may refuse it for a key that is taken, perhaps after some of its rows."""
        first = self._chance.randrange(IDS)
        ids = range(first, min(first + self._chance.choice([1, 2, 6]), IDS))
        some = f"where id between {ids[0]} and {ids[-1]}"
        update = f"update {self._table} set"
        draws = {
            lambda: self.insert(ids): 8,
            lambda: self.insert(ids, "insert"): 2,
            lambda: self.insert([first, *ids], "replace"): 4,
            lambda: f"{self.insert(ids)} on duplicate key update {self._assignments()}": 4,
            lambda: f"{update} {self._assignments()} {some}": 14,
            lambda: f"{update} {self._assignments()} {some} limit 1": 3,
            lambda: f"{update} {self._assignments()}": 1,
            lambda: f"{update} id = {self._chance.randrange(IDS)} where id = {first}": 4,
            # Each row takes the key that the one before it has just left.
            lambda: f"{update} id = (id + 1) % {IDS} {some} order by id desc": 3,
            lambda: f"delete from {self._table} {some}": 10,
            lambda: f"delete from {self._table} where id = {first} limit 1": 4,
        }
        return self._chance.choices(list(draws), draws.values())[0]()
