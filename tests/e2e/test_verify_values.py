"""walberg verify agrees with the lake on every value, and on no other value."""

import struct
from decimal import Decimal, localcontext

import pyarrow as pa
import pytest
from psycopg import sql

from testbed import tampering, type_samples
from testbed.servers import other_versions_in_soak
from testbed.type_samples import WideTable
from testbed.verdicts import assert_all_equal, differences, verify

pytestmark = pytest.mark.sanitize

NUMBERS = ("int", "long", "float", "double", "decimal(9,2)", "decimal(38,0)", "decimal(38,38)")
FINITE = (
    *("0", "-0", "0.5", "-0.5", "2.5", "1.005", "-9999999.995", "0.1", "1e-40", "16777217"),
    *("2147483647.5", "-2147483648.4", "4611686018427387904", "-9223372036854775808", "9.3e18"),
    *("9" * 38, "3e38"),
)
SPELLINGS = (
    *(" +007 ", "5.", ".5", ".", "", "1e", "1E+2", "0x10", "1_0", "\t1", "1\n", "-inf", "nan", "é"),
    *("1e99999999999", "1e-99999", "0e9999", "1e400"),
)
UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
MOMENTS = ("1969-12-31 23:59:59.5", "294276-12-31 23:59:59", "0001-02-29 BC", "infinity")
# For a type of the source: values, and the types that the lake is told to hold them as.
OVERRIDES = {
    "bool": (("t", "f"), ("int", "long", "string")),
    "int2": (("-32768", "7"), (*NUMBERS, "string")),
    "int8": (("-9223372036854775808", "2147483648", "-2147483648", "9007199254740993"), NUMBERS),
    "oid": (("4294967295", "1"), NUMBERS),
    "xid8": (("18446744073709551615", "5"), NUMBERS),
    "float4": ((*FINITE, "NaN", "-Infinity"), (*NUMBERS, "string")),
    "float8": ((*FINITE, "NaN", "Infinity", "1e308", "5e-324", "0.49999999999999994"), NUMBERS),
    "numeric": ((*FINITE, "NaN", "Infinity", "1e38", "1e400", "-1e-400"), NUMBERS),
    "numeric(9,2)": (("NaN", "1.5"), ("decimal(9,2)", "decimal(4,0)", "string")),
    "text": ((*FINITE, *SPELLINGS, UUID.upper(), "f" * 32, f"{{{UUID}}}"), (*NUMBERS, "uuid")),
    "char(40)": ((UUID, "12.5", "é"), ("uuid", "int", "double", "binary")),
    "jsonb": (("1.50", '"1"', "null"), ("int", "double", "binary")),
    "date": (("5874897-12-31", "1969-12-31", "-infinity", "infinity"), ("timestamp", "string")),
    "timestamp": ((*MOMENTS, "-infinity"), ("date", "timestamp", "timestamptz", "string")),
    "timestamptz": (MOMENTS, ("date", "timestamp")),
    "time": (("24:00:00", "01:02:03.000004"), ("time",)),
    "uuid": ((UUID,), ("uuid",)),
    "bytea": (("\\x00ff",), ("string",)),
    "inet": (("192.0.2.1",), ("binary",)),
    "int[]": (("{{1,2},{3,NULL}}", "[5:6]={1,2}", "{}"), ("int", "long", "double", "string")),
    "text[]": (("{{1.5},{x}}", "{NULL}"), ("list<string>", "decimal(9,2)", "binary", "uuid")),
    "numeric(9,2)[]": (("{1,NaN}",), ("decimal(9,2)",)),
}


def verify_copied_pending_and_streamed(mirror, *writes):
    """Rows that the lake has yet to get are converted on the way too."""
    mirror.once()
    mirror.execute(*writes)
    pending = assert_all_equal(mirror)
    mirror.once()
    return pending, assert_all_equal(mirror)


@other_versions_in_soak
def test_every_type_is_equal_with_and_without_a_key(mirror, postgres_version):
    wide = WideTable(type_samples.available(type_samples.ALL, postgres_version))
    mirror.execute(
        type_samples.DEFINITIONS,
        *(wide.create("keyed"), wide.insert("keyed")),
        *(wide.create("keyless", key=""), wide.insert("keyless")),
        "alter table keyless replica identity full",
        """create table generated (id int primary key, lists int_list[],
                                   twice int generated always as (id * 2) stored);
           insert into generated values (1, '{"{1,2}",NULL}')""",
    )

    pending, streamed = verify_copied_pending_and_streamed(
        mirror,
        *(wide.insert("keyed", first_id=100), "insert into generated (id) values (2)"),
        *(wide.insert("keyless"), "update keyless set id = -id"),
    )

    assert pending["keyed"]["pending_changes"] == wide.row_count
    assert streamed["keyed"]["pending_changes"] == 0
    assert pending["keyed"]["rows"] == streamed["keyed"]["rows"] == 2 * wide.row_count


@other_versions_in_soak
def test_values_that_the_lake_holds_as_documented_are_equal(mirror):
    options = {}
    writes = []
    for number, (source, (values, lake_types)) in enumerate(OVERRIDES.items()):
        columns = {f"c{place}": lake_type for place, lake_type in enumerate(lake_types)}
        options[f"public.t{number}"] = {"types": columns}
        declared = ", ".join(f"{column} {source}" for column in columns)
        rows = (", ".join([sql.Literal(v).as_string()] * len(columns)) for v in (*values, None))
        writes.append(f"insert into t{number} values ({'), ('.join(rows)})")
        mirror.execute(f"create table t{number} ({declared}, id serial primary key)", writes[-1])
    mirror.configure({"table-options": options})

    verify_copied_pending_and_streamed(mirror, *writes)

    assert len(mirror.quarantine()) > 100
    del mirror.options["--config"]
    assert_all_equal(mirror, "--table", "public.t0")
    mirror.configure({"table-options": {"public.t1": options["public.t1"]}})
    unexplained = verify(mirror, "--table", "public.t0")["t0"]
    assert unexplained["verdict"] == "undecided"
    assert "--config" in unexplained["hint"]


@pytest.mark.parametrize("encoding", ["WIN1252", pytest.param("SQL_ASCII", marks=pytest.mark.soak)])
def test_names_and_text_in_another_encoding(new_mirror, encoding):
    mirror = new_mirror(encoding)
    insert = r"""insert into "é ""t'" values (default, e'\xe9\x81', array[e'\xff'])"""
    mirror.execute(
        """create table "é ""t'" (id serial primary key, "é%s" text, t varchar[])""", insert
    )

    verify_copied_pending_and_streamed(mirror, insert)


def nudged(value, kind):
    """The nearest other value. Dates and times are given as integers."""
    if isinstance(value, list):
        return [*value[:-1], nudged(value[-1], kind.value_type)]
    if isinstance(value, bool):
        return not value
    if isinstance(value, float):
        code = "<f" if kind == pa.float32() else "<d"
        first, *rest = struct.pack(code, value)
        return struct.unpack(code, bytes([first ^ 1, *rest]))[0]
    if isinstance(value, Decimal):
        with localcontext(prec=40):
            return value + Decimal(1).scaleb(-kind.scale)
    return value + {int: 1, str: " ", bytes: b"\0"}[type(value)]


def as_numbers(kind):
    if pa.types.is_large_list(kind) or pa.types.is_list(kind):
        return pa.large_list(as_numbers(kind.value_type))
    if pa.types.is_temporal(kind):
        return pa.int32() if kind == pa.date32() else pa.int64()
    return kind


def test_the_least_change_to_a_value_of_any_type_is_found(mirror):
    usual = {
        "bool": "t",
        "int2": "1",
        "int8": "9007199254740992",
        "float4": "0.1",
        "float8": "0.1",
        "numeric(9,2)": "1.5",
        "numeric(38,10)": "-1e27",
        "numeric": "1.50",
        "date": "1969-12-31",
        "timestamp": "1969-12-31 23:59:59.999999",
        "timestamptz": "2026-01-01 00:00+05:30",
        "bytea": "",
        "text": "",
        "uuid": UUID,
        "interval": "1 day",
    }
    columns = usual | {f"{kind}[]": f'{{NULL,"{value}"}}' for kind, value in usual.items()}
    columns |= {"double precision": "0", "varchar": "", "int[]": "{}", "int4[]": "{1,2}"}
    special = {"double precision": -0.0, "varchar": None, "int[]": None, "int4[]": [2, 1]}
    declared = ", ".join(f'"{kind}" {kind} default {value!r}' for kind, value in columns.items())
    mirror.execute(
        f"create table t (id int primary key, {declared})",
        f"insert into t select generate_series(0, {len(columns)})",
    )
    mirror.once()
    table = tampering.open_for_writing(mirror, "t")
    rows = table.scan().to_arrow().sort_by("id")
    for place, name in enumerate(columns, 1):
        field = rows.field(name)
        values = rows[name].cast(as_numbers(field.type)).to_pylist()
        values[place] = special[name] if name in special else nudged(values[place], field.type)
        rows = rows.set_column(
            place, field, pa.array(values, as_numbers(field.type)).cast(field.type)
        )
    table.overwrite(rows)

    found = differences(verify(mirror)["t"])

    assert found == [("changed", str(place), name) for place, name in enumerate(columns, 1)]
