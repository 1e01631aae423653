"""Seeded Arrow tables of every lake type, and walberg's Parquet writer and reader to try on them.

Tables are compared as `held` values: the bytes of a walberg Column in hex, so NaN equals itself and
the two zeroes differ.
"""

import functools
import json
import random
import struct
import subprocess
from decimal import Context, Decimal

import pyarrow as pa

TYPES = {
    "boolean": pa.bool_(),
    "int": pa.int32(),
    "long": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "decimal(9,2)": pa.decimal128(9, 2),
    "decimal(18,0)": pa.decimal128(18, 0),
    "decimal(19,4)": pa.decimal128(19, 4),
    "decimal(38,10)": pa.decimal128(38, 10),
    "date": pa.date32(),
    "time": pa.time64("us"),
    "timestamp": pa.timestamp("us"),
    "timestamptz": pa.timestamp("us", "UTC"),
    "uuid": pa.uuid(),
    "string": pa.string(),
    "binary": pa.binary(),
}
TYPE_NAMES = {str(arrow): name for name, arrow in TYPES.items()}
ELEMENT_ID_OFFSET = 1000
EXACT = Context(prec=50)


def field(name, arrow_type, field_id, nullable=True):
    return pa.field(name, arrow_type, nullable, {"PARQUET:field_id": str(field_id)})


def field_id(arrow_field):
    return int(arrow_field.metadata[b"PARQUET:field_id"])


def table_of(columns):
    """A table of {name: array}, with ids from 1. Only a column named "id" is required."""
    fields = []
    for number, (name, array) in enumerate(columns.items(), 1):
        arrow_type = array.type
        if pa.types.is_list(arrow_type):
            element = field("element", arrow_type.value_type, number + ELEMENT_ID_OFFSET)
            arrow_type = pa.list_(element)
        fields.append(field(name, arrow_type, number, nullable=name != "id"))
    return pa.table(list(columns.values()), schema=pa.schema(fields))


def random_value(rng, arrow_type):
    if pa.types.is_decimal(arrow_type):
        most = 10**arrow_type.precision - 1
        unscaled = rng.choice([-most, most, 0, rng.randint(-most, most), rng.randint(-300, 300)])
        return Decimal(unscaled).scaleb(-arrow_type.scale, EXACT)
    if pa.types.is_integer(arrow_type):
        half = 2 ** (arrow_type.bit_width - 1)
        return rng.choice([-half, half - 1, rng.randrange(-half, half), rng.randrange(1000)])
    makers = {
        "boolean": lambda: rng.random() < 0.5,
        "float": lambda: rng.uniform(-1e6, 1e6),
        "double": lambda: rng.choice([-0.0, 0.0, float("inf"), rng.gauss(0, 1e100)]),
        "date": lambda: rng.randrange(-20_000, 50_000),
        "time": lambda: rng.randrange(86_400 * 10**6),
        "timestamp": lambda: rng.randrange(-(10**15), 4 * 10**15),
        "timestamptz": lambda: rng.randrange(-(10**15), 4 * 10**15),
        "uuid": lambda: rng.randbytes(16),
        "string": lambda: "".join(rng.choices("ab é€😀", k=rng.choice([0, 3, 9, 9, 70]))),
        "binary": lambda: rng.randbytes(rng.choice([0, 3, 9, 9, 100])),
    }
    return makers[TYPE_NAMES[str(arrow_type)]]()


def random_array(rng, arrow_type, count):
    """In quarters: a few values, the same among NULLs, only NULLs, and all kinds of values."""
    few = [random_value(rng, arrow_type) for _ in range(5)]
    quarters = [
        lambda: rng.choice(few),
        lambda: rng.choice([*few, None]),
        lambda: None,
        lambda: random_value(rng, arrow_type),
    ]
    return pa.array([quarters[4 * row // count]() for row in range(count)], arrow_type)


def random_lists(rng, arrow_type, count):
    lengths = [rng.choice([None, 0, 1, 2, 3]) if row % 500 else 300 for row in range(count)]
    offsets = [0]
    for length in lengths:
        offsets.append(offsets[-1] + (length or 0))
    elements = random_array(rng, arrow_type, offsets[-1])
    mask = pa.array([length is None for length in lengths], pa.bool_())
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), elements, mask=mask)


@functools.cache
def sample_table(count, without=(), lists=True):
    """A rising id, then a column of each type, then a list of each."""
    rng = random.Random(count)
    columns = {"id": pa.array(range(count), pa.int64())}
    names = {name: "".join(filter(str.isalnum, name)) for name in TYPES if name not in without}
    for name, word in names.items():
        columns[f"a_{word}"] = random_array(rng, TYPES[name], count)
    for name, word in names.items() if lists else ():
        columns[f"many_{word}"] = random_lists(rng, TYPES[name], count)
    return table_of(columns)


def random_nested(rng, arrow_type):
    """With NULL at every level, and empty lists."""
    if rng.random() < 0.15:
        return None
    if pa.types.is_struct(arrow_type):
        return {member.name: random_nested(rng, member.type) for member in arrow_type}
    if pa.types.is_list(arrow_type):
        length = 100 if rng.random() < 0.002 else rng.randrange(4)
        return [random_nested(rng, arrow_type.value_type) for _ in range(length)]
    return random_value(rng, arrow_type)


@functools.cache
def nested_table(count):
    rng = random.Random(count)
    every = pa.struct({name: kind for name, kind in TYPES.items() if name not in ("time", "uuid")})
    part = pa.struct({"a b.c": pa.list_(pa.string()), "list": pa.struct({"element": pa.int32()})})
    types = {
        "record": pa.struct({"inner": every, "n": pa.int64()}),
        "parts": pa.list_(part),
        "lone": pa.list_(pa.struct({"only": pa.bool_()})),
        "cube": pa.list_(pa.list_(pa.list_(pa.int32()))),
        "mixed": pa.struct({"grid": pa.list_(pa.list_(part)), "text": pa.string()}),
    }
    columns = {"id": pa.array(range(count), pa.int64())}
    for name, kind in types.items():
        columns[name] = pa.array([random_nested(rng, kind) for _ in range(count)], kind)
    return table_of(columns)


def held_array(array):
    arrow_type = array.type
    if pa.types.is_struct(arrow_type):
        members = zip(*map(held_array, array.flatten()), strict=True)
        present = array.is_valid().to_pylist()
        return [list(m) if there else None for m, there in zip(members, present, strict=True)]
    if pa.types.is_list(arrow_type):
        elements = iter(held_array(array.flatten()))
        lengths = array.value_lengths().to_pylist()
        return [None if n is None else [next(elements) for _ in range(n)] for n in lengths]
    if pa.types.is_decimal(arrow_type):
        width = 4 if arrow_type.precision <= 9 else 8 if arrow_type.precision <= 18 else 16
        values = [value and value[:width] for value in array.view(pa.binary(16)).to_pylist()]
    elif pa.types.is_boolean(arrow_type):
        values = [None if v is None else struct.pack("?", v) for v in array.to_pylist()]
    elif arrow_type in (pa.string(), pa.binary()):
        values = array.view(pa.binary()).to_pylist()
    else:
        values = array.view(pa.binary(arrow_type.byte_width)).to_pylist()
    return [None if value is None else value.hex() for value in values]


def held(table):
    return [
        [value for chunk in column.chunks for value in held_array(chunk)]
        for column in table.columns
    ]


def assert_same(actual, expected):
    """Names the first value that differs, where pytest would diff megabytes."""
    assert [len(column) for column in actual] == [len(column) for column in expected]
    for column, (found, wanted) in enumerate(zip(actual, expected, strict=True)):
        if found != wanted:
            row = next(row for row in range(len(wanted)) if found[row] != wanted[row])
            assert (column, row, found[row]) == (column, row, wanted[row])


def type_name(arrow_type):
    if pa.types.is_list(arrow_type):
        return f"list<{type_name(arrow_type.value_type)}>"
    if pa.types.is_struct(arrow_type):
        members = (f'"{member.name}": {type_name(member.type)}' for member in arrow_type)
        return f"struct<{', '.join(members)}>"
    return TYPE_NAMES[str(arrow_type)]


def describe_field(arrow_field):
    return {
        "name": arrow_field.name,
        "type": type_name(arrow_field.type),
        "required": not arrow_field.nullable,
        "id": field_id(arrow_field),
        "element_id": field_id(arrow_field) + ELEMENT_ID_OFFSET,
    }


class RefusedError(Exception):
    pass


class ParquetTool:
    """Runs tests/programs/codec/parquet_tool.c."""

    def __init__(self, build_dir):
        self.program = build_dir / "tests" / "parquet_tool"
        self.bytes_read = 0

    def run(self, verb, path, schema, **request):
        request["fields"] = [describe_field(each) for each in schema]
        done = subprocess.run(
            [self.program, verb, path], input=json.dumps(request), capture_output=True, text=True
        )
        if done.returncode == 1:
            raise RefusedError(done.stderr)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def write(self, path, table, memory=64 << 20):
        self.run("write", path, table.schema, columns=held(table), memory=memory)

    def read(self, path, schema, take=None):
        reply = json.loads(self.run("read", path, schema, take=take))
        self.bytes_read = reply["bytes_read"]
        return reply["columns"]

    def assert_reads(self, path, table):
        """Both the whole file and a scattering of its rows."""
        expected = held(table)
        assert_same(self.read(path, table.schema), expected)
        count = table.num_rows
        rows = sorted(
            {*range(0, count, 211), *range(count // 2, count * 6 // 10), count - 1} - {-1}
        )
        taken = [[column[row] for row in rows] for column in expected]
        assert_same(self.read(path, table.schema, take=rows), taken)
