"""Rows in a plain form in which equality is exact, and a comparison of them as multisets.

Dates are days and timestamps are microseconds since 1970, because datetime ends at the years 1
and 9999. Floats are hexadecimal text, so that -0 differs from 0 and NaN equals NaN. Lists are
tuples, and structs are tuples of (name, value).
"""

import reprlib
from collections import Counter
from dataclasses import dataclass

import pyarrow as pa

ROWS_SHOWN = 5

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = _brief.maxlong = 120
_brief.maxtuple = 20


@dataclass
class Rows:
    columns: list
    rows: list

    def column(self, name):
        index = self.columns.index(name)
        return [row[index] for row in self.rows]

    def records(self):
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


def plain_float(number):
    return number.hex()


def _plain_values(array):
    kind = array.type
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return [tuple(_plain_values(item.values)) if item.is_valid else None for item in array]
    if pa.types.is_struct(kind):
        members = zip(*map(_plain_values, array.flatten()), strict=True)
        named = (tuple(zip(kind.names, each, strict=True)) for each in members)
        return [each if item.is_valid else None for each, item in zip(named, array, strict=True)]
    if pa.types.is_floating(kind):
        return [None if number is None else plain_float(number) for number in array.to_pylist()]
    if pa.types.is_date32(kind):
        return array.cast(pa.int32()).to_pylist()
    if pa.types.is_timestamp(kind):
        assert kind.unit == "us"
        return array.cast(pa.int64()).to_pylist()
    return array.to_pylist()


def rows_from_arrow(table):
    columns = [_plain_values(column) for column in table.columns]
    return Rows(table.column_names, list(zip(*columns, strict=True)))


def _describe_altered(columns, expected, actual):
    changes = [
        f"{name}: expected {_brief.repr(wanted)}, found {_brief.repr(found)}"
        for name, wanted, found in zip(columns, expected, actual, strict=True)
        if wanted != found
    ]
    return f"  row {_brief.repr(expected[0])}: " + "; ".join(changes)


def describe_difference(expected, actual):
    """Return None if both hold the same rows as often, and otherwise say how they differ."""
    if expected.columns != actual.columns:
        return f"expected the columns {expected.columns}, found {actual.columns}"
    missing = Counter(expected.rows) - Counter(actual.rows)
    surplus = Counter(actual.rows) - Counter(expected.rows)
    if not missing and not surplus:
        return None
    lines = [f"of {len(expected.rows)} rows, {missing.total()} missing, {surplus.total()} surplus"]
    # The first column is nearly always the key, so pairing by it shows what was altered.
    surplus_by_key = {row[0]: row for row in surplus}
    for row in list(missing)[:ROWS_SHOWN]:
        if row[0] in surplus_by_key:
            lines.append(_describe_altered(expected.columns, row, surplus_by_key.pop(row[0])))
        else:
            lines.append(f"  missing {_brief.repr(row)}")
    lines += [f"  surplus {_brief.repr(row)}" for row in list(surplus_by_key.values())[:ROWS_SHOWN]]
    return "\n".join(lines)
