"""What the lake must hold, worked out from MySQL or MariaDB alone.

The server converts character sets, widens floats and prints bits, where walberg does so itself.
Values are in the plain form of testbed.comparison.
"""

import datetime

from testbed.comparison import Rows, plain_float
from testbed.database import split_name
from testbed.mysql import quote
from testbed.oracle import MICROS_PER_DAY, MOST_DECIMAL_DIGITS, Mapping

DAYS_IN_400_YEARS = 146_097
BYTES_TYPES = {"binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob"}
GEOMETRY_TYPES = {"geometry", "point", "linestring", "polygon", "multipoint", "multilinestring"}
GEOMETRY_TYPES |= {"multipolygon", "geometrycollection", "geomcollection"}


def _days(text):
    """None for a day that no calendar has. Python's has no year 0."""
    year, month, day = map(int, text.split("-"))
    cycles, year = divmod(year, 400)
    try:
        since = datetime.date(2000 + year, month, day) - datetime.date(1970, 1, 1)
    except ValueError:
        return None
    return since.days + (cycles - 5) * DAYS_IN_400_YEARS


def _micros(text):
    date, time = text.split()
    if (days := _days(date)) is None:
        return None
    clock, _, fraction = time.partition(".")
    hours, minutes, seconds = map(int, clock.split(":"))
    seconds += hours * 3600 + minutes * 60
    return days * MICROS_PER_DAY + seconds * 1_000_000 + int(fraction.ljust(6, "0"))


_PRINTED = "convert({0} using utf8mb4)"
_STRING = Mapping("string", _PRINTED, str)
_NATIVE = {
    **dict.fromkeys(["tinyint", "smallint", "mediumint", "year"], Mapping("int", "{0}", int)),
    **dict.fromkeys(BYTES_TYPES | GEOMETRY_TYPES, Mapping("binary", "{0}", bytes)),
    "float": Mapping("float", "cast({0} as double)", plain_float),
    "double": Mapping("double", "cast({0} as double)", plain_float),
    "date": Mapping("date", _PRINTED, _days),
    "datetime": Mapping("timestamp", _PRINTED, _micros),
    "timestamp": Mapping("timestamptz", _PRINTED, _micros),
}


def _mapping(kind, declaration, precision, scale):
    is_unsigned = "unsigned" in declaration
    match kind:
        case "int":
            return Mapping("long" if is_unsigned else "int", "{0}", int)
        case "bigint":
            return Mapping("decimal(20,0)" if is_unsigned else "long", "{0}", int)
        case "year" if declaration == "year(2)":
            return Mapping("int", "year({0})", int)
        case "bit":
            return Mapping("string", f"lpad(bin({{0}} + 0), {precision}, '0')", str)
        case "decimal" if precision > MOST_DECIMAL_DIGITS:
            return Mapping("string", "{0}", lambda number: f"{number:f}")
        case "decimal":
            return Mapping(f"decimal({precision},{scale})", "{0}", lambda number: number)
    return _NATIVE.get(kind, _STRING)


def source_columns(database, table):
    """All columns, the generated and the invisible too, in order, each with its Mapping."""
    columns = database.execute(
        """select column_name, data_type, column_type, numeric_precision, numeric_scale
           from information_schema.columns
           where table_schema = %s and table_name = %s order by ordinal_position""",
        split_name(table, database.name),
    )
    return {name: _mapping(*details) for name, *details in columns}


def source_rows(database, table):
    columns = source_columns(database, table)
    expressions = ", ".join(m.expression.format(quote(name)) for name, m in columns.items())
    name = ".".join(map(quote, split_name(table, database.name)))
    rows = [
        tuple(
            None if value is None else mapping.decode(value)
            for mapping, value in zip(columns.values(), row, strict=True)
        )
        for row in database.execute(f"select {expressions} from {name}")
    ]
    return Rows(list(columns), rows)
